"""What a run found out, in bounded memory."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from warmdex.testing.project import Project

Frame = tuple[str, int]  # a path, as a runner wrote it, and a line

MAX_FAILURES = 500
MAX_MESSAGE_LENGTH = 4000

_CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]")


class Failure(NamedTuple):
    test: str
    place: str
    message: str
    is_error: bool


@dataclass
class Results:
    project: Project
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    errors: int = 0  # outside any test: a file that does not load, a class that cannot be set up
    failures: list[Failure] = field(default_factory=list)  # the first of them
    unfinished: list[str] = field(default_factory=list)
    is_counted: bool = True  # False if tests may have run that no report tells of
    notes: list[str] = field(default_factory=list)

    def fail(self, test: str, message: str, frames: Iterable[Frame], *, is_error: bool = False) -> None:
        """Its place is the first of the frames that lies in the project's own code."""
        self.errors += is_error
        self.failed += not is_error
        if len(self.failures) < MAX_FAILURES:
            places = (f"{own}:{line}" if line else own for path, line in frames if (own := self.project.own_file(path)))
            message = plain(message[:MAX_MESSAGE_LENGTH]).strip("\n")
            self.failures.append(Failure(plain(test[:MAX_MESSAGE_LENGTH]), next(places, ""), message, is_error))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def frames_in(pattern: re.Pattern[str], text: str) -> list[Frame]:
    """The pattern's groups are a path and a line."""
    return [(path, int(line)) for path, line in pattern.findall(plain(text))]


def plain(text: str) -> str:
    """Without colours and other terminal codes."""
    return _CONTROL.sub("", text)
