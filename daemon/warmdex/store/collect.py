"""Deletes what no workspace holds any more. Most stays until space is short, since a branch may bring it back.

A vector's key comes from its path and its chunk, not from the content's key. So a vector is deleted only when no
remaining version of its file has that chunk, and it survives when an upgrade gives the same bytes a new content key.

Deleting a large workspace takes seconds, so it is done in steps, between which other workspaces can use the store.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from warmdex.store.store import DocumentKey, Store, decode_files, hash_of, vector_keys

_BUDGET_STEPS = 4


def forget(store: Store, root: str, loaded: Collection[DocumentKey]) -> set[DocumentKey] | None:
    """Drops a workspace, and returns the documents that it alone held, or None if it was unknown.

    `loaded` is what open workspaces hold.
    """
    unshared: set[DocumentKey] = set()
    held: set[DocumentKey] = set()
    was_known = False
    with store.database.transaction() as connection:
        its_own = _documents_of(connection, root)
        was_saved = connection.execute("DELETE FROM workspaces WHERE id = ?", (hash_of(root),)).rowcount > 0
        connection.execute("DELETE FROM plans WHERE id = ?", (hash_of(root),))  # as the first release saved it
        held = _held(connection, loaded)
        connection.commit()
        unshared = its_own - held
        was_known = was_saved or bool(unshared)
    store.history_file(root).remove()
    _delete(store, unshared, held)
    store.database.shrink()
    return unshared if was_known else None


def drop_unless_held(store: Store, documents: set[DocumentKey], loaded: Collection[DocumentKey]) -> None:
    held = None
    with store.database.transaction() as connection:
        held = _held(connection, loaded)
    if held is not None:
        _delete(store, documents - held, held)
        store.database.shrink()


def keep_to_budget(store: Store, budget: int, loaded: Collection[DocumentKey], open_roots: Collection[str]) -> None:
    """Delete old versions, then the workspaces used longest ago, until the index fits. Open ones always stay."""
    if not drop_old_versions(store, budget, loaded):
        return  # a failure must not cost a whole workspace when old versions might have been enough
    for root in store.roots():
        if root not in open_roots and store.database.size() > budget:
            forget(store, root, loaded)


def clear_vectors(store: Store, root: str, is_cleared: Callable[[str], bool]) -> int:
    """Delete a workspace's vectors, of every model, except those that another one uses. Returns how many went."""
    deleted = 0
    its_own: dict[int, list[bytes]] = {}
    with store.database.transaction() as connection:
        others = connection.execute("SELECT CAST(root AS TEXT), files FROM workspaces WHERE id != ?", (hash_of(root),))
        kept = _by_path(_documents_in(files for other, files in others if not is_cleared(other)))
        its_own = _by_path(_documents_of(connection, root))

    def delete(connection: sqlite3.Connection, paths: Sequence[int]) -> None:
        nonlocal deleted
        deleted += sum(_delete_vectors(connection, path, its_own[path], kept[path]) for path in paths)

    store.database.write_in_steps(list(its_own), delete)
    store.database.shrink()
    return deleted


def drop_old_versions(store: Store, budget: int, loaded: Collection[DocumentKey]) -> bool:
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
        if not _delete(store, set(unused[start : start + step]), held):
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
    return {DocumentKey(path, content) for files in file_lists for path, content, _ in decode_files(files).tolist()}


def _by_path(documents: Iterable[DocumentKey]) -> defaultdict[int, list[bytes]]:
    contents = defaultdict(list)
    for path, content in documents:
        if isinstance(path, int):  # damage can change a value's type
            contents[path].append(content)
    return contents


def _delete(store: Store, documents: set[DocumentKey], held: set[DocumentKey]) -> bool:
    """Delete documents, with the vectors, contents and facts that no other document needs. False if SQLite failed.

    The documents' own rows go last, so what an interruption leaves can still be found and deleted.
    """
    database, gone = store.database, _by_path(documents)
    # A held document has no row if it was collected while it was being parsed.
    held_versions = _by_path(document for document in held if document.path in gone)

    def delete_vectors(connection: sqlite3.Connection, paths: Sequence[int]) -> None:
        for path in paths:
            stored = {key for (key,) in connection.execute("SELECT content FROM documents WHERE path = ?", (path,))}
            _delete_vectors(connection, path, gone[path], [*stored.difference(gone[path]), *held_versions[path]])

    def delete_contents(connection: sqlite3.Connection, contents: Sequence[bytes]) -> None:
        for table in ("contents", "facts"):
            connection.executemany(f"DELETE FROM {table} WHERE key = ?", [(content,) for content in contents])

    def delete_rows(connection: sqlite3.Connection, some: Sequence[DocumentKey]) -> None:
        connection.executemany("DELETE FROM documents WHERE path = ? AND content = ?", some)

    if not database.write_in_steps(list(gone), delete_vectors):
        return False
    rows = None
    with database.transaction() as connection:
        rows = connection.execute("SELECT path, content FROM documents").fetchall()
    if rows is None:
        return False
    remaining = held.union(row for row in map(DocumentKey._make, rows) if row not in documents)
    orphans = list({content for _, content in documents}.difference(content for _, content in remaining))
    return database.write_in_steps(orphans, delete_contents) and database.write_in_steps(list(documents), delete_rows)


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
