"""An array that grows at its end."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class Column:
    def __init__(self, dtype: DTypeLike, width: int | None = None) -> None:
        self._buffer: Array = np.zeros(0 if width is None else (0, width), dtype)
        self.values: Array = self._buffer

    def extend(self, values: Array) -> None:
        start = len(self.values)
        self.grow_to(start + len(values))[start:] = values

    def grow_to(self, size: int, fill: int = 0) -> Array:
        start = len(self.values)
        if size > len(self._buffer):
            self._buffer = np.empty((size + size // 4, *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[:start] = self.values
        if size > start:
            self.values = self._buffer[:size]
            self.values[start:] = fill
        return self.values

    def keep(self, kept: NDArray[np.bool_], fill: int = 0) -> None:
        self.values = self._buffer = self.grow_to(len(kept), fill)[kept]


def renumbering(kept: NDArray[np.bool_]) -> Array:
    """Each kept position's new number."""
    return np.cumsum(kept, dtype=np.int32) - 1
