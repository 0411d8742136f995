"""A segment: the index of some documents, which never changes. Any number of snapshots share it.

A document is one content at one path, and a row is one of its chunks. Both are numbered from zero in each segment.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from warmdex.index import postings
from warmdex.index.arrays import Array, Arrays, offsets_of
from warmdex.index.vectors import SegmentVectors
from warmdex.lazy import cached_property
from warmdex.model.outline import Definition
from warmdex.parsing.content import CHUNK_RECORD, Content, decode_definition, decode_outline
from warmdex.store.store import DocumentKey, hash_of, vector_keys
from warmdex.text import terms
from warmdex.text.terms import MAX_ROWS, Field

EMPTY_OUTLINE_SIZE = 1
DOCUMENT_RECORD = np.dtype(
    [
        ("identity", "<i8"),  # see `identity_of`
        ("path_hash", "<i8"),
        ("content", "V16"),
        ("depth", "<i8"),  # in folders
        ("file_name_length", "<i8"),  # in terms
        ("file_length", "<i8"),  # in terms
        ("file_rows", "<i8"),
        ("path_size", "<u4"),
        ("unparsed_size", "<u4"),
        ("outline_size", "<u4"),
        ("trigrams_size", "<u4"),
        ("is_generated", "?"),
    ],
    align=True,
)

# The arrays in which each document has a stretch, each with the field that gives the stretch's length.
_STRETCHES = {
    "paths": "path_size",
    "unparsed": "unparsed_size",
    "outlines": "outline_size",
    "trigrams": "trigrams_size",
    "chunks": "file_rows",
    "lengths": "file_rows",  # the chunks' `length` again, on its own, since ranking reads it for every match
}
_RAW_CHUNK = np.dtype(f"V{CHUNK_RECORD.itemsize}")  # NumPy copies these far quicker than records


@dataclass(slots=True, unsafe_hash=True)
class Document:
    """A handle to one document, made when it is first needed. Handles from different segments can be equal."""

    key: DocumentKey
    unparsed: str  # why it is indexed as plain text
    path: str = field(compare=False)  # from the repository's root
    is_generated: bool = field(compare=False)
    row_count: int = field(compare=False)
    overlay: bytes | None = field(compare=False)  # the file's bytes, if they are not those on disk
    _arrays: Arrays = field(compare=False)
    _outline_span: tuple[int, int] = field(compare=False)

    @property
    def has_outline(self) -> bool:
        return self._outline_span[1] - self._outline_span[0] > EMPTY_OUTLINE_SIZE

    @property
    def encoded_outline(self) -> bytes:
        return self._arrays.part("outlines", *self._outline_span).tobytes()

    def check_outline(self) -> None:
        """Raises `DamagedError` if the outline's bytes are damaged."""
        self._arrays.part("outlines", *self._outline_span)

    def outline(self, *, with_implicit: bool = False) -> list[Definition]:
        return decode_outline(self.encoded_outline, with_implicit=with_implicit)

    def definition(self, index: int) -> Definition:
        """Returns one entry of the outline, quicker than `outline` would."""
        return decode_definition(self.encoded_outline, index)


class NewDocument(NamedTuple):
    path: str  # from the repository's root
    key: DocumentKey
    content: Content
    overlay: bytes | None = None


class Place(NamedTuple):
    """Where a document is."""

    segment: "Segment"
    number: int


