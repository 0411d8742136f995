"""The inverted index: segments of the postings that `text.terms` describes, sorted, with each term held once."""

import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from warmdex.index.column import Array, renumbering
from warmdex.index.integrity import whole_or_exit
from warmdex.text.terms import COUNT_BITS, MAX_ROWS, PAYLOAD

_MERGE_RATIO = 4
_MAX_LOOSE_POSTINGS = 5_000_000  # what the next search may have to sort
_TERM = ~np.uint64(PAYLOAD)


class _Segment(NamedTuple):
    first_row: int
    row_count: int
    terms: Array
    starts: Array  # of each term's postings, and the end of the last one's
    rows: Array  # counted from `first_row`
    counts: Array

    @classmethod
    def of(cls, first_row: int, row_count: int, ordered: Array) -> "_Segment":
        """Uses `ordered` up."""
        payloads = ordered.astype(np.uint32)  # each cast keeps the low bits
        rows, counts = (payloads >> COUNT_BITS).astype(np.uint16), payloads.astype(np.uint8)
        terms = np.bitwise_and(ordered, _TERM, out=ordered)
        is_start = np.ones(len(terms) + 1, bool)
        np.not_equal(terms[1:], terms[:-1], out=is_start[1:-1])
        starts = np.flatnonzero(is_start)
        return cls(first_row, row_count, terms[starts[:-1]], starts.astype(np.uint32), rows, counts)

    def postings(self, rows: Array) -> Array:
        """Whole again, with these in the place of its rows."""
        postings = np.repeat(self.terms, np.diff(self.starts))
        postings |= rows.astype(np.uint32) << COUNT_BITS | self.counts
        return postings


class Matches(NamedTuple):
    """Parallel arrays. The matches of one term in one document are adjacent."""

    term: Array  # position among the terms asked for
    row: Array
    frequency: Array

    def where(self, kept: Array) -> "Matches":
        return Matches(self.term[kept], self.row[kept], self.frequency[kept])


class Postings:
    def __init__(self) -> None:
        self._sorting = threading.Lock()  # so that `sort` needs no other, and can run beside other work
        self._segments: list[_Segment] = []
        # Sorting many batches at once is far cheaper than merging each.
        self._loose: list[Array] = []
        self._loose_rows = self._loose_postings = 0

    def append(self, documents: Iterable[tuple[int, Array]]) -> None:
        """Each document is its number of rows, and its postings with rows counted from its first."""
        with self._sorting:
            for row_count, postings in documents:
                if self._loose_rows + row_count > MAX_ROWS or self._loose_postings > _MAX_LOOSE_POSTINGS:
                    self._sort_loose()
                self._loose.append(postings + np.uint64(self._loose_rows << COUNT_BITS))
                self._loose_rows += row_count
                self._loose_postings += len(postings)

    def sort(self) -> None:
        """Spares the next search the work. Unlike the other methods, any thread may call this at any time."""
        with self._sorting:
            self._sort_loose()

    def find(self, terms: Sequence[int]) -> Matches:
        self.sort()
        limits = np.array([limit for term in terms for limit in (term, term | PAYLOAD)], np.uint64)
        rows, counts, term_numbers, first_rows = [np.empty(0, np.uint16)], [np.empty(0, np.uint8)], [0], [0]
        for segment in self._segments:
            bounds = iter(segment.starts[segment.terms.searchsorted(limits)].tolist())
            for number, (start, end) in enumerate(zip(bounds, bounds, strict=True)):
                if start < end:
                    rows.append(segment.rows[start:end])
                    counts.append(segment.counts[start:end])
                    term_numbers.append(number)
                    first_rows.append(segment.first_row)
        sizes = np.array([len(part) for part in rows])
        found = np.array(first_rows).repeat(sizes)
        found += np.concatenate(rows)
        return Matches(np.array(term_numbers).repeat(sizes), found, np.concatenate(counts, dtype=np.int64))

    def keep(self, kept_rows: Array) -> None:
        self.sort()
        old, self._segments = self._segments, []
        while old:
            segment = old.pop(0)
            kept = kept_rows[segment.first_row : segment.first_row + segment.row_count]
            if kept.all():
                self._segments.append(segment._replace(first_row=self._sorted_rows()))
            elif kept.any():
                self._add(segment.postings(renumbering(kept)[segment.rows])[kept[segment.rows]], int(kept.sum()))

    def _sort_loose(self) -> None:
        if not self._loose:
            return
        with whole_or_exit():
            postings, row_count = np.concatenate(self._loose), self._loose_rows
            self._loose, self._loose_rows, self._loose_postings = [], 0, 0
            postings.sort()
            self._add(postings, row_count)

    def _add(self, ordered: Array, row_count: int) -> None:
        """Merging with every neighbour that is not much larger keeps the number of segments logarithmic."""
        while self._segments and _should_merge(older := self._segments[-1], row_count, len(ordered)):
            ordered = np.concatenate([older.postings(older.rows), ordered + np.uint64(older.row_count << COUNT_BITS)])
            ordered.sort(kind="stable")  # finds the two sorted runs, and merges them in one pass
            row_count += self._segments.pop().row_count
        self._segments.append(_Segment.of(self._sorted_rows(), row_count, ordered))

    def _sorted_rows(self) -> int:
        return self._segments[-1].first_row + self._segments[-1].row_count if self._segments else 0


def _should_merge(older: _Segment, row_count: int, size: int) -> bool:
    return older.row_count + row_count <= MAX_ROWS and len(older.rows) <= _MERGE_RATIO * size
