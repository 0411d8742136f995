"""What `build_vector_index` and `clear_vector_index` last asked for. It outlasts the daemon."""

import logging
from dataclasses import dataclass

import numpy as np

from warmdex import deadlines
from warmdex.errors import WarmdexError
from warmdex.index.column import Array
from warmdex.index.view import View
from warmdex.store import collect
from warmdex.store.choices import Choices, SavedPlan
from warmdex.store.store import Store, vector_keys
from warmdex.sync.workspace import Workspace
from warmdex.workspace import patterns
from warmdex_shim import paths

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Plan:
    """Which vectors one workspace wants. Hold its corpus's lock to change it."""

    is_cleared: bool = False
    file_patterns: tuple[str, ...] = ()
    redo: Array | None = None  # chunks to embed again; their old vectors serve until then

    def covered(self, view: View) -> Array:
        """Returns, for each document, whether the plan includes it."""
        return view.documents_of(select(self.file_patterns, view)) if self.file_patterns else view.roles() > 0

    def to_redo(self, view: View, rows: Array | slice) -> Array | bool:
        return self.redo is not None and np.isin(_chunk_ids(view)[rows], self.redo)

    def mark_done(self, view: View, rows: Array) -> None:
        if self.redo is not None:
            self.redo = np.setdiff1d(self.redo, _chunk_ids(view)[rows])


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
        root, view = workspace.location.root, workspace.view
        with deadlines.current().holding(workspace.store_lock, "the store"):
            self._choices.save_plan(root, SavedPlan(file_patterns=file_patterns))
            plan = self.of(root)
            with view.corpus.lock:
                plan.is_cleared, plan.file_patterns = False, file_patterns
                if afresh:
                    plan.redo = _chunk_ids(view)[plan.covered(view)[view.corpus.column("document")]]

    def clear(self, workspace: Workspace) -> int:
        """Returns how many vectors were deleted. Save every workspace first: the store must know who holds what."""
        root, corpus = workspace.location.root, workspace.view.corpus
        with deadlines.current().holding(workspace.store_lock, "the store"):
            self._choices.save_plan(root, SavedPlan(is_cleared=True))
            plan = self.of(root)
            with corpus.lock:
                plan.is_cleared, plan.file_patterns, plan.redo = True, (), None
            try:
                return collect.clear_vectors(self._store, root, lambda other: self.of(other).is_cleared)
            finally:
                with corpus.lock:
                    corpus.vectors = None  # a sibling reads its own back from the store

    def forget(self, root: str) -> None:
        try:
            self._choices.save_plan(root, SavedPlan())
        except WarmdexError as error:  # forgetting is the cure for a full disk, so it must go on
            log.warning("The plan of %s is kept: %s", root, error)
        self._plans.pop(root, None)


def select(file_patterns: tuple[str, ...], view: View) -> set[str]:
    """Returns the files that any plain pattern matches, and no negated one."""
    plain = [pattern for pattern in file_patterns if not pattern.startswith("!")] or ["*"]
    chosen = {path for pattern in plain for path in patterns.select(pattern, view.files)}
    return chosen.intersection(*(patterns.select(it, view.files) for it in file_patterns if it.startswith("!")))


def _chunk_ids(view: View) -> Array:
    """Returns each row's vector key without the model. Unlike a row's number, it survives a compaction."""
    column = view.corpus.column
    return view.derive("chunk ids", lambda: vector_keys(0, column("path_hash")[column("document")], column("digest")))
