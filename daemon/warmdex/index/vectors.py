"""One model's vectors for a corpus's rows, in FAISS at one byte a dimension.

A large workspace is searched in two steps: the signs of the dimensions, one bit each, pick a shortlist, and the bytes
order it. Nothing is trained, so neither step depends on what else the index holds or once held.
"""

import faiss
import numpy as np

from warmdex.embedding.local import DEFAULT_MODEL
from warmdex.embedding.provider import Vectors, normalised
from warmdex.index.column import Array, Column, renumbering

NO_SLOT = -1

# Fixed rather than trained, so that a vector's code depends on nothing else in the index. It covers ±0.5.
_SCALE = 254
_STORED_ZERO = 128  # FAISS stores a signed byte as its value plus this
_EXACT_UP_TO = 20_000  # vectors, below which a shortlist saves nothing
_SHORTLIST = 1000
_SHORTLIST_SHARE = 0.005  # of the vectors searched, in addition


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
        self._signs: faiss.IndexBinaryFlat | None = None
        self._centroids = Column(np.int8)
        self._filled = Column(np.int32)

    def slots(self, row_count: int) -> Array:
        return self._slots.grow_to(row_count, NO_SLOT)

    def filled(self, document_count: int) -> Array:
        """By document: how many of its rows have a vector."""
        return self._filled.grow_to(document_count)

    def add(self, rows: Array, codes: Array) -> None:
        if self._index is None:
            kind = faiss.ScalarQuantizer.QT_8bit_direct_signed
            self._index = faiss.IndexScalarQuantizer(codes.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
            self._centroids = Column(np.int8, codes.shape[1])
            # Signs say little where a model's dimensions are not centred on zero. The default one's recall is measured.
            if self.model.startswith(f"{DEFAULT_MODEL} "):
                self._signs = faiss.IndexBinaryFlat(codes.shape[1])
                # For so long a list, counting is twice as fast as a heap.
                self._signs.use_heap = False  # type: ignore[attr-defined]
        self.slots(int(rows.max()) + 1)[rows] = np.arange(len(rows)) + self._index.ntotal
        self._rows.extend(rows)
        self._index.add_sa_codes(codes.view(np.uint8) ^ _STORED_ZERO)
        if self._signs is not None:
            self._signs.add(np.packbits(codes > 0, axis=1))
        self.version += 1

    def update_centroid(self, document: int, rows: slice) -> None:
        slots = self.slots(rows.stop)[rows]
        vectors = self._codes(slots[slots != NO_SLOT])
        self._centroids.grow_to(document + 1)[document] = quantise(normalised(vectors.sum(axis=0).astype(np.float32)))
        self.filled(document + 1)[document] = len(vectors)

    def selection(self, wanted_rows: Array) -> Array:
        """A bitmap over slots, for `nearest`."""
        return np.packbits(wanted_rows[self._rows.values], bitorder="little")

    def nearest(self, query: Vectors, selection: Array, count: int) -> Array:
        """Fewer than `count` rows where there is a tie for last place, which the order of slots would decide."""
        if self._index is None:
            return np.empty(0, np.int64)
        code, searched = quantise(query), int(np.bitwise_count(selection).sum())
        if self._signs is None or searched <= _EXACT_UP_TO:
            slots = _search(self._index, code.astype(np.float32), selection, count)
        else:
            length = _SHORTLIST + int(searched * _SHORTLIST_SHARE)
            slots = _search(self._signs, np.packbits(code > 0), selection, length)
            cosines = self.cosines(query, slots)
            best = np.argsort(-cosines)
            slots = slots[best[cosines[best] > cosines[best[count]]] if len(best) > count else best]
        return np.asarray(self._rows.values[slots], np.int64)

    def cosines(self, query: Vectors, slots: Array) -> Array:
        return _cosines(self._codes(slots), query)

    def document_cosines(self, query: Vectors, documents: Array) -> Array:
        """Against the mean of each document's vectors; zero for one that has none."""
        centroids = self._centroids.grow_to(int(documents.max()) + 1)
        return _cosines(centroids[documents], query)

    def keep(self, kept_rows: Array, kept_documents: Array) -> None:
        kept_slots = kept_rows[self._rows.values]
        self.rows_restored = int(kept_rows[: self.rows_restored].sum())
        self._rows.keep(kept_slots)
        self._rows.values[:] = renumbering(kept_rows)[self._rows.values]
        self._slots.keep(kept_rows, NO_SLOT)
        self._slots.values[self._rows.values] = np.arange(len(self._rows.values))
        if self._index is not None:
            dropped = np.packbits(~kept_slots, bitorder="little")
            self._index.remove_ids(selector := faiss.IDSelectorBitmap(len(dropped), faiss.swig_ptr(dropped)))
            if self._signs is not None:
                self._signs.remove_ids(selector)
            self._centroids.keep(kept_documents)
            self._filled.keep(kept_documents)
        self.version += 1

    def _codes(self, slots: Array) -> Array:
        """Straight from FAISS's memory, which is eight times as fast as asking it."""
        assert self._index is not None
        stored = faiss.rev_swig_ptr(self._index.codes.data(), self._index.codes.size()).reshape(-1, self._index.d)
        return np.asarray((stored[slots] ^ _STORED_ZERO).view(np.int8))


def _search(index: faiss.Index | faiss.IndexBinary, code: Array, selection: Array, count: int) -> Array:
    """The nearest slots, without those that tie with the first one left out."""
    faiss.omp_set_num_threads(1)
    parameters = faiss.SearchParameters()
    parameters.sel = selector = faiss.IDSelectorBitmap(len(selection), faiss.swig_ptr(selection))
    [scores], [slots] = index.search(code[None], count + 1, params=parameters)
    del selector  # FAISS holds only a pointer to it
    return np.asarray(slots[scores != scores[-1]])


def _cosines(codes: Array, query: Vectors) -> Array:
    """Sums of small integers are exact, so a score does not depend on the order of the arithmetic."""
    return np.asarray(np.einsum("ij,j->i", codes, quantise(query), dtype=np.int32) / _SCALE**2)
