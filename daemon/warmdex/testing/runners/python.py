"""What the Python runners share: the interpreter, and the events that `reporters/` writes."""

import os
import re
from contextlib import suppress

import msgspec

from warmdex.testing import interpreter
from warmdex.testing.project import Project, search_path
from warmdex.testing.results import Frame
from warmdex.testing.runner import Runner, Selected, decode_report

_FRAME = re.compile(r'^(?:E? +File "(.+)", line (\d{1,9})|(\S.*?\.\w+):(\d{1,9}):(?: in \S+| [\w.]*)?$)', re.MULTILINE)
_TEST_FILES = ("test*.py", "*_test.py", "test/test*.py", "tests/test*.py", "tests/*_test.py", "tests/*/test*.py")


class _Event(msgspec.Struct):
    kind: str
    test: str
    message: str
    trace: str


class PythonRunner(Runner):
    suffixes = (".py",)
    no_tests_exit_code = 5

    def python(self, *arguments: str) -> list[str]:
        self.interpreter = interpreter.activate(self.project, self.environment, self.results)
        self.environment["PYTHONPATH"] = search_path(self.environment, "PYTHONPATH", interpreter.REPORTERS)
        self.environment["WARMDEX_TEST_EVENTS"] = str(self.scratch / "events")
        return [self.interpreter, "-m", *arguments]

    def collect(self) -> None:
        running: dict[str, None] = {}
        with suppress(FileNotFoundError), (self.scratch / "events").open("rb") as lines:
            for event in (decode_report(line, _Event) for line in lines if line.endswith(b"\n")):
                kind, test = event.kind, event.test
                running.pop(test, None)
                if kind == "started":
                    running[test] = None
                elif kind in ("failed", "error"):
                    self.results.fail(test, event.message, frames(event.trace), is_error=kind == "error")
                elif kind == "passed":
                    self.results.passed += 1
                elif kind == "skipped":
                    self.results.skipped += 1
        self.results.unfinished += running


def frames(trace: str) -> list[Frame]:
    """Return the frames of a traceback in Python's or pytest's style, innermost first."""
    return [(it[0] or it[2], int(it[1] or it[3])) for it in reversed(_FRAME.findall(trace))]


def first_test_file(project: Project) -> str:
    found = (path for pattern in _TEST_FILES for path in sorted(project.root.glob(pattern)))
    return next((str(path.relative_to(project.root)) for path in found), "")


def label(selected: Selected) -> str:
    """Return the dotted name that unittest and Django use for a test."""
    module = os.path.normpath(selected.path).removesuffix(".py").replace("/", ".") if selected.path else ""
    return ".".join(filter(None, [module, selected.name.replace("::", ".")]))
