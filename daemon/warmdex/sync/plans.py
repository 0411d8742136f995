"""What `build_vector_index` and `clear_vector_index` last asked for. It outlasts the daemon."""

import logging
from dataclasses import dataclass

import numpy as np

from warmdex import deadlines
from warmdex.errors import WarmdexError
from warmdex.index.arrays import Array
from warmdex.index.snapshot import Snapshot
from warmdex.store import collect
from warmdex.store.choices import Choices, SavedPlan
from warmdex.store.store import Store, vector_keys
from warmdex.sync.workspace import Workspace
from warmdex.workspace import patterns
from warmdex_shim import paths

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Plan:
    """Which vectors one workspace wants. Hold its `store_lock` to change it."""

    is_cleared: bool = False
    file_patterns: tuple[str, ...] = ()
    redo: Array | None = None  # the ids of chunks to embed again; their old vectors serve until then

    def covered(self, snapshot: Snapshot) -> Array:
        """Returns, for each document, whether the plan includes it."""
        if self.file_patterns:
            return snapshot.documents_of(select(self.file_patterns, snapshot))
        return snapshot.roles > 0

    def to_redo(self, snapshot: Snapshot, rows: Array | slice = slice(None)) -> Array | bool:
        """Returns which of these rows, or of all, are to be embedded again."""
        redo = self.redo
        return redo is not None and np.isin(_chunk_ids(snapshot)[rows], redo)

    def mark_done(self, snapshot: Snapshot, rows: Array) -> None:
        if self.redo is not None:
            self.redo = np.setdiff1d(self.redo, _chunk_ids(snapshot)[rows])


class Plans:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._plans: dict[str, Plan] = {}
        self._choices = Choices(paths.choices_file(), paths.store_folder())

    def problem(self) -> str:
        """Returns why the saved plans cannot be read, or "". Until they can, every workspace counts as cleared."""
        return self._choices.problem()

    def of(self, root: str) -> Plan:
        if plan := self._plans.get(root):
            return plan
        if (saved := self._choices.plan(root)) is None:
            return Plan(is_cleared=True)  # the unreadable plan may keep files from a remote service
        return self._plans.setdefault(root, Plan(saved.is_cleared, saved.file_patterns))

    def model_of(self, repository: str, provider: str) -> str:
        """Returns the chosen model, or "" for the configured one. Worktrees share their vectors, and so their model."""
        return self._choices.model(repository, provider)

    def choose_model(self, repository: str, provider: str, model: str) -> None:
        self._choices.save_model(repository, provider, model)

    def build(self, workspace: Workspace, file_patterns: tuple[str, ...], *, afresh: bool) -> None:
        root, snapshot = workspace.location.root, workspace.snapshot
        snapshot.check()
        with deadlines.current().holding(workspace.store_lock, "the store"):
            self._choices.save_plan(root, SavedPlan(file_patterns=file_patterns))
            plan = self.of(root)
            plan.file_patterns = file_patterns
            if afresh:
                plan.redo = _chunk_ids(snapshot)[snapshot.by_row(plan.covered(snapshot))]
            plan.is_cleared = False

    def clear(self, workspace: Workspace) -> int:
        """Returns how many vectors were deleted. Save every workspace first: the store must know who holds what."""
        root = workspace.location.root
        with deadlines.current().holding(workspace.store_lock, "the store"):
            self._choices.save_plan(root, SavedPlan(is_cleared=True))
            plan = self.of(root)
            plan.is_cleared, plan.file_patterns, plan.redo = True, (), None
            try:
                return collect.clear_vectors(self._store, root, lambda other: self.of(other).is_cleared)
            finally:
                workspace.drop_vectors()  # a sibling reads its own back from the store

    def forget(self, root: str) -> None:
        try:
            self._choices.save_plan(root, SavedPlan())
        except WarmdexError as error:  # forgetting is the cure for a full disk, so it must go on
            log.warning("The plan of %s is kept: %s", root, error)
        self._plans.pop(root, None)


def select(file_patterns: tuple[str, ...], snapshot: Snapshot) -> set[str]:
    """Returns the files that any plain pattern matches, and no negated one."""
    plain = [pattern for pattern in file_patterns if not pattern.startswith("!")] or ["*"]
    chosen = {path for pattern in plain for path in patterns.select(pattern, snapshot.files.paths)}
    return chosen.intersection(
        *(patterns.select(it, snapshot.files.paths) for it in file_patterns if it.startswith("!"))
    )


def _chunk_ids(snapshot: Snapshot) -> Array:
    """Returns each row's vector key without the model. Unlike a row's number, it is the same in every snapshot."""

    def compute() -> Array:
        return vector_keys(0, snapshot.by_row(snapshot.column("path_hash")), snapshot.chunk_column("digest"))

    return snapshot.derive("chunk ids", compute)
