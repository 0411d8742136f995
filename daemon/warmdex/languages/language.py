"""What a language's folder exports."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


@dataclass(frozen=True, kw_only=True)
class Language:
    name: str  # that of its grammar in tree-sitter-language-pack
    folder: str = ""  # set by the registry
    family: str = ""  # languages of one family can use each other's definitions; by default, those of one folder

    # Recognising its files
    suffixes: tuple[str, ...]
    file_names: tuple[str, ...] = ()
    interpreters: tuple[str, ...] = ()  # as in a shebang, without a version
    dialects: Mapping[str, re.Pattern[bytes]] = field(default_factory=dict)  # a file that matches is in that language
    embeds: tuple[str, ...] = ()  # for a host, the languages that its `regions.py` may report

    # Reading an outline
    queries: tuple[str, ...] = ("outline.scm",)  # joined in this order
    wrappers: tuple[str, ...] = ()  # node types that belong to the span of the one definition they hold
    # Node types to look through on the way from a capture to the name, each with the field to follow ("": last child).
    name_inside: Mapping[str, str] = field(default_factory=dict)
    path_noise: tuple[str, ...] = ()  # parts of a @path that name no container
    misleading: re.Pattern[bytes] | None = None  # its groups match text that is blanked, lest it derail the parser
    semicolons: bool = False  # whether a semicolon just after a definition closes it
    has_text_macros: bool = False  # whether a macro can make the parser misread code without reporting a fault
    capitals_are_constant: bool = False  # for languages that have only this convention

    # Reading uses
    unparsed_nodes: tuple[str, ...] = ()  # node types that the grammar leaves as text, though they may hold names

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(self.folder)

    def has(self, module: str) -> bool:
        return _exists(f"{__package__}.{self.folder}.{module}")

    def load(self, module: str) -> ModuleType | None:
        """Imports one of its folder's optional modules."""
        return import_module(f"{__package__}.{self.folder}.{module}") if self.has(module) else None


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@cache
def _exists(module: str) -> bool:
    return find_spec(module) is not None
