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
_MAX_MINOR_CHUNKS = 1000  # of each kind that a search seldom means: a few seconds of work


class Job(NamedTuple):
    workspace: Workspace
    model: EmbeddingModel
    max_chunks: int
    plan: Plan
    hidden_files: bool  # what no call may see is not worth a vector, and must not be sent away
    spares_battery: bool
    spares_cpu: bool  # whether the model runs on this machine


class Coverage:
    """How many of the chunks that should have vectors do."""

    def __init__(self, job: Job, vectors: SnapshotVectors) -> None:
        self._job = job
        self._snapshot = snapshot = vectors.snapshot
        key = ("wanted", job.hidden_files, job.spares_cpu, job.plan.file_patterns)
        wanted = snapshot.derive(key, lambda: _wanted(job, snapshot))
        self.is_lacking = wanted & (~vectors.filled() | job.plan.to_redo(snapshot))  # by row
        self.total = int(np.count_nonzero(wanted))
        self.done = self.total - int(np.count_nonzero(self.is_lacking))

    def due(self) -> Array:
        """Returns the documents that are still to get vectors. Past the budget or on battery, only edited ones are."""
        job, snapshot = self._job, self._snapshot
        is_due = np.zeros(snapshot.document_count, bool)
        is_due[snapshot.document_of[self.is_lacking]] = True
        due = np.flatnonzero(is_due)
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


def _wanted(job: Job, snapshot: Snapshot) -> Array:
    """Returns, for each row, whether it should have a vector."""
    documents = job.plan.covered(snapshot) & (snapshot.roles != Role.DATA) & (snapshot.column("is_generated") == 0)
    if not job.hidden_files:
        documents &= snapshot.visible
    if not job.spares_cpu or job.plan.file_patterns:
        return snapshot.by_row(documents)
    rows = snapshot.by_row(documents & ~np.isin(snapshot.roles, _costly_roles(snapshot, documents)))
    if np.count_nonzero(rows & snapshot.is_trivial) > _MAX_MINOR_CHUNKS:  # their words say all that a vector would
        rows &= ~snapshot.is_trivial
    return rows


def _costly_roles(snapshot: Snapshot, documents: Array) -> list[Role]:
    """Returns the roles that would take much CPU time, although a search seldom means them."""
    chunks = np.bincount(snapshot.roles, snapshot.column("file_rows") * documents, len(Role) + 1)
    are_docs_the_subject = chunks[Role.DOCS] > chunks[Role.SOURCE] + chunks[Role.SUPPORT]
    minor = [Role.VENDORED, Role.TEST] if are_docs_the_subject else [Role.VENDORED, Role.TEST, Role.DOCS]
    return [role for role in minor if chunks[role] > _MAX_MINOR_CHUNKS]


def _edited(job: Job, snapshot: Snapshot, documents: Array) -> Array:
    return np.asarray(documents[np.isin(snapshot.column("path_hash")[documents], job.workspace.edits.path_hashes)])
