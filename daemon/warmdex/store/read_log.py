"""The digest of each file as a session last saw it. A session outlives a daemon that crashes or is upgraded."""

from warmdex.deadlines import Deadline
from warmdex.store.store import Store, hash_of

_MAX_ROWS = 100_000  # a count rather than an age, so that no jump of the clock drops an open session's rows


def save(store: Store, session: str, path: str, digest: bytes) -> None:
    # It may follow an edit that is already made, so the call's deadline must not make it fail.
    with Deadline().in_force(), store.read_log.transaction() as connection:
        (number,) = connection.execute("SELECT coalesce(max(read), 0) + 1 FROM readings").fetchone()
        connection.execute("DELETE FROM readings WHERE read < ?", (number - _MAX_ROWS,))
        connection.execute("REPLACE INTO readings VALUES (?, ?, ?)", (_key(session, path), digest, number))


def load(store: Store, session: str, path: str) -> bytes | None:
    """Returns the digest of the version that the session last read, or None if it read none."""
    # The first release kept this table in the index, and a session may have begun under that release.
    for database in (store.read_log, store.database):
        if rows := database.select_in("SELECT digest FROM readings WHERE key IN", [_key(session, path)]):
            return bytes(rows[0][0])
    return None


def _key(session: str, path: str) -> int:
    return hash_of(ascii((session, path)))
