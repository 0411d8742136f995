"""Reads the links that are ready out of their table. It reads no facts, and resolves nothing."""

import zlib
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from warmdex.graph import reads
from warmdex.graph.cache import GraphCache
from warmdex.graph.links import Kinds, Link
from warmdex.graph.summaries import Heading
from warmdex.index.arrays import Array
from warmdex.index.link_segment import LINK_COLUMNS, LinkSegment, name_key
from warmdex.index.link_table import LinkTable
from warmdex.lazy import cached_property
from warmdex.model.span import Span
from warmdex.model.values import Node

_new_tuple = tuple.__new__  # twice as quick as a named tuple's own constructor
_decode_meaning = msgspec.msgpack.Decoder(Link).decode
_decode_imports = msgspec.msgpack.Decoder(list[str]).decode
_decode_headings = msgspec.msgpack.Decoder(dict[str, Heading | None]).decode
_decode_used = msgspec.msgpack.Decoder(list[tuple[Node, int]] | None).decode


class Linked:
    """One call's view of the table. Ask only about the files that it `has`."""

    def __init__(self, cache: GraphCache) -> None:
        self._cache = cache
        self._paths = cache.documents.paths

    def has(self, path: str) -> bool:
        position = self._cache.documents.position(path)
        return position is not None and bool(self._table.is_linked[position])

    def lacking(self, positions: Array) -> list[str]:
        """The paths of those of these files that it does not have."""
        return self._cache.paths_at(positions[~self._table.is_linked[positions]])

    def of_name(self, name: str, only: Kinds, positions: Array) -> list[Link]:
        """The uses of a name in those of these files that it has. Those of one file are together, and in order."""
        is_wanted = np.zeros(len(self._paths) + 1, bool)  # the last stands for a file whose links do not hold
        is_wanted[positions] = True
        key, found = name_key(name), []
        for segment, files in self._table.parts:
            start, stop = segment.named(key)
            if start < stop:
                places = files[segment.arrays.part("file", start, stop)]
                rows = np.flatnonzero(is_wanted[places])
                paths = self._cache.paths_at(places[rows])
                found += _decode(segment, start, stop, rows, paths, only)
        return found

    def in_file(self, path: str, name: str, only: Kinds) -> list[Link]:
        segment, file = self._place_of(path)
        start, stop = segment.named(name_key(name))
        rows = np.flatnonzero(segment.arrays.part("file", start, stop) == file)
        return _decode(segment, start, stop, rows, [path] * len(rows), only)

    def of_file(self, path: str) -> list[Link]:
        """All the links of a file, in no order."""
        segment, file = self._place_of(path)
        files = segment.arrays["file"]
        rows = np.flatnonzero(files == file)
        return _decode(segment, 0, len(files), rows, [path] * len(rows), ())

    def imports(self, path: str) -> list[str]:
        return _decode_imports(self._summary("imports", path))

    def may_import(self, path: str) -> list[str]:
        """Those of its files that import this one, and rarely another."""
        return self._cache.paths_at(self._table.readers_of(reads.keys_of([reads.importing(path)])))

    def used(self, path: str) -> Mapping[Node, int] | None:
        pairs: list[tuple[Node, int]] | None = _decode_used(self._summary("used", path))
        return None if pairs is None else dict(pairs)

    def headings(self, path: str) -> dict[str, Heading | None]:
        return _decode_headings(self._summary("headings", path))

    @cached_property
    def _table(self) -> LinkTable:
        return self._cache.table()

    def _summary(self, kind: str, path: str) -> bytes:
        segment, file = self._place_of(path)
        return zlib.decompress(segment.value(kind, file))

    def _place_of(self, path: str) -> tuple[LinkSegment, int]:
        position = self._cache.documents.position(path)
        if position is None or (place := self._table.place_of(position)) is None:
            raise KeyError(path)
        return place


def _decode(segment: LinkSegment, start: int, stop: int, rows: Array, paths: Sequence[str], only: Kinds) -> list[Link]:
    """Makes links of some of the rows in a range, which are counted from its start. Equal parts are shared."""
    if not len(rows):
        return []
    columns = [segment.arrays.part(column, start, stop)[rows].tolist() for column in LINK_COLUMNS[1:]]
    numbers = list(set(columns[0]))
    meanings = dict(zip(numbers, map(_decode_meaning, segment.values("meaning", numbers)), strict=True))
    if only:
        meanings = {number: link for number, link in meanings.items() if link.kind in only}
    numbers = list({user for meaning, user in zip(*columns[:2], strict=True) if meaning in meanings})
    names = {number: str(name, "utf-8") for number, name in zip(numbers, segment.values("user", numbers), strict=True)}
    found, node = [], Node("", "")
    for path, meaning, user, line, at, length in zip(paths, *columns, strict=True):
        if link := meanings.get(meaning):
            if names[user] is not node[1] or path is not node[0]:
                node = _new_tuple(Node, (path, names[user]))
            found.append(replace(link, line=line, span=Span(at, at + length), user=node))
    return found
