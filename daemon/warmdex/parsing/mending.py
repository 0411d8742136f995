"""Blanks the lines that derail the parser, such as one with an unclosed bracket, and keeps every byte's position.

Indentation still shows the structure that was meant. So each paragraph is parsed alone, within the lines that frame
it, and one that fails is searched more deeply, down to a line without which it parses.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from warmdex.languages.syntax import parse

# How many bytes the search for faulty lines may parse: so many times the file's size, within these bounds.
_MENDING_PASSES = 8
_MIN_MENDING_BYTES = 20_000
_MAX_MENDING_BYTES = 1_000_000
# A file with more is not mistyped: it has syntax that the grammar does not know.
_MAX_FAULTY_PARAGRAPHS = 6

# These stand at the margin however deep they are.
_LABEL_OR_DIRECTIVE = re.compile(rb"#|(?!else|except|finally|try)\w+:$")
_CLOSER = re.compile(rb"\s*(?:[});,]+|end)\s*(?:$|//|/\*|#|--)")


def mend(source: bytes, language: str) -> bytes:
    return _Mender(source, language).mend()


class _Mender:
    def __init__(self, source: bytes, language: str) -> None:
        self._language = language
        self._source = source
        self._lines = source.split(b"\n")
        self._budget = min(max(_MENDING_PASSES * len(source), _MIN_MENDING_BYTES), _MAX_MENDING_BYTES)
        self._indents: dict[int, int] = {}
        continued: int | None = None
        indent = 0
        for row, line in enumerate(self._lines):
            if text := line.strip():
                if not _LABEL_OR_DIRECTIVE.match(line):
                    indent = len(line) - len(line.lstrip())
                # A signature over several lines frames its body only as a whole.
                self._indents[row] = indent if continued is None else min(indent, continued)
                continued = self._indents[row] if text.endswith((b",", b"(")) else None

    def mend(self) -> bytes:
        pending: list[tuple[list[int], list[int]]] = [([], list(self._indents))] if self._indents else []
        faulty = 0
        while pending and self._budget > 0:
            frame, rows = pending.pop()
            level = min(self._indents[row] for row in rows)
            for paragraph in self._paragraphs(rows, level):
                if self._budget <= 0 or self._parses(frame + paragraph):
                    continue
                inner_frame = frame + [row for row in paragraph if self._indents[row] == level]
                body = [row for row in paragraph if self._indents[row] > level]
                if body and self._parses(inner_frame):
                    pending.append((inner_frame, body))
                else:
                    faulty += 1
                    if faulty > _MAX_FAULTY_PARAGRAPHS:
                        return self._source
                    self._blank_faulty_line(frame, paragraph, level)
        return b"\n".join(self._lines)

    def _paragraphs(self, rows: list[int], level: int) -> Iterator[list[int]]:
        starts = [
            index
            for index, row in enumerate(rows)
            if not index or (self._indents[row] == level and row - 1 not in self._indents and not self._closes(row))
        ]
        return (rows[start:stop] for start, stop in pairwise([*starts, len(rows)]))

    def _closes(self, row: int) -> bool:
        return bool(_CLOSER.match(self._lines[row]))

    def _is_half_of_a_pair(self, row: int) -> bool:
        """Whether a line is sound but cannot parse alone: a closer, a directive or an unindented namespace's head."""
        line = self._lines[row]
        opens_margin = not self._indents[row] and line.endswith(b"{") and row + 1 not in self._indents
        return opens_margin or line.startswith(b"#") or self._closes(row)

    def _blank_faulty_line(self, frame: list[int], paragraph: list[int], level: int) -> None:
        for suspect in paragraph:
            if self._budget <= 0:
                return
            if self._indents[suspect] != level or self._is_half_of_a_pair(suspect):
                continue
            if self._parses(frame + [row for row in paragraph if row != suspect]):
                self._lines[suspect] = b" " * len(self._lines[suspect])
                return

    def _parses(self, rows: list[int]) -> bool:
        text = b"\n".join([self._lines[row] for row in sorted(rows)]) + b"\n"
        self._budget -= len(text)
        return not parse(text, self._language).root_node.has_error
