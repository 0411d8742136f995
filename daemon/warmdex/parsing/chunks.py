"""Cuts a file into chunks: one for each definition, and the lines between them. No line is in two chunks."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple

from warmdex.model.outline import Definition
from warmdex.parsing.content import CALLABLE_KINDS
from warmdex.text.terms import MAX_ROWS

MAX_LINES = 60

_LEFT_OUT = -2  # in place of an owner
_MIN_VALUE_LINES = 5
_VALUE_KINDS = frozenset({"constant", "variable", "field", "macro"})
_HAS_WORD = re.compile(r"\b(?!end\b)\w")


class Chunk(NamedTuple):
    start: int
    end: int
    definition: int  # index in the outline, or -1


def cut(lines: Sequence[str], outline: Sequence[Definition], parts: Sequence[range] | None = None) -> list[Chunk]:
    """With `parts`, only those lines are in chunks."""
    owners = _owners(len(lines), outline)
    if parts is not None:
        kept = {number - 1 for part in parts for number in part}
        owners = [owner if row in kept else _LEFT_OUT for row, owner in enumerate(owners)]
    chunks = list(_pieces(lines, owners, MAX_LINES))
    if len(chunks) > MAX_ROWS:
        return list(_pieces(lines, [-1] * len(lines), max(MAX_LINES, ceil(len(lines) / MAX_ROWS))))
    return chunks


def _owners(line_count: int, outline: Sequence[Definition]) -> list[int]:
    owners = [-1] * line_count
    for index, definition in enumerate(outline):
        if _stands_alone(definition, outline):
            start, end = definition.comment_line - 1, min(definition.end_line, line_count)
            owners[start:end] = [index] * (end - start)
    return owners


def _stands_alone(definition: Definition, outline: Sequence[Definition]) -> bool:
    if definition.kind in _VALUE_KINDS and _line_count(definition) < _MIN_VALUE_LINES:
        return False
    if definition.parent < 0:
        return True
    parent = outline[definition.parent]
    is_detail = parent.kind in CALLABLE_KINDS and _line_count(parent) <= MAX_LINES
    return not is_detail and definition.comment_line > parent.name_line


def _line_count(definition: Definition) -> int:
    return definition.end_line - definition.start_line + 1


def _pieces(lines: Sequence[str], owners: list[int], max_lines: int) -> Iterator[Chunk]:
    run_end = 0
    for owner, run in groupby(owners):
        run_start, run_end = run_end, run_end + len(list(run))
        size = ceil((run_end - run_start) / ceil((run_end - run_start) / max_lines))
        for piece_start in range(run_start, run_end, size):
            start, end = piece_start, min(piece_start + size, run_end)
            if owner != _LEFT_OUT and any(map(_HAS_WORD.search, lines[start:end])):
                while not lines[start].strip():
                    start += 1
                while not lines[end - 1].strip():
                    end -= 1
                yield Chunk(start + 1, end, owner)
