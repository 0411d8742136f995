"""A result together with what it may lack."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")


class Cause(Enum):
    OUT_OF_TIME = auto()
    CHANGED = auto()  # while the call was reading it
    NOT_PARSED = auto()
    TOO_DEEP = auto()  # a definition rests on itself, or on too long a chain of others
    LEFT_OUT = auto()  # of the index: too large, minified or unreadable

    @property
    def is_temporary(self) -> bool:
        """Whether asking again can close the gap."""
        return self in (Cause.OUT_OF_TIME, Cause.CHANGED)


class Gap(NamedTuple):
    """A file that may hold a part of the answer, and why that part is missing."""

    cause: Cause
    path: str


class Answer(NamedTuple, Generic[Value]):
    """Only an answer without gaps may be worded as "none"."""

    value: Value
    gaps: frozenset[Gap] = frozenset()


def paths_of(gaps: Iterable[Gap], *causes: Cause) -> list[str]:
    """The files with a gap of one of these causes, sorted."""
    return sorted({gap.path for gap in gaps if gap.cause in causes})
