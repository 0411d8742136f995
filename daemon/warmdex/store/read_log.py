"""The digest of each file as a session last saw it. A session outlives a daemon that crashes or is upgraded."""

from warmdex.store.store import Store, hash_of

_KEPT = 100_000  # counted rather than dated, so that no jump of the clock drops an open session's


def save(store: Store, session: str, path: str, digest: bytes) -> None:
    with store.database.transaction() as connection:
        (now,) = connection.execute("SELECT coalesce(max(read), 0) + 1 FROM readings").fetchone()
        connection.execute("DELETE FROM readings WHERE read < ?", (now - _KEPT,))
        connection.execute("REPLACE INTO readings VALUES (?, ?, ?)", (_key(session, path), digest, now))


def load(store: Store, session: str, path: str) -> bytes | None:
    rows = store.database.select_in("SELECT digest FROM readings WHERE key IN", [_key(session, path)])
    return bytes(rows[0][0]) if rows else None


def _key(session: str, path: str) -> int:
    return hash_of(ascii((session, path)))
