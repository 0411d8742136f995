-- The first released format. Never edit this: every later version must open such a store.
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
PRAGMA user_version = 1;
COMMIT;
