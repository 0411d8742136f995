"""Narrows a snapshot to the rows that a call asks about, before anything is ranked or counted."""

import numpy as np

from warmdex.index.arrays import Array
from warmdex.index.snapshot import Snapshot
from warmdex.parsing.content import CLASS_KINDS, KINDS
from warmdex.workspace import patterns
from warmdex.workspace.roles import CATEGORIES

_CLASSES = [code for code, kind in enumerate(KINDS) if kind in CLASS_KINDS]
_FUNCTION, _METHOD = KINDS.index("function"), KINDS.index("method")


def rows(snapshot: Snapshot, file_pattern: str, *, hidden: bool) -> Array:
    """Returns, for each row, whether its file matches the pattern. Hidden files count only with `hidden`."""
    if hidden and not file_pattern:
        return snapshot.mask

    def select() -> Array:
        chosen = snapshot.roles > 0 if hidden else snapshot.visible
        if file_pattern:
            chosen = chosen & snapshot.documents_of(patterns.select(file_pattern, snapshot.files.paths))
        return snapshot.by_row(chosen)

    return snapshot.derive(("rows", file_pattern, hidden), select)


def narrow(snapshot: Snapshot, allowed: Array, category: str | None, chunk_type: str | None) -> Array:
    if category:
        allowed = allowed & snapshot.by_row(np.isin(snapshot.roles, CATEGORIES[category]))
    if chunk_type:
        allowed = allowed & snapshot.derive(("of type", chunk_type), lambda: _of_type(snapshot, chunk_type))
    return allowed


def _of_type(snapshot: Snapshot, chunk_type: str) -> Array:
    kinds = snapshot.chunk_column("kind")
    if chunk_type == "context":
        return ~np.isin(kinds, [*_CLASSES, _FUNCTION, _METHOD])
    if chunk_type == "class_header":
        return np.asarray(np.isin(kinds, _CLASSES) & snapshot.chunk_column("is_head"))
    return np.isin(kinds, {"class": _CLASSES, "function": [_FUNCTION], "method": [_METHOD]}[chunk_type])
