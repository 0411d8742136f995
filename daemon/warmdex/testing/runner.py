"""The base class of test runners: it detects a project, builds the command, and reads the results."""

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
    """One item of a test selection: an existing file or folder, a test's name, or a name within a file."""

    path: str = ""
    name: str = ""

    def __str__(self) -> str:
        return "::".join(filter(None, self))

    def as_argument(self) -> "Selected":
        """Return a copy whose path cannot be mistaken for an option."""
        return self._replace(path=f"./{self.path}") if self.path.startswith(("-", "@")) else self


class UnreadableReportError(Exception):
    """A report is missing, cut short or too large."""


class Runner:
    """Runs one command. `scratch` is a new, empty folder, so it cannot hold an earlier run's report."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()  # of its test files
    no_tests_exit_code: ClassVar[int] = 0  # its exit code when it finds no tests

    def __init__(self, project: Project, results: Results, scratch: Path) -> None:
        self.project = project
        self.results = results
        self.scratch = scratch
        self.environment = {**project.environment, "PWD": str(project.root), "NO_COLOR": "1"}
        self.interpreter = ""

    @classmethod
    def detect(cls, project: Project) -> str:
        """Return the evidence (usually a file name) that the project uses this runner, or "" if it does not."""
        raise NotImplementedError

    @classmethod
    def is_secondary(cls, project: Project) -> bool:
        """Whether the project's usual runner is another one, although it has this one too."""
        return False

    @classmethod
    def group_of(cls, project: Project, selected: Selected) -> Hashable:
        """Return a key that is equal for selections which may share a command."""
        return None

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        """Return the command that runs the selected tests, or every test if the selection is empty."""
        raise NotImplementedError

    def observe(self, line: str) -> str | None:
        """Process a line of output as it arrives, and return its text for the transcript, or None to drop it."""
        return line

    def collect(self) -> None:
        """Complete `results` once the command has ended, however it ended."""


def read_report(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_REPORT_BYTES:
            raise UnreadableReportError(f"The report is over {MAX_REPORT_BYTES >> 20} MiB. Run fewer tests at a time.")
        return path.read_bytes()
    except OSError:
        raise UnreadableReportError("The runner wrote no report.") from None


def decode_report(data: bytes, shape: type[Report]) -> Report:
    try:
        # msgspec's own decoder would reject a message that was truncated in the middle of a surrogate pair.
        return msgspec.convert(json.loads(data), shape)
    except (ValueError, RecursionError) as error:
        raise UnreadableReportError(f"The runner's report is cut short or malformed ({error}).") from error
