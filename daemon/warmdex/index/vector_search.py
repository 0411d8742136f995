"""Searches the vectors of a snapshot.

A large workspace is searched in two steps: the signs of the dimensions, one bit each, pick a shortlist, and the bytes
order it. Nothing is trained, so neither step depends on what else the index holds or once held.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from warmdex.embedding.local import DEFAULT_MODEL
from warmdex.index.arrays import Array
from warmdex.index.segment import Segment
from warmdex.index.snapshot import Snapshot
from warmdex.index.vectors import NO_SLOT, SCALE, SegmentVectors

_EXACT_UP_TO = 8000  # vectors, below which all are compared
_SHORTLIST = 1000
_SHORTLIST_SHARE = 0.005  # of the vectors searched, in addition
_BLOCK_VALUES = 1 << 16  # as floats, so many fit the processor's cache


class SnapshotVectors:
    """The vectors that a snapshot's segments had at one moment. Rows are the snapshot's, and queries are quantised."""

    def __init__(self, snapshot: Snapshot, model: str, by_segment: Mapping[Segment, SegmentVectors]) -> None:
        self.snapshot = snapshot
        self.model = model
        self._by_segment = by_segment

    @classmethod
    def loaded(cls, snapshot: Snapshot, model: str) -> "SnapshotVectors | None":
        """Returns None unless the writer has loaded this model's vectors for every segment."""
        found = {it: vectors for it in snapshot.segments if (vectors := it.vectors) and vectors.model == model}
        return cls(snapshot, model, found) if len(found) == len(snapshot.segments) else None

    def filled(self) -> Array:
        """Returns, for all rows, whether each has a vector. For some rows, `has` is quicker."""
        slots = (self._by_segment[it].slots for it in self.snapshot.segments)
        return np.concatenate([np.empty(0, bool), *(it != NO_SLOT for it in slots)])

    def has(self, rows: Array) -> Array:
        """Returns whether each row has a vector."""
        found = np.empty(len(rows), bool)
        for segment, places, own_rows in self.snapshot.split(rows):
            found[places] = self._by_segment[segment].slots[own_rows] != NO_SLOT
        return found

    def cosines(self, query: Array, rows: Array) -> Array:
        """Compares the query with rows that have vectors."""
        found = np.empty(len(rows))
        for segment, places, own_rows in self.snapshot.split(rows):
            vectors = self._by_segment[segment]
            found[places] = _cosines(vectors.codes.take(vectors.slots[own_rows], axis=0), query)
        return found

    def document_cosines(self, query: Array, rows: Array) -> Array:
        """Compares the query with the mean vector of each row's document. The rows must have vectors."""
        found = np.empty(len(rows))
        for segment, places, own_rows in self.snapshot.split(rows):
            documents = segment.first_rows.searchsorted(own_rows, "right") - 1
            found[places] = _cosines(self._by_segment[segment].centroids.take(documents, axis=0), query)
        return found

    def nearest(self, query: Array, allowed: Array, count: int) -> Array:
        """Returns the nearest allowed rows. Those that tie for last place are left out, as numbering would decide."""
        if not (parts := list(self._parts())):
            return np.empty(0, np.int64)
        rows = np.concatenate([first_row + vectors.rows for first_row, vectors in parts])
        is_allowed = allowed[rows]
        searched = int(np.count_nonzero(is_allowed))
        # Signs say little where a model's dimensions are not centred on zero. The default one's recall is measured.
        if searched > _EXACT_UP_TO and self.model.startswith(f"{DEFAULT_MODEL} "):
            distances = np.concatenate([_differing_signs(vectors.signs, query) for _, vectors in parts])
            distances[~is_allowed] = len(query) + 1
            rows = rows[_lowest(distances, _SHORTLIST + int(searched * _SHORTLIST_SHARE))]
            cosines = self.cosines(query, rows)
        elif searched <= min(len(rows) // 2, _EXACT_UP_TO):
            rows = rows[is_allowed]
            cosines = self.cosines(query, rows)
        else:
            rows = rows[is_allowed]
            cosines = np.concatenate([_cosines(vectors.codes, query) for _, vectors in parts])[is_allowed]
        best = _lowest(-cosines, count)
        return np.asarray(rows[best[np.argsort(-cosines[best])]], np.int64)

    def _parts(self) -> Iterator[tuple[int, SegmentVectors]]:
        for first_row, segment in zip(self.snapshot.first_rows.tolist(), self.snapshot.segments, strict=False):
            if len((vectors := self._by_segment[segment]).rows):
                yield first_row, vectors


def _lowest(values: Array, count: int) -> Array:
    """Returns the places of the `count` lowest values, without those that tie with the first one left out."""
    if len(values) <= count:
        return np.arange(len(values))
    return np.flatnonzero(values < np.partition(values, count)[count])


def _differing_signs(signs: Array, query: Array) -> Array:
    asked = np.packbits(query > 0)
    try:
        import faiss  # it is slow to import, and only a large workspace needs it
    except ModuleNotFoundError:  # it has no wheel for older macOS. NumPy gives the same counts, more slowly
        return np.asarray(np.bitwise_count(signs ^ asked).sum(axis=1, dtype=np.int32))
    distances = np.empty(len(signs), np.int32)
    faiss.hammings(  # type: ignore[attr-defined]
        faiss.swig_ptr(asked), faiss.swig_ptr(signs), 1, len(signs), len(asked), faiss.swig_ptr(distances)
    )
    return distances


def _cosines(codes: Array, query: Array) -> Array:
    """The sums are integers that a float holds exactly, so no score depends on the order of the arithmetic."""
    floats, products, step = query.astype(np.float32), np.empty(len(codes)), max(_BLOCK_VALUES // len(query), 1)
    for start in range(0, len(codes), step):
        products[start : start + step] = codes[start : start + step].astype(np.float32) @ floats
    return products / SCALE**2
