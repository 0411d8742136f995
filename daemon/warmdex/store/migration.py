"""Carries an index of an older format over into the present one. A newer one is left for its own version.

Each table whose definition is unchanged is copied. So a format that gives a table another meaning must rename it.
"""

import logging
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from warmdex.store import database
from warmdex.store.choices import Choices
from warmdex.store.schemas import INDEX
from warmdex_shim import paths

_FILE = re.compile(r"index-v(\d+)\.sqlite")
_UNCHANGED = "SELECT name FROM main.sqlite_master JOIN older.sqlite_master USING (type, name, sql) WHERE type = 'table'"

log = logging.getLogger(__name__)


def migrate(folder: str) -> None:
    """Runs before the index is opened. Whatever it cannot finish is tried again at the next start."""
    Choices(paths.choices_file(), folder)  # which copies the first release's choices out of its index
    if not os.path.exists(paths.choices_file()):
        return  # an older index may hold their only copy
    indexes = {int(found[1]): str(path) for path in Path(folder).iterdir() if (found := _FILE.fullmatch(path.name))}
    for version in sorted((it for it in indexes if it < INDEX.version), reverse=True):
        try:
            _carry_over(indexes[version], os.path.join(folder, INDEX.file_name))
        except database.FAILURES as error:
            log.error("The index of format %d could not be carried over: %s", version, error)
            if not database.is_corrupt(error):
                continue
        database.delete(indexes[version])


def _carry_over(older: str, present: str) -> None:
    try:
        _copy(older, present)
    except database.FAILURES as error:
        # SQLite does not say which of the two is corrupt.
        if not (database.is_corrupt(error) and _is_intact(older)):
            raise
        database.delete(present)
        _copy(older, present)


def _is_intact(path: str) -> bool:
    with closing(sqlite3.connect(path)) as connection:
        return bool(connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))


def _copy(older: str, present: str) -> None:
    with closing(database.connect(present, INDEX)) as connection, connection:
        connection.execute("ATTACH ? AS older", (older,))
        for (table,) in connection.execute(_UNCHANGED).fetchall():
            connection.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM older.{table}")
