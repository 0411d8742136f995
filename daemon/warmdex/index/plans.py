"""What `build_vector_index` and `clear_vector_index` last asked for. It outlasts the daemon."""

from dataclasses import dataclass

import numpy as np

from warmdex.index.column import Array
from warmdex.index.view import View
from warmdex.index.workspace import Workspace
from warmdex.store import plans as stored
from warmdex.store.store import Store, vector_keys
from warmdex.workspace import patterns


@dataclass(eq=False)
class Plan:
    """One workspace's. Hold its corpus's lock to change it."""

    is_cleared: bool = False
    file_patterns: tuple[str, ...] = ()
    redo: Array | None = None  # chunks to embed again; their old vectors serve until then

    def covered(self, view: View) -> Array:
        """By document: whether the plan names it."""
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
        self._models: dict[tuple[str, str], str] = {}

    def of(self, root: str) -> Plan:
        return self._plans.get(root) or self._plans.setdefault(root, Plan(*stored.plan(self._store, root)))

    def model_of(self, repository: str, provider: str) -> str:
        """Empty for the configured one. Worktrees share their vectors, and so their model."""
        if (repository, provider) not in self._models:
            self._models.setdefault((repository, provider), stored.model(self._store, repository, provider))
        return self._models[repository, provider]

    def choose_model(self, repository: str, provider: str, model: str) -> None:
        self._models[repository, provider] = model
        stored.save_model(self._store, repository, provider, model)

    def build(self, workspace: Workspace, file_patterns: tuple[str, ...], *, afresh: bool) -> None:
        view, plan = workspace.view, self.of(workspace.location.root)
        with view.corpus.lock:
            plan.is_cleared, plan.file_patterns = False, file_patterns
            if afresh:
                plan.redo = _chunk_ids(view)[plan.covered(view)[view.corpus.column("document")]]
            stored.save_plan(self._store, workspace.location.root, False, file_patterns)

    def clear(self, workspace: Workspace) -> int:
        """Returns how many vectors were deleted. Save every workspace first: the store must know who holds what."""
        root, corpus = workspace.location.root, workspace.view.corpus
        with corpus.lock:
            plan = self.of(root)
            plan.is_cleared, plan.file_patterns, plan.redo = True, (), None
            stored.save_plan(self._store, root, True, ())
            corpus.vectors = None  # a sibling reads its own back from the store
            return stored.clear(self._store, root)

    def forget(self, root: str) -> None:
        stored.forget_plan(self._store, root)
        self._plans.pop(root, None)


def select(file_patterns: tuple[str, ...], view: View) -> set[str]:
    """The files that any plain pattern matches, and no negated one."""
    plain = [pattern for pattern in file_patterns if not pattern.startswith("!")] or ["*"]
    chosen = {path for pattern in plain for path in patterns.select(pattern, view.files)}
    return chosen.intersection(*(patterns.select(it, view.files) for it in file_patterns if it.startswith("!")))


def _chunk_ids(view: View) -> Array:
    """By row: its vector's key, but for the model. Unlike a row's number, it survives a compaction."""
    column = view.corpus.column
    return view.derive("chunk ids", lambda: vector_keys(0, column("path_hash")[column("document")], column("digest")))
