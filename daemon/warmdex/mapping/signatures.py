"""Shortens a definition to a one-line signature."""

import re
from collections.abc import Sequence

from warmdex.model.outline import Definition

_WIDTH = 110
_MAX_LINES = 20
_TRAILING_COMMENT = re.compile(r"\s(#|//)\s.*|\s/\*.*")
_BODY = re.compile(r"\s*(\{|\\|:)$|(?<=\))\s*\{.*")
_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")


def signature(lines: Sequence[str], definition: Definition) -> str:
    """Return the text from the line of the definition's name to where its brackets close."""
    text, first = "", definition.name_line - 1
    for line in lines[first : min(definition.end_line, first + _MAX_LINES)]:
        # In minified code, one line holds many definitions.
        start = max(line.find(definition.name), 0) if not text and len(line) > 4 * _WIDTH else 0
        text += " " + _TRAILING_COMMENT.sub("", line[start : start + 4 * _WIDTH])
        if text.count("(") + text.count("[") <= text.count(")") + text.count("]"):
            break
    text = _BODY.sub("", _PADDING.sub("", " ".join(text.split())))
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"
