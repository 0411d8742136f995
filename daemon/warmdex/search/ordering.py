"""Small array operations whose results owe nothing to the order in which rows entered the index."""

import numpy as np

from warmdex.index.column import Array
from warmdex.index.view import View


def best(view: View, scores: Array, count: int) -> Array:
    """The rows with the highest scores above zero, in order. Ties go by path and line."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        values = scores[rows]
        rows = rows[values >= np.partition(values, -count)[-count]]
    return rows[np.lexsort((view.positions(rows), -scores[rows]))][:count]


def earlier_in_group(groups: Array) -> Array:
    """For each element, how many equal ones come before it."""
    order = np.argsort(groups, kind="stable")
    counts = np.empty(len(groups), np.int64)
    counts[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return counts


def scaled(values: Array) -> Array:
    return np.asarray(values / max(values.max(initial=0), 1e-9))
