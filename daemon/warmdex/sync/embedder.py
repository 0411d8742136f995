"""Fills in vectors behind the text index: the most useful first, a batch for each workspace in turn."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from warmdex import background
from warmdex.embedding.provider import EmbeddingError, Passage
from warmdex.errors import describe, shortage
from warmdex.index.arrays import Array, DamagedError
from warmdex.index.snapshot import Snapshot
from warmdex.index.vector_search import SnapshotVectors
from warmdex.index.vectors import quantise
from warmdex.languages import views
from warmdex.store.store import Store, hash_of, vector_keys
from warmdex.sync.coverage import Job, lacks, most_urgent
from warmdex.sync.vector_keeper import VectorKeeper
from warmdex.sync.workspace import Workspace
from warmdex.text import encoding
from warmdex_shim import paths

_BATCHES_WHEN_AWAITED = 8  # taken as one, since a local model's cores are idle between two batches


class Embedder:
    def __init__(
        self,
        store: Store,
        vectors: VectorKeeper,
        workspaces: Callable[[], list[Workspace]],
        job_of: Callable[[Workspace], Job | None],
    ) -> None:
        self.embedded = 0
        self._pause_mark = Path(paths.store_folder(), "paused")
        self.is_paused = self._pause_mark.exists()
        self.is_busy = False
        self._store = store
        self._vectors = vectors
        self._workspaces = workspaces
        self._job_of = job_of
        self._problems: dict[str, str] = {}  # by root: why its last batch failed
        self._waiters: set[object] = set()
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

    @contextmanager
    def awaited(self) -> Iterator[None]:
        """For as long as someone waits for vectors: a failed batch is tried at once, and all run at normal priority."""
        self._waiters.add(waiter := object())
        try:
            self._task.retry_now()
            yield
        finally:
            self._waiters.remove(waiter)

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
        if workspace.graph.is_first_build_due:  # it wakes the embedder when it ends
            workspace.graph.hurry()
            return False
        batches = _BATCHES_WHEN_AWAITED if self._waiters and job.spares_cpu else 1
        try:
            return self.embed(job, partial(most_urgent, size=batches * job.model.provider.batch_size))
        except EmbeddingError:
            return False  # the model has noted it, and wakes the embedder when it is ready again
        except DamagedError:
            workspace.barrier.request()  # which wakes the embedder once the segment is built again
            return False

    def embed(self, job: Job, choose: Callable[[Job, SnapshotVectors], Array]) -> bool:
        """Embeds the rows that `choose` gives. Returns whether that made progress."""
        workspace, model, redo = job.workspace, job.model.identity, job.plan.redo
        snapshot = workspace.snapshot
        snapshot.check()
        rows = choose(job, workspace.vectors(snapshot, model))
        if not len(rows):
            with workspace.store_lock:
                if redo is not None and job.plan.redo is redo:
                    workspace.drop_vectors()  # the rebuilt ones are read back from the store
                    job.plan.redo = None
            return False
        # The store may have some that the segment lacks, as from another worktree or from before a kill.
        self._vectors.add(snapshot, model, rows, self._store.vectors(_keys(snapshot, model, rows)))
        rows = rows[lacks(job, workspace.vectors(snapshot, model), rows)]
        keys = _keys(snapshot, model, rows)
        passages = _passages(workspace, snapshot, rows, keys)
        if not passages:
            return not keys
        quantised = quantise(job.model.embed_passages(list(passages.values()), is_awaited=bool(self._waiters)))
        codes = {key: code.tobytes() for key, code in zip(passages, quantised, strict=True)}
        self.embedded += len(codes)
        with workspace.store_lock:
            # A workspace that was forgotten or cleared meanwhile must leave nothing behind.
            if not (workspace.is_closing or job.plan.is_cleared):
                self._store.add_vectors(model, codes)
                self._vectors.add(snapshot, model, rows, codes)
                job.plan.mark_done(snapshot, rows[[key in codes for key in keys]])
        return True


def _keys(snapshot: Snapshot, model: str, rows: Array) -> list[int]:
    paths = snapshot.column("path_hash")[snapshot.document_of[rows]]
    return list(vector_keys(hash_of(model), paths, snapshot.chunks(rows)["digest"]).tolist())


def _passages(workspace: Workspace, snapshot: Snapshot, rows: Array, keys: list[int]) -> dict[int, Passage]:
    """Reads these rows' text from their files, by key. A file that has changed is left out, and indexed again."""
    places = snapshot.chunks(rows)[["start", "end", "definition"]].tolist()
    by_document = defaultdict(list)
    for number, key, place in zip(snapshot.document_of[rows].tolist(), keys, places, strict=True):
        by_document[snapshot.document(number)].append((key, *place))
    passages = {}
    for document, chunks in by_document.items():
        path = snapshot.path_of(document)
        if (data := workspace.read(path, document)) is None:
            workspace.barrier.request([path])  # which wakes the embedder when it is done
            continue
        lines, outline = encoding.split_lines(views.text_of(path, data)), document.outline()
        for key, start, end, definition in chunks:
            name = outline[definition].qualified_name if definition >= 0 else ""
            passages[key] = Passage(document.path, name, "\n".join(lines[start - 1 : end]))
    return passages
