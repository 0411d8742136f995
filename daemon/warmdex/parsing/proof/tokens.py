"""Reads a parsed file as tokens, which stay right where the tree above them is wrong."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from warmdex.languages.regions import code_in
from warmdex.languages.registry import LANGUAGES
from warmdex.languages.syntax import faults_in
from warmdex.parsing.definitions import Parsed, parse_definitions

_PIECE = re.compile(rb"#[ \t]*(?:if|el|endif)\w*|\w+|\S")
_TEXT = re.compile(rb"\S")
# Brackets inside these are text, or paired by rules of their own, as in the shell's `a)`.
_OPAQUE = re.compile(r"comment$|^(?:case_item|char_literal|character_literal|regex|string_array|symbol_array)$")
_CONDITIONAL = re.compile(rb"#\s*(if|el|endif)")
_OPENER = re.compile(rb"[^\w\s]*?([(\[{]+)\|?")
_CLOSER = re.compile(rb"\|?([)\]}]+)")
_PAIRS = dict(zip(b")]}", b"([{", strict=True))
_IF = ord("#")


class Token(NamedTuple):
    start: int
    end: int
    text: bytes
    node: Node | None  # None for a piece of a macro that was blanked

    @property
    def is_comment(self) -> bool:
        return self.node is not None and self.node.type.endswith("comment")

    @property
    def ancestry(self) -> list[str]:
        """The types of the nodes around it, from the inside out."""
        types, node = [], self.node
        while node is not None and (node := node.parent) is not None:
            types.append(node.type)
        return types[:-1]  # a fault anywhere may turn the root into an error


class Source:
    """One version of a file. Positions are in bytes."""

    def __init__(self, data: bytes, language: str) -> None:
        code = code_in(data, language)
        self.data = code.source  # in a host, without the text around the code
        self.language = LANGUAGES[code.language]
        self.parsed: Parsed = parse_definitions(data, language)
        self.faults = list(faults_in(self.parsed.root))

    def code(self, start: int, end: int) -> list[Token]:
        """The tokens that overlap a range, without comments and the lines that were blanked as faulty."""
        tokens = [token for token in self._leaves(start, end, backwards=False) if not token.is_comment]
        return sorted([*tokens, *self._blanked(start, end, self.parsed.unmended, self.data)], key=lambda it: it.start)

    def before(self, position: int) -> Token | None:
        """The last token that starts before a position and is no comment."""
        leaf = next((token for token in self._leaves(0, position, backwards=True) if not token.is_comment), None)
        blanked = self._blanked(leaf.end if leaf else 0, position, self.parsed.source, self.data)
        return blanked[-1] if blanked else leaf

    def after(self, position: int) -> Token | None:
        """The first token that ends after a position and is no comment."""
        end = len(self.data)
        leaf = next((token for token in self._leaves(position, end, backwards=False) if not token.is_comment), None)
        blanked = self._blanked(position, leaf.start if leaf else end, self.parsed.source, self.data)
        return blanked[0] if blanked else leaf

    def faulty_lines(self, start: int, end: int) -> set[bytes]:
        """The text of those lines in a range that were blanked because they derailed the parser."""
        pieces = self._blanked(start, end, self.parsed.source, self.parsed.unmended)
        return {self.line_at(piece.start).strip() for piece in pieces}

    def has_fault(self, start: int, end: int) -> bool:
        """Whether a fault lies in a range, touches it or holds it."""
        return any(fault.start_byte <= end and start <= fault.end_byte for fault in self.faults)

    def line_start(self, position: int) -> int:
        return self.data.rfind(b"\n", 0, position) + 1

    def line_at(self, position: int) -> bytes:
        end = self.data.find(b"\n", position)
        return self.data[self.line_start(position) : end if end >= 0 else len(self.data)]

    def line_number(self, position: int) -> int:
        return self.data.count(b"\n", 0, position) + 1

    def indent(self, position: int) -> int:
        line = self.line_at(position).expandtabs(4)
        return len(line) - len(line.lstrip())

    def _leaves(self, start: int, end: int, *, backwards: bool) -> Iterator[Token]:
        pending = [self.parsed.root]
        while pending:
            node = pending.pop()
            if node.child_count and not _OPAQUE.search(node.type):
                inside = [child for child in node.children if child.start_byte < end and start < child.end_byte]
                pending += inside if backwards else reversed(inside)
                continue
            # Some grammars count the white space around a token as part of it, or make a token of a line break.
            text = self.parsed.source[node.start_byte : node.end_byte].rstrip()
            last = node.start_byte + len(text)
            text = text.lstrip()
            if text == b"#" and (conditional := _CONDITIONAL.match(self.parsed.source, last - 1)):
                yield Token(last - 1, last, conditional[0], node)  # C#'s grammar makes two tokens of it
            elif text and last - len(text) < end and start < last:
                yield Token(last - len(text), last, text, node)

    @staticmethod
    def _blanked(start: int, end: int, without: bytes, within: bytes) -> list[Token]:
        if without[start:end] == within[start:end]:
            return []
        pieces = _PIECE.finditer(within, start, end)
        return [Token(it.start(), it.end(), it[0], None) for it in pieces if not _TEXT.match(without, it.start())]


def outside_brackets(tokens: list[Token]) -> list[Token] | None:
    """The tokens that no bracket holds, with the outermost brackets. None if the brackets do not pair up.

    `#if` and `#endif` count as brackets, and each branch must pair up its own.
    """
    outer: list[Token] = []
    opened: list[int] = []
    conditionals = 0
    for token in tokens:
        depth = len(opened) - conditionals
        if conditional := conditional_of(token):
            if conditional != b"if" and (not opened or opened.pop() != _IF):
                return None
            if conditional != b"endif":
                opened.append(_IF)
            conditionals += (conditional == b"if") - (conditional == b"endif")
        elif token.node is None or not _is_content(token.node):
            if opener := _OPENER.fullmatch(token.text):
                opened += opener[1]
            elif closer := _CLOSER.fullmatch(token.text):
                for bracket in closer[1]:
                    if not opened or opened.pop() != _PAIRS[bracket]:
                        return None
        if not depth or len(opened) == conditionals:
            outer.append(token)
    return None if opened else outer


def conditional_of(token: Token) -> bytes:
    """`if`, `el` or `endif` for a directive of conditional compilation, and nothing for any other token."""
    found = _CONDITIONAL.match(token.text)
    if found and (token.node is None or not token.node.is_named or "directive" in token.node.type):
        return found[1]
    return b""


def _is_content(node: Node) -> bool:
    """Whether a leaf is text, such as a piece of a string, however much it looks like a bracket."""
    return node.is_named and not node.is_error