class Segment:
    def __init__(self, arrays: Arrays, overlays: dict[int, bytes] | None = None) -> None:
        self.arrays = arrays
        self.name: str = arrays.meta["name"]
        # These are copied out of the mapping, so that the writer knows what to index again if the file is damaged.
        self.documents = arrays["documents"].copy().view(DOCUMENT_RECORD)
        self._paths, self._unparsed = arrays["paths"].tobytes(), arrays["unparsed"].tobytes()
        self._offsets = {size: offsets_of(self.documents[size]) for size in set(_STRETCHES.values())}
        self.first_rows = self._offsets["file_rows"]  # of each document, and then the number of rows
        self.row_count = int(self.first_rows[-1])
        self.identities = self.documents["identity"].copy()
        self.has_unparsed = bool(self._unparsed)
        self._overlays = overlays or {}
        self._handles: dict[int, Document] = {}
        # These two lie beside the segment, and the writer sets them.
        self.vectors: SegmentVectors | None = None
        self.is_retired = False  # it holds a forgotten document, and must not be saved or shared again

    @classmethod
    def build(cls, new: Sequence[NewDocument]) -> "Segment":
        """Indexes documents that have at most `MAX_ROWS` rows between them."""
        records, parts, first_row = [], [], 0
        paths = [it.path.encode() + b"\0" for it in new]
        reasons = [it.content.unparsed.encode() for it in new]
        for (path, key, content, _), encoded_path, reason in zip(new, paths, reasons, strict=True):
            path_postings, name_length = _path_postings(path)
            if row_count := len(content.chunks) // CHUNK_RECORD.itemsize:
                parts += [(first_row, np.frombuffer(content.postings, np.uint64)), (first_row, path_postings)]
            first_row += row_count
            identity = identity_of(key, is_parsed=not reason)
            sizes = map(len, (encoded_path, reason, content.outline, content.trigrams))
            records.append((identity, *key, path.count("/"), name_length, 0, row_count, *sizes, content.is_generated))
        documents = np.zeros(len(new), DOCUMENT_RECORD)
        documents[:] = records
        chunks = np.frombuffer(b"".join(it.content.chunks for it in new), _RAW_CHUNK)
        lengths = chunks.view(CHUNK_RECORD)["length"]
        documents["file_length"] = np.diff(offsets_of(lengths)[offsets_of(documents["file_rows"])])
        blobs = {
            "paths": paths,
            "unparsed": reasons,
            "outlines": [it.content.outline for it in new],
            "trigrams": [it.content.trigrams for it in new],
        }
        arrays = {name: np.frombuffer(b"".join(pieces), np.uint8) for name, pieces in blobs.items()}
        arrays |= {"documents": documents, "chunks": chunks, "lengths": lengths} | postings.invert(parts)
        overlays = {number: it.overlay for number, it in enumerate(new) if it.overlay is not None}
        return cls(_named(arrays), overlays)

    @classmethod
    def merge(cls, parts: Sequence[tuple["Segment", Array]]) -> "Segment":
        """Joins documents of several segments, in order. Each segment comes with a mask of those to keep."""
        arrays = {
            name: np.concatenate([it.arrays[name][kept.repeat(it.documents[size])] for it, kept in parts])
            for name, size in _STRETCHES.items()
        }
        arrays["documents"] = np.concatenate([it.arrays["documents"][kept] for it, kept in parts])
        kept_rows = [kept.repeat(it.documents["file_rows"]) for it, kept in parts]
        first_rows = offsets_of([int(kept.sum()) for kept in kept_rows])[:-1].tolist()
        extracted = map(postings.extract, (it.arrays for it, _ in parts), kept_rows)
        return cls(_named(arrays | postings.invert(zip(first_rows, extracted, strict=True))))

    def document(self, number: int) -> Document:
        if (handle := self._handles.get(number)) is None:
            record = self.documents[number]
            reason = self._unparsed[slice(*self._span("unparsed_size", number))].decode()
            handle = self._handles[number] = Document(
                DocumentKey(int(record["path_hash"]), bytes(record["content"])),
                reason,
                self.path(number),
                bool(record["is_generated"]),
                int(record["file_rows"]),
                self._overlays.get(number),
                self.arrays,
                self._span("outline_size", number),
            )
        return handle

    def drop_handles(self) -> None:
        self._handles = {}

    def path(self, number: int) -> str:
        offsets = self._offsets["path_size"]
        return self._paths[offsets.item(number) : offsets.item(number + 1) - 1].decode()

    def paths(self) -> list[str]:
        return self._paths.decode().split("\0")[:-1]

    def find(self, identities: Array) -> Array:
        """Returns the number of the document with each of these identities, or -1."""
        order, ordered = self._by_identity
        places = np.minimum(ordered.searchsorted(identities), len(order) - 1)
        return np.where(ordered[places] == identities, order[places], -1)

    def vector_keys(self, model: str, rows: Array) -> list[int]:
        paths = self.documents["path_hash"][self.first_rows.searchsorted(rows, "right") - 1]
        digests = self.arrays["chunks"].view(CHUNK_RECORD)["digest"][rows]
        return list(vector_keys(hash_of(model), paths, digests).tolist())

    @cached_property
    def _by_identity(self) -> tuple[Array, Array]:
        order = np.argsort(self.identities)
        return order, self.identities[order]

    def _span(self, size: str, number: int) -> tuple[int, int]:
        offsets = self._offsets[size]
        return offsets.item(number), offsets.item(number + 1)


def identity_of(key: DocumentKey, *, is_parsed: bool = True) -> int:
    """Returns one number that stands for a document. A file that fell back to plain text has another."""
    return key.path ^ int.from_bytes(key.content[:8], signed=True) ^ is_parsed


def index_documents(new: Sequence[NewDocument]) -> list[Place]:
    """Builds as many segments as these documents need, and returns the place of each document."""
    places = []
    for group in _within_row_limit(new):
        segment = Segment.build(group)
        places += [Place(segment, number) for number in range(len(group))]
    return places


def _within_row_limit(new: Sequence[NewDocument]) -> Iterator[list[NewDocument]]:
    group, rows = list[NewDocument](), 0
    for document in new:
        row_count = len(document.content.chunks) // CHUNK_RECORD.itemsize
        if group and rows + row_count > MAX_ROWS:
            yield group
            group, rows = [], 0
        group.append(document)
        rows += row_count
    if group:
        yield group


def _named(arrays: dict[str, Array]) -> Arrays:
    """Gives a new segment's arrays a name that is never used again, so that no file is mistaken for another."""
    raw_documents = arrays["documents"].view(f"V{DOCUMENT_RECORD.itemsize}")
    return Arrays(arrays | {"documents": raw_documents}, {"name": os.urandom(12).hex()})


def _path_postings(path: str) -> tuple[Array, int]:
    """Returns the postings of a path, which stand on its first row, and how many come from the file's name."""
    name_terms = [term ^ Field.FILE_NAME | 1 for term in terms.of_text(terms.file_title(path))]
    folder_terms = [term ^ Field.FOLDER | 1 for term in terms.of_text(path.rpartition("/")[0])]
    return np.array(name_terms + folder_terms, np.uint64), len(name_terms)
