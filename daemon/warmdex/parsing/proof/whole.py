"""Checks that a definition's range is that one definition, and all of it.

A parser that lost its way gives ranges that take in a neighbour or stop halfway, and its outline hides what they took.
So the evidence here is what does not depend on the tree: brackets, semicolons and layout.
"""

import re
from itertools import pairwise

from warmdex.model.outline import Definition
from warmdex.parsing.proof.tokens import Source, Token, outside_brackets

_BOUNDARIES = (b";", b"{", b"}", b":", b",", b"(")
# What may follow a closing brace inside one definition, as in `A() : b{1}, c{2} {}` or `try {} catch (...) {}`.
_AFTER_BRACE = re.compile(rb"[{,;.?:|&=>]|(?:catch|else|finally|as|satisfies)\b")
# What may start a line of a definition without being indented.
_UNINDENTED = re.compile(rb"[^\w@~]|(?:end|else|rescue|ensure|catch|finally|try|where|requires|noexcept|const)$")
_ACCESS = (b"public", b"protected", b"private")
_MACRO_LINE = re.compile(rb"\s*(?:[A-Z][A-Z\d_]+|[A-Z][A-Z\d_]+\(.*\))\s*(?://.*|/\*.*)?")
_ANNOTATION_LINE = re.compile(rb"\s*@[\w.:]+(?:\([^()]*\))?\s*")
_BLANK_LINE = re.compile(rb"\n[ \t]*\n")
_DIRECTIVE = re.compile(rb"[ \t]*#(?:/\*(?s:.*?)\*/|\\\n|\"(?:\\.|[^\"\\\n])*\"|//.*|.)*+")
_CONDITIONAL = re.compile(rb"\s*#\s*(?:if|el|endif)")
_COMMENTS = re.compile(rb"(?:\s|/\*(?s:.*?)\*/|//.*)*+")


def doubt_about(source: Source, definition: Definition) -> str:
    """Why the range may not be one whole definition, or "" if it is."""
    start, end = definition.start_byte, definition.end_byte
    if source.language.has_text_macros and definition.kind == "macro":
        return _doubt_about_macro(source, start, end)
    if source.language.has_text_macros and _is_in_directive(source, start):
        return "they are part of a macro"
    tokens = source.code(start, end)
    outer = outside_brackets(tokens)
    if not outer:
        return "their brackets or #if lines do not pair up"
    if has_open_heredoc(tokens):
        return "a heredoc crosses their end"
    if source.language.has_text_macros or source.has_fault(start, end):
        for previous, token in pairwise(outer):
            if _starts_another(source, definition, previous, token):
                return f"other code seems to start on line {source.line_number(token.start)}"
    if source.language.has_text_macros and _declares_more(definition, outer):
        return "their statement declares more than this type"
    before = source.before(start)
    while before and source.line_at(before.start).lstrip().startswith(b"#endif"):  # a modifier may be conditional
        before = source.before(source.line_start(before.start))
    if before and _belongs_before(source, before, start):
        return f"what stands before it on line {source.line_number(before.start)} may be part of it"
    if _goes_on(source, definition, outer[-1]):
        return "it seems to go on after them"
    return ""


def has_open_heredoc(tokens: list[Token]) -> bool:
    types = [token.node.type for token in tokens if token.node]
    return types.count("heredoc_beginning") + types.count("heredoc_start") != types.count("heredoc_end")


def _doubt_about_macro(source: Source, start: int, end: int) -> str:
    directive = _DIRECTIVE.match(source.data, start)
    if directive is None or end > directive.end() or not _COMMENTS.fullmatch(source.data, end, directive.end()):
        return "the directive ends elsewhere"
    return ""


def _declares_more(definition: Definition, outer: list[Token]) -> bool:
    """Whether a type's statement is like `struct a { ... } b;`. The outline lacks `b` if it is local or a prototype."""
    texts = [token.text for token in outer]
    if definition.kind not in ("class", "enum", "struct") or b"}" not in texts or b"typedef" in texts:
        return False
    return any(text[:1].isalpha() for text in texts[texts.index(b"}") :])


def _starts_another(source: Source, definition: Definition, previous: Token, token: Token) -> bool:
    """Whether one piece of code ends between two tokens that no bracket holds, and another starts."""
    if previous.text in (b"(", b"[", b"{") or token.text in (b")", b"]", b"}", b";"):
        return False
    if previous.text == b";" or (previous.text in _ACCESS and token.text == b":"):
        return True
    gap = source.data[previous.end : token.start]
    is_on_new_line = b"\n" in gap
    if previous.text == b"}" and not _AFTER_BRACE.match(token.text):
        # Only a type's body is followed by names, as in `struct { ... } a;`.
        return is_on_new_line or definition.kind in ("function", "method", "module")
    if not is_on_new_line:
        return False
    if source.line_number(token.start) > definition.name_line:
        return source.indent(token.start) <= source.indent(definition.start_byte) and not _UNINDENTED.match(token.text)
    # Above the name stand attributes and types. A macro there may be a statement, unless it is all of the return type.
    is_macro = source.language.has_text_macros and _MACRO_LINE.fullmatch(source.line_at(previous.start))
    if is_macro and not (definition.kind == "function" and token.text == definition.name.encode()):
        return True
    return _BLANK_LINE.search(gap) is not None


def _belongs_before(source: Source, before: Token, start: int) -> bool:
    """Whether the token before a range may be the definition's own, such as a macro that stands for `static`."""
    if before.text in _BOUNDARIES or _BLANK_LINE.search(source.data, before.end, start):
        return False
    if _CONDITIONAL.match(source.line_at(before.start)):
        return False
    if source.language.has_text_macros:
        return not _is_in_directive(source, before.start) and not _is_first_of_list(before)
    if _ANNOTATION_LINE.fullmatch(source.line_at(before.start)):
        return True
    return before.node is None or "ERROR" in before.ancestry[:1] or before.node.is_error


def _is_in_directive(source: Source, position: int) -> bool:
    start = source.line_start(position)
    while source.data.endswith(b"\\\n", 0, start):
        start = source.line_start(start - 1)
    return _DIRECTIVE.match(source.data, start) is not None


def _is_first_of_list(before: Token) -> bool:
    """Whether a token is the type in `int a, b;`, which belongs to all its names."""
    node = before.node
    while node is not None and node.next_sibling is None:
        node = node.parent
    statement = node.parent if node else None
    return statement is not None and not statement.has_error and any(it.type == "," for it in statement.children)


def _goes_on(source: Source, definition: Definition, last: Token) -> bool:
    after = source.after(definition.end_byte)
    if after is None or last.text == b";" or after.text in (b";", b")", b"}"):
        return False
    if after.text == b",":
        return source.language.has_text_macros and definition.kind in ("function", "method")
    if source.language.has_text_macros:
        is_closed = last.text == b"}" or after.text.startswith(b"#")
        return not is_closed or after.text in (b"{", b"catch")
    if after.start < definition.end_byte:
        return True
    if b"\n" not in source.data[definition.end_byte : after.start]:
        return source.has_fault(definition.end_byte, after.end)
    begins_line = not source.data[source.line_start(definition.start_byte) : definition.start_byte].strip()
    is_deeper = begins_line and source.indent(after.start) > source.indent(definition.start_byte)
    return (is_deeper or after.text == b"{") and source.has_fault(definition.start_byte, after.end)
