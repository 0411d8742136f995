"""Finds what SQL creates, by its tokens. The grammar fails on most dialects' procedures, constraints and quotes."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from warmdex.languages.language import words
from warmdex.model.outline import Definition, Kind
from warmdex.model.span import Span

_COMMENT = rb"--.*|^[ \t]*\#.*|/\*(?s:.*?)(?:\*/|\Z)"
_STRING = rb"'(?:\\'(?![\s,);])|[^'])*+'"  # only some dialects escape with a backslash
_NOT_CODE = re.compile(rb"%b|%b" % (_COMMENT, _STRING), re.MULTILINE)
_TOKENS = rb"(?P<comment>%b)|%b" % (_COMMENT, _STRING) + (
    rb"""|["`\[](?P<quoted>[^"`\[\]\n]+)["`\]]|(?P<word>[\w\x80-\xff]+)|%b|\S"""
)
_TOKEN = re.compile(_TOKENS % rb"(?P<end>^/$)|(?P<dollars>\$\w*\$)(?s:.*?)(?:(?P=dollars)|\Z)", re.MULTILINE)
# In a MySQL script, `$$` ends a statement where elsewhere it quotes one.
_DELIMITER = re.compile(rb"^delimiter\b", re.IGNORECASE | re.MULTILINE)
_DELIMITED_TOKEN = re.compile(_TOKENS % rb"(?P<end>\$\$|//)", re.MULTILINE)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("table", "view"), "struct"),
    **dict.fromkeys(("function", "procedure", "proc", "trigger", "aggregate"), "function"),
    **dict.fromkeys(("type", "domain"), "type"),
    **dict.fromkeys(("schema", "package"), "module"),
    **dict.fromkeys(("index", "sequence"), "constant"),
}
_BEFORE_NAME = words("if not exists concurrently body")
_NO_COLUMN = words("check constraint exclude foreign fulltext index key like period primary spatial unique")
_OWN_ENDS = words("if loop repeat while")  # as in `END IF`, which closes no `BEGIN`
_END = "<end>"  # the text of a script's own mark for the end of a statement
_MAX_MODIFIERS = 12  # between `CREATE` and what it creates


class _Token(NamedTuple):
    start: int
    end: int
    text: str  # in lower case; empty for a quoted name
    name: Span | None
    comment_start: int  # of the comments directly above it, or else its own start


def code(source: bytes) -> Iterator[Span]:
    """The text outside comments and strings."""
    position = 0
    for found in _NOT_CODE.finditer(source):
        yield Span(position, found.start())
        position = found.end()
    yield Span(position, len(source))


def definitions(source: bytes) -> list[Definition]:
    outline: list[Definition] = []
    line_feeds = [found.start() for found in re.finditer(b"\n", source)]

    def add(tokens: list[_Token], path: list[Span], kind: Kind, parent: int) -> None:
        *owners, name = (source[it.start : it.end].decode(errors="replace") for it in path)
        container = outline[parent].qualified_name if parent >= 0 else ".".join(owners)
        start, end, name_start = tokens[0].start, tokens[-1].end, path[-1].start
        first, top, named, last = (
            bisect_left(line_feeds, it) + 1 for it in (start, tokens[0].comment_start, name_start, end)
        )
        outline.append(Definition(name, kind, container, parent, top, first, named, last, start, end, name_start))

    for statement in _statements(source):
        if created := _created(statement):
            keyword, path, rest = created
            add(statement, path, _KINDS[keyword], -1)
            parent = len(outline) - 1
            for column in _listed(rest) if keyword == "table" else ():
                if column[0].name and column[0].text not in _NO_COLUMN:
                    add(column, [column[0].name], "field", parent)
    return outline


def _tokens(source: bytes) -> Iterator[_Token]:
    comments: Span | None = None
    for found in (_DELIMITED_TOKEN if _DELIMITER.search(source) else _TOKEN).finditer(source):
        start, end = found.span()
        if comments and source.count(b"\n", comments.end, start) > 1:
            comments = None
        if not found["comment"]:
            group = "quoted" if found["quoted"] else "word"
            name = Span(*found.span(group)) if found[group] else None
            text = _END if found["end"] else "" if found["quoted"] else found[0][:20].decode(errors="replace").lower()
            yield _Token(start, end, text, name, comments.start if comments else start)
            comments = None
        elif comments or not source[max(start - 200, 0) : start].rpartition(b"\n")[2].strip():
            comments = Span(comments.start if comments else start, end)


def _statements(source: bytes) -> Iterator[list[_Token]]:
    """A statement ends at a semicolon outside `BEGIN` and `END`, or else where a line starts with `CREATE` or `GO`."""
    statement: list[_Token] = []
    blocks = 0
    for token in _tokens(source):
        text, previous = token.text, statement[-1].text if statement else ""
        is_at_margin = source[token.start - 1 : token.start] == b"\n"
        if statement and (text == _END or (text in ("create", "go") and is_at_margin)):
            yield statement
            statement, blocks = [], 0
        if text in (_END, "go") and not statement:
            continue
        statement.append(token)
        if statement[0].text == "create":
            if text in ("begin", "case") and previous != "end":
                blocks += 1
            elif text == "end" and blocks:
                blocks -= 1
            elif (text in _OWN_ENDS and previous == "end") or (text.startswith("tran") and previous == "begin"):
                blocks += 1 if previous == "end" else -1
        if text == ";" and blocks <= 0:
            yield statement
            statement, blocks = [], 0
    if statement:
        yield statement


def _created(statement: list[_Token]) -> tuple[str, list[Span], list[_Token]] | None:
    """The keyword for what a statement creates, the parts of its name, and the tokens after that."""
    keyword = next((index for index, it in enumerate(statement[:_MAX_MODIFIERS]) if it.text in _KINDS), None)
    if statement[0].text != "create" or keyword is None:
        return None
    index, path = keyword + 1, []
    while index < len(statement) and statement[index].text in _BEFORE_NAME:
        index += 1
    while index < len(statement) and (name := statement[index].name) and statement[index].text != "on":
        path.append(name)
        if index + 1 == len(statement) or statement[index + 1].text != ".":
            return statement[keyword].text, path, statement[index + 1 :]
        index += 2
    return None


def _listed(tokens: list[_Token]) -> Iterator[list[_Token]]:
    """The items of the list in brackets with which the tokens start, if they do."""
    item: list[_Token] = []
    depth = 0
    for token in tokens[1:] if tokens and tokens[0].text == "(" else ():
        if not depth and token.text in (",", ")"):
            if item:
                yield item
            if token.text == ")":
                return
            item = []
        else:
            depth += (token.text == "(") - (token.text == ")")
            item.append(token)
