"""Contents by their key, vectors by the hash of model and text, and each workspace's last known files."""

import os
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_digest, xxh32_intdigest

from warmdex import stamps
from warmdex.cache_file import CacheFile
from warmdex.store import schemas
from warmdex.store.database import Database

Key = TypeVar("Key", bytes, int)

# A path is stored as the hash of its name relative to the repository's root.
FILE = np.dtype([("path", "<i8"), ("content", "V16"), ("stamp", "<i8")])


class DocumentKey(NamedTuple):
    """One content at one path."""

    path: int
    content: bytes


def hash_of(name: str) -> int:
    return int.from_bytes(xxh3_64_digest(name.encode(errors="surrogatepass")), signed=True)


def vector_keys(model: int, paths: NDArray[np.int64] | int, digests: NDArray[np.int64]) -> NDArray[np.int64]:
    """Returns each chunk's vector key. The model, the path and the chunk decide what is embedded."""
    return digests ^ paths ^ np.int64(model)


class Store:
    def __init__(self, folder: str) -> None:
        self.database = Database(folder, schemas.INDEX)
        self.read_log = Database(folder, schemas.READ_LOG)  # it cannot be derived again, so it is not in the index

    def history_file(self, root: str) -> CacheFile:
        return CacheFile(os.path.dirname(self.database.path), "history", root)

    def problems(self) -> list[str]:
        return list(dict.fromkeys(it.problem for it in (self.database, self.read_log) if it.problem))

    def checkpoint(self) -> None:
        self.database.checkpoint()
        self.read_log.checkpoint()

    def close(self) -> None:
        self.database.close()
        self.read_log.close()

    def contents(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return intact(self.database.select_in("SELECT key, checksum, body FROM contents WHERE key IN", keys))

    def known_contents(self, keys: Sequence[bytes]) -> set[bytes]:
        return {key for (key,) in self.database.select_in("SELECT key FROM contents WHERE key IN", keys)}

    def add_contents(self, contents: Iterable[tuple[bytes, bytes, bytes]]) -> None:
        """Store contents, each given as its key, its chunks' digests and its body."""
        rows = [(key, checksum_of(key, body), digests, body) for key, digests, body in contents]
        with self.database.transaction() as connection:
            connection.executemany("REPLACE INTO contents VALUES (?, ?, ?, ?)", rows)

    def add_documents(self, root: str, documents: Iterable[DocumentKey]) -> None:
        """Record which workspace brought these in, so that they go when it is forgotten."""
        workspace, now = hash_of(root), int(time.time())
        rows = [(*document, workspace, now) for document in documents]
        with self.database.transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO documents VALUES (?, ?, ?, ?)", rows)

    def vectors(self, keys: Sequence[int]) -> dict[int, bytes]:
        return intact(self.database.select_in("SELECT key, checksum, code FROM vectors WHERE key IN", keys))

    def add_vectors(self, model: str, codes: Mapping[int, bytes]) -> None:
        rows = [(key, checksum_of(key, code), code) for key, code in codes.items()]
        with self.database.transaction() as connection:
            connection.execute("INSERT OR IGNORE INTO models VALUES (?, ?)", (hash_of(model), model))
            connection.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def has_workspace(self, root: str) -> bool:
        return bool(self.database.select_in("SELECT id FROM workspaces WHERE id IN", [hash_of(root)]))

    def files(self, root: str, fingerprint: int) -> NDArray[np.void]:
        """Returns the `FILE` records that were last saved, or none if the fingerprint was another."""
        query = "SELECT reading, files FROM workspaces WHERE id IN"
        for saved_fingerprint, files in self.database.select_in(query, [hash_of(root)]):
            if saved_fingerprint == fingerprint:
                return decode_files(files)
        return np.empty(0, FILE)

    def save_files(self, root: str, fingerprint: int, files: ArrayLike, *, is_partial: bool = False) -> None:
        """Saves a `FILE` record for each file. A partial list keeps the saved files that it does not name.

        Otherwise those that a first index has not reached yet would look unused, and lose their vectors.
        """
        records = np.asarray(files, FILE)
        with self.database.transaction() as connection:
            if is_partial:
                records = np.concatenate([records, _saved_besides(connection, root, fingerprint, records["path"])])
            row = (hash_of(root), root, time.time_ns(), fingerprint, records.tobytes())
            connection.execute("REPLACE INTO workspaces VALUES (?, ?, ?, ?, ?)", row)

    def roots(self) -> list[str]:
        """Returns the stored workspaces, least recently used first."""
        query = "SELECT root FROM workspaces WHERE typeof(root) = 'text' ORDER BY used"
        with self.database.transaction() as connection:
            return [root for (root,) in connection.execute(query)]
        return []


def _saved_besides(
    connection: sqlite3.Connection, root: str, fingerprint: int, paths: NDArray[np.int64]
) -> NDArray[np.void]:
    """Returns a workspace's saved files other than these. Those saved under another fingerprint lose their stamps."""
    saved = connection.execute("SELECT reading, files FROM workspaces WHERE id = ?", (hash_of(root),))
    saved_fingerprint, files = saved.fetchone() or (fingerprint, b"")
    records = decode_files(files)
    others = records[~np.isin(records["path"], paths)]
    if saved_fingerprint != fingerprint:
        others["stamp"] = stamps.UNSURE
    return others


def decode_files(files: object) -> NDArray[np.void]:
    if not isinstance(files, bytes):  # damage can change a value's type
        files = b""
    return np.frombuffer(files, FILE, len(files) // FILE.itemsize)


def intact(rows: Iterable[tuple[Key, int, bytes]]) -> dict[Key, bytes]:
    """Returns the bodies whose checksums hold. SQLite notices damage to its structure, but not inside a value."""
    return {key: body for key, checksum, body in rows if isinstance(body, bytes) and checksum_of(key, body) == checksum}


def checksum_of(key: bytes | int, body: bytes) -> int:
    """Hashes a body, seeded with its key: a damaged SQL index may lead to another key's row."""
    return xxh32_intdigest(body, int.from_bytes(key[:4]) if isinstance(key, bytes) else 0)
