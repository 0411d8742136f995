"""An embedding provider and how it is doing. Loading happens aside, so that no call waits for a download."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Literal

from warmdex.embedding.provider import EmbeddingError, Passage, Provider, Vectors

State = Literal["loading", "downloading", "ready", "failed"]

_FIRST_RETRY_S = 30
_LAST_RETRY_S = 1800
_LOADING_WAIT_S = 10

log = logging.getLogger(__name__)


class Model:
    def __init__(self, provider: Provider, on_change: Callable[[], None]) -> None:
        self.provider = provider
        self.state: State = "loading"
        self.identity = ""  # the name of its vectors, once known
        self.problem = ""
        self._on_change = on_change
        self._changed = threading.Condition()
        self._retry_delay = _FIRST_RETRY_S
        self._retry_at = 0.0
        self._load_aside()

    def retry(self, *, now: bool = False) -> None:
        with self._changed:
            if self.state == "failed" and (now or time.monotonic() > self._retry_at):
                self.state = "loading"
                self._load_aside()

    def embed_query(self, query: str) -> Vectors:
        with self._changed:
            # Loading from disk takes a moment, and answers should not differ for having come early.
            self._changed.wait_for(lambda: self.state != "loading" or bool(self.problem), _LOADING_WAIT_S)
            if self.state != "ready":
                raise EmbeddingError(self.problem or f"the model {self.provider.label} is still {self.state}")
        return self.provider.embed_query(query)

    def embed_passages(self, passages: Sequence[Passage]) -> Vectors:
        try:
            vectors = self.provider.embed_passages(passages)
        except EmbeddingError as error:
            self._fail(error)
            raise
        self._retry_delay = _FIRST_RETRY_S
        return vectors

    def _load_aside(self) -> None:
        threading.Thread(target=self._load, name="model", daemon=True).start()

    def _load(self) -> None:
        try:
            if (identity := self.provider.prepare(download=False)) is None:
                self._become("downloading", self.problem)
                identity = self.provider.prepare(download=True)
        except EmbeddingError as error:
            self._fail(error)
        else:
            self.identity = identity or ""
            self._become("ready", "")

    def _fail(self, error: EmbeddingError) -> None:
        log.warning("No vectors for now: %s", error)
        self._retry_at = time.monotonic() + self._retry_delay
        self._retry_delay = min(2 * self._retry_delay, _LAST_RETRY_S)
        self._become("failed", str(error))

    def _become(self, state: State, problem: str) -> None:
        with self._changed:
            self.state, self.problem = state, problem
            self._changed.notify_all()
        self._on_change()
