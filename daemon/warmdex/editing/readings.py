"""What one session has seen of each file, so that it cannot overwrite another's change unawares."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from xxhash import xxh3_128_digest

from warmdex.editing.text_file import common_ends
from warmdex.store import readings as stored
from warmdex.store.store import Store
from warmdex.text import encoding

_MAX_BYTES = 16 * 1024 * 1024
_MAX_READINGS = 64


class Reading(NamedTuple):
    data: bytes
    lines: range


class Readings:
    """Versions are kept in memory, up to a limit. Past it, and after a restart, the store knows their digests."""

    def __init__(self, store: Store, session: str) -> None:
        self._store = store
        self._session = session
        self._lock = threading.Lock()
        self._by_path: dict[str, list[Reading]] = {}
        self._sizes: dict[str, int] = {}

    def note(self, path: str, data: bytes, lines: range) -> None:
        """The session has been shown these lines of this version."""
        with self._lock:
            earlier = self._by_path.get(path, [])
            data = next((reading.data for reading in earlier if reading.data == data), data)
            self._keep(path, [*earlier, Reading(data, lines)])

    def note_edit(self, path: str, old: bytes, new: bytes) -> None:
        """The session knows its own change. It still does not know the changes of others that it has not read."""
        old_lines, new_lines = _lines(old), _lines(new)
        head, tail = common_ends(old_lines, new_lines)

        def moved(line: int) -> int:
            return line if line <= head + 1 else max(line + len(new_lines) - len(old_lines), head + 1)

        with self._lock:
            earlier = [
                Reading(new, range(moved(lines.start), moved(lines.stop))) if data == old else Reading(data, lines)
                for data, lines in self._by_path.get(path, [])
            ]
            self._keep(path, [*earlier, Reading(new, range(head + 1, len(new_lines) - tail + 1))])

    def unseen_lines(self, path: str, data: bytes) -> range | None:
        """Where this version differs from one that the session read, unless it has read those lines since."""
        if readings := self._by_path.get(path):
            return _unseen(readings, data)
        return range(1, len(_lines(data)) + 1) if self._digest_differs(path, data) else None

    def has_changed(self, path: str, data: bytes, part_of: Callable[[bytes], tuple[str, range] | None]) -> bool:
        """Whether a part of the file differs from when the session last read that part. `part_of` finds it."""
        if not (readings := self._by_path.get(path)):
            return self._digest_differs(path, data)
        parts = {version: part_of(version) for version in {data, *(reading.data for reading in readings)}}
        for version, lines in reversed(readings):
            if (part := parts[version]) and max(lines.start, part[1].start) < min(lines.stop, part[1].stop):
                return part[0] != (parts[data] or ("",))[0]
        return False

    def _keep(self, path: str, readings: list[Reading]) -> None:
        newest = readings[-1].data
        current = [reading for reading in readings if reading.data == newest]
        if _covers(current, range(1, len(_lines(newest)) + 1)):
            readings = [Reading(newest, range(1, len(_lines(newest)) + 1))]
        elif len(readings) > _MAX_READINGS:
            del readings[1]  # the first is the oldest version that the session may be working from
        self._by_path.pop(path, None)
        self._by_path[path] = readings
        self._sizes[path] = sum(map(len, {reading.data for reading in readings}))
        while sum(self._sizes.values()) > _MAX_BYTES and (oldest := next(iter(self._by_path))) != path:
            del self._by_path[oldest], self._sizes[oldest]
        if _unseen(readings, newest) is None:
            stored.save(self._store, self._session, path, xxh3_128_digest(newest))

    def _digest_differs(self, path: str, data: bytes) -> bool:
        return stored.load(self._store, self._session, path) not in (None, xxh3_128_digest(data))


def _unseen(readings: list[Reading], data: bytes) -> range | None:
    current = [reading for reading in readings if reading.data == data]
    for version in dict.fromkeys(reading.data for reading in readings if reading.data != data):
        lines = _lines(data)
        head, tail = common_ends(_lines(version), lines)
        first = max(min(head + 1, len(lines)), 1)
        changed = range(first, max(len(lines) - tail, first) + 1)
        if not _covers(current, changed):
            return changed
    return None


def _covers(readings: list[Reading], wanted: range) -> bool:
    reached = wanted.start
    for lines in sorted((reading.lines for reading in readings), key=lambda lines: lines.start):
        if lines.start <= reached:
            reached = max(reached, lines.stop)
    return bool(readings) and reached >= wanted.stop


def _lines(data: bytes) -> list[str]:
    return encoding.split_lines(encoding.readable(data))
