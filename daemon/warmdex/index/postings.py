"""The inverted index: segments, each one sorted array of the postings that `text.terms` describes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from warmdex.index.column import Array, renumbering
from warmdex.text.terms import COUNT_BITS, MAX_COUNT, MAX_ROWS, PAYLOAD

_MERGE_RATIO = 4


class _Segment(NamedTuple):
    first_row: int
    row_count: int
    postings: Array


class Matches(NamedTuple):
    """Parallel arrays. The matches of one term in one document are adjacent."""

    term: Array  # position among the terms asked for
    row: Array
    frequency: Array

    def where(self, kept: Array) -> "Matches":
        return Matches(self.term[kept], self.row[kept], self.frequency[kept])


class Postings:
    def __init__(self) -> None:
        self._segments: list[_Segment] = []
        self._row_count = 0

    def append(self, documents: Iterable[tuple[int, Array]]) -> None:
        """Each document is its number of rows, and its postings with rows counted from its first."""
        parts: list[Array] = []
        rows = 0
        for row_count, postings in documents:
            if rows + row_count > MAX_ROWS:
                self._seal(parts, rows)
                parts, rows = [], 0
            parts.append(postings + np.uint64(rows << COUNT_BITS))
            rows += row_count
        self._seal(parts, rows)

    def find(self, terms: Sequence[int]) -> Matches:
        lowest = np.array(terms, np.uint64)
        highest = lowest | np.uint64(PAYLOAD)
        slices, term_numbers, first_rows = [np.empty(0, np.uint64)], [0], [0]
        for first_row, _, postings in self._segments:
            bounds = zip(postings.searchsorted(lowest).tolist(), postings.searchsorted(highest, "right").tolist())  # noqa: B905
            for number, (start, end) in enumerate(bounds):
                if start < end:
                    slices.append(postings[start:end])
                    term_numbers.append(number)
                    first_rows.append(first_row)
        sizes = [len(part) for part in slices]
        payloads = (np.concatenate(slices) & np.uint64(PAYLOAD)).view(np.int64)
        rows = (payloads >> COUNT_BITS) + np.repeat(first_rows, sizes)
        return Matches(np.repeat(term_numbers, sizes), rows, payloads & MAX_COUNT)

    def keep(self, kept_rows: Array) -> None:
        old, self._segments, self._row_count = self._segments, [], 0
        while old:
            first_row, row_count, postings = old.pop(0)
            kept = kept_rows[first_row : first_row + row_count]
            rows = (postings & np.uint64(PAYLOAD)).view(np.int64) >> COUNT_BITS
            moved_up = (rows - renumbering(kept)[rows]).view(np.uint64) << np.uint64(COUNT_BITS)
            self._seal([(postings - moved_up)[kept[rows]]], int(kept.sum()))

    def _seal(self, parts: list[Array], row_count: int) -> None:
        """Merging with every neighbour that is not much larger keeps the number of segments logarithmic."""
        if not row_count:
            return
        newest = _Segment(self._row_count, row_count, np.sort(np.concatenate(parts)))
        self._row_count += row_count
        while self._segments and _should_merge(older := self._segments[-1], newest):
            merged = np.concatenate([older.postings, newest.postings + np.uint64(older.row_count << COUNT_BITS)])
            merged.sort(kind="stable")  # finds the two sorted runs, and merges them in one pass
            newest = _Segment(older.first_row, older.row_count + newest.row_count, merged)
            self._segments.pop()
        self._segments.append(newest)


def _should_merge(older: _Segment, newer: _Segment) -> bool:
    return older.row_count + newer.row_count <= MAX_ROWS and len(older.postings) <= _MERGE_RATIO * len(newer.postings)
