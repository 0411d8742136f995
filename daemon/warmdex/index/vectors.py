"""One model's vectors for a corpus's rows, in FAISS at one byte a dimension.

A large workspace is searched in two steps: the signs of the dimensions, one bit each, pick a shortlist, and the bytes
order it. Nothing is trained, so neither step depends on what else the index holds or once held.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from warmdex.embedding.local import DEFAULT_MODEL
from warmdex.embedding.provider import Vectors, normalised
from warmdex.index.column import Array, Column, renumbering

if TYPE_CHECKING:
    import faiss  # the functions import it themselves, since it is slow to load and only vectors need it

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
        self._signs: Column | None = None
        self._centroids = Column(np.int8)
        self._filled = Column(np.int32)

    def slots(self, row_count: int) -> Array:
        return self._slots.grow_to(row_count, NO_SLOT)

    def filled(self, document_count: int) -> Array:
        """By document: how many of its rows have a vector."""
        return self._filled.grow_to(document_count)

    def add(self, rows: Array, codes: Array) -> None:
        import faiss

        if self._index is None:
            kind = faiss.ScalarQuantizer.QT_8bit_direct_signed
            self._index = faiss.IndexScalarQuantizer(codes.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
            self._centroids = Column(np.int8, codes.shape[1])
            # Signs say little where a model's dimensions are not centred on zero. The default one's recall is measured.
            if self.model.startswith(f"{DEFAULT_MODEL} "):
                self._signs = Column(np.uint8, codes.shape[1] // 8)
        self.slots(int(rows.max()) + 1)[rows] = np.arange(len(rows)) + self._index.ntotal
        self._rows.extend(rows)
        self._index.add_sa_codes(codes.view(np.uint8) ^ _STORED_ZERO)
        if self._signs is not None:
            self._signs.extend(np.packbits(codes > 0, axis=1))
        self.version += 1

    def update_centroids(self, documents: Mapping[int, slice]) -> None:
        """Of these documents, each with its rows."""
        slots, numbers = self.slots(max(rows.stop for rows in documents.values())), list(documents)
        known = [own[own != NO_SLOT] for own in map(slots.__getitem__, documents.values())]
        stored, counts = self._stored(), np.array(list(map(len, known)))
        sums = np.array([stored[own].sum(axis=0, dtype=np.int32) for own in known]) - _STORED_ZERO * counts[:, None]
        self._centroids.grow_to(max(numbers) + 1)[numbers] = quantise(normalised(sums.astype(np.float32)))
        self.filled(max(numbers) + 1)[numbers] = counts

    def selection(self, wanted_rows: Array) -> Array:
        """By slot, for `nearest`."""
        return np.asarray(wanted_rows[self._rows.values])

    def nearest(self, query: Array, selection: Array, count: int) -> Array:
        """Fewer than `count` rows where there is a tie for last place, which the order of slots would decide.

        Here and below, the query is quantised too.
        """
        if self._index is None:
            return np.empty(0, np.int64)
        searched = int(np.count_nonzero(selection))
        if self._signs is None or searched <= _EXACT_UP_TO:
            slots = _search(self._index, query, selection, count)
        else:
            slots = _shortlist(self._signs.values, query, selection, _SHORTLIST + int(searched * _SHORTLIST_SHARE))
            cosines = self.cosines(query, slots)
            best = np.argsort(-cosines)
            slots = slots[best[cosines[best] > cosines[best[count]]] if len(best) > count else best]
        return np.asarray(self._rows.values[slots], np.int64)

    def cosines(self, query: Array, slots: Array) -> Array:
        return _cosines(self._stored().take(slots, axis=0), query, _STORED_ZERO)

    def document_cosines(self, query: Array, documents: Array) -> Array:
        """Against the mean of each document's vectors; zero for one that has none."""
        centroids = self._centroids.grow_to(int(documents.max()) + 1)
        return _cosines(centroids.take(documents, axis=0), query)

    def keep(self, kept_rows: Array, kept_documents: Array) -> None:
        kept_slots = kept_rows[self._rows.values]
        self.rows_restored = int(kept_rows[: self.rows_restored].sum())
        self._rows.keep(kept_slots)
        self._rows.values[:] = renumbering(kept_rows)[self._rows.values]
        self._slots.keep(kept_rows, NO_SLOT)
        self._slots.values[self._rows.values] = np.arange(len(self._rows.values))
        if self._index is not None:
            import faiss

            dropped = np.packbits(~kept_slots, bitorder="little")
            self._index.remove_ids(faiss.IDSelectorBitmap(len(dropped), faiss.swig_ptr(dropped)))
            if self._signs is not None:
                self._signs.keep(kept_slots)
            self._centroids.keep(kept_documents)
            self._filled.keep(kept_documents)
        self.version += 1

    def _stored(self) -> Array:
        """FAISS's own memory, until it next changes. Reading that is eight times as fast as asking."""
        import faiss

        assert self._index is not None
        codes = self._index.codes
        return np.asarray(faiss.rev_swig_ptr(codes.data(), codes.size()).reshape(-1, self._index.d))


def _search(index: "faiss.Index", query: Array, selection: Array, count: int) -> Array:
    """The nearest slots, without those that tie with the first one left out."""
    import faiss

    faiss.omp_set_num_threads(1)
    parameters, bitmap = faiss.SearchParameters(), np.packbits(selection, bitorder="little")
    parameters.sel = selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
    [scores], [slots] = index.search(query[None].astype(np.float32), count + 1, params=parameters)
    del selector  # FAISS holds only a pointer to it
    return np.asarray(slots[scores != scores[-1]])


def _shortlist(signs: Array, query: Array, selection: Array, length: int) -> Array:
    """As `_search`, by how many signs differ. For so long a list, FAISS's binary index takes twice the time."""
    import faiss

    asked, distances = np.packbits(query > 0), np.empty(len(signs), np.int32)
    faiss.hammings(  # type: ignore[attr-defined]
        faiss.swig_ptr(asked), faiss.swig_ptr(signs), 1, len(signs), len(asked), faiss.swig_ptr(distances)
    )
    distances[~selection] = len(query) + 1
    return np.flatnonzero(distances < np.partition(distances, length)[length])


def _cosines(codes: Array, query: Array, zero: int = 0) -> Array:
    """These sums are integers that a float holds exactly, so no score depends on the order of the arithmetic."""
    products = np.einsum("ij,j->i", codes, query.astype(np.float32))  # `@` would first copy all as floats
    return np.asarray((products.astype(np.float64) - zero * int(query.sum())) / _SCALE**2)
