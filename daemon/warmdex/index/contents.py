"""Gets a file's `Content`: from the store, or else by parsing it, once, however many workspaces ask at a time."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec
import numpy as np

from warmdex.index.corpus import CHUNK_RECORD
from warmdex.parsing.content import Content, key_of
from warmdex.parsing.languages import language_of
from warmdex.parsing.pool import ParserPool, Source
from warmdex.store.store import Store

_decoder = msgspec.msgpack.Decoder(Content)


class Contents:
    def __init__(self, store: Store) -> None:
        self.parsers = ParserPool()
        self.parsed = 0
        self._store = store
        self._threads = ThreadPoolExecutor(4 * self.parsers.size, "contents")
        self._lock = threading.Lock()
        self._under_way: dict[bytes, Future[dict[bytes, Content]]] = {}

    def stored(self, keys: list[bytes]) -> dict[bytes, Content]:
        return {key: _decoder.decode(body) for key, body in self._store.contents(keys).items()}

    def request(self, sources: Mapping[bytes, Source]) -> list[Future[dict[bytes, Content]]]:
        """Futures that between them hold the content for each of these keys."""
        with self._lock:
            futures = {self._under_way[key] for key in sources if key in self._under_way}
            if unclaimed := {key: source for key, source in sources.items() if key not in self._under_way}:
                futures.add(future := self._threads.submit(self._produce, unclaimed))
                self._under_way.update(dict.fromkeys(unclaimed, future))
        return list(futures)

    def of_loose_file(self, path: str, data: bytes) -> Content:
        """For a file that need not be in the index, and so leaves nothing in the store."""
        key = key_of(path, data)
        return self.stored([key]).get(key) or self.parsers.parse([Source(language_of(path), data)])[0]

    def close(self) -> None:
        self.parsers.close()
        self._threads.shutdown(cancel_futures=True)

    def _produce(self, sources: dict[bytes, Source]) -> dict[bytes, Content]:
        try:
            known = self.stored(list(sources))
            missing = [key for key in sources if key not in known]
            parsed = dict(zip(missing, self.parsers.parse([sources[key] for key in missing]), strict=True))
            self._store.add_contents(
                (key, np.frombuffer(content.chunks, CHUNK_RECORD)["digest"].tobytes(), msgspec.msgpack.encode(content))
                for key, content in parsed.items()
            )
            with self._lock:
                self.parsed += len(parsed)
            return known | parsed
        finally:
            with self._lock:
                for key in sources:
                    del self._under_way[key]
