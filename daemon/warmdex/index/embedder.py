"""Fills in vectors behind the text index: the most useful first, a batch for each workspace in turn."""

import logging
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from warmdex.embedding.provider import Passage
from warmdex.errors import WarmdexError, shortage
from warmdex.index.column import Array
from warmdex.index.corpus import Corpus, Document
from warmdex.index.model import Model
from warmdex.index.plans import Plan
from warmdex.index.vectors import NO_SLOT, quantise
from warmdex.index.workspace import Workspace
from warmdex.store.store import Store
from warmdex.text import encoding
from warmdex.workspace.policy import is_hidden
from warmdex.workspace.roles import Role
from warmdex_shim import paths

_RECHECK_S = 10
_FEW_CHUNKS = 256  # a second or two of work, which a battery can afford

log = logging.getLogger(__name__)


class Job(NamedTuple):
    workspace: Workspace
    model: Model
    max_chunks: int
    plan: Plan
    hidden_files: bool  # what no call may see is not worth a vector, and must not be sent away
    spares_battery: bool


class Coverage(NamedTuple):
    done: int
    total: int
    due: Array  # the documents that are still to get vectors


class _Chunk(NamedTuple):
    key: int
    start: int
    end: int
    definition: int


def coverage(job: Job) -> Coverage:
    """Hold the corpus's lock. The model must have been ready once. It counts by file, since every search asks."""
    view, corpus = job.workspace.view, job.workspace.view.corpus
    vectors = corpus.vectors_of(job.model.identity)
    key = ("wanted", job.hidden_files, job.plan.file_patterns)
    wanted = view.derive(key, lambda: corpus.column("file_rows") * _wanted(job))
    if job.plan.redo is None:
        lacking = np.maximum(wanted - vectors.filled(len(wanted)), 0)
    else:
        rows = np.flatnonzero(_lacks(job, slice(None)))
        lacking = np.minimum(wanted, np.bincount(corpus.column("document")[rows], minlength=len(wanted)))
    total, left = int(wanted.sum()), int(lacking.sum())
    if total - left >= job.max_chunks or (job.spares_battery and left > _FEW_CHUNKS):
        lacking *= view.documents_of(job.workspace.edited)
    return Coverage(total - left, total, np.flatnonzero(lacking > 0))


class Embedder:
    def __init__(self, store: Store, jobs: Callable[[], Iterator[Job]]) -> None:
        """`jobs` must make each job only when asked for it: consent may end while an earlier one has its turn."""
        self.embedded = 0
        self._pause_mark = Path(paths.store_folder(), "paused")
        self.is_paused = self._pause_mark.exists()
        self.is_busy = False
        self._store = store
        self._jobs = jobs
        self._wanted = threading.Event()
        self._is_closing = False
        threading.Thread(target=self._run, name="embedder", daemon=True).start()

    def wake(self) -> None:
        self._wanted.set()

    def set_paused(self, is_paused: bool) -> None:
        """It holds for later daemons too, since this one may exit at any time."""
        self.is_paused = is_paused
        self.wake()
        if is_paused:
            self._pause_mark.touch()
        else:
            self._pause_mark.unlink(missing_ok=True)

    def close(self) -> None:
        self._is_closing = True
        self.wake()

    def _run(self) -> None:
        while self._wanted.wait() and not self._is_closing:
            self._wanted.clear()
            jobs = () if self.is_paused else self._jobs()
            try:
                self.is_busy = any([self._attempt(job) for job in jobs])  # noqa: C419 - each gets its turn
            except (WarmdexError, OSError) as error:
                log.warning("Embedding waits: %s", error)
                self.is_busy = False
                self._wanted.wait(_RECHECK_S)
                self.wake()
            if self.is_busy:
                self.wake()

    def _attempt(self, job: Job) -> bool:
        """Returns whether there was anything to do."""
        try:
            return job.model.state == "ready" and job.workspace.is_indexed and self.embed(job, _most_urgent)
        except WarmdexError:
            return False  # the model or the workspace has noted it, and wakes us when things change
        except Exception as error:
            if shortage(error):
                raise
            log.exception("Embedding in %s failed", job.workspace.location.root)
            return False

    def embed(self, job: Job, choose: Callable[[Job], Array]) -> bool:
        """One batch of rows, which are chosen under the corpus's lock. Returns whether there were any."""
        view, corpus, identity = job.workspace.view, job.workspace.view.corpus, job.model.identity
        with corpus.lock:
            rows = choose(job)
            if not len(rows):
                if job.plan.redo is not None:
                    job.plan.redo = corpus.vectors = None  # the rebuilt vectors are read back from the store
                return False
            # Another version of a file may have paid for some of these since they were last looked up.
            corpus.restore_vectors(rows)
            rows = rows[_lacks(job, rows)]
            numbering, keys = corpus.numbering, corpus.vector_keys(identity, rows)
            chunks = _by_document(corpus, rows, keys)
        passages = _passages(job.workspace, chunks)
        if not passages:
            return True
        quantised = quantise(job.model.embed_passages(list(passages.values())))
        codes = {key: code.tobytes() for key, code in zip(passages, quantised, strict=True)}
        self.embedded += len(codes)
        with corpus.lock:
            # A workspace that was forgotten or cleared meanwhile must leave nothing behind.
            if not view.files or job.plan.is_cleared:
                return True
            self._store.add_vectors(identity, codes)
            if corpus.numbering == numbering and corpus.vectors and corpus.vectors.model == identity:
                corpus.add_vectors(rows, keys, codes)
                job.plan.mark_done(view, rows[[key in codes for key in keys]])
        return True


