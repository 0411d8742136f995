"""What the index needs of an embedding model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from warmdex.errors import WarmdexError

Vectors = NDArray[np.float32]


class EmbeddingError(WarmdexError):
    """The model cannot be used for now. Text search goes on without it."""


class RefusedError(EmbeddingError):
    """Trying again cannot help until the user changes something."""


class OutageError(EmbeddingError):
    """Likely to pass: worth so many `retries` before it counts as a failure, none sooner than `wait` seconds."""

    def __init__(self, message: str, wait: float = 0, retries: int = 2) -> None:
        super().__init__(message)
        self.wait = wait
        self.retries = retries


class ModelChangedError(EmbeddingError):
    """From here on, this provider's vectors would not match its earlier ones."""

    def __init__(self, label: str) -> None:
        super().__init__(f"{label} has just been replaced")


class Passage(NamedTuple):
    path: str  # relative to the repository's root, so that worktrees share vectors
    name: str
    text: str


class Provider(Protocol):
    """Every vector has length 1."""

    label: str
    batch_size: int
    patience_seconds: float  # how long a search may wait for it

    def prepare(self, *, download: bool) -> str | None:
        """Get ready, and return a name that differs whenever the vectors would. None if that takes a download."""

    def embed_passages(self, passages: Sequence[Passage]) -> Vectors: ...

    def embed_query(self, query: str) -> Vectors: ...

    def trim(self) -> None:
        """Give back what an idle provider does not need."""

    def close(self) -> None: ...


def normalised(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12), np.float32)
