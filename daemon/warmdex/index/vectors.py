"""One model's vectors for one segment, at one byte a dimension. Vectors arrive later, so they lie beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from warmdex.embedding.provider import Vectors, normalised
from warmdex.index.arrays import Array, Arrays

NO_SLOT = -1
# Fixed rather than trained, so that a vector's code depends on nothing else in the index. It covers ±0.5.
SCALE = 254


def quantise(vectors: Vectors) -> Array:
    return np.asarray(np.rint(vectors * SCALE).clip(-127, 127), np.int8)


@dataclass(frozen=True, slots=True, eq=False)
class SegmentVectors:
    """It never changes. Vectors arrive in any order, so each has a slot, and rows point at slots."""

    model: str
    slots: Array  # by row, or `NO_SLOT`
    rows: Array  # by slot
    codes: Array  # by slot
    signs: Array  # by slot: a bit for each dimension
    centroids: Array  # by document: the quantised mean of its vectors
    is_saved: bool = False

    @classmethod
    def empty(cls, model: str, first_rows: Array) -> "SegmentVectors":
        """`first_rows` is the segment's."""
        documents, no_codes = len(first_rows) - 1, np.empty((0, 0), np.int8)
        slots = np.full(first_rows[-1], NO_SLOT, np.int32)
        return cls(model, slots, slots[:0], no_codes, _signs(no_codes), np.empty((documents, 0), np.int8))

    @classmethod
    def merge(cls, parts: Sequence[tuple["SegmentVectors", Array, Array]]) -> "SegmentVectors":
        """Follows `Segment.merge`. Each part comes with masks of the documents and of the rows to keep."""
        width = max(it.codes.shape[1] for it, _, _ in parts)
        kept_slots = [it.slots[rows] for it, _, rows in parts]
        rows = np.flatnonzero(np.concatenate(kept_slots) != NO_SLOT).astype(np.int32)
        slots = np.full(sum(map(len, kept_slots)), NO_SLOT, np.int32)
        slots[rows] = np.arange(len(rows))
        widened = [it._with_width(width) for it, _, _ in parts]
        codes = np.concatenate([it.codes[own[own != NO_SLOT]] for it, own in zip(widened, kept_slots, strict=True)])
        centroids = np.concatenate([it.centroids[kept] for it, (_, kept, _) in zip(widened, parts, strict=True)])
        return cls(parts[0][0].model, slots, rows, codes, _signs(codes), centroids)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "SegmentVectors":
        return cls(arrays.meta["model"], **{name: arrays[name] for name in _ARRAYS}, is_saved=True)

    def to_arrays(self, segment_name: str) -> Arrays:
        return Arrays({name: getattr(self, name) for name in _ARRAYS}, {"model": self.model, "name": segment_name})

    def with_added(self, rows: Array, codes: Array, first_rows: Array) -> "SegmentVectors":
        """Returns these vectors and more, for rows that had none. Call it only on a segment's latest vectors."""
        earlier = self._with_width(codes.shape[1])
        slots, centroids = self.slots.copy(), earlier.centroids.copy()
        slots[rows] = len(self.rows) + np.arange(len(rows))
        all_codes = _appended(earlier.codes, codes)
        documents = np.unique(first_rows.searchsorted(rows, "right") - 1).tolist()
        sums = np.empty((len(documents), codes.shape[1]), np.float32)
        for index, number in enumerate(documents):
            own = slots[first_rows[number] : first_rows[number + 1]]
            sums[index] = all_codes[own[own != NO_SLOT]].sum(axis=0, dtype=np.int32)
        centroids[documents] = quantise(normalised(sums))
        all_rows, signs = _appended(self.rows, rows), _appended(earlier.signs, _signs(codes))
        return SegmentVectors(self.model, slots, all_rows, all_codes, signs, centroids)

    def _with_width(self, width: int) -> "SegmentVectors":
        """Gives the arrays their number of dimensions, which is unknown until the first vector arrives."""
        if self.codes.shape[1] == width:
            return self
        codes, centroids = np.empty((0, width), np.int8), np.zeros((len(self.centroids), width), np.int8)
        return replace(self, codes=codes, signs=_signs(codes), centroids=centroids)


_ARRAYS = ("slots", "rows", "codes", "signs", "centroids")


class _Buffer(np.ndarray):
    """An array of which only the start is in use. The rest is room for `_appended`."""

    used = 0


def _appended(values: Array, more: Array) -> Array:
    """Concatenates, mostly without copying `values`: it writes past their end, where no reader of them looks."""
    buffer, size = values.base, len(values) + len(more)
    if not (isinstance(buffer, _Buffer) and buffer.used == len(values) and size <= len(buffer)):
        buffer = _Buffer((size + len(values) // 4, *values.shape[1:]), values.dtype)
        buffer[: len(values)] = values
    buffer[len(values) : size], buffer.used = more, size
    return np.ndarray((size, *values.shape[1:]), values.dtype, buffer)


def _signs(codes: Array) -> Array:
    return np.packbits(codes > 0, axis=1)
