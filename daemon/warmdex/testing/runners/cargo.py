"""`cargo test`. Stable Rust has no machine-readable report, so this reads what the test harness prints."""

import os
import re
from collections.abc import Hashable, Sequence
from pathlib import Path

from warmdex.testing.project import Project
from warmdex.testing.results import MAX_FAILURES, MAX_MESSAGE_LENGTH, Results, frames_in
from warmdex.testing.runner import Runner, Selected

_RUNNING = re.compile(r"running \d+ tests?$")
_OUTCOME = re.compile(r"test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b")
_SECTION = re.compile(r"---- (.+) stdout ----$")
_TOTALS = re.compile(r"test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored;")
_PANIC = re.compile(r"^thread .* panicked at (?:'.*', )?(.+?):(\d{1,9}):\d+:?$", re.MULTILINE)
_DOC_TEST = re.compile(r"^(.+\.rs) - .*\(line (\d{1,9})\)")


class Cargo(Runner):
    name = "cargo"
    suffixes = (".rs",)

    def __init__(self, project: Project, results: Results, scratch: Path) -> None:
        super().__init__(project, results, scratch)
        self._is_running = False  # whether a test binary is running; the next fields hold its results so far
        self._passed = self._skipped = 0
        self._failures: dict[str, str] = {}
        self._section = ""

    @classmethod
    def detect(cls, project: Project) -> str:
        return project.first_existing("Cargo.toml")

    @classmethod
    def group_of(cls, project: Project, selected: Selected) -> Hashable:
        return _target(project, selected)[0]

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        targets = [_target(self.project, selected) for selected in selection]
        filters = [name for _, name in targets]
        split = args.index("--") if "--" in args else len(args)
        options = [*(targets[0][0] if targets else ()), *args[:split]]
        if "--no-fail-fast" not in options:
            options.append("--no-fail-fast")
        return ["cargo", "test", *options, "--", *(filters if all(filters) else ()), *args[split + 1 :]]

    def observe(self, line: str) -> str | None:
        if found := _TOTALS.match(line):
            self._passed, self._skipped = int(found[1]), int(found[3])
            self._end_binary(failed=int(found[2]))
        elif found := _SECTION.match(line):
            self._section = found[1]
            self._note_failure(found[1])
        elif line in ("failures:", "successes:"):
            self._section = ""
        elif self._section:
            if self._section in self._failures:
                self._failures[self._section] = f"{self._failures[self._section]}{line}\n"[-MAX_MESSAGE_LENGTH:]
        elif _RUNNING.match(line):
            self.collect()
            self._is_running = True
        elif found := _OUTCOME.match(line):
            if found[2] == "ok":
                self._passed += 1
            elif found[2] == "ignored":
                self._skipped += 1
            else:
                self._note_failure(found[1])
        return line

    def collect(self) -> None:
        if self._is_running:
            self.results.unfinished.append("a test binary")
            self._end_binary(failed=len(self._failures))

    def _note_failure(self, test: str) -> None:
        if len(self._failures) < MAX_FAILURES:
            self._failures.setdefault(test, "")

    def _end_binary(self, failed: int) -> None:
        named = list(self._failures.items())[:failed]  # `--show-output` gives passing tests sections too
        for test, text in named:
            places = frames_in(_DOC_TEST, test) + frames_in(_PANIC, text)[::-1]
            frames = [(str(folder / path), line) for path, line in places for folder in self.project.folders_to_top()]
            message = re.split(r"^(?:note: run with|stack backtrace:)", _PANIC.split(text)[-1], flags=re.MULTILINE)[0]
            self.results.fail(test, message, frames)
        self.results.failed += failed - len(named)
        self.results.passed += self._passed
        self.results.skipped += self._skipped
        self._is_running, self._passed, self._skipped, self._failures, self._section = False, 0, 0, {}, ""


def _target(project: Project, selected: Selected) -> tuple[tuple[str, ...], str]:
    """Return the options that select a path's crate and test binary, and the filter for its module or test."""
    if selected.name and "/" not in selected.path and not selected.path.endswith(".rs"):
        return (), str(selected)  # `tests::adds` is a test in a module, even where `tests` is also a folder
    path = Path(selected.path)
    crate = next((it for it in (path, *path.parents) if project.first_existing(str(it / "Cargo.toml"))), Path())
    options = ("--manifest-path", str(crate / "Cargo.toml")) if crate.parts else ()
    match Path(os.path.splitext(path.relative_to(crate))[0]).parts:
        case ("tests",):
            return (*options, "--test", "*"), selected.name
        case ("tests", binary, *_):
            return (*options, "--test", binary), selected.name
        case ("src", *modules):
            return options, selected.name or "".join(f"{it}::" for it in modules if it not in ("lib", "main", "mod"))
        case _:
            return options, selected.name