def _wanted(job: Job) -> Array:
    """By document."""
    view = job.workspace.view
    wanted = job.plan.covered(view) & (view.roles() != Role.DATA)
    return np.asarray(wanted if job.hidden_files else wanted & ~view.documents_of(filter(is_hidden, view.files)))


def _lacks(job: Job, rows: Array | slice) -> Array:
    view = job.workspace.view
    slots = view.corpus.vectors_of(job.model.identity).slots(view.corpus.row_count)
    return np.asarray((slots[rows] == NO_SLOT) | job.plan.to_redo(view, rows))


def _most_urgent(job: Job) -> Array:
    """Edited files, then by role, then from the top folders down. So a budget goes to the same files on any machine."""
    view, corpus, size = job.workspace.view, job.workspace.view.corpus, job.model.provider.batch_size
    done, _, due = coverage(job)
    if not len(due):
        return due
    if len(edited := due[view.documents_of(job.workspace.edited)[due]]):
        due = edited
    else:
        size = min(size, job.max_chunks - done)
        for ranks in (view.roles(), corpus.column("depth")):
            due = due[ranks[due] == ranks[due].min()]
    batch: list[int] = []
    for number in due[np.argsort(corpus.column("path_hash")[due])[:size]].tolist():
        rows = corpus.documents[number].rows
        batch += (rows.start + np.flatnonzero(_lacks(job, rows))).tolist()
        if len(batch) >= size:
            break
    return np.array(batch[:size], np.int64)


def _by_document(corpus: Corpus, rows: Array, keys: list[int]) -> dict[Document, list[_Chunk]]:
    columns = [corpus.column(name)[rows].tolist() for name in ("document", "start", "end", "definition")]
    chunks: dict[Document, list[_Chunk]] = {}
    for key, number, *place in zip(keys, *columns, strict=True):
        chunks.setdefault(corpus.documents[number], []).append(_Chunk(key, *place))
    return chunks


def _passages(workspace: Workspace, chunks: dict[Document, list[_Chunk]]) -> dict[int, Passage]:
    """The store holds no source text, so it comes from the files."""
    passages = {}
    for document, wanted in chunks.items():
        path = workspace.view.path_of(document)
        if (data := workspace.read(path, document)) is None:
            workspace.barrier.wait(workspace.barrier.request([path]), _RECHECK_S)
            continue
        lines, outline = encoding.split_lines(encoding.readable(data)), document.outline()
        for key, start, end, definition in wanted:
            name = outline[definition].qualified_name if definition >= 0 else ""
            passages[key] = Passage(document.path, name, "\n".join(lines[start - 1 : end]))
    return passages
