"""Files that are shown, searched and parsed as another text than they hold, as a notebook is as its cells.

Such a language's folder has a `view.py` with `read(text) -> View | None`. All lines and offsets in the index and the
graph are then the view's. A malformed file has no view, and is taken as it is.
"""

from collections.abc import Sequence
from typing import Protocol

from warmdex.languages.registry import LANGUAGES, language_of, traits_of
from warmdex.text import encoding


class View(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def parts(self) -> Sequence[range]:
        """The lines that come from the file. No chunk spans two parts."""

    @property
    def hidden(self) -> Sequence[range]:
        """The blank lines that stand in for what is not shown."""

    def stored_splice(self, start: int, end: int, new: str) -> tuple[int, int, str]:
        """The splice of the file's own text that makes this splice of the view. Raises `WarmdexError` if none does."""


def has_view(path: str) -> bool:
    return traits_of(path).has("view")


def view_of(language: str, stored: str) -> View | None:
    module = LANGUAGES[language].load("view") if language in LANGUAGES else None
    view: View | None = module.read(stored) if module else None
    return view


def shown(language: str, data: bytes) -> str:
    """The text to parse, search and show."""
    stored = encoding.readable(data)
    view = view_of(language, stored)
    return view.text if view else stored


def text_of(path: str, data: bytes) -> str:
    return shown(language_of(path), data)
