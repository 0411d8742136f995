"""Narrows a view to the rows that a call asks about, before anything is ranked or counted."""

import numpy as np

from warmdex.index.column import Array
from warmdex.index.view import View
from warmdex.parsing.content import CLASS_KINDS, KINDS
from warmdex.workspace import patterns
from warmdex.workspace.policy import is_hidden
from warmdex.workspace.roles import CATEGORIES

_CLASSES = [code for code, kind in enumerate(KINDS) if kind in CLASS_KINDS]
_FUNCTION, _METHOD = KINDS.index("function"), KINDS.index("method")


def rows(view: View, file_pattern: str, *, hidden: bool) -> Array:
    if hidden and not file_pattern:
        return view.mask()

    def select() -> Array:
        return view.mask_of(path for path in patterns.select(file_pattern, view.files) if hidden or not is_hidden(path))

    return view.derive(("rows", file_pattern, hidden), select)


def narrow(view: View, allowed: Array, category: str | None, chunk_type: str | None) -> Array:
    if category:
        allowed = allowed & np.isin(view.row_roles(), CATEGORIES[category])
    if chunk_type:
        allowed = allowed & _of_type(view, chunk_type)
    return allowed


def _of_type(view: View, chunk_type: str) -> Array:
    kinds = view.corpus.column("kind")
    if chunk_type == "context":
        return ~np.isin(kinds, [*_CLASSES, _FUNCTION, _METHOD])
    if chunk_type == "class_header":
        return np.asarray(np.isin(kinds, _CLASSES) & view.corpus.column("is_head"))
    return np.isin(kinds, {"class": _CLASSES, "function": [_FUNCTION], "method": [_METHOD]}[chunk_type])
