"""The SQLite file: its schema, and what happens when it is damaged or the disk is full."""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

FORMAT_VERSION = 1

_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE contents (key BLOB UNIQUE NOT NULL, checksum INTEGER NOT NULL, digests BLOB NOT NULL, body BLOB NOT NULL);
CREATE TABLE documents (
    path INTEGER NOT NULL, content BLOB NOT NULL, workspace INTEGER NOT NULL, added INTEGER NOT NULL,
    PRIMARY KEY (path, content)
) WITHOUT ROWID;
CREATE TABLE facts (key BLOB UNIQUE NOT NULL, version INTEGER NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE vectors (key INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, code BLOB NOT NULL);
CREATE TABLE readings (key INTEGER PRIMARY KEY, digest BLOB NOT NULL, read INTEGER NOT NULL);
CREATE INDEX readings_by_time ON readings (read);
CREATE TABLE models (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE workspaces (
    id INTEGER PRIMARY KEY, root TEXT NOT NULL, used INTEGER NOT NULL, reading INTEGER NOT NULL, files BLOB NOT NULL
);
CREATE TABLE plans (id INTEGER PRIMARY KEY, cleared INTEGER NOT NULL, patterns BLOB NOT NULL);
CREATE TABLE choices (id INTEGER PRIMARY KEY, model TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
FAILURES = (sqlite3.Error, UnicodeDecodeError)  # SQLite's message may quote a garbled schema
# A garbled header can mark the file as read-only, and a garbled schema can add a constraint.
_DAMAGE = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CONSTRAINT,
)
_SUFFIXES = ("", "-wal", "-shm")
_MAX_VARIABLES = 10_000

log = logging.getLogger(__name__)


class Database:
    def __init__(self, folder: str) -> None:
        self.path = path_in(folder)
        self.problem = ""
        self._lock = threading.RLock()
        self._is_closed = False
        self._connection = self._open()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """If SQLite fails, the rest of the block is skipped and its writes are undone, with no exception."""
        with self._lock:
            # SQLite would go on writing to a deleted file, and all of that would be lost.
            if self._is_on_disk and not os.path.exists(self.path):
                self._start_again()
            try:
                changes = self._connection.total_changes
                with self._connection:
                    yield self._connection
                if self._is_on_disk and self._connection.total_changes != changes:
                    self.problem = ""
            except FAILURES as error:
                self._report(error)
                if is_damage(error):
                    self._start_again()

    def select_in(self, query: str, keys: Sequence[object]) -> list[Any]:
        """The rows of a query that ends in `IN`, for any number of keys."""
        rows: list[Any] = []
        for start in range(0, len(keys), _MAX_VARIABLES):
            batch = keys[start : start + _MAX_VARIABLES]
            with self.transaction() as connection:
                rows += connection.execute(f"{query} ({','.join('?' * len(batch))})", batch)
        return rows

    def size(self) -> int:
        total = 0
        for suffix in _SUFFIXES:
            with suppress(OSError):
                total += os.path.getsize(self.path + suffix)
        return total

    def checkpoint(self) -> None:
        """Fold the write-ahead log into the file. With nothing in the log, nothing is written."""
        self._return_to_disk()
        with suppress(FileNotFoundError), self.transaction() as connection:
            if os.path.getsize(f"{self.path}-wal"):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def shrink(self) -> None:
        with self.transaction() as connection:
            connection.executescript("PRAGMA incremental_vacuum")
        self.checkpoint()

    def close(self) -> None:
        with self._lock:
            self._is_on_disk, self._is_closed = False, True
            self._connection.close()
            self._connection = connect(":memory:")  # for the calls that are still under way

    def _return_to_disk(self) -> None:
        """A store in memory stands in only for as long as the file cannot be opened, as on a full disk."""
        with self._lock, suppress(*FAILURES):
            if not (self._is_on_disk or self._is_closed):
                stand_in, self._connection = self._connection, connect(self.path)
                self._is_on_disk, self.problem = True, ""
                stand_in.close()

    def _start_again(self) -> None:
        self._connection.close()
        delete(self.path)
        self._connection = self._open()

    def _open(self) -> sqlite3.Connection:
        self._is_on_disk = True
        for _ in range(2):
            try:
                return connect(self.path)
            except FAILURES as error:
                self._report(error)
                if is_damage(error):
                    delete(self.path)
        self._is_on_disk = False
        return connect(":memory:")

    def _report(self, error: Exception) -> None:
        problem = f"The store failed ({error}). Answers stay right, but work may be repeated after a restart."
        if problem != self.problem:
            log.error("%s", problem)
        self.problem = problem


def path_in(folder: str) -> str:
    """With the version in its name, an older daemon never opens a newer format."""
    return os.path.join(folder, f"index-v{FORMAT_VERSION}.sqlite")


def delete(path: str) -> None:
    for suffix in _SUFFIXES:
        with suppress(OSError):
            os.unlink(path + suffix)


def connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, check_same_thread=False)
    try:
        if connection.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
            connection.executescript(_SCHEMA)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")  # or, in many builds, what is forgotten stays in the file
    except FAILURES:
        connection.close()
        raise
    return connection


def is_damage(error: Exception) -> bool:
    """An error without a code is Python's own: about text that is not UTF-8, or else about how it was called."""
    if hasattr(error, "sqlite_errorcode"):
        return error.sqlite_errorcode & 0xFF in _DAMAGE
    return not isinstance(error, sqlite3.ProgrammingError)
