"""Deletes what no workspace holds any more. Most stays until space is short, since a branch may bring it back.

A vector's key comes from its path and its chunk, not from the content's key. So a vector is deleted only when no
remaining version of its file has that chunk, and it survives when an upgrade gives the same bytes a new content key.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

import numpy as np

from warmdex.store.store import DocumentKey, Store, decode_files, hash_of, vector_keys

_BUDGET_STEPS = 4


def forget(store: Store, root: str, loaded: Collection[DocumentKey]) -> bool:
    """Drop a workspace and all that it alone held. `loaded` is what open workspaces hold. False if it was unknown."""
    was_known = False
    with store.database.transaction() as connection:
        its_own = _documents_of(connection, root)
        was_saved = connection.execute("DELETE FROM workspaces WHERE id = ?", (hash_of(root),)).rowcount > 0
        connection.execute("DELETE FROM plans WHERE id = ?", (hash_of(root),))  # as the first release saved it
        held = _held(connection, loaded)
        _delete(connection, its_own - held, held)
        was_known = was_saved or bool(its_own - held)
    store.database.shrink()
    return was_known


def drop_unless_held(store: Store, documents: set[DocumentKey], loaded: Collection[DocumentKey]) -> None:
    with store.database.transaction() as connection:
        held = _held(connection, loaded)
        _delete(connection, documents - held, held)
    store.database.shrink()


def keep_to_budget(store: Store, budget: int, loaded: Collection[DocumentKey], open_roots: Collection[str]) -> None:
    """Delete old versions, then the workspaces used longest ago, until the index fits. Open ones always stay."""
    if not _drop_old_versions(store, budget, loaded):
        return  # a failure must not cost a whole workspace when old versions might have been enough
    for root in store.roots():
        if root not in open_roots and store.database.size() > budget:
            forget(store, root, loaded)


def clear_vectors(store: Store, root: str, is_cleared: Callable[[str], bool]) -> int:
    """Delete a workspace's vectors, of every model, except those that another one uses. Returns how many went."""
    deleted = 0
    with store.database.transaction() as connection:
        others = connection.execute("SELECT CAST(root AS TEXT), files FROM workspaces WHERE id != ?", (hash_of(root),))
        kept = _by_path(_documents_in(files for other, files in others if not is_cleared(other)))
        its_own = _by_path(_documents_of(connection, root))
        deleted = sum(_delete_vectors(connection, path, its_own[path], kept[path]) for path in its_own)
    store.database.shrink()
    return deleted


def _drop_old_versions(store: Store, budget: int, loaded: Collection[DocumentKey]) -> bool:
    """Delete the documents that no workspace holds, oldest first, until the index fits. False if SQLite failed."""
    unused: list[DocumentKey] | None = None
    with store.database.transaction() as connection:
        held = _held(connection, loaded)
        stored = {key for (key,) in connection.execute("SELECT key FROM contents")}
        # The chunks of a content that is not stored are unknown, so it may need any vector of its older versions.
        unparsed = {document.path for document in held if document.content not in stored}
        oldest_first = map(DocumentKey._make, connection.execute("SELECT path, content FROM documents ORDER BY added"))
        unused = [document for document in oldest_first if document not in held and document.path not in unparsed]
    if unused is None:
        return False
    step = len(unused) // _BUDGET_STEPS + 1
    for start in range(0, len(unused), step):
        if store.database.size() <= budget:
            break
        is_deleted = False
        with store.database.transaction() as connection:
            _delete(connection, set(unused[start : start + step]), held)
            connection.commit()  # which can fail too
            is_deleted = True
        if not is_deleted:
            return False
        store.database.shrink()
    return True


def _held(connection: sqlite3.Connection, loaded: Collection[DocumentKey]) -> set[DocumentKey]:
    """Returns the documents of all workspaces, whether saved or loaded."""
    return _documents_in(files for (files,) in connection.execute("SELECT files FROM workspaces")).union(loaded)


def _documents_of(connection: sqlite3.Connection, root: str) -> set[DocumentKey]:
    """Returns the documents that a workspace holds, and the older versions that it brought in."""
    saved = connection.execute("SELECT files FROM workspaces WHERE id = ?", (hash_of(root),))
    brought = connection.execute("SELECT path, content FROM documents WHERE workspace = ?", (hash_of(root),))
    return _documents_in(files for (files,) in saved).union(map(DocumentKey._make, brought))


def _documents_in(file_lists: Iterable[bytes]) -> set[DocumentKey]:
    return {DocumentKey(path, content) for files in file_lists for path, content, _ in decode_files(files)}


def _by_path(documents: Iterable[DocumentKey]) -> defaultdict[int, list[bytes]]:
    contents = defaultdict(list)
    for path, content in documents:
        if isinstance(path, int):  # damage can change a value's type
            contents[path].append(content)
    return contents


def _delete(connection: sqlite3.Connection, documents: set[DocumentKey], held: set[DocumentKey]) -> None:
    """Delete documents, with the vectors, contents and facts that no other document needs."""
    connection.executemany("DELETE FROM documents WHERE path = ? AND content = ?", documents)
    # A held document has no row if it was collected while it was being parsed.
    remaining = held.union(map(DocumentKey._make, connection.execute("SELECT path, content FROM documents")))
    gone = _by_path(documents)
    kept = _by_path(document for document in remaining if document.path in gone)
    for path, contents in gone.items():
        _delete_vectors(connection, path, contents, kept[path])
    orphans = {content for _, content in documents}.difference(content for _, content in remaining)
    for table in ("contents", "facts"):
        connection.executemany(f"DELETE FROM {table} WHERE key = ?", [(content,) for content in orphans])


def _delete_vectors(connection: sqlite3.Connection, path: int, contents: list[bytes], kept: list[bytes]) -> int:
    """Delete the vectors of these versions of a file, except those of the `kept` versions. Returns how many went."""
    digests = np.array(list(_digests(connection, contents) - _digests(connection, kept)), np.int64)
    models = [model for (model,) in connection.execute("SELECT id FROM models") if isinstance(model, int)]
    keys = [(key,) for model in models for key in vector_keys(model, path, digests).tolist()]
    return connection.executemany("DELETE FROM vectors WHERE key = ?", keys).rowcount


def _digests(connection: sqlite3.Connection, contents: list[bytes]) -> set[int]:
    found: set[int] = set()
    for content in contents:
        for (digests,) in connection.execute("SELECT digests FROM contents WHERE key = ?", (content,)):
            if isinstance(digests, bytes):
                found.update(np.frombuffer(digests, "<i8", len(digests) // 8).tolist())
    return found
