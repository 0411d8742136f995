"""How far a definition's text reaches beyond its node: wrappers, attributes, continuations and comments."""

import re

from tree_sitter import Node

from warmdex.languages.language import Language
from warmdex.model.span import Span

_TEXT = re.compile(rb"\S")
_SEMICOLON = re.compile(rb"[ \t]*;")


class Extents:
    """For one file. Add all its comments, attributes and continuations before asking."""

    def __init__(self, source: bytes, language: Language, misleading: list[Span]) -> None:
        self._source = source
        self._language = language
        # These map an end to its start, since they are looked for backwards from a definition.
        self._comments: dict[int, int] = {}
        self._attributes: dict[int, int] = {}
        self._blanked = {span.end: span.start for span in misleading}
        self._continuations: dict[int, int] = {}  # a start to its end
        self._is_list: dict[int, bool] = {}

    def add_comment(self, node: Node) -> None:
        start, end = node.byte_range
        if start or not self._source.startswith(b"#!"):
            self._comments[self._skip_space_back(end)] = start

    def add_attribute(self, node: Node) -> None:
        self._attributes[node.end_byte] = node.start_byte

    def add_continuation(self, node: Node) -> None:
        start, end = node.byte_range
        text = _TEXT.search(self._source, start)  # a heredoc's body starts with the line break before it
        self._continuations[text.start() if text else start] = end

    def of(self, node: Node) -> tuple[int, int]:
        """The start and end of the whole declaration around a node."""
        closes = self._language.semicolons
        while (wrapper := node.parent) is not None and wrapper.type in self._language.wrappers:
            if self._lists_several(wrapper):
                closes = False
                break
            node = wrapper
        start, end = node.byte_range
        if b"\n" not in self._source[(modifier := self._blanked.get(start, start)) : start]:
            start = modifier  # such as `API_EXPORT`
        end = self._skip_comment_lines_back(start, self._continuations_end(end))
        if closes and (semicolon := _SEMICOLON.match(self._source, end)):
            end = semicolon.end()
        return self._attributes_start(start), end

    def _lists_several(self, wrapper: Node) -> bool:
        """Whether a wrapper is like `const a = 1, b = 2` or `const ( ... )`, and so belongs to none of its parts."""
        if wrapper.id not in self._is_list:
            self._is_list[wrapper.id] = any(child.type in (",", "(") for child in wrapper.children)
        return self._is_list[wrapper.id]

    def _attributes_start(self, start: int) -> int:
        position = start
        while self._attributes:
            end = self._skip_space_back(position)
            if end in self._attributes:
                start = position = self._attributes[end]
            elif self._comments.get(end, end) < end:
                position = self._comments[end]
            else:
                break
        return start

    def _continuations_end(self, end: int) -> int:
        while self._continuations and (text := _TEXT.search(self._source, end)):
            if self._continuations.get(text.start(), end) == end:
                break
            end = self._continuations[text.start()]
        return end

    def comments_start(self, start: int) -> int:
        """Where the comments directly above this position start."""
        while True:
            end = self._skip_space_back(start)
            comment = self._comments.get(end, end)
            if comment >= end or self._source.count(b"\n", end, start) > 1 or not self._begins_line(comment):
                return start
            start = comment

    def _skip_comment_lines_back(self, start: int, end: int) -> int:
        while True:
            end = self._skip_space_back(end)
            comment = self._comments.get(end, end)
            if not start < comment < end or not self._begins_line(comment):
                return end
            end = comment

    def _skip_space_back(self, position: int) -> int:
        source = self._source
        while position and source[position - 1] <= 0x20:
            position -= 1
        return position

    def _begins_line(self, position: int) -> bool:
        before = self._skip_space_back(position)
        return not before or self._source.find(b"\n", before, position) >= 0
