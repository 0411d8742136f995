"""The watcher for macOS, on watchfiles. A call trusts its events once a later marker file's event has arrived.

FSEvents promises no order, and is known to let a marker overtake a large checkout. So the scanner also sweeps after a
burst, after any loss, once a minute while calls come, and always in a tree that is small enough.
"""

import logging
import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress

import msgspec

from warmdex.wakeup import Wakeup
from warmdex.workers import WorkerLostError, WorkerPool
from warmdex.workspace.watchers.interface import Events

# FSEvents covers a whole tree at once. Elsewhere watchfiles would crawl ignored folders, mistake a folder for a
# link to it, and watch a new one too late, so it is given each folder by name.
IS_RECURSIVE = sys.platform == "darwin"

_DEADLINE_S = 10
_BURST_PATHS = 100
_AFTER_BURST_S = 2
_SWEEP_EVERY_S = 60
_RETRY_S = 60

log = logging.getLogger(__name__)


class Report(msgspec.Struct, array_like=True, frozen=True):
    paths: list[str] = []
    problem: str = ""  # why `paths` may be incomplete
    is_temporary: bool = False


class PortableWatcher:
    name = "watchfiles"

    def __init__(self, root: str, *, always_sweep_below: int) -> None:
        """A tree with fewer folders than `always_sweep_below` is swept on every call."""
        self.condition = ""
        self._base = f"{root}/"
        self._always_sweep_below = always_sweep_below
        self._folders: set[str] = set()
        self._wakeup = Wakeup()
        self._markers = os.path.realpath(tempfile.mkdtemp(prefix="warmdex-markers-"))
        setter = self._wakeup.setter_fileno()
        module = "warmdex.workspace.watchers.listener"
        self._listener = WorkerPool(module, self._markers, str(setter), size=1, descriptors=(setter,))
        try:
            self._listener.warm_up()
        except OSError:
            self.close()
            raise
        self._is_listening = False
        self._retry_at = self._burst_ends_at = self._sweep_at = 0.0

    @property
    def watches(self) -> int:
        return len(self._folders)

    def watch(self, folder: str) -> bool:
        self._folders.add(folder)
        self._restart_for(folder)
        return True

    def unwatch(self, folder: str) -> None:
        self._folders.discard(folder)
        self._restart_for(folder)

    def is_quiet(self) -> bool:
        return False  # knowing that would take a wait for a marker's event

    def drain(self, *, is_awaited: bool) -> Events:
        if is_awaited and len(self._folders) < self._always_sweep_below:
            return Events(set(), needs_sweep=True)
        self._wakeup.clear()
        paths = self._collect_paths() if self._is_listening else set()
        if not self._is_listening:
            self._listen()
        now = time.monotonic()
        if len(paths) >= _BURST_PATHS:
            self._burst_ends_at = now + _AFTER_BURST_S
        if needs_sweep := is_awaited and (now < self._burst_ends_at or now >= self._sweep_at):
            self._sweep_at = now + _SWEEP_EVERY_S
        return Events(paths, needs_sweep=needs_sweep)

    def fileno(self) -> int:
        return self._wakeup.fileno()

    def close(self) -> None:
        self._listener.close()
        self._wakeup.close()
        with suppress(OSError):
            os.rmdir(self._markers)  # unlike `rmtree`, this works when no descriptor is left
        shutil.rmtree(self._markers, ignore_errors=True)

    def _restart_for(self, folder: str) -> None:
        if not (IS_RECURSIVE and folder) and (self._is_listening or not folder):
            self._is_listening = False
            self._wakeup.set()

    def _listen(self) -> None:
        """Start the stream of events. The sweep that follows finds what happened before the stream began."""
        self._sweep_at = 0
        if not self._folders or time.monotonic() < self._retry_at:
            return
        report = self._ask([(self._base + folder)[:-1] for folder in ([""] if IS_RECURSIVE else self._folders)])
        self._is_listening, self.condition = not report.problem, ""
        if report.problem and not report.is_temporary:
            self._retry_at = time.monotonic() + _RETRY_S
            self.condition = f"there are no events ({report.problem}), so every file is checked on each call"
            log.warning("%s: %s", self._base, self.condition)

    def _collect_paths(self) -> set[str]:
        report = self._ask(None)
        # Any other path is the root itself, or spells the root differently.
        self._is_listening = not report.problem and all(path.startswith(self._base) for path in report.paths)
        if not self._is_listening:
            return set()
        paths = (path[len(self._base) :] for path in report.paths)
        return {path for path in paths if path[: path.rfind("/") + 1] in self._folders}

    def _ask(self, folders: list[str] | None) -> Report:
        try:
            return self._listener.ask(folders, Report, _DEADLINE_S)
        except (WorkerLostError, OSError) as error:
            return Report(problem=f"the listener is lost: {error}")
