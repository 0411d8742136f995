"""What vectors add to a search: rows that share no word with the query, and a measure for all."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warmdex.index.arrays import Array
from warmdex.index.vector_search import SnapshotVectors
from warmdex.search.scores import Scores

COSINE_SCALE = 4  # spreads cosines about as widely as the other signals
GOOD_COSINE = 0.45  # from here on, a chunk is taken to be about the query

_NEAREST = 40
_MIN_KNOWN = 0.9  # until this share of the likeliest candidates has vectors, the words alone rank better
_MIN_COSINE = 0.3  # below this, a row that shares no word with the query is no hit


class VectorQuery(NamedTuple):
    vectors: SnapshotVectors
    query: Array  # quantised
    is_skipped: Array  # by row: whether the embedder leaves it out, so that its vector is not waited for

    def nearest(self, allowed: Array, rough: Scores) -> Array:
        """Returns the allowed rows that are nearest in meaning, without those that are too far to be a hit."""
        rows = self.vectors.nearest(self.query, allowed, _NEAREST)
        return np.asarray(rows[(rough.at(rows) > 0) | (self.vectors.cosines(self.query, rows) >= _MIN_COSINE)])

    def signals(self, rows: Array, rough: Array, *, by_file: bool) -> dict[str, Array]:
        """Returns the signals of meaning for these rows, or none while too few of them have vectors."""
        snapshot, known = self.vectors.snapshot, self.vectors.has(rows)
        is_expected = known | ~self.is_skipped[rows]
        roles = snapshot.roles[snapshot.document_of[rows[is_expected]]]
        if not known.any() or known[is_expected][roles == roles.min()].mean() < _MIN_KNOWN:
            return {}
        measured = {"meaning": self.vectors.cosines(self.query, rows[known])}
        if by_file:
            measured["file_meaning"] = self.vectors.document_cosines(self.query, rows[known])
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
