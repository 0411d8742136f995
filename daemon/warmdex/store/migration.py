"""Carries a store of an older format over into the present one. A newer one is left for its own version.

Each table whose definition is unchanged is copied. So a format that gives a table another meaning must rename it, and
one that changes `plans` or `choices`, which cannot be derived again, must convert them here.
"""

import logging
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from warmdex.store import database

_FILE = re.compile(r"index-v(\d+)\.sqlite")
_UNCHANGED = "SELECT name FROM main.sqlite_master JOIN older.sqlite_master USING (type, name, sql) WHERE type = 'table'"

log = logging.getLogger(__name__)


def migrate(folder: str) -> None:
    stores = {int(found[1]): str(path) for path in Path(folder).iterdir() if (found := _FILE.fullmatch(path.name))}
    for version in sorted((it for it in stores if it < database.FORMAT_VERSION), reverse=True):
        try:
            _carry_over(stores[version], database.path_in(folder))
        except database.FAILURES as error:
            log.error("The store of format %d could not be carried over: %s", version, error)
            if not database.is_damage(error):
                continue  # as on a full disk, so the next start tries again
        database.delete(stores[version])


def _carry_over(older: str, present: str) -> None:
    try:
        _copy(older, present)
    except database.FAILURES as error:
        # SQLite does not say which of the two is damaged.
        if not (database.is_damage(error) and _is_sound(older)):
            raise
        database.delete(present)
        _copy(older, present)


def _is_sound(path: str) -> bool:
    with closing(sqlite3.connect(path)) as connection:
        return bool(connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))


def _copy(older: str, present: str) -> None:
    with closing(database.connect(present)) as connection, connection:
        connection.execute("ATTACH ? AS older", (older,))
        for (table,) in connection.execute(_UNCHANGED).fetchall():
            connection.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM older.{table}")
