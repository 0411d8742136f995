"""The tables of each SQLite file."""

from typing import NamedTuple


class Schema(NamedTuple):
    name: str
    version: int
    statements: str

    @property
    def file_name(self) -> str:
        """With the version in its name, an older daemon never opens a newer format."""
        return f"{self.name}-v{self.version}.sqlite"


_READINGS = """
CREATE TABLE IF NOT EXISTS readings (key INTEGER PRIMARY KEY, digest BLOB NOT NULL, read INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS readings_by_time ON readings (read);
"""

# Only the first release writes these. It deletes an index that lacks them, so they stay for as long as format 1 does.
_FIRST_RELEASE_ONLY = f"""
CREATE TABLE IF NOT EXISTS plans (id INTEGER PRIMARY KEY, cleared INTEGER NOT NULL, patterns BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS choices (id INTEGER PRIMARY KEY, model TEXT NOT NULL);
{_READINGS}
"""

_INDEX = f"""
CREATE TABLE IF NOT EXISTS contents (key BLOB UNIQUE NOT NULL, checksum INTEGER NOT NULL, digests BLOB NOT NULL, \
body BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS documents (
    path INTEGER NOT NULL, content BLOB NOT NULL, workspace INTEGER NOT NULL, added INTEGER NOT NULL,
    PRIMARY KEY (path, content)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS facts (key BLOB UNIQUE NOT NULL, version INTEGER NOT NULL, checksum INTEGER NOT NULL, \
body BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, code BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS models (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS workspaces (
    id INTEGER PRIMARY KEY, root TEXT NOT NULL, used INTEGER NOT NULL, reading INTEGER NOT NULL, files BLOB NOT NULL
);
{_FIRST_RELEASE_ONLY}
"""

INDEX = Schema("index", 1, _INDEX)
READ_LOG = Schema("reads", 1, _READINGS)
