"""The folder in which the graph outlasts the daemon. All that it holds can be worked out again.

    NAME.links              a link segment, written once
    REPOSITORY-ROOT.graph   a workspace's last saved `LinkTable`

A table names the files for which it holds, so it is of use to any worktree, however old it is.
"""

import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from xxhash import xxh3_64, xxh3_64_hexdigest

from warmdex.index.arrays import Array, Arrays, DamagedError
from warmdex.index.link_segment import LinkSegment
from warmdex.index.link_table import LinkTable, Listing, Part
from warmdex.workspace.location import Location

_FOLDER = "warmdex-links"  # `uninstall --purge` of every release deletes a folder with such a name
_PACKAGE = Path(__file__).parents[1]
# A content's key covers the rest. Python's version decides which modules are its standard library.
_CODE = ("graph/*.py", "index/link_*.py", "languages/*.py", "languages/*/*.py", "model/*.py", "sync/link_folder.py")

log = logging.getLogger(__name__)


def _version() -> str:
    digest = xxh3_64(sys.version.encode())
    for pattern in _CODE:
        for path in sorted(_PACKAGE.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()


_VERSION = _version()  # on import, since the files may be upgraded under a running daemon


class LinkFolder:
    def __init__(self, store_folder: str) -> None:
        self._folder = Path(store_folder, _FOLDER)
        self._open: WeakValueDictionary[str, LinkSegment] = WeakValueDictionary()  # those that a table holds
        self._opening = threading.Lock()  # so that each is mapped once
        self._writing = threading.Lock()  # keeps `collect` from taking a file whose table is still to come

    def load(self, location: Location) -> LinkTable | None:
        """Returns the workspace's saved table, or else the latest of its repository, without any lost segment."""
        own = self._folder / _table_name(location)
        others = sorted(self._folder.glob(f"{_hash(location.repository)}-*.graph"), key=_time_of, reverse=True)
        for path in (own, *others):
            if (saved := _open(Arrays.read, path)) and saved.meta["prefix"] == location.prefix:
                paths = saved["paths"].tobytes().decode().split("\0")[:-1]
                listing = Listing(paths, saved["identities"].copy(), saved["contents"].copy())
                segments = filter(None, map(self._segment, saved.meta["segments"]))
                parts = tuple(Part(it, saved[it.name].copy()) for it in segments)
                return LinkTable(listing, parts, frozenset(saved.meta["layouts"]), frozenset(saved.meta["unparsed"]))
        return None

    def has(self, location: Location, table: LinkTable) -> bool:
        """Whether a table's files are still there."""
        names = [_table_name(location), *(f"{part.segment.name}.links" for part in table.parts)]
        return all(os.path.exists(self._folder / name) for name in names)

    def save(self, location: Location, table: LinkTable) -> None:
        """Moves the table's segments from memory to disk, and then writes the table. A failure only costs time."""
        parts = [it for it in table.without_damage().parts if not it.segment.is_retired]
        paths, identities, contents = table.listing
        arrays = {"identities": identities, "contents": contents}
        arrays["paths"] = np.frombuffer("\0".join([*paths, ""]).encode(), np.uint8)
        arrays |= {segment.name: positions.astype(np.int32) for segment, positions in parts}
        meta = {
            "version": _VERSION,
            "prefix": location.prefix,
            "segments": [part.segment.name for part in parts],
            "layouts": sorted(table.layouts),
            "unparsed": sorted(table.unparsed),
        }
        with self._writing:
            try:
                self._folder.mkdir(mode=0o700, exist_ok=True)
                for segment, _ in parts:
                    self._save_segment(segment)
                Arrays(arrays, meta).write(str(self._folder / _table_name(location)))
            except (OSError, DamagedError) as error:
                log.warning("The graph of %s will be built again after a restart: %s", location.root, error)

    def delete_table(self, root: str) -> None:
        for path in self._folder.glob(f"*-{_hash(root)}.graph"):
            _delete(path)

    def retire(self, identities: Array) -> None:
        """Retires the segments that hold one of these documents, and deletes their files."""
        with self._writing:
            on_disk = filter(None, (self._segment(path.stem) for path in self._folder.glob("*.links")))
            for segment in {*on_disk, *self._open.values()}:
                if np.isin(segment.identities, identities).any():
                    segment.is_retired = True
                    _delete(self._folder / f"{segment.name}.links")

    def collect(self) -> None:
        """Deletes all that no saved table names, such as what another version wrote."""
        with self._writing, suppress(OSError):  # if a table cannot be opened just now, nothing is deleted
            kept: set[str] = set()
            for path in self._folder.glob("*.graph"):
                with suppress(DamagedError, FileNotFoundError):
                    if (meta := Arrays.map(str(path)).meta).get("version") == _VERSION:
                        kept.update([path.stem, *meta["segments"]])
            for path in self._folder.glob("*"):
                if path.stem not in kept:
                    _delete(path)

    def size(self) -> int:
        total = 0
        for path in self._folder.glob("*"):
            with suppress(OSError):
                total += path.stat().st_size
        return total

    def _save_segment(self, segment: LinkSegment) -> None:
        if not os.path.exists(segment.arrays.path):
            segment.arrays.meta["version"] = _VERSION
            segment.arrays.save(str(self._folder / f"{segment.name}.links"))
            self._open[segment.name] = segment

    def _segment(self, name: str) -> LinkSegment | None:
        with self._opening:
            if segment := self._open.get(name):
                return None if segment.is_retired or segment.arrays.is_damaged() else segment
            saved = _open(Arrays.map, self._folder / f"{name}.links")
            if saved and saved.meta["name"] == name:
                with suppress(DamagedError):
                    segment = self._open[name] = LinkSegment(saved)
            return segment


def _open(how: Callable[[str], Arrays], path: Path) -> Arrays | None:
    """Returns None for a file that is missing, unreadable, damaged or from another version."""
    try:
        saved = how(str(path))
    except FileNotFoundError:
        return None
    except (OSError, DamagedError) as error:
        log.warning("%s is not used: %s", path, error)
        return None
    return saved if saved.meta.get("version") == _VERSION else None


def _table_name(location: Location) -> str:
    return f"{_hash(location.repository)}-{_hash(location.root)}.graph"


def _time_of(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0


def _hash(folder: str) -> str:
    return xxh3_64_hexdigest(os.fsencode(folder))


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
