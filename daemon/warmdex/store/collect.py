"""Deletes what no workspace holds any more. Most stays until space is short, since a branch may bring it back."""

import sqlite3
from collections.abc import Collection, Iterable

import numpy as np

from warmdex.store.store import DocumentKey, Store, decode_files, hash_of, vector_keys

_BUDGET_STEPS = 4


def forget(store: Store, root: str, loaded: Collection[DocumentKey]) -> bool:
    """Drop a workspace and all that it alone held. `loaded` is what open workspaces hold. False if it was unknown."""
    workspace, known = hash_of(root), False
    with store.database.transaction() as connection:
        its_own = documents_of(connection, root)
        was_saved = connection.execute("DELETE FROM workspaces WHERE id = ?", (workspace,)).rowcount > 0
        unshared = its_own.difference(loaded, held_by(connection.execute("SELECT files FROM workspaces")))
        _delete(connection, unshared)
        known = was_saved or bool(unshared)
    store.database.shrink()
    return known


def drop_unless_held(store: Store, documents: set[DocumentKey], loaded: Collection[DocumentKey]) -> None:
    with store.database.transaction() as connection:
        _delete(connection, documents.difference(loaded, held_by(connection.execute("SELECT files FROM workspaces"))))
    store.database.shrink()


def keep_to_budget(store: Store, budget: int, loaded: Collection[DocumentKey], open_roots: Collection[str]) -> None:
    """Old versions go first, then the workspaces that were used longest ago. Open ones always stay."""
    unused: list[DocumentKey] = []
    with store.database.transaction() as connection:
        held = held_by(connection.execute("SELECT files FROM workspaces")).union(loaded)
        oldest_first = map(DocumentKey._make, connection.execute("SELECT path, content FROM documents ORDER BY added"))
        unused = [document for document in oldest_first if document not in held]
    step = len(unused) // _BUDGET_STEPS + 1
    for start in range(0, len(unused), step):
        if store.database.size() > budget:
            with store.database.transaction() as connection:
                _delete(connection, set(unused[start : start + step]))
            store.database.shrink()
    for root in store.roots():
        if root not in open_roots and store.database.size() > budget:
            forget(store, root, loaded)


def documents_of(connection: sqlite3.Connection, root: str) -> set[DocumentKey]:
    """Those that a workspace holds, and the older versions that it brought in."""
    its_own = held_by(connection.execute("SELECT files FROM workspaces WHERE id = ?", (hash_of(root),)))
    brought = connection.execute("SELECT path, content FROM documents WHERE workspace = ?", (hash_of(root),))
    return its_own.union(map(DocumentKey._make, brought))


def delete_vectors(connection: sqlite3.Connection, path: int, contents: list[bytes], kept: list[bytes]) -> int:
    """A vector's key includes the path, so only other versions of the same file, the `kept` ones, can share it."""
    digests = np.array(list(_digests(connection, contents) - _digests(connection, kept)), np.int64)
    models = [model for (model,) in connection.execute("SELECT id FROM models") if isinstance(model, int)]
    keys = [(key,) for model in models for key in vector_keys(model, path, digests).tolist()]
    return connection.executemany("DELETE FROM vectors WHERE key = ?", keys).rowcount


def held_by(file_lists: Iterable[tuple[bytes]]) -> set[DocumentKey]:
    return {DocumentKey(path, content) for (files,) in file_lists for path, content, _ in decode_files(files)}


def _delete(connection: sqlite3.Connection, documents: set[DocumentKey]) -> None:
    connection.executemany("DELETE FROM documents WHERE path = ? AND content = ?", documents)
    contents_by_path: dict[int, list[bytes]] = {}
    for path, content in documents:
        if isinstance(path, int):  # damage can change a value's type
            contents_by_path.setdefault(path, []).append(content)
    for path, contents in contents_by_path.items():
        kept = [content for (content,) in connection.execute("SELECT content FROM documents WHERE path = ?", (path,))]
        delete_vectors(connection, path, contents, kept)
    orphans = {content for _, content in documents}
    orphans.difference_update(content for (content,) in connection.execute("SELECT content FROM documents"))
    for table in ("contents", "facts"):
        connection.executemany(f"DELETE FROM {table} WHERE key = ?", [(content,) for content in orphans])


def _digests(connection: sqlite3.Connection, contents: list[bytes]) -> set[int]:
    found: set[int] = set()
    for content in contents:
        for (digests,) in connection.execute("SELECT digests FROM contents WHERE key = ?", (content,)):
            if isinstance(digests, bytes):
                found.update(np.frombuffer(digests, "<i8", len(digests) // 8).tolist())
    return found
