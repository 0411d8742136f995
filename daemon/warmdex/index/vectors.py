"""One model's vectors for a corpus's rows, in FAISS at one byte a dimension."""

import faiss
import numpy as np

from warmdex.embedding.provider import Vectors, normalised
from warmdex.index.column import Array, Column, renumbering

NO_SLOT = -1

# Fixed rather than trained, so that a vector's code depends on nothing else in the index. It covers ±0.5.
_SCALE = 254


def quantise(vectors: Vectors) -> Array:
    return np.asarray(np.rint(vectors * _SCALE).clip(-127, 127), np.int8)


class VectorIndex:
    """Vectors arrive in any order, so each row points at its slot in FAISS."""

    def __init__(self, model: str) -> None:
        self.model = model
        self.rows_restored = 0  # the rows before this one were looked up in the store
        self.version = 0
        self._slots = Column(np.int32)
        self._rows = Column(np.int32)
        self._index: faiss.IndexScalarQuantizer | None = None
        self._centroids = Column(np.int8)

    def slots(self, row_count: int) -> Array:
        return self._slots.grow_to(row_count, NO_SLOT)

    def add(self, rows: Array, codes: Array) -> None:
        if self._index is None:
            kind = faiss.ScalarQuantizer.QT_8bit_direct_signed
            self._index = faiss.IndexScalarQuantizer(codes.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
            self._centroids = Column(np.int8, codes.shape[1])
        self.slots(int(rows.max()) + 1)[rows] = np.arange(len(rows)) + self._index.ntotal
        self._rows.extend(rows)
        self._index.add_sa_codes(codes.view(np.uint8) ^ 0x80)  # FAISS stores a signed byte as its value plus 128
        self.version += 1

    def update_centroid(self, document: int, rows: slice) -> None:
        slots = self.slots(rows.stop)[rows]
        total = self._decode(slots[slots != NO_SLOT]).sum(axis=0)
        self._centroids.grow_to(document + 1)[document] = quantise(normalised(total))

    def selection(self, wanted_rows: Array) -> Array:
        """A bitmap over slots, for `nearest`."""
        return np.packbits(wanted_rows[self._rows.values], bitorder="little")

    def nearest(self, query: Vectors, selection: Array, count: int) -> Array:
        """Fewer than `count` rows where there is a tie for last place, which the order of slots would decide."""
        if self._index is None:
            return np.empty(0, np.int64)
        faiss.omp_set_num_threads(1)
        parameters = faiss.SearchParameters()
        parameters.sel = selector = faiss.IDSelectorBitmap(len(selection), faiss.swig_ptr(selection))
        code = quantise(query).astype(np.float32)[None]
        scores, slots = self._index.search(code, count + 1, params=parameters)
        del selector  # FAISS holds only a pointer to it
        return np.asarray(self._rows.values[slots[0][scores[0] > scores[0, -1]]], np.int64)

    def cosines(self, query: Vectors, slots: Array) -> Array:
        return _cosines(self._decode(slots), query)

    def document_cosines(self, query: Vectors, documents: Array) -> Array:
        """Against the mean of each document's vectors; zero for one that has none."""
        centroids = self._centroids.grow_to(int(documents.max()) + 1)
        return _cosines(centroids[documents].astype(np.float32), query)

    def keep(self, kept_rows: Array, kept_documents: Array) -> None:
        kept_slots = kept_rows[self._rows.values]
        self.rows_restored = int(kept_rows[: self.rows_restored].sum())
        self._rows.keep(kept_slots)
        self._rows.values[:] = renumbering(kept_rows)[self._rows.values]
        self._slots.keep(kept_rows, NO_SLOT)
        self._slots.values[self._rows.values] = np.arange(len(self._rows.values))
        if self._index is not None:
            dropped = np.packbits(~kept_slots, bitorder="little")
            self._index.remove_ids(faiss.IDSelectorBitmap(len(dropped), faiss.swig_ptr(dropped)))
            self._centroids.keep(kept_documents)
        self.version += 1

    def _decode(self, slots: Array) -> Vectors:
        assert self._index is not None
        faiss.omp_set_num_threads(1)
        return np.asarray(self._index.reconstruct_batch(slots.astype(np.int64)))


def _cosines(codes: Vectors, query: Vectors) -> Array:
    """Sums of small integers are exact, so a score does not depend on the order of the arithmetic."""
    return np.asarray(codes @ quantise(query).astype(np.float32), np.float64) / _SCALE**2
