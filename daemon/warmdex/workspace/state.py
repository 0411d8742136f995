"""The format in which a scanner's record of a workspace outlives the daemon."""

import msgspec
from xxhash import xxh3_64_digest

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
