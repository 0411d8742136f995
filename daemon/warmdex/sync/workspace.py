"""A loaded workspace, and the thread that keeps its view equal to its files."""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any

from warmdex import background, deadlines, stamps
from warmdex.config.schema import Settings
from warmdex.errors import WarmdexError, shortage
from warmdex.index.corpus import Corpus, Document
from warmdex.index.view import View
from warmdex.parsing.content import key_of
from warmdex.store.store import DocumentKey, Store
from warmdex.sync.barrier import Barrier, Round
from warmdex.sync.contents import Contents
from warmdex.sync.history import History
from warmdex.sync.ingest import Ingest, Outcome, ingest_fingerprint
from warmdex.sync.retries import ParseRetries
from warmdex.wakeup import Wakeup
from warmdex.workspace import admission
from warmdex.workspace.location import Location
from warmdex.workspace.scanner import Scanner
from warmdex.workspace.watchers.choice import open_watcher

_SETTLE_MS = 100  # with no call waiting, let a burst of writes finish
_PUBLISH_EVERY_S = 1.0
_MAX_EDITED = 256
_MAX_EDIT_FILES = 8  # more at a time is taken for a change of branch
_KEPT_DRAFTS = 32
_INTERRUPTED = "Indexing was interrupted. Call again; if it persists, see the daemon's log."
_INTERNAL = "Indexing {} failed ({}). Call again; if it persists, see the daemon's log."


