"""Parses again, in the background, the files whose parser crashed or ran out of time."""

import time
from collections.abc import Callable, Mapping

from warmdex import background
from warmdex.backoff import Backoff
from warmdex.index.segment import Document
from warmdex.languages.registry import language_of
from warmdex.parsing.pool import Source
from warmdex.sync.contents import Contents


class ParseRetries:
    """It tries one file at a time, so that files that hang again leave the other parsers free."""

    def __init__(
        self, contents: Contents, read: Callable[[str, Document], bytes | None], on_parsed: Callable[[str], object]
    ) -> None:
        self._contents = contents
        self._read = read
        self._on_parsed = on_parsed
        self._waiting: dict[str, tuple[Document, Backoff]] = {}
        self._task = background.Task("Parsing files again", self._retry_next)

    def track(self, unparsed: Mapping[str, Document]) -> None:
        """Takes all the files that are indexed as plain text. Those that were waiting already keep their pause."""
        earlier = self._waiting
        self._waiting = {
            path: earlier[path] if path in earlier and earlier[path][0] == document else (document, Backoff())
            for path, document in unparsed.items()
        }
        self._schedule()

    def stop(self) -> None:
        self._task.stop()

    def _schedule(self) -> None:
        if due := [backoff.due for _, backoff in self._waiting.values()]:
            self._task.wake(after=min(due) - time.monotonic())

    def _retry_next(self) -> None:
        for path, (document, backoff) in self._waiting.items():
            if backoff.is_due():
                self._retry(path, document)
                backoff.lengthen()
                break
        self._schedule()

    def _retry(self, path: str, document: Document) -> None:
        if (data := self._read(path, document)) is None:
            return
        key = document.key.content
        [attempt] = self._contents.request({key: Source(language_of(path), data)}, in_bulk=True)
        if not attempt.result()[key].unparsed:
            self._on_parsed(path)
