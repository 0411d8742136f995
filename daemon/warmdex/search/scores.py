"""Values for some of the rows. No result depends on the order in which rows entered the index."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from warmdex.index.arrays import Array
from warmdex.index.snapshot import Snapshot

_DENSE_FROM = 1 / 32  # of the rows spanned; for fewer values, sorting is quicker than an array over all of them


class Scores(NamedTuple):
    rows: Array  # ascending, each once
    values: Array

    def at(self, wanted: Array) -> Array:
        """Returns these rows' values, with zero for a row that has none."""
        if not len(self.rows):
            return np.zeros(len(wanted))
        places = self.rows.searchsorted(wanted)
        return np.asarray(self.values.take(places, mode="clip") * (self.rows.take(places, mode="clip") == wanted))

    def where(self, kept: Array) -> "Scores":
        return self if kept.all() else Scores(self.rows[kept], self.values[kept])

    def best(self, snapshot: Snapshot, count: int) -> Array:
        """Returns the rows with the highest values, in order. Ties go by path and line."""
        rows, values = self
        if len(rows) > count:
            rows, values = self.where(values >= np.partition(values, -count)[-count])
        return np.asarray(rows[np.lexsort((snapshot.positions(rows), -values))][:count])


class Tally(NamedTuple):
    """Positive values, of which those of one row are still to be added up."""

    rows: Array
    values: Array

    def at(self, wanted: Array) -> Array:
        """Returns the sums for a few rows."""
        if not len(self.rows) or not len(wanted):
            return np.zeros(len(wanted))
        places = np.zeros(max(self.rows.max(), wanted.max()) + 1, np.int16)
        places[wanted] = np.arange(1, len(wanted) + 1)
        return np.bincount(places[self.rows], self.values, len(wanted) + 1)[1:]

    def counts(self) -> "Tally":
        return Tally(self.rows, np.ones(len(self.rows)))

    def summed(self) -> Scores:
        if len(self.rows) <= _DENSE_FROM * self.rows.max(initial=0):
            rows, inverse = np.unique(self.rows, return_inverse=True)
            return Scores(rows, np.bincount(inverse, self.values, len(rows)).astype(np.float64))
        sums = np.bincount(self.rows, self.values)
        return Scores(rows := np.flatnonzero(sums > 0), sums[rows])

    def summed_like(self, other: Scores) -> Scores:
        """Returns what `summed` does, but quicker, given the sum of another tally of the same rows."""
        if len(self.rows) <= _DENSE_FROM * other.rows.max(initial=0):
            return Scores(other.rows, np.bincount(other.rows.searchsorted(self.rows), self.values, len(other.rows)))
        return Scores(other.rows, np.bincount(self.rows, self.values)[other.rows])


NO_SCORES = Scores(np.empty(0, np.int64), np.empty(0))


def weighted_sum(parts: Iterable[tuple[float, Scores | Tally]]) -> Scores:
    rows, values = zip(*((part.rows, weight * part.values) for weight, part in parts), strict=True)
    return Tally(np.concatenate(rows), np.concatenate(values)).summed()


def among(rows: Array, others: Array) -> Array:
    """Does what `np.isin` does, without the overhead that would be most of its time here."""
    ordered = np.sort(others)
    return np.asarray(ordered.take(ordered.searchsorted(rows), mode="clip") == rows)


def earlier_in_group(groups: Array) -> Array:
    """Returns, for each element, how many equal ones come before it."""
    order = np.argsort(groups, kind="stable")
    counts = np.empty(len(groups), np.int64)
    counts[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return counts


def scale_of(values: Array) -> float:
    """Returns the factor that makes the highest value one."""
    return 1 / max(float(values.max(initial=0)), 1e-9)


def scaled(values: Array) -> Array:
    return values * scale_of(values)
