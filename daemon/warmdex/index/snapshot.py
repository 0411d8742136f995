"""A snapshot: one workspace at one moment. It never changes, so any number of threads read it without a lock.

The documents and the rows of its segments are numbered end to end. Some of them belong to other worktrees, or to
versions that were replaced; `mask` and `roles` tell which are this workspace's. No answer may depend on the others,
or on the numbering: `positions` gives an order that does not.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from warmdex.index import postings
from warmdex.index.arrays import Array, DamagedError, distinct, offsets_of
from warmdex.index.file_table import IS_HIDDEN, ROLE, FileTable
from warmdex.index.postings import Matches
from warmdex.index.segment import Document, NewDocument, Place, Segment, index_documents
from warmdex.lazy import cached_property
from warmdex.parsing.content import CHUNK_RECORD, Content, key_of
from warmdex.store.store import DocumentKey, hash_of

Derived = TypeVar("Derived")

_MAX_DERIVED = 32


class Snapshot:
    """Its caches are its own. Two threads that fill in the same entry compute the same value."""

    def __init__(self, files: FileTable, generation: int = 0, *, is_overlay: bool = False) -> None:
        self.files = files
        self.generation = generation  # higher in each later snapshot of the workspace
        self.is_overlay = is_overlay
        self.segments = files.segments
        self.first_rows = offsets_of([it.row_count for it in self.segments])  # and then the number of rows
        self.row_count = int(self.first_rows[-1])
        self.document_count = int(files.first_documents[-1])
        self._columns: dict[str, Array] = {}
        self._derived: dict[Hashable, Any] = {}

    def with_files(self, files: FileTable) -> "Snapshot":
        return self if files is self.files else Snapshot(files, self.generation + 1, is_overlay=self.is_overlay)

    def with_overlay(self, files: Mapping[str, tuple[bytes, Content] | None]) -> "Snapshot":
        """Returns a snapshot in which these files have other bytes, or are gone. Nothing is published or stored.

        `Workspace.overlay` parses the bytes, and calls this.
        """
        new = {}
        for path, file in files.items():
            if file:
                data, content = file
                key = DocumentKey(hash_of(self.files.prefix + path), key_of(path, data))
                new[path] = NewDocument(self.files.prefix + path, key, content, overlay=data)
        changes: dict[str, Place | None] = dict.fromkeys(files)
        changes.update(zip(new, index_documents(list(new.values())), strict=True))
        return Snapshot(self.files.with_changes(changes), self.generation, is_overlay=True)

    def check(self) -> None:
        """Raises `DamagedError` if a segment is known to be damaged. Call it before reading any."""
        for segment in self.segments:
            if segment.arrays.is_damaged():
                raise DamagedError(segment.arrays.path)

    def derive(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """Returns what `compute` does, cached for this snapshot."""
        found: Derived | None = self._derived.get(key)
        if found is None:
            if len(self._derived) > _MAX_DERIVED:
                self._derived.clear()
            found = self._derived[key] = compute()
        return found

    def find(self, terms: Sequence[int]) -> Matches:
        """Returns this workspace's rows that hold each term."""
        indexes = zip(self.first_rows.tolist(), (it.arrays for it in self.segments), strict=False)
        matches = postings.find(indexes, terms)
        is_ours = self.mask.take(matches.row)
        return matches if is_ours.all() else matches.where(is_ours)

    def positions_with(self, term: int) -> Array:
        """Returns the files that hold a term, in order, by their positions in the file table."""
        return distinct(self._path_ranks[self.document_of[self.find([term]).row]])

    # By document

    def document(self, number: int) -> Document:
        index = int(self.files.first_documents.searchsorted(number, "right")) - 1
        return self.segments[index].document(number - self.files.first_documents.item(index))

    def repository_paths(self, numbers: Array) -> list[str]:
        """Returns the `path` of each of these documents, quicker than `document` would."""
        first_documents = self.files.first_documents
        owners = first_documents.searchsorted(numbers, "right") - 1
        places = zip(owners.tolist(), (numbers - first_documents[owners]).tolist(), strict=True)
        return [self.segments[owner].path(number) for owner, number in places]

    def path_of(self, document: Document) -> str:
        """Returns its path from the workspace's root."""
        return document.path[len(self.files.prefix) :]

    def column(self, name: str) -> Array:
        """Returns a field of `DOCUMENT_RECORD`, for each document."""
        if name not in self._columns:
            self._columns[name] = self.files.by_document(name)
        return self._columns[name]

    @cached_property
    def roles(self) -> Array:
        """Each document's `Role`, or zero if it is not one of the workspace's files."""
        return self.by_document(self.files.entries[:, ROLE].astype(np.int8))

    @cached_property
    def visible(self) -> Array:
        """For each document, whether it is one of the workspace's files, and not a hidden one."""
        return self.by_document(self.files.entries[:, IS_HIDDEN] == 0)

    def documents_of(self, paths: Iterable[str]) -> Array:
        """Returns, for each document, whether it is the file at one of these paths."""
        chosen = np.zeros(len(self.files), bool)
        chosen[[position for position in map(self.files.position, paths) if position is not None]] = True
        return self.by_document(chosen)

    def by_document(self, by_file: Array) -> Array:
        """Puts values from the order of the file table in that of the documents, with zero for the other documents."""
        values = np.zeros(self.document_count, by_file.dtype)
        values[self.files.numbers] = by_file
        return values

    def rows_of(self, number: int) -> Array:
        return np.arange(*self.first_rows_of_documents[number : number + 2].tolist())

    # By row

    def by_row(self, by_document: Array) -> Array:
        """Repeats each document's value for each of its rows."""
        return by_document.repeat(self.column("file_rows"))

    @cached_property
    def mask(self) -> Array:
        """For each row, whether it is this workspace's."""
        return self.by_row(self.roles > 0)

    @cached_property
    def document_of(self) -> Array:
        """The number of each row's document."""
        return self.by_row(np.arange(self.document_count, dtype=np.int32))

    @cached_property
    def lengths(self) -> Array:
        """The length of each row, in terms."""
        return np.concatenate([np.empty(0, np.uint16), *(it.arrays["lengths"] for it in self.segments)])

    def chunks(self, rows: Array) -> Array:
        """Returns the `CHUNK_RECORD` of each of these rows."""
        if len(self.segments) == 1:
            return self.segments[0].arrays["chunks"].take(rows).view(CHUNK_RECORD)
        records = np.empty(len(rows), f"V{CHUNK_RECORD.itemsize}")
        for segment, places, own_rows in self.split(rows):
            records[places] = segment.arrays["chunks"].take(own_rows)
        return records.view(CHUNK_RECORD)

    def chunk_column(self, name: str) -> Array:
        """Returns a field of `CHUNK_RECORD` for all rows. For some rows, `chunks` is quicker."""
        tables = [np.empty(0, CHUNK_RECORD), *(it.arrays["chunks"].view(CHUNK_RECORD) for it in self.segments)]
        return np.concatenate([table[name] for table in tables])

    def positions(self, rows: Array) -> Array:
        """Returns keys that sort these rows of the workspace by path and line."""
        return np.asarray(self._path_ranks.take(self.document_of.take(rows)) << 32 | rows)

    def split(self, rows: Array) -> Iterator[tuple[Segment, Array, Array]]:
        """Yields each segment that has some of these rows, their places among `rows`, and their numbers in it."""
        owners = self.first_rows[1:].searchsorted(rows, "right")
        for index in np.bincount(owners).nonzero()[0].tolist():
            places = (owners == index).nonzero()[0]
            yield self.segments[index], places, rows.take(places) - self.first_rows.item(index)

    @cached_property
    def _path_ranks(self) -> Array:
        return self.by_document(np.arange(len(self.files), dtype=np.int64))

    @cached_property
    def first_rows_of_documents(self) -> Array:
        return offsets_of(self.column("file_rows"))
