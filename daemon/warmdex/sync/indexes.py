"""All that the daemon has loaded: opens workspaces, shares what they can share, and lets go of what is idle."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from warmdex import background, deadlines
from warmdex.config.layers import Config
from warmdex.errors import WarmdexError
from warmdex.index.segment import Segment
from warmdex.index.snapshot import Snapshot
from warmdex.store import collect
from warmdex.store.store import DocumentKey, Store
from warmdex.sync.contents import Contents
from warmdex.sync.coverage import Job
from warmdex.sync.embedder import Embedder
from warmdex.sync.graph_keeper import IsOvertaken
from warmdex.sync.memory import Memory
from warmdex.sync.model_registry import ModelRegistry
from warmdex.sync.plans import Plans
from warmdex.sync.publisher import Shared
from warmdex.sync.segment_folder import SegmentFolder
from warmdex.sync.vector_keeper import VectorKeeper
from warmdex.sync.workspace import Workspace
from warmdex.workers import shared_pools
from warmdex.workspace.location import Location, is_too_broad
from warmdex_shim import paths

_COLLECT_EVERY_S = 600
_SAVE_EVERY_S = 30
# How long a parser may stay idle, if it has worked in bulk, or if it is not the only one.
_GROWN_PARSER_S = 1
_SPARE_PARSER_S = 5

log = logging.getLogger(__name__)


class Indexes:
    def __init__(self, config: Config, build_graph: Callable[[Workspace, IsOvertaken], bool] | None = None) -> None:
        """Without `build_graph`, links are only resolved when a question needs them."""
        self.config = config
        self.store = Store(paths.store_folder())
        self.contents = Contents(self.store)
        self.folder = SegmentFolder(paths.store_folder())
        self._vectors = VectorKeeper(self.store, self.folder)
        self.embedder = Embedder(self.store, self._vectors, self.workspaces, self.embedding_job)
        self.plans = Plans(self.store)
        self._build_graph = build_graph
        self._memory = Memory()
        self.models = ModelRegistry(config, self.plans, self.embedder.wake)
        self._root_locks = deadlines.KeyedLock()  # held while a workspace is opened, closed or forgotten
        self._collecting = threading.Lock()  # held while data is deleted from the store; no tool waits for it
        self._workspaces: dict[str, Workspace] = {}
        self._closing: set[Workspace] = set()  # unloaded, but not yet saved
        self._unloading: dict[str, background.Task] = {}
        self._due: dict[Callable[[], None], float] = {}
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        """Whether vectors or a graph are being made."""
        return self.embedder.is_busy or any(workspace.graph.progress[1] for workspace in self.workspaces())

    def workspaces(self) -> list[Workspace]:
        return list(self._workspaces.values())

    def open(self, location: Location, *, vectors: bool = True) -> Workspace:
        """Returns a workspace, and loads it if need be. Indexing goes on in its own thread."""
        workspace = self._workspaces.get(location.root)
        if workspace is None or workspace.location != location:
            workspace = self._load(location)
        workspace.last_used = time.monotonic()
        if vectors and not workspace.wants_vectors:
            workspace.wants_vectors = True
            self.embedder.wake()
        return workspace

    def has_indexed(self, location: Location) -> bool:
        """Whether the location's whole work tree, or another of its repository, can be opened without a first index."""
        whole = (it for it in self.workspaces() if it.location.root == it.location.top and it.is_indexed)
        if any(it.location.repository == location.repository for it in whole):
            return True
        return location.top not in self._workspaces and self.store.has_workspace(location.top)

    def embedding_job(self, workspace: Workspace) -> Job | None:
        return self.models.job_of(workspace)

    def forget(self, root: str) -> bool:
        """Drops a workspace's data, in memory and on disk. Returns False if there was none."""
        with self._lock_root(root):
            was_loaded = self._unload(root)
            return self._delete_stored(root) or was_loaded

    def save(self, *, is_awaited: bool = False) -> None:
        # A checkpoint syncs the disk, which can be slow after a checkout. Nobody should wait for that for a mere list
        # of files, which is all that a new worktree adds.
        skips_checkpoint = is_awaited and self.store.database.has_empty_log()
        for workspace in self.workspaces():
            workspace.save()
        if self._collecting.acquire(blocking=False):  # or else the drafts wait for the next save
            try:
                if drafts := {key for workspace in self.workspaces() for key in workspace.edits.take_old_drafts()}:
                    collect.drop_unless_held(self.store, drafts, self._held())
                self.folder.collect(self._segments_in_use)
            finally:
                self._collecting.release()
        if not skips_checkpoint:
            self.store.checkpoint()

    def tidy(self) -> None:
        """Does the periodic chores. Called every second or so, and more rarely while the daemon is not in use."""
        idle_limit = self.config.user().values.daemon.unload_after_idle_seconds
        self._unloading = {root: task for root, task in self._unloading.items() if not task.is_idle}
        for workspace in self.workspaces():
            workspace.graph.resume_if_allowed()
            if (root := workspace.location.root) not in self._unloading and self._is_unused(workspace, idle_limit):
                # Closing waits for the workspace's parsers, which must not hold up the other chores.
                task = background.Task(f"Unloading {root}", partial(self._unload_unused, workspace, idle_limit))
                self._unloading[root] = task
                task.wake()
        self._renew_parsers()
        self.contents.parsers.trim(_SPARE_PARSER_S)
        for pool in shared_pools():
            pool.trim()
        self.models.tidy(self.workspaces())
        if self._memory.tidy():
            for workspace in self.workspaces():
                workspace.graph.drop_pages()
        self._every(_SAVE_EVERY_S, self.save)
        self._every(_COLLECT_EVERY_S, self._collect)

    def close(self) -> None:
        self._is_closed = True
        self.embedder.close()
        self.models.close()
        for pool in shared_pools():
            pool.close()
        self.contents.parsers.close()  # so that no workspace waits for a parse
        self._root_locks.close()
        while self._workspaces:
            self._workspaces.popitem()[1].close()
        self.folder.collect(self._segments_in_use)
        self._vectors.close()
        self.contents.close()
        self.store.close()

    def _reason_to_pause(self) -> str:
        if self.embedder.is_paused:
            return "`warmdex pause` was run"
        return "the machine is on battery" if self.models.battery.should_pause() else ""

    def _renew_parsers(self) -> None:
        """Once work in bulk is over, leaves one small parser, for the next edit."""
        parsers, workspaces = self.contents.parsers, self.workspaces()
        if all(it.is_indexed and not it.progress[1] and not it.graph.is_first_build_due for it in workspaces):
            parsers.end_grown(_GROWN_PARSER_S)
            if workspaces:
                parsers.warm_up()

    def _load(self, location: Location) -> Workspace:
        if is_too_broad(location.root):
            raise WarmdexError(
                f"{location.root} is too broad to index. Name a project's folder with the `workspace` argument "
                "(on the command line, --workspace), or start the session in one."
            )
        self._unload_if_relocated(location)
        with self._lock_root(location.root):
            workspace = self._workspaces.get(location.root)
            if workspace and workspace.location == location:
                return workspace
            self._unload(location.root)  # another call has just opened it as what it was before
            log.info("Loading %s", location.root)
            if not self.store.has_workspace(location.root):  # or else a parser's start would only slow the first answer
                self.contents.parsers.warm_up()
            workspace = Workspace(
                location,
                Shared(self.store, self.contents, self.folder, self._vectors, self._build_graph, self._reason_to_pause),
                lambda: self.config.of_project(location.root, location.top).checked(),
                lambda: {segment for it in self._siblings(location) for segment in it.snapshot.segments},
                self.embedder.wake,
            )
            self._workspaces[location.root] = workspace
            return workspace

    def _unload_if_relocated(self, location: Location) -> None:
        """Unloads a folder that has joined or left a repository. Another thread does it, as it may outlast the call."""

        def unload() -> None:
            with self._lock_root(location.root):
                if self._workspaces.get(location.root) is earlier:
                    self._unload(location.root)

        if (earlier := self._workspaces.get(location.root)) and earlier.location != location:
            task = background.Task(f"Unloading {location.root}", unload)
            task.wake()
            if not task.wait(deadlines.current().remaining()) and not task.problem:
                raise deadlines.DeadlineError(f"{location.root} to be unloaded")

    def _lock_root(self, root: str) -> AbstractContextManager[None]:
        if self._is_closed:
            raise WarmdexError("The warmdex daemon is shutting down. Call again.")
        return self._root_locks.holding(root, f"{root} to be opened or unloaded")

    def _unload(self, root: str) -> bool:
        """Closes a workspace, and returns whether it was loaded. Hold the root's lock."""
        if (workspace := self._workspaces.get(root)) is None:
            return False
        log.info("Unloading %s", root)
        self._closing.add(workspace)
        del self._workspaces[root]
        try:
            workspace.close()
        finally:
            self._closing.remove(workspace)
        return True

    def _is_unused(self, workspace: Workspace, idle_limit: float) -> bool:
        is_idle = time.monotonic() - workspace.last_used > idle_limit and not self.is_busy
        return is_idle or not os.path.isdir(workspace.location.root)

    def _unload_unused(self, workspace: Workspace, idle_limit: float) -> None:
        root = workspace.location.root
        with self._lock_root(root):
            if self._workspaces.get(root) is not workspace or not self._is_unused(workspace, idle_limit):
                return
            # Without a sibling, the data waits for the folder's new name or the repository's next worktree.
            must_forget = not os.path.isdir(root) and bool(self._siblings(workspace.location))
            self._unload(root)
            if must_forget:
                self._delete_stored(root)

    def _delete_stored(self, root: str) -> bool:
        self.plans.forget(root)
        with self._collecting:
            self.folder.delete_manifest(root)
            self.folder.collect(self._segments_in_use)
            forgotten = collect.forget(self.store, root, self._held())
            if forgotten:  # a segment that other worktrees go on using may hold some of them
                self.folder.retire(self._segments_in_use(), forgotten)
        for workspace in self.workspaces():
            workspace.graph.replace_retired()
            if any(segment.is_retired for segment in workspace.snapshot.segments):
                workspace.save()
        return forgotten is not None

    def _siblings(self, location: Location) -> list[Workspace]:
        others = [it for it in self.workspaces() if it.location.root != location.root]
        return [it for it in others if it.location.repository == location.repository]

    def _collect(self) -> None:
        """Keeps to the disk budget. Old versions go first, then closed workspaces' segments, then their contents."""
        loaded, store, folder = self.config.user(), self.store, self.folder
        budget = loaded.values.daemon.disk_budget_mb << 20

        def is_over_budget() -> bool:
            return store.database.size() + folder.size() > budget

        # A file that does not load may set a larger budget than the default.
        if not (loaded.is_complete and is_over_budget()):
            return
        self.save()
        with self._collecting:
            collect.drop_old_versions(store, budget - folder.size(), self._held())
            for root in store.roots():
                if root not in self._workspaces and is_over_budget():
                    folder.delete_manifest(root)
                    folder.collect(self._segments_in_use)
            if is_over_budget():
                collect.keep_to_budget(store, budget - folder.size(), self._held(), self._workspaces.keys())

    def _snapshots(self) -> list[Snapshot]:
        return [workspace.snapshot for workspace in [*self.workspaces(), *self._closing.copy()]]

    def _segments_in_use(self) -> set[Segment]:
        return {segment for snapshot in self._snapshots() for segment in snapshot.segments}

    def _held(self) -> set[DocumentKey]:
        """Returns the documents of the loaded workspaces."""
        held: set[DocumentKey] = set()
        for files in (snapshot.files for snapshot in self._snapshots()):
            held.update(map(DocumentKey, files.by_file("path_hash").tolist(), files.by_file("content").tolist()))
        return held

    def _every(self, seconds: float, chore: Callable[[], None]) -> None:
        if time.monotonic() >= self._due.get(chore, 0):
            self._due[chore] = time.monotonic() + seconds
            chore()
