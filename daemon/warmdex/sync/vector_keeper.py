"""Puts vectors beside segments: from the segment's own file, else from the store, and new ones as they are made."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from warmdex import background, deadlines
from warmdex.index.arrays import Array
from warmdex.index.segment import Segment
from warmdex.index.snapshot import Snapshot
from warmdex.index.vector_search import SnapshotVectors
from warmdex.index.vectors import NO_SLOT, SegmentVectors
from warmdex.store.store import Store
from warmdex.sync.segment_folder import SegmentFolder

_ROWS_A_STEP = 20_000


class VectorKeeper:
    def __init__(self, store: Store, folder: SegmentFolder) -> None:
        self._store = store
        self._folder = folder
        self._locks = deadlines.KeyedLock()  # by segment: held while its vectors are replaced
        self._threads = background.ThreadPool(8, "vectors")

    def of(self, snapshot: Snapshot, model: str, timeout: float | None = None) -> SnapshotVectors:
        """Returns a snapshot's vectors. If they must be loaded first, that goes on after a `TimeoutError`."""
        if vectors := SnapshotVectors.loaded(snapshot, model):
            return vectors

        def load() -> SnapshotVectors:
            with deadlines.Deadline().in_force():
                snapshot.check()
                return SnapshotVectors(snapshot, model, {it: self.load(it, model) for it in snapshot.segments})

        return load() if timeout is None else self._threads.submit(load).result(timeout)

    def load(self, segment: Segment, model: str) -> SegmentVectors:
        """Returns a segment's vectors, and loads them if need be. Another model's are let go."""
        with self._lock(segment):
            vectors = segment.vectors
            if vectors is None or vectors.model != model:
                vectors = segment.vectors = self._folder.load_vectors(segment, model) or self._restore(segment, model)
            return vectors

    def add(self, snapshot: Snapshot, model: str, rows: Array, codes: Mapping[int, bytes]) -> None:
        """Gives each of these rows that lacks a vector the one under its key, if there is one."""
        for segment, _, own_rows in snapshot.split(rows):
            with self._lock(segment):
                if (vectors := segment.vectors) and vectors.model == model:
                    lacking = own_rows[vectors.slots[own_rows] == NO_SLOT]
                    segment.vectors = _with_codes(segment, vectors, lacking, segment.vector_keys(model, lacking), codes)

    def save(self, segments: Iterable[Segment]) -> None:
        for segment in segments:
            if (vectors := segment.vectors) and not vectors.is_saved:
                with self._lock(segment):
                    if (vectors := segment.vectors) and self._folder.save_vectors(segment, vectors):
                        segment.vectors = replace(vectors, is_saved=True)

    def drop(self, segments: Iterable[Segment]) -> None:
        """Lets go of these segments' vectors, in memory and in their files. The next use reads the store."""
        for segment in segments:
            with self._lock(segment):
                segment.vectors = None
                self._folder.delete_vectors(segment)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _restore(self, segment: Segment, model: str) -> SegmentVectors:
        vectors = SegmentVectors.empty(model, segment.first_rows)
        for start in range(0, segment.row_count, _ROWS_A_STEP):
            rows = np.arange(start, min(start + _ROWS_A_STEP, segment.row_count))
            keys = segment.vector_keys(model, rows)
            vectors = _with_codes(segment, vectors, rows, keys, self._store.vectors(sorted(keys)))
        return vectors

    def _lock(self, segment: Segment) -> AbstractContextManager[None]:
        return self._locks.holding(segment.name, "the vectors")


def _with_codes(
    segment: Segment, vectors: SegmentVectors, rows: Array, keys: list[int], codes: Mapping[int, bytes]
) -> SegmentVectors:
    if not (chosen := [index for index, key in enumerate(keys) if key in codes]):
        return vectors
    joined = np.frombuffer(b"".join(codes[keys[index]] for index in chosen), np.int8)
    return vectors.with_added(rows[chosen], joined.reshape(len(chosen), -1), segment.first_rows)
