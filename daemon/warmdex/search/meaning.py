"""What vectors add to a search: rows that share no word with the query, and a measure for all."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warmdex.index.column import Array
from warmdex.index.vectors import NO_SLOT, VectorIndex
from warmdex.index.view import View
from warmdex.search.scores import Scores

COSINE_SCALE = 4  # spreads cosines about as widely as the other signals

_NEAREST = 40
_MIN_KNOWN = 0.9  # until this share of the likeliest candidates has vectors, the words alone rank better
_MIN_COSINE = 0.3  # below this, a row that shares no word with the query is no hit


class VectorQuery(NamedTuple):
    vectors: VectorIndex
    query: Array  # quantised

    def nearest(self, view: View, allowed: Array, rough: Scores) -> Array:
        index = self.vectors
        if allowed is view.mask():
            selection = view.derive(("selection", index, index.version), lambda: index.selection(allowed))
        else:
            selection = index.selection(allowed)
        rows = index.nearest(self.query, selection, _NEAREST)
        if not len(rows):
            return rows
        cosines = index.cosines(self.query, index.slots(len(allowed))[rows])
        return np.asarray(rows[(rough.at(rows) > 0) | (cosines >= _MIN_COSINE)])

    def signals(self, view: View, rows: Array, rough: Array, *, by_file: bool) -> dict[str, Array]:
        slots = self.vectors.slots(view.corpus.row_count)[rows]
        known = slots != NO_SLOT
        documents = view.corpus.column("document")[rows]
        roles = view.roles()[documents]
        if known[roles == roles.min()].mean() < _MIN_KNOWN:
            return {}
        measured = {"meaning": self.vectors.cosines(self.query, slots[known])}
        if by_file:
            measured["file_meaning"] = self.vectors.document_cosines(self.query, documents[known])
        return {name: COSINE_SCALE * _with_estimates(values, known, rough) for name, values in measured.items()}


# The query's vector may still be in the making, so it is asked for as late as can be.
LazyVectorQuery = Callable[[], VectorQuery | None]


def _with_estimates(values: Array, known: Array, rough: Array) -> Array:
    """A row that has no vector yet gets the value of those whose words match as well, so it is not ranked down."""
    filled = np.empty(len(known))
    filled[known] = values
    if not known.all():
        by_words = np.argsort(-rough[known], kind="stable")
        running_mean = np.cumsum(values[by_words]) / np.arange(1, len(values) + 1)
        filled[~known] = np.interp(-rough[~known], -rough[known][by_words], running_mean)
    return filled
