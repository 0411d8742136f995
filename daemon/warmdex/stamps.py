"""Tells from a file's metadata that it has not changed."""

import os
import time
from collections.abc import Iterable

UNSURE = 0
MISSING = 1

_FINE_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000


def of(status: os.stat_result) -> int:
    """`UNSURE` for a file written within the current clock tick, since a second write could leave the same times."""
    changed, modified = status.st_ctime_ns, status.st_mtime_ns
    tick = _COARSE_TICK_NS if _is_coarse(status) else _FINE_TICK_NS
    now = time.time_ns()
    if abs(now - changed) < tick or abs(now - modified) < tick:
        return UNSURE
    return hash((status.st_size, modified, changed, status.st_ino))


def of_path(path: str) -> int:
    try:
        return of(os.stat(path))
    except OSError:
        return MISSING


def of_folder(path: str) -> int:
    """`UNSURE` where times are coarse: exFAT and its like may leave a folder's as they were after a rename in it."""
    try:
        status = os.stat(path)
    except OSError:
        return MISSING
    return UNSURE if _is_coarse(status) else of(status)


def _is_coarse(status: os.stat_result) -> bool:
    return status.st_ctime_ns % 10_000_000 == 0


def differ(before: int, now: int) -> bool:
    return before != now or before == UNSURE


class Watched:
    """A few files that no watcher covers. Create it before reading them."""

    def __init__(self, *paths: str) -> None:
        self._stamps = {path: of_path(path) for path in paths}

    def add(self, paths: Iterable[str]) -> None:
        self._stamps = {path: of_path(path) for path in paths} | self._stamps

    def changed(self) -> bool:
        return any(differ(stamp, of_path(path)) for path, stamp in self._stamps.items())
