"""Shortens a definition to a one-line signature."""

import re
from collections.abc import Sequence

from warmdex.model.outline import Definition

_WIDTH = 110
_MAX_LINES = 40
# A quote that a word follows starts one of Rust's lifetimes, and ends no string.
_STRING = r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'(?!\w))"""
_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)|(?<![^\s(,])(?://|#(?![\w\[])|--(?!\S)).*"
_STRING_OR_COMMENT = re.compile(f"({_STRING})|{_COMMENT}")
_BODY = re.compile(r"\s*(\{|\\|:)$|(?<=\))\s*\{.*")
_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])| (?=,)")

_DELIMITER = re.compile(rf"{_STRING}|(?P<body>(?<![:=|&<,]) \{{)|[()\[\]{{}};]")
_OPENER = re.compile(r"( do| =>?|,)$")
_VALUE = re.compile(r"\s*:?=.*|^,.*")  # or the next name of the same declaration
_VALUE_KINDS = ("field", "variable", "constant")
# Before a name: its owner or sigil, a receiver, or other code on the same line.
_NO_MODIFIER = re.compile(r"\S*[.:]$|[$@]$|\(.*\) $|.*[=;{}(].*|[^<\[]*,.*")
# These say no more than a definition's kind does.
_KEYWORDS = re.compile(
    r"\b(def|fn|fun|func|function|class|interface|struct|enum|trait|type|module|mod|var|let|const)\b"
)


def signature(lines: Sequence[str], definition: Definition) -> str:
    """Return the text from the line of the definition's name to where its brackets close, without comments."""
    return _shortened(_declaration(lines, definition))


def beside_name(lines: Sequence[str], definition: Definition) -> str:
    """Return what the signature adds to a kind and a name: what follows the name, then [what precedes it]."""
    text = _declaration(lines, definition)
    found = re.search(rf"(?<!\w){re.escape(definition.name)}(?!\w)", text)
    if not found or definition.kind in ("section", "test"):
        return ""
    before, after = text[: found.start()], _own_part(text[found.end() :])
    if before.endswith(("'", '"', "`", "[")):  # a quoted name is an argument or a label, and has no signature
        return ""
    if definition.kind in _VALUE_KINDS:
        after = _VALUE.sub("", after)
    after = _shortened(_OPENER.sub("", after).removesuffix(f" {definition.kind}"))
    before = " ".join(_NO_MODIFIER.sub("", _KEYWORDS.sub("", before)).split())
    return f"{after} [{_shortened(before)}]" if before else after


def _own_part(text: str) -> str:
    """Cut the text after a name where its body starts, its statement ends, or a bracket around it closes."""
    depth = 0
    for found in _DELIMITER.finditer(text):
        if not depth and (found["body"] or found[0] in ")]};"):
            return text[: found.start()].rstrip()
        depth += (found[0][-1] in "([{") - (found[0][-1] in ")]}")
    return text


def _declaration(lines: Sequence[str], definition: Definition) -> str:
    first = definition.name_line - 1
    pieces = lines[first : min(definition.end_line, first + _MAX_LINES)]
    if not pieces:
        return ""
    # In minified code, one line holds many definitions.
    start = max(pieces[0].find(definition.name), 0) if len(pieces[0]) > 4 * _WIDTH else 0
    pieces = [pieces[0][start : start + 4 * _WIDTH], *(line[: 4 * _WIDTH] for line in pieces[1:])]
    code = _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", "\n".join(pieces))
    text, depth = "", 0
    for line in code.split("\n"):
        text += f" {line}"
        bare = re.sub(_STRING, "", line)
        depth += bare.count("(") + bare.count("[") - bare.count(")") - bare.count("]")
        if depth <= 0:
            break
    return _BODY.sub("", _PADDING.sub("", " ".join(text.split())))


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"
