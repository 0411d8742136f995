"""Everything indexed for one repository, shared by its worktrees. Rows are only appended, until a compaction."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from warmdex.index.column import Array, Column, renumbering
from warmdex.index.integrity import whole_or_exit
from warmdex.index.path_order import PathOrder
from warmdex.index.postings import Postings
from warmdex.index.vectors import NO_SLOT, VectorIndex
from warmdex.model.outline import Definition
from warmdex.parsing.content import CHUNK, CHUNK_FIELDS, Content, decode_definition, decode_outline
from warmdex.store.store import DocumentKey, Store, hash_of, vector_keys
from warmdex.text import terms
from warmdex.text.terms import Field

CHUNK_RECORD = np.dtype([(name, f"<{code}") for name, code in CHUNK_FIELDS.items()])

_PER_DOCUMENT = ("path_hash", "depth", "file_name_length", "file_length", "file_rows", "is_generated")
_MIN_DEAD_ROWS = 2000
_DEAD_SHARE = 0.15
_RESTORE_ROWS = 20_000


@dataclass(slots=True, eq=False)
class Document:
    """One content at one path."""

    path: str  # from the repository's root
    key: DocumentKey
    encoded_outline: bytes
    trigrams: bytes
    unparsed: str
    is_generated: bool
    number: int
    first_row: int
    row_count: int
    holders: int = 0

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + self.row_count)

    @property
    def has_outline(self) -> bool:
        return len(self.encoded_outline) > 1

    def outline(self) -> list[Definition]:
        return decode_outline(self.encoded_outline)

    def definition(self, index: int) -> Definition:
        """Quicker than `outline`, for one."""
        return decode_definition(self.encoded_outline, index)


class NewDocument(NamedTuple):
    path: str
    key: DocumentKey
    content: Content


class Corpus:
    """Hold `lock` for any use. A row is one chunk."""

    def __init__(self, store: Store) -> None:
        self.lock = threading.RLock()
        self.documents: list[Document] = []
        self.postings = Postings()
        self.vectors: VectorIndex | None = None
        self.numbering = 0  # goes up when rows and documents are renumbered
        self._store = store
        self._by_key: dict[DocumentKey, Document] = {}
        self._rows = {name: Column(CHUNK_RECORD[name]) for name in CHUNK_FIELDS} | {"document": Column(np.int32)}
        self._per_document = {name: Column(np.int64) for name in _PER_DOCUMENT}
        self._path_order = PathOrder()
        self._dead_rows = 0

    @property
    def row_count(self) -> int:
        return len(self.column("document"))

    def column(self, name: str) -> Array:
        """By row: a field of `CHUNK_FIELDS`, or "document". By document: one of `_PER_DOCUMENT`."""
        return (self._rows.get(name) or self._per_document[name]).values

    def positions(self, rows: Array) -> Array:
        """Keys that sort these rows by path and line: an order that owes nothing to the index's history."""
        ranks = self._path_order.ranks(self.documents)[self.column("document")[rows]]
        return np.asarray(ranks.astype(np.int64) << 32 | self.column("start")[rows])

    def hold(self, key: DocumentKey) -> Document | None:
        """A document stays in the corpus until each `hold` has its `release`."""
        if document := self._by_key.get(key):
            if not document.holders:
                self._dead_rows -= document.row_count
            document.holders += 1
        return document

    def release(self, document: Document) -> None:
        document.holders -= 1
        if not document.holders:
            self._dead_rows += document.row_count

    def held(self) -> set[DocumentKey]:
        return {document.key for document in self.documents if document.holders}

    @whole_or_exit()
    def add(self, candidates: Sequence[NewDocument]) -> None:
        new = [candidate for candidate in candidates if self._is_wanted(candidate)]
        first_row, first_number = self.row_count, len(self.documents)
        postings, name_lengths = [], []
        for path, key, content in new:
            row_count = len(content.chunks) // CHUNK.size
            document = Document(
                path,
                key,
                content.outline,
                content.trigrams,
                content.unparsed,
                content.is_generated,
                len(self.documents),
                first_row,
                row_count,
            )
            self.documents.append(document)
            self._by_key[key] = document
            self._dead_rows += row_count
            first_row += row_count
            path_postings, name_length = _path_postings(path)
            name_lengths.append(name_length)
            if row_count:
                postings.append((row_count, np.append(np.frombuffer(content.postings, np.uint64), path_postings)))
        self.postings.append(postings)
        records = np.frombuffer(b"".join(content.chunks for _, _, content in new), CHUNK_RECORD)
        for name in CHUNK_FIELDS:
            self._rows[name].extend(records[name])
        sizes = [document.row_count for document in self.documents[first_number:]]
        owners = np.repeat(np.arange(len(new)), sizes)
        self._rows["document"].extend(first_number + owners)
        self._per_document["file_rows"].extend(np.array(sizes))
        self._per_document["file_length"].extend(np.bincount(owners, records["length"], len(new)))
        self._per_document["path_hash"].extend(np.array([key.path for _, key, _ in new], np.int64))
        self._per_document["depth"].extend(np.array([path.count("/") for path, _, _ in new], np.int64))
        self._per_document["file_name_length"].extend(np.array(name_lengths, np.int32))
        self._per_document["is_generated"].extend(np.array([content.is_generated for _, _, content in new], bool))

    def _is_wanted(self, candidate: NewDocument) -> bool:
        """Whether it is new, or is parsed where its document is not."""
        known = self._by_key.get(candidate.key)
        return known is None or bool(known.unparsed and not candidate.content.unparsed)

    @whole_or_exit()
    def compact(self, *, force: bool = False) -> None:
        """Drop the documents that nobody holds, once they are a fair share."""
        if not force and self._dead_rows < max(_MIN_DEAD_ROWS, self.row_count * _DEAD_SHARE):
            return
        kept_documents = np.array([document.holders > 0 for document in self.documents], bool)
        kept_rows = kept_documents[self.column("document")]
        self.postings.keep(kept_rows)
        if self.vectors:
            self.vectors.keep(kept_rows, kept_documents)
        for column in self._rows.values():
            column.keep(kept_rows)
        for column in self._per_document.values():
            column.keep(kept_documents)
        self.column("document")[:] = renumbering(kept_documents)[self.column("document")]
        self.documents = [document for document in self.documents if document.holders]
        self._by_key = {document.key: document for document in self.documents}
        first_row = 0
        for number, document in enumerate(self.documents):
            document.number, document.first_row = number, first_row
            first_row += document.row_count
        self._path_order = PathOrder()
        self._dead_rows = 0
        self.numbering += 1

    def vectors_of(self, model: str) -> VectorIndex:
        """The index for this model, with every vector that the store has. Another model's vectors are let go."""
        if self.vectors is None or self.vectors.model != model:
            self.vectors = VectorIndex(model)
        while (start := self.vectors.rows_restored) < self.row_count:
            end = min(start + _RESTORE_ROWS, self.row_count)
            self.restore_vectors(np.arange(start, end))
            self.vectors.rows_restored = end
        return self.vectors

    def vector_keys(self, model: str, rows: Array) -> list[int]:
        paths = self.column("path_hash")[self.column("document")[rows]]
        return list(vector_keys(hash_of(model), paths, self.column("digest")[rows]).tolist())

    def restore_vectors(self, rows: Array) -> None:
        assert self.vectors
        keys = self.vector_keys(self.vectors.model, rows)
        self.add_vectors(rows, keys, self._store.vectors(sorted(keys)))

    @whole_or_exit()
    def add_vectors(self, rows: Array, keys: Sequence[int], codes: dict[int, bytes]) -> None:
        """Give each of these rows that lacks a vector the one under its key, if there is one."""
        assert self.vectors
        lacking = (self.vectors.slots(self.row_count)[rows] == NO_SLOT).tolist()
        chosen = [index for index, key in enumerate(keys) if lacking[index] and key in codes]
        if not chosen:
            return
        joined = np.frombuffer(b"".join(codes[keys[index]] for index in chosen), np.int8)
        self.vectors.add(rows[chosen], joined.reshape(len(chosen), -1))
        numbers = np.unique(self.column("document")[rows[chosen]]).tolist()
        self.vectors.update_centroids({number: self.documents[number].rows for number in numbers})


def _path_postings(path: str) -> tuple[Array, int]:
    """They stand on the document's first row. Also returns how many of them come from the file's name."""
    name_terms = [term ^ Field.FILE_NAME | 1 for term in terms.of_text(terms.file_title(path))]
    folder_terms = [term ^ Field.FOLDER | 1 for term in terms.of_text(path.rpartition("/")[0])]
    return np.array(name_terms + folder_terms, np.uint64), len(name_terms)
