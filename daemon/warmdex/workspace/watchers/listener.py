"""The worker that runs watchfiles for one workspace, and checks that no event is missing.

It writes a marker file in a private folder that the same stream covers, and waits for that event. watchfiles
reports an overflow only in its debugging log, so that log is read too. It goes to standard error, which is why
this is a process; a flood in an ignored folder then costs the daemon little as well.
"""

import os
import re
import select
import shutil
import sys
import threading
import time
from contextlib import suppress
from itertools import count

from watchfiles._rust_notify import RustNotify

from warmdex import background, workers
from warmdex.workspace.watchers.portable import IS_RECURSIVE, Report

_MARKER_TIMEOUT_MS = 500
_LOG_PAUSE_S = 0.005  # the log comes a few bytes at a time
_LOSS = re.compile(rb"no paths found|event\.kind=Other|raw-error")  # as inotify, FSEvents and either one put it
_CHANGE = b" change="
_STDERR = 2


class _Listener:
    def __init__(self, markers: str, wakeup: int) -> None:
        self._markers = markers
        self._marker_prefix = f"{os.path.basename(markers)}/".encode()
        self._numbers = count()
        self._wakeup = wakeup
        self._notify: RustNotify | None = None
        self._lock = threading.Lock()
        self._log, self._log_input = os.pipe()
        os.set_blocking(self._log, False)
        self._unfinished_line = b""
        self._has_lost = self._has_woken = False
        self._follower = background.Task("Following the watcher's log", self._follow_log, keep_thread=True)

    def answer(self, folders: list[str] | None) -> Report:
        """Listen to these folders from now on. With None, report what has changed since the last answer."""
        if not self._follower.retry_now():  # without it the log's pipe would fill, and watchfiles would hang
            return Report(problem=self._follower.problem)
        with self._lock:
            self._has_woken = True
            try:
                return self._report() if folders is None else self._start(folders)
            except (OSError, RuntimeError) as error:
                return Report(problem=str(error), is_temporary=folders is None or isinstance(error, FileNotFoundError))
            finally:
                self._has_woken = False

    def _start(self, folders: list[str]) -> Report:
        # watchfiles holds the interpreter's lock as it starts and stops, when a full pipe would never be emptied.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        self._read_log()
        self._notify, self._has_lost = None, False
        os.makedirs(self._markers, 0o700, exist_ok=True)
        if IS_RECURSIVE and os.stat(self._markers).st_dev != os.stat(folders[0]).st_dev:
            return Report(problem="it is not on the volume of the temporary folder")
        self._notify = RustNotify([*folders, self._markers], True, False, 0, IS_RECURSIVE, False)
        os.dup2(self._log_input, _STDERR)
        return Report()

    def _report(self) -> Report:
        if self._notify is None:
            raise RuntimeError("the listener was restarted")
        marker = f"{self._markers}/{next(self._numbers)}.marker"
        os.close(os.open(marker, os.O_CREAT, 0o600))
        try:
            self._wait_for_log(self._marker_prefix + os.path.basename(marker).encode())
            paths: set[str] = set()
            while marker not in paths:
                # A call that times out may discard an event, so none is made unless one is sure to come.
                changes = self._notify.watch(0, 0, _MARKER_TIMEOUT_MS, None)
                if isinstance(changes, str):
                    raise TimeoutError("a marker's event did not come")
                paths.update(path for _, path in changes)
        finally:
            os.unlink(marker)
        if self._has_lost:
            raise RuntimeError("events were lost")
        return Report([path for path in paths if not path.startswith(self._markers)])

    def _wait_for_log(self, fragment: bytes) -> None:
        deadline = time.monotonic() + _MARKER_TIMEOUT_MS / 1000
        while fragment not in self._read_log():
            if (left := deadline - time.monotonic()) < 0:
                raise TimeoutError("a marker's event did not come")
            select.select([self._log], [], [], left)

    def _follow_log(self) -> None:
        select.select([self._log], [], [])
        time.sleep(_LOG_PAUSE_S)
        with self._lock:
            try:
                self._read_log()
            except MemoryError:
                self._has_lost = True  # what was read may have reported a loss
                raise
        self._follower.wake()

    def _read_log(self) -> bytes:
        """Returns the log's new complete lines. The first change wakes the daemon, so that it can index early."""
        try:
            lines, _, self._unfinished_line = (self._unfinished_line + os.read(self._log, 1 << 20)).rpartition(b"\n")
        except BlockingIOError:
            return b""
        self._has_lost |= _LOSS.search(lines) is not None
        if not self._has_woken and any(_CHANGE in it and self._marker_prefix not in it for it in lines.split(b"\n")):
            self._has_woken = True
            with suppress(OSError):
                os.write(self._wakeup, b"!")
        return lines


def _serve(markers: str, wakeup: str) -> None:
    sys.stderr = os.fdopen(os.dup(_STDERR), "w")
    try:
        workers.serve(_Listener(markers, int(wakeup)).answer, list[str] | None)  # type: ignore[arg-type]
    finally:
        shutil.rmtree(markers, ignore_errors=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
