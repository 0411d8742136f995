"""Turns an edit of a definition into a splice. New code may come as it was read, or flush left."""

import re
from typing import Literal

from warmdex.editing.text_file import Splice
from warmdex.errors import WarmdexError
from warmdex.parsing.outline import Definition

Mode = Literal["replace", "insert_before", "insert_after", "delete"]

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
_ONLY_COMMENT = re.compile(r"\s*(?:(?:#|//|--).*)?")
_PYTHON_HEADER = re.compile(
    r"^([ \t]*)(?:async +def|def|class)\b(?s:.*?):[ \t]*(?:#.*)?\n\s*?^([ \t]*)\S", re.MULTILINE
)


class Span:
    """Where a definition stands in a text, in characters."""

    def __init__(self, text: str, definition: Definition) -> None:
        encoded = text.encode()
        self.text = text
        self.start, self.end = (len(encoded[:byte].decode()) for byte in (definition.start_byte, definition.end_byte))
        self.line_start = self.comment_start = text.rfind("\n", 0, self.start) + 1
        for _ in range(definition.start_line - definition.comment_line):
            self.comment_start = text.rfind("\n", 0, self.comment_start - 1) + 1
        self.line_end = found if (found := text.find("\n", self.end)) >= 0 else len(text)
        self.before = text[self.line_start : self.start]
        self.after = text[self.end : self.line_end]
        self.indent = _indentation(self.before)

    @property
    def source(self) -> str:
        return self.text[self.start : self.end]

    @property
    def has_own_lines(self) -> bool:
        return self.before == self.indent and _ONLY_COMMENT.fullmatch(self.after.removeprefix(",")) is not None


def splice(span: Span, mode: Mode, new_source: str, *, is_python: bool) -> Splice:
    if mode == "delete":
        return _delete(span)
    code = _fitted(new_source, span.indent, is_python)
    if mode == "replace":
        return _replace(span, code)
    if not span.has_own_lines:
        raise WarmdexError("The symbol shares a line with other code. Insert beside it with string_replace.")
    is_block = "\n" in code or "\n" in span.source
    gap = "\n" * (1 + is_block + (is_block and is_python and not span.indent))
    if mode == "insert_before":
        return Splice(span.comment_start, span.comment_start, span.indent + code + gap)
    return Splice(span.line_end, span.line_end, gap + span.indent + code)


def _replace(span: Span, code: str) -> Splice:
    """A read shows whole lines, so the new code may repeat what stands beside the definition. It is not doubled."""
    start = span.start
    comment = span.text[span.comment_start : span.line_start].lstrip()
    if comment and code[:2] == comment[:2] != span.source[:2]:
        start = span.comment_start + len(_indentation(span.text[span.comment_start : span.line_start]))
    elif (before := span.before.lstrip()) and code.startswith(before):
        start -= len(before)
    after = span.after.rstrip()
    return Splice(start, span.end, code.removesuffix(after).rstrip() if after.strip() else code)


def _delete(span: Span) -> Splice:
    if not span.has_own_lines:
        return Splice(span.start, span.end, "")
    text, start, end = span.text, span.comment_start, min(span.line_end + 1, len(span.text))
    above = max(start - text.find("\n", len(text[:start].rstrip())) - 1, 0) if text[:start].strip() else start
    below = _blank_lines(text, end)
    is_last = len(_indentation(text[end + below : end + below + 200])) < len(span.indent) or end + below == len(text)
    # Of the blank lines on both sides, those stay that part what is left.
    return Splice(start - above, end, "") if is_last else Splice(start, end + below, "")


def _blank_lines(text: str, offset: int) -> int:
    found = _BLANK_LINES.match(text, offset)
    return len(found[0]) if found else 0


def _fitted(source: str, indent: str, is_python: bool) -> str:
    """The code at the definition's depth, without its first line's indentation."""
    source = source[_blank_lines(source, 0) :].rstrip()
    own = _indentation(source)
    first, *rest = source.removeprefix(own).split("\n")
    if own != indent and (own or not _is_already_deep(source, indent, is_python)):
        rest = [indent + line.removeprefix(own) if line.strip() else line for line in rest]
    return "\n".join([first, *rest])


def _is_already_deep(source: str, indent: str, is_python: bool) -> bool:
    """Whether only the first line has lost its indentation, as when a copy starts at the first word."""
    if is_python and (header := _PYTHON_HEADER.search(source)):
        return len(header[1]) >= len(indent) if header.start() else len(header[2]) > len(indent)
    return source.rpartition("\n")[2].startswith(indent)


def _indentation(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
