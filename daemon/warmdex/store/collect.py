"""Deletes what no workspace holds any more. Until space is short it stays, since a branch may bring it back."""

import sqlite3
from collections.abc import Collection, Iterable

import numpy as np

from warmdex.store.store import DocumentKey, Store, decode_files, hash_of, vector_keys

_BUDGET_STEPS = 4


def forget(store: Store, root: str, loaded: Collection[DocumentKey]) -> bool:
    """Drop a workspace and all that it alone held. `loaded` is what open workspaces hold. False if it was unknown."""
    workspace, known = hash_of(root), False
    with store.database.transaction() as connection:
        its_own = _held(connection.execute("SELECT files FROM workspaces WHERE id = ?", (workspace,)))
        brought = connection.execute("SELECT path, content FROM documents WHERE workspace = ?", (workspace,))
        its_own.update(map(DocumentKey._make, brought))
        was_saved = connection.execute("DELETE FROM workspaces WHERE id = ?", (workspace,)).rowcount > 0
        unshared = its_own.difference(loaded, _held(connection.execute("SELECT files FROM workspaces")))
        _delete(connection, unshared)
        known = was_saved or bool(unshared)
    store.database.shrink()
    return known


def keep_to_budget(store: Store, budget: int, loaded: Collection[DocumentKey], open_roots: Collection[str]) -> None:
    """Old versions go first, then the workspaces that were used longest ago. Open ones always stay."""
    unused: list[DocumentKey] = []
    with store.database.transaction() as connection:
        held = _held(connection.execute("SELECT files FROM workspaces")).union(loaded)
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


def _held(file_lists: Iterable[tuple[bytes]]) -> set[DocumentKey]:
    return {DocumentKey(path, content) for (files,) in file_lists for path, content, _ in decode_files(files)}


def _delete(connection: sqlite3.Connection, documents: set[DocumentKey]) -> None:
    models = [model for (model,) in connection.execute("SELECT id FROM models") if isinstance(model, int)]
    connection.executemany("DELETE FROM documents WHERE path = ? AND content = ?", documents)
    contents_by_path: dict[int, list[bytes]] = {}
    for path, content in documents:
        contents_by_path.setdefault(path, []).append(content)
    # A vector's key includes the path, so only other versions of the same file can share it.
    for path, contents in contents_by_path.items():
        kept = [content for (content,) in connection.execute("SELECT content FROM documents WHERE path = ?", (path,))]
        digests = np.array(list(_digests(connection, contents) - _digests(connection, kept)), np.int64)
        keys = [(key,) for model in models for key in vector_keys(model, path, digests).tolist()]
        connection.executemany("DELETE FROM vectors WHERE key = ?", keys)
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
