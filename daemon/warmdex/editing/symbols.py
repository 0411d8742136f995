"""Turns an edit of a definition into a splice."""

import re
from typing import Literal

from warmdex.editing.comments import own_comments
from warmdex.editing.indentation import indentation_of
from warmdex.editing.text_file import Splice
from warmdex.errors import WarmdexError
from warmdex.languages.language import Language
from warmdex.model.outline import Definition

Mode = Literal["replace", "insert_before", "insert_after", "delete"]

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
_ONLY_COMMENT = re.compile(r"\s*(?:(?:#|//|--).*|/\*(?:(?!\*/).)*\*/\s*)?")
_OPENING = re.compile(r"#!.*\n|<\?php *\n|\s*")
_COMMA = re.compile(r"[ \t]*,[ \t]*")
_NAME_LIST = re.compile(r"(\w+)[ (]+(:?\w+(?:,\s*:?\w+)*)\)?")
_DECLARING = re.compile(r"(?:export\s+)?(?:const|let|var|type)\s+")


class Span:
    """A definition's position in a text, as character offsets."""

    def __init__(self, text: str, definition: Definition, language: Language) -> None:
        encoded = text.encode()
        self.text, self.name = text, definition.name
        self.start, self.end = (len(encoded[:byte].decode()) for byte in (definition.start_byte, definition.end_byte))
        self.line_start = top = text.rfind("\n", 0, self.start) + 1
        for _ in range(definition.start_line - definition.comment_line):
            top = text.rfind("\n", 0, top - 1) + 1
        own = own_comments(text[top : self.line_start], language, opens_file=bool(_OPENING.fullmatch(text, 0, top)))
        self.comment_start = top + own[0].start if own else self.line_start
        # A delete stops at a licence or a directive, even if more of the definition's comment stands above that.
        self.deletion_start = self.line_start
        for comment in reversed(own):
            if top + comment.stop == self.deletion_start:
                self.deletion_start = top + comment.start
        self.leaves_comment = top < self.deletion_start
        self.line_end = found if (found := text.find("\n", self.end)) >= 0 else len(text)
        self.source = text[self.start : self.end]
        self.comment = text[self.comment_start : self.line_start]
        self.before = text[self.line_start : self.start]
        self.after = text[self.end : self.line_end]
        self.indent = indentation_of(self.before)

    @property
    def has_own_lines(self) -> bool:
        return self.before == self.indent and _ONLY_COMMENT.fullmatch(self.after.removeprefix(",")) is not None


def splice(span: Span, mode: Mode, code: str, language: Language) -> Splice:
    """Return the splice for an edit. `code` is indented to the definition's depth, except for its first line."""
    if mode == "replace":
        return _replace(span, code)
    if mode == "delete":
        return _delete(span)
    if not span.has_own_lines:
        raise WarmdexError("The symbol shares a line with other code. Insert beside it with string_replace.")
    is_block = "\n" in code or "\n" in span.source
    blank_lines = 1 if span.indent else language.top_level_blank_lines
    gap = "\n" * (1 + blank_lines) if is_block else "\n"
    if span.after.startswith(",") and not code.endswith(","):  # a member of an object or an enum
        code += ","
    if mode == "insert_before":
        return Splice(span.comment_start, span.comment_start, span.indent + code + gap)
    return Splice(span.line_end, span.line_end, gap + span.indent + code)


def splice_shared(span: Span, mode: Mode, code: str, others: list[str]) -> Splice:
    """Replaces or deletes a name whose statement also defines `others`.

    That is possible only in a plain list of names, such as `attr_reader :a, :b` or `case a, b`.
    A chain such as `a = b = 1` may be replaced by code that still assigns to them.
    """
    if mode == "replace" and all(_assigns(span.source, name) and _assigns(code, name) for name in others):
        return _replace(span, code)
    if listed := _NAME_LIST.fullmatch(span.source):
        if mode == "delete":
            name = re.escape(span.name)
            if item := re.compile(rf",\s*:?{name}\b|:?\b{name},\s*").search(span.source, listed.start(2)):
                return Splice(span.start + item.start(), span.start + item.end(), "")
        else:
            replacement = _replace(span, code)
            new = _NAME_LIST.fullmatch(replacement.new)
            if new and new[1] == listed[1] and set(others) <= set(re.findall(r"\w+", new[2])):
                return replacement
    raise WarmdexError(f"Its statement also defines {', '.join(others)}. Change it with string_replace.")


def _assigns(code: str, name: str) -> bool:
    return re.search(rf"(?<![\w$]){re.escape(name)}\s*=(?!=)", code) is not None


def _replace(span: Span, code: str) -> Splice:
    """Replace a definition, dropping any part of the new code that repeats the text above or beside it."""
    above = span.text[: span.start]
    repeated = (
        code[:cut] for cut in _line_starts(code) if above.endswith(code[:cut]) and _is_at_line_start(above, cut)
    )
    code = code.removeprefix(max(repeated, key=len, default=""))
    # In `class A { f() {} }`, a closing bracket belongs to the new code, unless that repeats the line's start too.
    if code.startswith(span.before.lstrip()) or _ONLY_COMMENT.fullmatch(span.after.lstrip(",;")):
        ending = span.after if code.endswith(span.after) else span.after.rstrip()
        code = code.removeprefix(span.before.lstrip()).removesuffix(ending)
    # In `const (A = 1)` or `let a, b`, the keyword belongs to the group and must not be repeated.
    if span.source.startswith(span.name) and (declaring := _DECLARING.match(code)):
        code = code[declaring.end() :].removesuffix(";") if code.startswith(span.name, declaring.end()) else code
    return Splice(span.start, span.end, code)


def _line_starts(code: str) -> list[int]:
    return [found.end() for found in re.finditer(r"\n[ \t]*", code)]


def _is_at_line_start(text: str, length: int) -> bool:
    return not text[: len(text) - length].rpartition("\n")[2].strip()


def _delete_within_line(span: Span) -> Splice:
    """Delete a definition that shares its line, along with one comma if it is an item of a list."""
    above = span.text[: span.start].rstrip()
    comma = _COMMA.match(span.text, span.end)
    if above.endswith(",") and (span.before.strip() or not comma):
        return Splice(len(above) - 1, span.end, "")
    if not comma:
        return Splice(span.start, span.end, "")
    if span.before.strip() and not above.endswith(("(", "[", "{")):
        raise WarmdexError("The symbol opens a statement that defines others too. Remove it with string_replace.")
    return Splice(span.start, comma.end(), "")


def _delete(span: Span) -> Splice:
    text = span.text
    if not span.has_own_lines:
        return _delete_within_line(span)
    start, end = span.deletion_start, min(span.line_end + 1, len(text))
    above = max(start - text.find("\n", len(text[:start].rstrip())) - 1, 0) if text[:start].strip() else start
    below = len(found[0]) if (found := _BLANK_LINES.match(text, end)) else 0
    is_last = len(indentation_of(text[end + below : end + below + 200])) < len(span.indent) or end + below == len(text)
    if span.leaves_comment and not is_last:
        return Splice(start, end, "")  # the blank lines keep that comment apart from the next definition
    # Keep the blank lines above it, or, if it is the last in its block, those below.
    return Splice(start - above, end, "") if is_last else Splice(start, end + below, "")
