"""Lets one hit stand for its copies and overloads."""

import numpy as np

from warmdex.index.column import Array
from warmdex.index.corpus import Corpus

_MIN_COPY_LINES = 3  # shorter texts are equal by chance


def leaders(corpus: Corpus, rows: Array) -> Array:
    """For each row, the first that has the same text, or that defines the same name in the same file."""
    start, end, digest, document, name, is_head = (
        corpus.column(it)[rows] for it in ("start", "end", "digest", "document", "name_digest", "is_head")
    )
    by_text = _first_equal(np.where(end - start + 1 >= _MIN_COPY_LINES, digest, -rows - 1))
    by_name = _first_equal(np.where(is_head, document.astype(np.int64) << 32 | name, -rows - 1))
    first = np.minimum(by_text, by_name)
    while (first[first] != first).any():
        first = first[first]
    return np.asarray(rows[first])


def _first_equal(keys: Array) -> Array:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first[inverse])
