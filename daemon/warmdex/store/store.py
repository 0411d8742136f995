"""Contents by their key, vectors by the hash of model and text, and each workspace's last known files."""

import os
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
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

    def files(self, root: str, fingerprint: int) -> dict[int, tuple[bytes, int]]:
        """Returns each path's content key and stamp as last saved, or nothing if the fingerprint was another."""
        query = "SELECT reading, files FROM workspaces WHERE id IN"
        for saved_fingerprint, files in self.database.select_in(query, [hash_of(root)]):
            if saved_fingerprint == fingerprint:
                return {path: (content, stamp) for path, content, stamp in decode_files(files)}
        return {}

    def save_files(
        self, root: str, fingerprint: int, files: list[tuple[int, bytes, int]], *, is_partial: bool = False
    ) -> None:
        """Save each file's path, content key and stamp. A partial list keeps the saved files that it does not name.

        Otherwise those that a first index has not reached yet would look unused, and lose their vectors.
        """
        with self.database.transaction() as connection:
            if is_partial:
                files = files + _saved_besides(connection, root, fingerprint, {path for path, _, _ in files})
            row = (hash_of(root), root, time.time_ns(), fingerprint, np.array(files, FILE).tobytes())
            connection.execute("REPLACE INTO workspaces VALUES (?, ?, ?, ?, ?)", row)

    def roots(self) -> list[str]:
        """Returns the stored workspaces, least recently used first."""
        query = "SELECT root FROM workspaces WHERE typeof(root) = 'text' ORDER BY used"
        with self.database.transaction() as connection:
            return [root for (root,) in connection.execute(query)]
        return []


def _saved_besides(
    connection: sqlite3.Connection, root: str, fingerprint: int, paths: set[int]
) -> list[tuple[int, bytes, int]]:
    """Returns a workspace's saved files other than these. Those saved under another fingerprint lose their stamps."""
    saved = connection.execute("SELECT reading, files FROM workspaces WHERE id = ?", (hash_of(root),))
    return [
        (path, content, stamp if saved_fingerprint == fingerprint else stamps.UNSURE)
        for saved_fingerprint, files in saved
        for path, content, stamp in decode_files(files)
        if path not in paths
    ]


def decode_files(files: object) -> list[tuple[int, bytes, int]]:
    if not isinstance(files, bytes):  # damage can change a value's type
        return []
    return np.frombuffer(files, FILE, len(files) // FILE.itemsize).tolist()  # type: ignore[no-any-return]


def intact(rows: Iterable[tuple[Key, int, bytes]]) -> dict[Key, bytes]:
    """Returns the bodies whose checksums hold. SQLite notices damage to its structure, but not inside a value."""
    return {key: body for key, checksum, body in rows if isinstance(body, bytes) and checksum_of(key, body) == checksum}


def checksum_of(key: bytes | int, body: bytes) -> int:
    """Hashes a body, seeded with its key: a damaged SQL index may lead to another key's row."""
    return xxh32_intdigest(body, int.from_bytes(key[:4]) if isinstance(key, bytes) else 0)
