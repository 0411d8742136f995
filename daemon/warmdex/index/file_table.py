"""A workspace's files, in the order of their paths, each pointing at its document in a segment."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from warmdex.index.arrays import Array, offsets_of
from warmdex.index.segment import EMPTY_OUTLINE_SIZE, Document, Place, Segment
from warmdex.lazy import cached_property
from warmdex.workspace.policy import is_hidden
from warmdex.workspace.roles import role_of

# The columns of `FileTable.entries`. The last two depend on the workspace's root, so no segment can hold them.
SEGMENT, NUMBER, ROLE, IS_HIDDEN = range(4)

_NO_ENTRIES = np.empty((0, 4), np.int32)
_FILES_PER_LOOKUP = 50  # so many paths are listed in the time of one look-up without the list


@dataclass(slots=True)
class _Listing:
    """The paths as strings, once someone has needed them all. Tables with the same paths share it."""

    paths: list[str] | None = None


class FileTable(Mapping[str, Document]):
    """It never changes, and holds no Python object for a file until that file is asked for.

    Paths are from the workspace's root. `prefix` leads there from the repository's root.
    """

    def __init__(
        self,
        prefix: str,
        segments: Sequence[Segment] = (),
        entries: Array = _NO_ENTRIES,
        listing: _Listing | None = None,
    ) -> None:
        """Takes over `entries`, and leaves out the segments that no entry points at."""
        is_used = np.bincount(entries[:, SEGMENT], minlength=len(segments)) > 0
        if not is_used.all():
            entries[:, SEGMENT] = (np.cumsum(is_used) - 1)[entries[:, SEGMENT]]
        self.prefix = prefix
        self.segments = tuple(compress(segments, is_used.tolist()))
        self.entries = entries
        # Across a table, the documents of all its segments are numbered end to end.
        self.first_documents = offsets_of([len(it.documents) for it in self.segments])
        self.numbers = self.first_documents[entries[:, SEGMENT]] + entries[:, NUMBER]  # of each file's document
        self._listing = listing or _Listing()
        self._found: dict[str, Document] = {}

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self.position(path) is not None

    def __getitem__(self, path: str) -> Document:
        if (document := self._found.get(path)) is None:
            if (position := self.position(path)) is None:
                raise KeyError(path)
            document = self._found[path] = self.document_at(position)
        return document

    @property
    def paths(self) -> list[str]:
        if self._listing.paths is None:
            by_number, start = [path for it in self.segments for path in it.paths()], len(self.prefix)
            self._listing.paths = [by_number[number][start:] for number in self.numbers.tolist()]
        return self._listing.paths

    def position(self, path: str) -> int | None:
        position = self._bisect(path)
        return position if position < len(self) and self.path_at(position) == path else None

    def has_folder(self, folder: str) -> bool:
        """Whether any file is in this folder, whose path ends in a slash."""
        position = self._bisect(folder)
        return position < len(self) and self.path_at(position).startswith(folder)

    def path_at(self, position: int) -> str:
        if paths := self._listing.paths:
            return paths[position]
        segment: Segment = self.segments[self.entries.item(position, SEGMENT)]
        return segment.path(self.entries.item(position, NUMBER))[len(self.prefix) :]

    def document_at(self, position: int) -> Document:
        segment, number = self._place_at(position)
        return segment.document(number)

    def drop_handles(self) -> None:
        """Frees the `Document` objects that have been made. They are made again when they are asked for."""
        self._found = {}
        for segment in self.segments:
            segment.drop_handles()

    def paths_where(self, chosen: Array) -> list[str]:
        return list(map(self.path_at, np.flatnonzero(chosen).tolist()))

    def have_outlines(self) -> list[bool]:
        """Returns `Document.has_outline` for each file."""
        return list((self.by_file("outline_size") > EMPTY_OUTLINE_SIZE).tolist())

    def unparsed_paths(self) -> list[str]:
        """Returns the files that are indexed as plain text, since their parser failed."""
        if not any(segment.has_unparsed for segment in self.segments):
            return []
        return self.paths_where(self.by_file("unparsed_size") > 0)

    def damaged_paths(self) -> list[str]:
        """Returns the files whose segment is damaged."""
        damaged = [number for number, segment in enumerate(self.segments) if segment.arrays.is_damaged()]
        return self.paths_where(np.isin(self.entries[:, SEGMENT], damaged)) if damaged else []

    def by_document(self, name: str) -> Array:
        """Returns a field of `DOCUMENT_RECORD` for all documents of the segments."""
        return np.concatenate([it.documents[name] for it in self.segments] or [np.empty(0, np.int64)])

    def by_file(self, name: str) -> Array:
        return np.asarray(self.by_document(name)[self.numbers])

    def mask_in(self, segment: Segment) -> Array:
        """Returns, for each document of one of the segments, whether it is a file of this table."""
        mask = np.zeros(len(segment.documents), bool)
        mask[self.entries[self.entries[:, SEGMENT] == self.segments.index(segment), NUMBER]] = True
        return mask

    def absent_from(self, other: "FileTable") -> Array:
        """Returns, for each file, whether the other table lacks its path or has another document there."""
        if self._listing is other._listing:
            return np.asarray(self._identities != other._identities)
        return ~np.isin(self._identities, other._identities)

    def changed_since(self, earlier: "FileTable") -> set[str]:
        """Returns the paths that were added, removed or given another document."""
        return {*self.paths_where(self.absent_from(earlier)), *earlier.paths_where(earlier.absent_from(self))}

    def with_changes(self, changes: Mapping[str, Place | None]) -> "FileTable":
        """Returns a table with each path at its new place, or removed. That is this one, if nothing differs."""
        if len(changes) * _FILES_PER_LOOKUP > len(self):
            self._listing.paths = self.paths  # listing them all makes so many look-ups quicker
        segments = {segment: number for number, segment in enumerate(self.segments)}
        removed: list[int] = []
        replaced, added, added_at = {}, [], []
        for path, place in sorted(changes.items()):
            position = self._bisect(path)
            if position == len(self) or self.path_at(position) != path:
                if place:
                    segment = segments.setdefault(place.segment, len(segments))
                    added.append((segment, place.number, role_of(path), is_hidden(path)))
                    added_at.append(position - len(removed))
            elif place is None:
                removed.append(position)
            elif not _can_stay(self._place_at(position), place):
                replaced[position] = (segments.setdefault(place.segment, len(segments)), place.number)
        if not (replaced or removed or added):
            return self
        entries = self.entries.copy()
        if replaced:
            entries[list(replaced), :ROLE] = list(replaced.values())
        if removed:
            entries = np.delete(entries, removed, axis=0)
        if added:
            entries = np.insert(entries, added_at, added, axis=0)
        return FileTable(self.prefix, list(segments), entries, None if removed or added else self._listing)

    def moved_to(self, segment: Segment) -> "FileTable":
        """Returns a table of the same files, in which those that a new segment holds point there."""
        numbers = segment.find(self._identities)
        entries, is_moved = self.entries.copy(), numbers >= 0
        entries[is_moved, SEGMENT], entries[is_moved, NUMBER] = len(self.segments), numbers[is_moved]
        return FileTable(self.prefix, [*self.segments, segment], entries, self._listing)

    @cached_property
    def _identities(self) -> Array:
        return np.concatenate([np.empty(0, np.int64), *(it.identities for it in self.segments)]).take(self.numbers)

    def _bisect(self, path: str) -> int:
        if paths := self._listing.paths:
            return bisect_left(paths, path)
        return bisect_left(range(len(self)), path, key=self.path_at)

    def _place_at(self, position: int) -> Place:
        return Place(self.segments[self.entries.item(position, SEGMENT)], self.entries.item(position, NUMBER))


def _can_stay(old: Place, new: Place) -> bool:
    """Whether both places have the same document, and the old one is sound."""
    is_same = old.segment.identities[old.number] == new.segment.identities[new.number]
    return bool(is_same) and not old.segment.arrays.is_damaged()
