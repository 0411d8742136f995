"""The format in which a scanner's record of a workspace outlives the daemon."""

import os
import stat

import msgspec
from xxhash import xxh3_64_digest

from warmdex import stamps
from warmdex.workspace.folders import PackedEntries

_FORMAT = b"warmdex scanner 1\n"
_CHECKSUM_BYTES = 8


class SavedFolder(msgspec.Struct, frozen=True, array_like=True, gc=False):
    path: bytes
    stamp: int
    entries: PackedEntries
    # These two are set only where the rules differ from those of the parent folder.
    scope: bytes | None = None  # the fingerprint of its `Scope`; empty if that was not certain
    tracked: bytes = b""  # git's listing, where a work tree begins


class SavedScan(msgspec.Struct, frozen=True, array_like=True):
    settings: bytes  # `rules.settings_fingerprint`
    rules: bytes  # `Rules.fingerprint`; empty if the last scan failed
    tracked: bytes  # git's listing for the work tree that the root is in
    folders: list[SavedFolder]  # each after its parent

    def unchanged_among(self, changes: dict[str, int | None]) -> set[str]:
        """Returns the paths of `Scanner.changes` that are as they were: with the same stamp, or absent both times."""
        by_folder: dict[str, list[str]] = {}
        for path in changes:
            by_folder.setdefault(path[: path.rfind("/") + 1], []).append(path)
        packed = {folder.path: folder.entries for folder in self.folders}
        unchanged = set()
        for folder, paths in by_folder.items():
            entries = packed.get(os.fsencode(folder), PackedEntries()).unpack()
            for path in paths:
                was, stamp = entries.get(path[len(folder) :]), changes[path]
                if not was or was.kind != stat.S_IFREG or was.left_out:
                    if stamp is None:
                        unchanged.add(path)
                elif stamp is not None and not stamps.differ(was.stamp, stamp):
                    unchanged.add(path)
        return unchanged


def encode(scan: SavedScan) -> bytes:
    body = msgspec.msgpack.encode(scan)
    return b"".join([_FORMAT, xxh3_64_digest(body), body])


def decode(state: bytes) -> SavedScan | None:
    """Returns None for bytes that are damaged or of another format."""
    start = len(_FORMAT) + _CHECKSUM_BYTES
    body = memoryview(state)[start:]
    if bytes(state[:start]) != _FORMAT + xxh3_64_digest(body):
        return None
    return msgspec.msgpack.decode(body, type=SavedScan)
