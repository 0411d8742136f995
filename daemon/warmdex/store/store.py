"""Contents by their key, vectors by the hash of model and text, and each workspace's last known files."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_digest, xxh32_intdigest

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
    """What is embedded follows from the model, the path and the chunk, so the key needs no file to be read."""
    return digests ^ paths ^ np.int64(model)


class Store:
    def __init__(self, folder: str) -> None:
        self.database = Database(folder)

    def contents(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return intact(self.database.select_in("SELECT key, checksum, body FROM contents WHERE key IN", keys))

    def add_contents(self, contents: Iterable[tuple[bytes, bytes, bytes]]) -> None:
        """Each is a key, its chunks' digests and its body."""
        rows = [(key, checksum_of(key, body), digests, body) for key, digests, body in contents]
        with self.database.transaction() as connection:
            connection.executemany("REPLACE INTO contents VALUES (?, ?, ?, ?)", rows)

    def add_documents(self, root: str, documents: Iterable[DocumentKey]) -> None:
        """Note which workspace brought these in, so that they go when it is forgotten."""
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

    def files(self, root: str, reading: int) -> dict[int, tuple[bytes, int]]:
        """Each path's content and stamp, as last saved. They only spare reading a file whose stamp still holds."""
        query = "SELECT reading, files FROM workspaces WHERE id IN"
        for saved_by, files in self.database.select_in(query, [hash_of(root)]):
            if saved_by == reading:
                return {path: (content, stamp) for path, content, stamp in decode_files(files)}
        return {}

    def save_files(self, root: str, reading: int, files: list[tuple[int, bytes, int]]) -> None:
        row = (hash_of(root), root, time.time_ns(), reading, np.array(files, FILE).tobytes())
        with self.database.transaction() as connection:
            connection.execute("REPLACE INTO workspaces VALUES (?, ?, ?, ?, ?)", row)

    def roots(self) -> list[str]:
        """The stored workspaces, least recently used first."""
        query = "SELECT root FROM workspaces WHERE typeof(root) = 'text' ORDER BY used"
        with self.database.transaction() as connection:
            return [root for (root,) in connection.execute(query)]
        return []


def decode_files(files: object) -> list[tuple[int, bytes, int]]:
    if not isinstance(files, bytes):  # damage can change a value's type
        return []
    return np.frombuffer(files, FILE, len(files) // FILE.itemsize).tolist()  # type: ignore[no-any-return]


def intact(rows: Iterable[tuple[Key, int, bytes]]) -> dict[Key, bytes]:
    """SQLite notices damage to its own structure, but not to the bytes of a value."""
    return {key: body for key, checksum, body in rows if isinstance(body, bytes) and checksum_of(key, body) == checksum}


def checksum_of(key: bytes | int, body: bytes) -> int:
    """A content is reached through an index, which if damaged may lead to another key's row."""
    return xxh32_intdigest(body, int.from_bytes(key[:4]) if isinstance(key, bytes) else 0)
