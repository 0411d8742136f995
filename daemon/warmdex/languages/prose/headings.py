"""Finds the sections of prose: Markdown, reStructuredText and AsciiDoc.

Markdown is scanned by line rather than with markdown-it-py, whose block pass alone is 5 to 25 times slower on real
documents and takes seconds on a long list or table.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from warmdex.model.outline import Definition


class _Heading(NamedTuple):
    title: bytes
    level: int
    row: int  # from 0; of the overline, if there is one
    title_row: int


def find_sections(source: bytes, language: str) -> list[Definition]:
    """Returns the sections. Each ends at its last text before the next heading of its level or above.

    `source` is UTF-8 with LF endings. A language that is not prose has no sections.
    """
    if language not in _READERS:
        return []
    raw_lines = source.split(b"\n")
    lines = [line.rstrip() for line in raw_lines]
    headings = list(_READERS[language](lines))
    parents: list[int] = []
    stops = [len(lines)] * len(headings)
    around: list[int] = []
    for index, heading in enumerate(headings):
        while around and headings[around[-1]].level >= heading.level:
            stops[around.pop()] = heading.row
        parents.append(around[-1] if around else -1)
        around.append(index)

    offsets = [0, *accumulate(len(line) + 1 for line in raw_lines)]
    sections = []
    for heading, parent, stop in zip(headings, parents, stops, strict=True):
        last = next(row for row in range(stop - 1, -1, -1) if lines[row])
        sections.append(
            Definition(
                name=heading.title.strip().decode(errors="replace"),
                kind="section",
                container="",
                parent=parent,
                comment_line=heading.row + 1,
                start_line=heading.row + 1,
                name_line=heading.title_row + 1,
                end_line=last + 1,
                start_byte=offsets[heading.row],
                end_byte=offsets[last + 1] - 1,
            )
        )
    return sections


_ATX = re.compile(rb" {0,3}(#{1,6})(?:[ \t]+(.*))?")
_SETEXT_UNDERLINE = re.compile(rb" {0,3}(?:=+|-+)")
_FENCE = re.compile(rb"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})")
_RULE = re.compile(rb" {0,3}[-*_][-*_ ]{2,}")
# A list item, quotation, table row or HTML: dashes under these are a rule, not an underline.
_OTHER_BLOCK = re.compile(rb" {0,3}(?:[-*+](?:\s|$)|\d+[.)]\s|[>|<])")


def _markdown_headings(lines: list[bytes]) -> Iterator[_Heading]:
    fence = b""
    in_comment = in_other_block = False
    paragraph: int | None = None
    for row in range(_front_matter_length(lines), len(lines)):
        line = lines[row]
        if fence:
            if line.lstrip().startswith(fence) and not line.lstrip().strip(fence[:1]):
                fence = b""
        elif in_comment or line.startswith(b"<!--"):
            in_comment = b"-->" not in line
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif atx := _ATX.fullmatch(line):
            if title := _without_closing_marks(atx[2] or b"", b"#"):
                yield _Heading(title, len(atx[1]), row, row)
        elif paragraph is not None and _SETEXT_UNDERLINE.fullmatch(line):
            title = b" ".join(text.strip() for text in lines[paragraph:row])
            yield _Heading(title, 1 if line.endswith(b"=") else 2, paragraph, paragraph)
        elif line and not _RULE.fullmatch(line):
            if in_other_block or _OTHER_BLOCK.match(line):
                paragraph, in_other_block = None, True
            elif paragraph is None and not line.startswith((b"    ", b"\t")):
                paragraph = row
            continue
        paragraph, in_other_block = None, False


def _front_matter_length(lines: list[bytes]) -> int:
    if lines[0] not in (b"---", b"+++"):
        return 0
    return next((row + 1 for row in range(1, len(lines)) if lines[row] in (lines[0], b"...")), 0)


def _without_closing_marks(title: bytes, mark: bytes) -> bytes:
    """Strips the marks that close a heading. They must follow a space, so `C#` keeps its own."""
    bare = title.rstrip(mark)
    return bare.rstrip() if not bare or bare[-1:].isspace() else title


_ADORNMENT = re.compile(rb"([!-/:-@\[-`{-~])\1*")
# As in docutils, an underline this long counts even if the title is longer.
_SURE_UNDERLINE = 4


def _rst_headings(lines: list[bytes]) -> Iterator[_Heading]:
    """Yields the headings. An underline's style gets its level from the order in which styles first appear."""
    levels: dict[tuple[int, bool], int] = {}
    previous_underline = -1
    for row, underline in enumerate(lines[1:], 1):
        title = lines[row - 1]
        if not title or not _ADORNMENT.fullmatch(underline) or _ADORNMENT.fullmatch(title):
            continue
        if len(underline) < min(_SURE_UNDERLINE, len(title.decode(errors="replace"))):
            continue
        overlined = row - 2 > previous_underline and lines[row - 2] == underline
        first = row - 1 - overlined
        begins_block = first - 1 == previous_underline or not lines[first - 1]
        if overlined or (begins_block and not title[:1].isspace()):
            yield _Heading(title, levels.setdefault((underline[0], overlined), len(levels)), first, row - 1)
            previous_underline = row


_ASCIIDOC_TITLE = re.compile(rb"(={1,6}|#{1,6})[ \t]+(.*)")
_ASCIIDOC_DELIMITER = re.compile(rb"([-./+=*_])\1{3,}|\|={3,}")


def _asciidoc_headings(lines: list[bytes]) -> Iterator[_Heading]:
    delimiter = b""
    for row, line in enumerate(lines):
        if delimiter:
            if line == delimiter:
                delimiter = b""
        elif line.startswith(b"```"):
            delimiter = b"```"
        elif _ASCIIDOC_DELIMITER.fullmatch(line):
            delimiter = line
        elif (heading := _ASCIIDOC_TITLE.fullmatch(line)) and (title := _without_closing_marks(heading[2], line[:1])):
            yield _Heading(title, len(heading[1]), row, row)


_READERS: Mapping[str, Callable[[list[bytes]], Iterator[_Heading]]] = {
    "markdown": _markdown_headings,
    "rst": _rst_headings,
    "asciidoc": _asciidoc_headings,
}
