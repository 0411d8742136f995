"""From changed paths to documents, at the least cost: a stamp spares the read, and a known key the parse."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from warmdex import stamps
from warmdex.index.corpus import Corpus, Document, NewDocument
from warmdex.languages.registry import language_of
from warmdex.parsing import fingerprint
from warmdex.parsing.content import Content, key_of
from warmdex.parsing.pool import Source
from warmdex.store.store import DocumentKey, Store, hash_of
from warmdex.sync.contents import Contents
from warmdex.workspace import admission
from warmdex.workspace.location import Location

_BATCH_BYTES = 256 * 1024
_BATCH_FILES = 256


def ingest_fingerprint(max_bytes: int) -> int:
    """Hash of the parsers' fingerprints and the size limit. A saved stamp spares a read only while it is the same."""
    return hash_of(f"{fingerprint.OF_CONTENT} {max_bytes}")


class Outcome(NamedTuple):
    path: str
    document: Document | None = None  # held for the receiver
    skipped: str = ""


@dataclass
class _Batch:
    outcomes: list[Outcome] = field(default_factory=list)
    wanted: dict[str, DocumentKey] = field(default_factory=dict)
    sources: dict[bytes, Source] = field(default_factory=dict)
    size: int = 0
    contents: dict[bytes, Content] = field(default_factory=dict)
    futures: list[Future[dict[bytes, Content]]] = field(default_factory=list)


class Ingest:
    def __init__(self, location: Location, corpus: Corpus, contents: Contents, store: Store, max_bytes: int) -> None:
        # Files that were not as the scanner had seen them. If their folder was merely away, no stamp will show it.
        self.doubtful: set[str] = set()
        self._root, self._prefix = location.root, location.prefix
        self._corpus = corpus
        self._contents = contents
        self._store = store
        self._saved = store.files(location.root, ingest_fingerprint(max_bytes))

    def run(self, files: Iterable[tuple[str, int]], max_bytes: int) -> Generator[list[Outcome], None, None]:
        """An outcome for each path and stamp, in batches. Reading goes on while earlier batches are parsed."""
        batches, in_bulk = deque([_Batch()]), False
        try:
            for path, stamp in files:
                self._identify(batch := batches[-1], path, stamp, max_bytes)
                if batch.size > _BATCH_BYTES or len(batch.outcomes) + len(batch.wanted) >= _BATCH_FILES:
                    self._start(batch, max_bytes, in_bulk := True)
                    batches.append(_Batch())
                    if len(batches) > 2 * self._contents.parsers.size + 1:
                        yield self._finish_oldest(batches)
            self._start(batches[-1], max_bytes, in_bulk)
            self._saved = {}
            while batches:
                yield self._finish_oldest(batches)
        finally:
            self._abandon(batches)

    def _identify(self, batch: _Batch, path: str, stamp: int, max_bytes: int) -> None:
        path_hash = hash_of(self._prefix + path)
        content_key, saved_stamp = self._saved.get(path_hash, (b"", stamps.UNSURE))
        data = None
        if stamps.differ(saved_stamp, stamp):
            try:
                data, status = admission.read(f"{self._root}/{path}", max_bytes)
                skipped = admission.by_content(data)
                is_as_seen = stamp in (stamps.UNSURE, stamps.of(status))
            except FileNotFoundError:
                self.doubtful.add(path)
                batch.outcomes.append(Outcome(path))
                return
            except admission.SkippedError as error:
                data, skipped = b"", str(error)
                is_as_seen = stamp in (stamps.UNSURE, stamps.of_path(f"{self._root}/{path}"))
            if not is_as_seen:
                self.doubtful.add(path)
            if skipped:
                batch.outcomes.append(Outcome(path, skipped=skipped))
                return
            content_key = key_of(path, data)
        key = DocumentKey(path_hash, content_key)
        with self._corpus.lock:
            document = self._corpus.hold(key)
            if document and document.unparsed:  # parse it again
                self._corpus.release(document)
                document = None
        if document:
            batch.outcomes.append(Outcome(path, document))
            return
        batch.wanted[path] = key
        if data is not None:
            batch.sources[content_key] = Source(language_of(path), data)
            batch.size += len(data)

    def _start(self, batch: _Batch, max_bytes: int, in_bulk: bool) -> None:
        unread = {path: key.content for path, key in batch.wanted.items() if key.content not in batch.sources}
        batch.contents = self._contents.stored(list(unread.values()))
        for path, content_key in unread.items():
            if content_key not in batch.contents:
                del batch.wanted[path]
                self._identify(batch, path, stamps.UNSURE, max_bytes)
        if batch.sources:
            self._store.add_documents(self._root, batch.wanted.values())
            batch.futures = self._contents.request(batch.sources, in_bulk=in_bulk)

    def _abandon(self, batches: Iterable[_Batch]) -> None:
        """Leave no hold behind, and no parse that would write to the store after its workspace was forgotten."""
        for batch in batches:
            for future in batch.futures:
                with suppress(CancelledError):
                    future.exception()
            with self._corpus.lock:
                for outcome in batch.outcomes:
                    if outcome.document:
                        self._corpus.release(outcome.document)

    def _finish_oldest(self, batches: deque[_Batch]) -> list[Outcome]:
        outcomes = self._finish(batches[0])
        batches.popleft()  # only now, so that a batch that fails is abandoned with the rest
        return outcomes

    def _finish(self, batch: _Batch) -> list[Outcome]:
        for future in batch.futures:
            batch.contents.update(future.result())
        if not batch.wanted:
            return batch.outcomes
        new = [NewDocument(self._prefix + path, key, batch.contents[key.content]) for path, key in batch.wanted.items()]
        with self._corpus.lock:
            self._corpus.add(new)
            return batch.outcomes + [Outcome(path, self._corpus.hold(key)) for path, key in batch.wanted.items()]