class Workspace:
    def __init__(
        self,
        location: Location,
        corpus: Corpus,
        contents: Contents,
        store: Store,
        settings: Callable[[], Settings],
        on_change: Callable[[], None],
    ) -> None:
        at_start, self._wakeup = settings().index, Wakeup()
        self.history = History(
            location.tree if location.repository != location.root else None, store.history_file(location.root)
        )
        self.location = location
        self.view = View(corpus, location.prefix)
        self._settings = settings
        self._skipped: dict[str, str] = {}  # files that were read and turned down, with the reason
        self.edited: dict[str, None] = {}  # the latest to change, oldest first
        self.is_indexed = False  # whether the first round is over
        self.progress = (0, 0)  # of the round under way, in files
        self.rounds_with_changes = 0
        self.last_used = time.monotonic()
        self.wants_vectors = False  # not while it is open only for the graph of a folder in it
        self.attached: dict[type, Any] = {}  # what higher layers keep for as long as it is loaded
        self._store = store
        self._on_change = on_change
        self._stamps: dict[str, int] = {}
        self._drafts: list[DocumentKey] = []  # versions that one edit brought and the next replaced, oldest first
        self._max_bytes = at_start.max_file_bytes
        self._ingest = Ingest(location, corpus, contents, store, self._max_bytes)
        self._retries = ParseRetries(contents, self.read, lambda path: self.barrier.request([path]))
        self._is_saved = True
        self.store_lock = threading.Lock()  # orders this workspace's writes to the store, outside the corpus's lock
        self.is_closing = False
        self.barrier = Barrier(self._start_round)
        self._has_rested = True  # so the first round, and one after a failure, starts at once
        self._sync = background.Task(f"Indexing {location.root}", self._run_round, keep_thread=True)
        with ExitStack() as on_failure:
            on_failure.callback(self._wakeup.close)
            self.watcher = open_watcher(location.root, at_start.watcher)
            on_failure.callback(self.watcher.close)
            on_failure.callback(self._sync.stop)
            self.scanner = Scanner(location, self.watcher)
            self.barrier.request()
            if not self._sync.has_thread:
                raise WarmdexError(f"{location.root} could not be opened, since {self._sync.problem}, then call again.")
            on_failure.pop_all()
        self.history.refresh()

    def is_current(self) -> bool:
        """Returns whether a round is sure to find nothing. That is true only if none runs meanwhile."""
        with suppress(OSError, ValueError):  # the folder is gone, or the watcher closed
            return not self._ingest.doubtful and self.scanner.is_current(self._settings())
        return False

    def read(self, path: str, document: Document) -> bytes | None:
        """Returns the file's bytes, or None if they are no longer the document's, as after a write through `mmap`."""
        try:
            data, _ = admission.read(f"{self.location.root}/{path}", self._max_bytes)
        except (FileNotFoundError, admission.SkippedError):
            return None
        return data if key_of(path, data) == document.key.content else None

    def left_out(self) -> list[tuple[str, str]]:
        """Returns each file or folder that is not indexed, with the reason."""
        return [*self.scanner.left_out(), *list(self._skipped.items())]

    def save(self) -> None:
        """Note the files in the store, which spares the next start their reading and keeps their data there."""
        # Without the lock, an earlier list could land after a later one, or after the workspace was forgotten.
        with deadlines.current().holding(self.store_lock, "the store"):
            with self.view.corpus.lock:
                if self._is_saved:
                    return
                self._is_saved, is_partial = True, not self.is_indexed
                files = [(*held.key, self._stamps.get(path, stamps.UNSURE)) for path, held in self.view.files.items()]
            try:
                self._store.save_files(
                    self.location.root, ingest_fingerprint(self._max_bytes), files, is_partial=is_partial
                )
            except BaseException:
                self._is_saved = False
                raise

    def take_old_drafts(self) -> list[DocumentKey]:
        """Returns and forgets a batch of replaced versions. The latest are kept, as an undo may bring one back."""
        with self.view.corpus.lock:
            if len(self._drafts) < 2 * _KEPT_DRAFTS:
                return []
            old, self._drafts = self._drafts[:-_KEPT_DRAFTS], self._drafts[-_KEPT_DRAFTS:]
            return old

    def close(self) -> None:
        """Fails the calls that wait for it at once, then waits for the round under way, which may take long."""
        self.is_closing = True
        self._retries.stop()
        self.barrier.close(f"{self.location.root} was unloaded during this call. Call again.")
        self.history.close()
        self._sync.stop()
        self._wakeup.set()
        self._sync.join()
        with closing(self._wakeup), closing(self.watcher):
            try:
                self.save()
            finally:
                with self.view.corpus.lock:
                    self.view.apply(dict.fromkeys(self.view.files))

    def _start_round(self) -> None:
        self._wakeup.set()
        self._sync.retry_now()

    def _run_round(self) -> None:
        """Waits for a call or an event, and brings the view up to date."""
        if not self._has_rested:
            self._has_rested = True
            self._rest()
        self._wakeup.clear()
        if self.is_closing:
            return
        this_round, failure = self.barrier.begin(), _INTERRUPTED
        try:
            self._synchronise(this_round)
            failure = ""
        except WarmdexError as error:  # the user must act, and the next call or event tries again
            failure = str(error)
        except Exception as error:
            if os.path.isdir(self.location.root):
                failure = shortage(error) or _INTERNAL.format(self.location.root, error)
                raise
            failure = f"The workspace {self.location.root} no longer exists. Name another as `workspace`."
        finally:
            self.barrier.end(this_round, failure)
        self.view.corpus.postings.sort()
        with self.view.corpus.lock:
            self.view.corpus.compact()
        self._has_rested = False
        self._sync.wake()

    def _rest(self) -> None:
        calls, calls_or_events = select.poll(), select.poll()
        for poller, source in ((calls, self._wakeup), (calls_or_events, self._wakeup), (calls_or_events, self.watcher)):
            poller.register(source.fileno(), select.POLLIN)
        calls_or_events.poll()
        calls.poll(_SETTLE_MS)

    def _synchronise(self, this_round: Round) -> None:
        settings = self._settings()
        if settings.index.max_file_bytes != self._max_bytes:
            self._max_bytes, self._stamps = settings.index.max_file_bytes, {}
        suspects = this_round.suspects | self._ingest.doubtful
        for path in self.scanner.catch_up(settings, sweep=this_round.is_awaited, suspects=suspects):
            self._stamps.pop(path, None)
        self._ingest.doubtful.clear()
        changes = self.scanner.changes
        has_changes = bool(changes)
        staged, to_read = [], []
        for path, stamp in list(changes.items()):
            if stamp is None and (path in self.view.files or path in self._skipped):
                staged.append(Outcome(path))
            elif stamp is not None and stamps.differ(self._stamps.get(path, stamps.UNSURE), stamp):
                to_read.append((path, stamp))
            else:
                del changes[path]
        try:
            self._read(to_read, staged)
        finally:
            self._publish(staged)
            self.rounds_with_changes += has_changes
            self.progress = (0, 0)
        if not changes:
            changes.clear()  # or it would keep the room that a full scan took
        if not self.is_indexed:
            self.is_indexed = True
            self._on_change()

    def _read(self, files: list[tuple[str, int]], staged: list[Outcome]) -> None:
        """Ingests these files into `staged`. A long round publishes them as it goes, a short one only at its end."""
        if not files:
            return
        self.progress = (0, len(files))
        published = time.monotonic()
        with closing(self._ingest.run(files, self._max_bytes)) as batches:
            for outcomes in batches:
                staged += outcomes
                self.progress = (self.progress[0] + len(outcomes), len(files))
                if self.is_closing:
                    raise WarmdexError("The workspace is being unloaded. Call again.")
                if time.monotonic() - published > _PUBLISH_EVERY_S:
                    self._publish(staged)
                    published = time.monotonic()

    def _publish(self, staged: list[Outcome]) -> None:
        if not staged:
            return
        with self.view.corpus.lock:
            for path, document, skipped in staged:
                stamp = self.scanner.changes.pop(path)
                self._stamps.pop(path, None)
                self._skipped.pop(path, None)
                if stamp is not None and path not in self._ingest.doubtful:
                    self._stamps[path] = stamp
                if skipped:
                    self._skipped[path] = skipped
                if self.is_indexed and document is not (previous := self.view.files.get(path)):
                    if previous and path in self.edited and len(staged) <= _MAX_EDIT_FILES:
                        self._drafts.append(previous.key)
                    if document:
                        self._note_edit(path)
            self.view.apply(documents := {path: document for path, document, _ in staged})
            self._retries.track(documents)
            self._is_saved = False
        staged.clear()
        self._on_change()

    def _note_edit(self, path: str) -> None:
        self.edited.pop(path, None)
        self.edited[path] = None
        if len(self.edited) > _MAX_EDITED:
            del self.edited[next(iter(self.edited))]
