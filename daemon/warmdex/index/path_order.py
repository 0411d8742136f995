"""The alphabetical order of a corpus's paths, as numbers that NumPy can sort by."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from warmdex.index.column import Array, Column


class _HasPath(Protocol):
    path: str


class PathOrder:
    """An edit brings a new document at a known path, which costs one look-up. Only a new path costs a sort."""

    def __init__(self) -> None:
        self._paths: list[str] = []
        self._ranks = Column(np.int32)

    def ranks(self, documents: Sequence[_HasPath]) -> Array:
        """By document. The documents may only have been appended to since the last call."""
        if new := [document.path for document in documents[len(self._ranks.values) :]]:
            if unknown := {path for path in new if not self._knows(path)}:
                inserted = sorted(unknown)
                places = [bisect_left(self._paths, path) for path in inserted]
                self._ranks.values += np.searchsorted(places, self._ranks.values, "right").astype(np.int32)
                self._paths += inserted
                self._paths.sort()
            self._ranks.extend(np.array([bisect_left(self._paths, path) for path in new]))
        return self._ranks.values

    def _knows(self, path: str) -> bool:
        place = bisect_left(self._paths, path)
        return self._paths[place : place + 1] == [path]
