"""The watcher for macOS and network mounts.

watchfiles delays events and drops some without a word, so here they only get work done early. The proof of
freshness is the scanner's sweep. Polling is that sweep alone: watchfiles' own polling also crawls ignored folders, and
holds the interpreter's lock while it first does.
"""

import logging
import threading

import watchfiles

from warmdex.wakeup import Wakeup
from warmdex.workspace.watchers.interface import Events

_STEP_MS = 200

log = logging.getLogger(__name__)


class PortableWatcher:
    def __init__(self, root: str, *, polling: bool) -> None:
        self.name = "polling" if polling else "watchfiles"
        self.condition = ""
        self._base = f"{root}/"
        self._folders: set[str] = set()
        self._paths: set[str] = set()
        self._lock = threading.Lock()
        self._wakeup = Wakeup()
        self._closed = threading.Event()
        if not polling:
            threading.Thread(target=self._listen, name=self.name, daemon=True).start()

    @property
    def watches(self) -> int:
        return len(self._folders)

    def watch(self, folder: str) -> bool:
        self._folders.add(folder)
        return False

    def unwatch(self, folder: str) -> None:
        self._folders.discard(folder)

    def drain(self) -> Events:
        with self._lock:
            self._wakeup.clear()
            paths, self._paths = self._paths, set()
        return Events(paths)

    def fileno(self) -> int:
        return self._wakeup.fileno()

    def close(self) -> None:
        self._closed.set()
        self._wakeup.close()

    def _listen(self) -> None:
        try:
            for changes in watchfiles.watch(
                self._base,
                watch_filter=lambda _, path: self._is_news(path.removeprefix(self._base)),
                step=_STEP_MS,
                stop_event=self._closed,
                force_polling=False,
                ignore_permission_denied=True,
            ):
                with self._lock:
                    self._paths.update(path.removeprefix(self._base) for _, path in changes)
                    self._wakeup.set()
        except (OSError, RuntimeError) as error:
            self.condition = f"events have stopped ({error}), so changes are found when a call comes"
            log.warning("%s: %s", self._base, self.condition)

    def _is_news(self, path: str) -> bool:
        """A folder may be reported whenever its contents change, which must not lead to a rescan of it."""
        cut = path.rfind("/") + 1
        return path[:cut] in self._folders and path[cut:] not in ("", ".git") and f"{path}/" not in self._folders
