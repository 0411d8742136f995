"""Lets one hit stand for its copies and overloads."""

import numpy as np

from warmdex.index.column import Array
from warmdex.index.corpus import Corpus

_MIN_COPY_LINES = 3  # shorter texts are equal by chance


def folded(corpus: Corpus, rows: Array) -> list[list[int]]:
    """Groups, in the order of their first rows: those with the same text, and those of one name in one file."""
    start, end, digest, document, name, is_head = (
        corpus.column(it)[rows] for it in ("start", "end", "digest", "document", "name_digest", "is_head")
    )
    texts = np.where(end - start + 1 >= _MIN_COPY_LINES, digest, 0).tolist()
    names = np.where(is_head, document.astype(np.int64) << 32 | name, 0).tolist()
    groups: list[list[int]] = []
    by_text: dict[int, list[int]] = {}
    by_name: dict[int, list[int]] = {}
    for row, text, overload in zip(rows.tolist(), texts, names, strict=True):
        if not (group := (text and by_text.get(text)) or (overload and by_name.get(overload))):
            groups.append(group := [])
        group.append(row)
        by_text[text] = by_name[overload] = group
    return groups
