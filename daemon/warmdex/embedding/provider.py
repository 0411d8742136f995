"""What the index needs of an embedding model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from warmdex.errors import WarmdexError

Vectors = NDArray[np.float32]


class EmbeddingError(WarmdexError):
    """The model cannot be used for now. Text search goes on without it."""


class Passage(NamedTuple):
    path: str  # relative to the repository's root, so that worktrees share vectors
    name: str
    text: str


class Provider(Protocol):
    """Every vector has length 1."""

    label: str
    batch_size: int

    def prepare(self, *, download: bool) -> str | None:
        """Get ready, and return a name that differs whenever the vectors would. None if that takes a download."""

    def embed_passages(self, passages: Sequence[Passage]) -> Vectors: ...

    def embed_query(self, query: str) -> Vectors: ...

    def trim(self) -> None:
        """Give back what an idle provider does not need."""

    def close(self) -> None: ...


def normalised(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12), np.float32)
