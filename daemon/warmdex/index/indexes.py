"""All that the daemon has loaded: opens workspaces, shares what they can share, and lets go of what is idle."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator

from warmdex.config.layers import Config
from warmdex.errors import WarmdexError
from warmdex.index.contents import Contents
from warmdex.index.corpus import Corpus
from warmdex.index.embedder import Embedder, Job
from warmdex.index.memory import Memory
from warmdex.index.models import Models
from warmdex.index.plans import Plans
from warmdex.index.workspace import Workspace
from warmdex.store import collect
from warmdex.store.store import DocumentKey, Store
from warmdex.workers import shared_pools
from warmdex.workspace.location import Location, is_too_broad
from warmdex_shim import paths

_COLLECT_EVERY_S = 600
_SAVE_EVERY_S = 30

log = logging.getLogger(__name__)


class Indexes:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = Store(paths.store_folder())
        self.contents = Contents(self.store)
        self.embedder = Embedder(self.store, self._jobs)
        self.plans = Plans(self.store)
        self._memory = Memory()
        self.models = Models(config, self.plans, self.embedder.wake)
        self._lock = threading.RLock()
        self._workspaces: dict[str, Workspace] = {}
        self._corpora: dict[str, Corpus] = {}
        self._due: dict[Callable[[], None], float] = {}
        self._is_closed = False

    def workspaces(self) -> list[Workspace]:
        return list(self._workspaces.values())

    def open(self, location: Location, *, vectors: bool = True) -> Workspace:
        """Returns at once; indexing goes on in the workspace's own thread."""
        workspace = self._workspaces.get(location.root)
        if workspace is None or workspace.location != location:
            workspace = self._load(location)
        workspace.last_used = time.monotonic()
        if vectors and not workspace.wants_vectors:
            workspace.wants_vectors = True
            self.embedder.wake()
        return workspace

    def embedding_job(self, workspace: Workspace) -> Job | None:
        return self.models.job_of(workspace)

    def forget(self, root: str) -> bool:
        """Drop a workspace's data, in memory and on disk. False if there was none."""
        with self._lock:
            was_loaded = self._unload(root)
            self.plans.forget(root)
            return collect.forget(self.store, root, self._held()) or was_loaded

    def save(self) -> None:
        for workspace in self.workspaces():
            workspace.save()
        if drafts := {key for workspace in self.workspaces() for key in workspace.take_old_drafts()}:
            with self._lock:
                collect.drop_unless_held(self.store, drafts, self._held())
        self.store.checkpoint()

    def tidy(self) -> None:
        """Called every second or so, and more rarely while the daemon is not in use."""
        idle_limit = self.config.user().values.daemon.unload_after_idle_seconds
        for workspace in self.workspaces():
            root = workspace.location.root
            is_gone = not os.path.isdir(root)
            # Without a sibling, the data waits for the folder's new name or the repository's next worktree.
            if is_gone and self._has_sibling(workspace):
                self.forget(root)
            elif is_gone or (time.monotonic() - workspace.last_used > idle_limit and not self.embedder.is_busy):
                with self._lock:
                    self._unload(root)
        for pool in (self.contents.parsers, *shared_pools()):
            pool.trim()
        self.models.tidy(self.workspaces())
        self._memory.tidy()
        self._every(_SAVE_EVERY_S, self.save)
        self._every(_COLLECT_EVERY_S, self._collect)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self.embedder.close()
            self.models.tidy(())
            for pool in shared_pools():
                pool.close()
            self.contents.parsers.close()  # so that no workspace waits for a parse
            while self._workspaces:
                self._workspaces.popitem()[1].close()
            self.contents.close()
            self.store.close()

    def _load(self, location: Location) -> Workspace:
        if is_too_broad(location.root):
            raise WarmdexError(
                f"{location.root} is too broad to index. Name a project's folder with the `workspace` argument "
                "(on the command line, --workspace), or start the session in one."
            )
        with self._lock:
            if self._is_closed:
                raise WarmdexError("The warmdex daemon is shutting down. Call again.")
            workspace = self._workspaces.get(location.root)
            if workspace and workspace.location == location:
                return workspace
            self._unload(location.root)  # it has joined or left a repository
            log.info("Loading %s", location.root)
            self.contents.parsers.warm_up()
            corpus = self._corpora.get(location.repository) or Corpus(self.store)
            workspace = Workspace(
                location,
                corpus,
                self.contents,
                self.store,
                lambda: self.config.of_project(location.root, location.top).checked(),
                self.embedder.wake,
            )
            self._corpora[location.repository], self._workspaces[location.root] = corpus, workspace
            return workspace

    def _unload(self, root: str) -> bool:
        if (workspace := self._workspaces.pop(root, None)) is None:
            return False
        log.info("Unloading %s", root)
        workspace.close()
        corpus = workspace.view.corpus
        if self._has_sibling(workspace):
            with corpus.lock:
                corpus.compact(force=True)
        else:
            del self._corpora[workspace.location.repository]
        return True

    def _has_sibling(self, workspace: Workspace) -> bool:
        return any(other is not workspace and other.view.corpus is workspace.view.corpus for other in self.workspaces())

    def _jobs(self) -> Iterator[Job]:
        return (job for workspace in self.workspaces() if (job := self.embedding_job(workspace)))

    def _collect(self) -> None:
        with self._lock:
            loaded = self.config.user()
            budget = loaded.values.daemon.disk_budget_mb << 20
            # A file that does not load may set a larger budget than the default.
            if loaded.is_complete and self.store.database.size() > budget:
                self.save()
                collect.keep_to_budget(self.store, budget, self._held(), self._workspaces.keys())

    def _held(self) -> set[DocumentKey]:
        held: set[DocumentKey] = set()
        for corpus in self._corpora.values():
            with corpus.lock:
                held |= corpus.held()
        return held

    def _every(self, seconds: float, chore: Callable[[], None]) -> None:
        if time.monotonic() >= self._due.get(chore, 0):
            self._due[chore] = time.monotonic() + seconds
            chore()
