"""What the loader returns: the settings, and what is wrong with them."""

from typing import Generic, NamedTuple, TypeVar

import msgspec

from warmdex.config.schema import TABLES
from warmdex.errors import WarmdexError

Schema = TypeVar("Schema", bound=msgspec.Struct)

ALL_TABLES = frozenset(TABLES)

_MAX_IN_REFUSAL = 3


class Problem(NamedTuple):
    message: str  # the file, the line, the fault and its remedy
    tables: frozenset[str] = frozenset()  # the tables whose values may not be what the user meant

    @property
    def refuses_calls(self) -> bool:
        return "access" in self.tables

    def describe(self) -> str:
        """The message and its consequence, for `status`."""
        return f"{self.message} Until then, calls are refused." if self.refuses_calls else self.message


class Loaded(NamedTuple, Generic[Schema]):
    values: Schema  # a setting that could not be read has its default
    problems: list[Problem]

    def is_reliable(self, table: str) -> bool:
        """Whether a table's values are sure to be those that the user meant."""
        return not any(table in problem.tables for problem in self.problems)

    @property
    def is_complete(self) -> bool:
        """Whether every file could be read and parsed."""
        return all(problem.tables != ALL_TABLES for problem in self.problems)

    def checked(self) -> Schema:
        """Return the values, or raise if an access restriction may be missing from them."""
        if messages := [problem.message for problem in self.problems if problem.refuses_calls]:
            heading = "File access not allowed until the user corrects the settings; no restart is needed."
            raise WarmdexError(" ".join([heading, *messages[:_MAX_IN_REFUSAL]]))
        return self.values
