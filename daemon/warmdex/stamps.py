"""Tells from a file's metadata that it has not changed."""

import os
import time
from array import array
from collections.abc import Iterable
from functools import partial
from operator import attrgetter

UNSURE = 0
MISSING = 1

_FINE_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000
_stamped_fields = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")


def of(status: os.stat_result) -> int:
    """Returns a hash of a file's size, times and inode.

    It is `UNSURE` for a file written within the current clock tick, since a second write could leave the same times.
    """
    changed, modified = status.st_ctime_ns, status.st_mtime_ns
    tick = _COARSE_TICK_NS if _is_coarse(status) else _FINE_TICK_NS
    now = time.time_ns()
    if abs(now - changed) < tick or abs(now - modified) < tick:
        return UNSURE
    return hash(_stamped_fields(status))


def of_path(path: str) -> int:
    try:
        return of(os.stat(path))
    except OSError:
        return MISSING


def of_folder(path: str) -> int:
    """Returns a folder's stamp, or `UNSURE` where times are coarse, since on exFAT a rename may not change them."""
    try:
        status = os.stat(path)
    except OSError:
        return MISSING
    return UNSURE if _is_coarse(status) else of(status)


def all_match(folder: str, names: Iterable[bytes], expected: "array[int]") -> bool:
    """Whether these files of a folder have these stamps. No Python code runs per file."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            statuses = map(partial(os.lstat, dir_fd=descriptor), names)
            # A recent write needs no test here: the expected stamp is then `UNSURE`, or has other times.
            return array("q", map(hash, map(_stamped_fields, statuses))) == expected
        finally:
            os.close(descriptor)
    except OSError:
        return False


def _is_coarse(status: os.stat_result) -> bool:
    return status.st_ctime_ns % 10_000_000 == 0


def differ(before: int, now: int) -> bool:
    return before != now or before == UNSURE


class Watched:
    """Detects changes to a few files that no watcher covers. Create it before reading them."""

    def __init__(self, *paths: str) -> None:
        self._stamps = {path: of_path(path) for path in paths}

    def add(self, paths: Iterable[str]) -> None:
        self._stamps = {path: of_path(path) for path in paths} | self._stamps

    def stamp_of(self, path: str) -> int:
        return self._stamps[path]

    def changed(self) -> bool:
        return any(differ(stamp, of_path(path)) for path, stamp in self._stamps.items())
