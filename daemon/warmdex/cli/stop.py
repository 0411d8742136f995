"""Ends the daemon and its children, by force if it does not answer."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from warmdex.cli import client
from warmdex.errors import WarmdexError
from warmdex_shim import launch, paths

_ANSWER_S = 10
_EXIT_S = 15


def stop() -> bool:
    """Returns once they are all gone; False if no daemon ran."""
    if not launch.is_locked():
        return False
    # A daemon that has only just been started is yet to write its process id down.
    _wait_until(lambda: bool(launch.recorded().get("pid")) or not launch.is_locked(), _ANSWER_S)
    pid = launch.recorded().get("pid")
    family = _family(pid)

    def has_let_go() -> bool:
        # An open session may start the next daemon at once, so a held lock alone does not show that this one lives.
        return not launch.is_locked() or launch.recorded().get("pid") != pid

    with suppress(WarmdexError):
        client.command_if_running("stop", min(launch.patience(), _ANSWER_S))
        _wait_until(lambda: has_let_go() and not any(map(_is_alive, family[:1])), min(launch.patience(), _EXIT_S))
    if not has_let_go():
        family += _family(pid)
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    if not _wait_until(lambda: has_let_go() and not any(map(_is_alive, family)), _EXIT_S):
        raise WarmdexError(f"The daemon (process {pid}) does not exit. End it by hand.")
    return True


def _family(pid: int | None) -> list[psutil.Process]:
    """The daemon, then its descendants. Where it runs in a container, its id may be a stranger's here."""
    with suppress(psutil.Error):
        if pid:
            daemon = psutil.Process(pid)
            if os.path.realpath(paths.lock_file()) in (file.path for file in daemon.open_files()):
                return [daemon, *daemon.children(recursive=True)]
    return []


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(launch.RETRY_S)
    return True
