"""What a test runner is: how to recognise its projects, which command to run, and how to read the outcome."""

import json
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

import msgspec

from warmdex.testing.project import Project
from warmdex.testing.results import Results

Report = TypeVar("Report")

MAX_REPORT_BYTES = 64 * 1024 * 1024


class Selected(NamedTuple):
    """A file or folder that exists, a test's name, or a name within a file."""

    path: str = ""
    name: str = ""

    def __str__(self) -> str:
        return "::".join(filter(None, self))

    def as_argument(self) -> "Selected":
        """With a path that no runner takes for an option."""
        return self._replace(path=f"./{self.path}") if self.path.startswith(("-", "@")) else self


class UnreadableReportError(Exception):
    """A report is missing, cut short or too large."""


class Runner:
    """An instance serves one command. `scratch` is new and empty, so no report in it is an earlier run's."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()  # of its test files
    nothing_to_run: ClassVar[int] = 0  # its exit code when it finds no tests

    def __init__(self, project: Project, results: Results, scratch: Path) -> None:
        self.project = project
        self.results = results
        self.scratch = scratch
        self.environment = {**project.environment, "PWD": str(project.root), "NO_COLOR": "1"}
        self.interpreter = ""

    @classmethod
    def detect(cls, project: Project) -> str:
        """What shows that the project uses this runner; nothing if it does not."""
        raise NotImplementedError

    @classmethod
    def is_secondary(cls, project: Project) -> bool:
        """Whether the project, though it has this runner, names another as its usual one."""
        return False

    @classmethod
    def group_of(cls, project: Project, selected: Selected) -> Hashable:
        """One command is only ever given tests of one group, and few enough for a command line."""
        return None

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        """An empty selection means every test."""
        raise NotImplementedError

    def observe(self, line: str) -> str | None:
        """Takes each line of output as it comes, and returns what a reader should see of it."""
        return line

    def collect(self) -> None:
        """Completes `results` once the command has ended, however it ended."""


def read_report(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_REPORT_BYTES:
            raise UnreadableReportError(f"The report is over {MAX_REPORT_BYTES >> 20} MiB. Run fewer tests at a time.")
        return path.read_bytes()
    except OSError:
        raise UnreadableReportError("The runner wrote no report.") from None


def decode_report(data: bytes, shape: type[Report]) -> Report:
    try:
        # Not msgspec's own decoder, which refuses the half of a surrogate pair that a cut message may end in.
        return msgspec.convert(json.loads(data), shape)
    except (ValueError, RecursionError) as error:
        raise UnreadableReportError(f"The runner's report is cut short or malformed ({error}).") from error
