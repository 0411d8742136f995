"""What `index.plans` keeps: which vectors each workspace wants, and the deletion of those that one alone uses."""

from collections import defaultdict
from contextlib import suppress

import msgspec

from warmdex.store import collect
from warmdex.store.store import DocumentKey, Store, hash_of


def plan(store: Store, root: str) -> tuple[bool, tuple[str, ...]]:
    """Whether the workspace is cleared, and its file patterns."""
    for cleared, patterns in store.database.select_in(
        "SELECT cleared, patterns FROM plans WHERE id IN", [hash_of(root)]
    ):
        with suppress(msgspec.DecodeError, TypeError, ValueError):
            return bool(cleared), msgspec.json.decode(patterns, type=tuple[str, ...])
    return False, ()


def save_plan(store: Store, root: str, is_cleared: bool, file_patterns: tuple[str, ...]) -> None:
    row = (hash_of(root), is_cleared, msgspec.json.encode(file_patterns))
    with store.database.transaction() as connection:
        connection.execute("REPLACE INTO plans VALUES (?, ?, ?)", row)


def forget_plan(store: Store, root: str) -> None:
    with store.database.transaction() as connection:
        connection.execute("DELETE FROM plans WHERE id = ?", (hash_of(root),))


def model(store: Store, repository: str, provider: str) -> str:
    rows = store.database.select_in("SELECT model FROM choices WHERE id IN", [hash_of(f"{provider} {repository}")])
    return str(rows[0][0]) if rows else ""


def save_model(store: Store, repository: str, provider: str, name: str) -> None:
    with store.database.transaction() as connection:
        connection.execute("REPLACE INTO choices VALUES (?, ?)", (hash_of(f"{provider} {repository}"), name))


def clear(store: Store, root: str) -> int:
    """Delete a workspace's vectors, of every model, but for those that another one uses. Returns how many went."""
    deleted = 0
    with store.database.transaction() as connection:
        others = "SELECT files FROM workspaces WHERE id != ? AND id NOT IN (SELECT id FROM plans WHERE cleared)"
        its_own = _by_path(collect.documents_of(connection, root))
        kept = _by_path(collect.held_by(connection.execute(others, (hash_of(root),))))
        deleted = sum(collect.delete_vectors(connection, path, its_own[path], kept[path]) for path in its_own)
    store.database.shrink()
    return deleted


def _by_path(documents: set[DocumentKey]) -> dict[int, list[bytes]]:
    contents = defaultdict(list)
    for path, content in documents:
        contents[path].append(content)
    return contents
