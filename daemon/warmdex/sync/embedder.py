"""Fills in vectors behind the text index: the most useful first, a batch for each workspace in turn."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from warmdex import background
from warmdex.embedding.provider import EmbeddingError, Passage
from warmdex.errors import describe, shortage
from warmdex.index.column import Array
from warmdex.index.corpus import Corpus, Document
from warmdex.index.vectors import NO_SLOT, quantise
from warmdex.store.store import Store
from warmdex.sync.embedding_model import EmbeddingModel
from warmdex.sync.plans import Plan
from warmdex.sync.workspace import Workspace
from warmdex.text import encoding
from warmdex.workspace.policy import is_hidden
from warmdex.workspace.roles import Role
from warmdex_shim import paths

_FEW_CHUNKS = 256  # a second or two of work, which a battery can afford


class Job(NamedTuple):
    workspace: Workspace
    model: EmbeddingModel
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
    """Returns how many chunks have vectors. Hold the corpus's lock. The model must have been ready once.

    It counts by file rather than by chunk, since every search asks.
    """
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
    def __init__(
        self, store: Store, workspaces: Callable[[], list[Workspace]], job_of: Callable[[Workspace], Job | None]
    ) -> None:
        self.embedded = 0
        self._pause_mark = Path(paths.store_folder(), "paused")
        self.is_paused = self._pause_mark.exists()
        self.is_busy = False
        self._store = store
        self._workspaces = workspaces
        self._job_of = job_of
        self._problems: dict[str, str] = {}  # by root: why its last batch failed
        self._task = background.Task("Embedding", self._give_each_a_turn, keep_thread=True)

    @property
    def keeps_failing(self) -> bool:
        return self._task.keeps_failing

    def problem_in(self, workspace: Workspace) -> str:
        """Returns why this workspace gets no vectors although its model is ready, or an empty string."""
        if problems := self._problems:
            return problems.get(workspace.location.root, "")
        return self._task.problem  # it could not even start

    def wake(self) -> None:
        self._task.wake()

    def retry_now(self) -> None:
        self._task.retry_now()

    def set_paused(self, is_paused: bool) -> None:
        """Pauses or resumes embedding, for later daemons too, since this one may exit at any time."""
        self.is_paused = is_paused
        self.wake()
        if is_paused:
            self._pause_mark.touch()
        else:
            self._pause_mark.unlink(missing_ok=True)

    def close(self) -> None:
        self._task.stop()

    def _give_each_a_turn(self) -> None:
        """Embeds one batch for each workspace. A fault in one does not slow the others, unless it is a shortage."""
        has_progressed, errors = False, dict[str, Exception]()
        for workspace in [] if self.is_paused else self._workspaces():
            try:
                has_progressed |= self._embed_batch(workspace)
            except Exception as error:
                errors[workspace.location.root] = error
        self._problems = {root: describe(error) for root, error in errors.items()}
        blocking = [error for error in errors.values() if shortage(error) or not has_progressed]
        self.is_busy = has_progressed and not blocking
        if blocking:
            raise blocking[0]
        if has_progressed:
            self.wake()

    def _embed_batch(self, workspace: Workspace) -> bool:
        # The job is made only now, because consent may have ended during another workspace's turn.
        job = self._job_of(workspace)
        if job is None or job.model.state != "ready" or not workspace.is_indexed:
            return False
        try:
            return self.embed(job, _most_urgent)
        except EmbeddingError:
            return False  # the model has noted it, and wakes the embedder when it is ready again

    def embed(self, job: Job, choose: Callable[[Job], Array]) -> bool:
        """Embeds the rows that `choose` gives under the corpus's lock. Returns whether that made progress."""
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
            return not chunks
        quantised = quantise(job.model.embed_passages(list(passages.values())))
        codes = {key: code.tobytes() for key, code in zip(passages, quantised, strict=True)}
        self.embedded += len(codes)
        with job.workspace.store_lock:
            # A workspace that was forgotten or cleared meanwhile must leave nothing behind.
            if job.workspace.is_closing or job.plan.is_cleared:
                return True
            self._store.add_vectors(identity, codes)
        with corpus.lock:
            if job.plan.is_cleared:
                return True
            if corpus.numbering == numbering and corpus.vectors and corpus.vectors.model == identity:
                corpus.add_vectors(rows, keys, codes)
                job.plan.mark_done(view, rows[[key in codes for key in keys]])
        return True


def _wanted(job: Job) -> Array:
    """Returns, for each document, whether it should have vectors."""
    view = job.workspace.view
    wanted = job.plan.covered(view) & (view.roles() != Role.DATA) & (view.corpus.column("is_generated") == 0)
    return np.asarray(wanted if job.hidden_files else wanted & ~view.documents_of(filter(is_hidden, view.files)))


def _lacks(job: Job, rows: Array | slice) -> Array:
    view = job.workspace.view
    slots = view.corpus.vectors_of(job.model.identity).slots(view.corpus.row_count)
    return np.asarray((slots[rows] == NO_SLOT) | job.plan.to_redo(view, rows))


def _most_urgent(job: Job) -> Array:
    """Returns the next batch of rows: edited files, then by role, then from the top folders down.

    With this fixed order, a budget goes to the same files on any machine.
    """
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
    """Reads these chunks' text from their files. One that has changed is left out, and indexed again."""
    passages = {}
    for document, wanted in chunks.items():
        path = workspace.view.path_of(document)
        if (data := workspace.read(path, document)) is None:
            workspace.barrier.request([path])  # which wakes the embedder when it is done
            continue
        lines, outline = encoding.split_lines(encoding.readable(data)), document.outline()
        for key, start, end, definition in wanted:
            name = outline[definition].qualified_name if definition >= 0 else ""
            passages[key] = Passage(document.path, name, "\n".join(lines[start - 1 : end]))
    return passages
