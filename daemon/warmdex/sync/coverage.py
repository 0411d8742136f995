"""Which chunks of a workspace should have vectors, how many do, and which are to be embedded next."""

from typing import NamedTuple

import numpy as np

from warmdex.index.arrays import Array
from warmdex.index.snapshot import Snapshot
from warmdex.index.vector_search import SnapshotVectors
from warmdex.sync.embedding_model import EmbeddingModel
from warmdex.sync.plans import Plan
from warmdex.sync.workspace import Workspace
from warmdex.workspace.roles import Role

_FEW_CHUNKS = 256  # a second or two of work, which a battery can afford
_MAX_MINOR_CHUNKS = 1000  # of each kind that gains little from vectors: a few seconds of work
_MIN_TERMS = 30  # code with fewer, such as a getter, is found as well by its words


class Job(NamedTuple):
    workspace: Workspace
    model: EmbeddingModel
    max_chunks: int
    plan: Plan
    hidden_files: bool  # what no call may see is not worth a vector, and must not be sent away
    spares_battery: bool
    spares_cpu: bool  # whether the model runs on this machine


class Wanted(NamedTuple):
    """Which rows should have vectors, and which others are skipped only to spare the CPU."""

    is_wanted: Array
    is_skipped: Array

    @classmethod
    def of(cls, job: Job, snapshot: Snapshot) -> "Wanted":
        key = ("wanted", job.hidden_files, job.spares_cpu, job.plan.file_patterns)
        return snapshot.derive(key, lambda: _wanted(job, snapshot))


class Coverage:
    """How many of the chunks that should have vectors do."""

    def __init__(self, job: Job, vectors: SnapshotVectors) -> None:
        self._job = job
        self._snapshot = snapshot = vectors.snapshot
        is_wanted, is_skipped = Wanted.of(job, snapshot)
        self.is_lacking = is_wanted & (~vectors.filled() | job.plan.to_redo(snapshot))  # by row
        self.total, self.skipped = int(np.count_nonzero(is_wanted)), int(np.count_nonzero(is_skipped))
        self.done = self.total - int(np.count_nonzero(self.is_lacking))

    def due(self) -> Array:
        """Returns the documents that are still to get vectors. Past the budget or on battery, only edited ones are."""
        job, snapshot = self._job, self._snapshot
        with_rows = np.flatnonzero(snapshot.column("file_rows"))
        due = with_rows[np.logical_or.reduceat(self.is_lacking, snapshot.first_rows_of_documents[with_rows])]
        if self.done >= job.max_chunks or (job.spares_battery and self.total - self.done > _FEW_CHUNKS):
            return _edited(job, snapshot, due)
        return due


def lacks(job: Job, vectors: SnapshotVectors, rows: Array) -> Array:
    """Returns whether each of these rows has no vector, or must be embedded again."""
    return np.asarray(~vectors.has(rows) | job.plan.to_redo(vectors.snapshot, rows))


def most_urgent(job: Job, vectors: SnapshotVectors, size: int) -> Array:
    """Returns the next `size` rows at most: edited files, then by role, then from the top folders down.

    With this fixed order, a budget goes to the same files on any machine.
    """
    snapshot, coverage = vectors.snapshot, Coverage(job, vectors)
    if not len(due := coverage.due()):
        return due
    if len(edited := _edited(job, snapshot, due)):
        due = edited
    else:
        size = min(size, job.max_chunks - coverage.done)
        for ranks in (snapshot.roles, snapshot.column("depth")):
            due = due[ranks[due] == ranks[due].min()]
    first_due = due[np.argsort(snapshot.column("path_hash")[due])[:size]]
    rows = np.concatenate([snapshot.rows_of(number) for number in first_due.tolist()])
    return np.asarray(rows[coverage.is_lacking[rows]][:size])


def _wanted(job: Job, snapshot: Snapshot) -> Wanted:
    documents = job.plan.covered(snapshot) & (snapshot.roles != Role.DATA) & (snapshot.column("is_generated") == 0)
    if not job.hidden_files:
        documents &= snapshot.visible
    is_covered = snapshot.by_row(documents)
    if not job.spares_cpu or job.plan.file_patterns:
        return Wanted(is_covered, np.zeros_like(is_covered))
    is_skipped = _costly_rows(snapshot, documents)
    return Wanted(is_covered & ~is_skipped, is_skipped)


def _costly_rows(snapshot: Snapshot, documents: Array) -> Array:
    """Returns which rows of these documents have a costly role, or are among many short pieces of code."""
    has_costly_role = documents & np.isin(snapshot.roles, _costly_roles(snapshot, documents))
    is_code = documents & ~has_costly_role & (snapshot.roles != Role.DOCS)
    is_short = snapshot.by_row(is_code) & (snapshot.lengths < _MIN_TERMS)
    is_costly = snapshot.by_row(has_costly_role)
    if np.count_nonzero(is_short) > _MAX_MINOR_CHUNKS:
        is_costly |= is_short
    return is_costly


def _costly_roles(snapshot: Snapshot, documents: Array) -> list[Role]:
    """Returns the roles that would take much CPU time, although a search seldom means them."""
    chunks = np.bincount(snapshot.roles, snapshot.column("file_rows") * documents, len(Role) + 1)
    are_docs_the_subject = chunks[Role.DOCS] > chunks[Role.SOURCE] + chunks[Role.SUPPORT]
    minor = [Role.VENDORED, Role.TEST] if are_docs_the_subject else [Role.VENDORED, Role.TEST, Role.DOCS]
    return [role for role in minor if chunks[role] > _MAX_MINOR_CHUNKS]


def _edited(job: Job, snapshot: Snapshot, documents: Array) -> Array:
    return np.asarray(documents[np.isin(snapshot.column("path_hash")[documents], job.workspace.edits.path_hashes)])
