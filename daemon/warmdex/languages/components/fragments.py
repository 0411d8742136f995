"""Parses pieces of code that stand alone in markup. Their nodes have the file's offsets and lines."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from tree_sitter import Node, Parser, Point, Range

from warmdex.languages.nodes import parts
from warmdex.languages.syntax import grammar
from warmdex.model.span import Span

_NOT_A_LINE_FEED = re.compile(rb"[^\n]")


class Fragments:
    def __init__(self, source: bytes, language: str) -> None:
        self._source = source
        self._parser = Parser(grammar(language))
        self._line_feeds = [found.start() for found in re.finditer(b"\n", source)]

    def line_at(self, position: int) -> int:
        return bisect_left(self._line_feeds, position) + 1

    def statements(self, span: Span) -> Node:
        return self._parse(span.start, self._source[span.start : span.end])

    def expression(self, span: Span, holes: Iterable[Span] = ()) -> Node:
        """Each hole is read as the number 0."""
        text = bytearray(self._source[span.start : span.end])
        for hole in holes:
            blank = _NOT_A_LINE_FEED.sub(b" ", self._source[hole.start + 1 : hole.end])
            text[hole.start - span.start : hole.end - span.start] = b"0" + blank
        form = b"[%b\n]" if text.lstrip().startswith(b"...") else b"(%b\n)"
        return self._parse(span.start - 1, form % text)

    def parameters(self, span: Span) -> list[Node]:
        root = self._parse(span.start - 1, b"(%b\n)=>0" % self._source[span.start : span.end])
        functions = (it for statement in parts(root) for it in parts(statement) if it.type == "arrow_function")
        return [parameter for it in functions for parameter in parts(it.child_by_field_name("parameters"))]

    def name(self, start: int, name: str) -> Node | None:
        """The node of a name, which may have dots or hyphens, or be a keyword."""
        root = self._parse(start, re.sub(rb"[^.]", b"_", name.encode()))
        found = [it for statement in parts(root) for it in parts(statement)]
        return found[0] if found and not root.has_error else None

    def _parse(self, start: int, text: bytes) -> Node:
        row = self.line_at(start) - 1
        end = Point(row + text.count(b"\n") + 1, 0)
        self._parser.included_ranges = [Range(Point(row, 0), end, start, start + len(text))]
        return self._parser.parse(lambda offset, _: text[max(offset - start, 0) :]).root_node
