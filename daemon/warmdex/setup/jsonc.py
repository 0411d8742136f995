"""Edits JSON, with or without comments, by splicing its text: every byte outside the edit stays as it was.

Comments and trailing commas are blanked out in a copy of equal length, so `json` does the parsing and its offsets hold.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")
_TOKEN_START = re.compile(r"[^\s,:]")
_COMMA = re.compile(r"\s*,")
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
_DECODER = json.JSONDecoder()

Keys = Sequence[str | int]


class _Child(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    plain = _strict_json(text)
    return json.loads(plain) if plain.strip() else {}


def put(text: str, keys: Keys, value: Any) -> str:
    """Replace or add a value in a container that exists. An index past the end appends."""
    if not _strict_json(text).strip():
        if text and not text.endswith("\n"):
            text += "\n"
        text += "{}\n"
    opening, children, closing = _container(text, keys[:-1])
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[0] if (found := _FIRST_INDENT.search(text)) else "  "
    is_inline = bool(children) and "\n" not in text[opening:closing]
    indent = _indent_at(text, children[-1].start) if children else _indent_at(text, opening) + step
    written = json.dumps(value, indent=None if is_inline else step).replace("\n", newline + indent)
    if old := _last_named(children, keys[-1]):
        return text[: old.value_start] + written + text[old.end :]

    label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
    added = (" " if is_inline else newline + indent) + label + written
    # Insert after any comment at the end of the container, which belongs to the item before it.
    at = len(text[:closing].rstrip())
    if not children:
        return text[:at] + added + newline + _indent_at(text, opening) + text[closing:]
    end = children[-1].end
    if _COMMA.match(_blank(_COMMENT, text), end):
        return f"{text[:at]}{added},{text[at:]}"
    return f"{text[:end]},{text[end:at]}{added}{text[at:]}"


def remove(text: str, keys: Keys) -> str:
    opening, children, closing = _container(text, keys[:-1])
    child, bare = _last_named(children, keys[-1]), _blank(_COMMENT, text)
    assert child
    own_comma = _COMMA.match(bare, child.end)
    before = text[: child.start]
    after = text[child.end : own_comma.end() - 1] + text[own_comma.end() :] if own_comma else text[child.end :]
    if not before[opening + 1 :].strip() and after.lstrip() == text[closing:]:
        return text[: opening + 1] + text[closing:]
    if not own_comma and len(children) > 1:
        comma = bare.rindex(",", 0, child.start)
        before = before[:comma] + before[comma + 1 :]
    # Keep the line break before the item unless another follows, since it may end a `//` comment.
    return (before.rstrip() if after.startswith(("\r", "\n")) else before.rstrip(" \t")) + after


def _container(text: str, keys: Keys) -> tuple[int, list[_Child], int]:
    """Return the offset of a container's opening bracket, its children, and the offset of its closing bracket."""
    plain = _strict_json(text)
    opening = _next_token(plain, 0)
    for key in keys:
        child = _last_named(_children(plain, opening), key)
        assert child
        opening = child.value_start
    children = _children(plain, opening)
    return opening, children, _next_token(plain, children[-1].end if children else opening + 1)


def _children(plain: str, opening: int) -> list[_Child]:
    children: list[_Child] = []
    end = opening + 1
    while plain[start := _next_token(plain, end)] not in "]}":
        key, after_key = _DECODER.raw_decode(plain, start) if plain[opening] == "{" else (len(children), start)
        value_start = _next_token(plain, after_key)
        end = _DECODER.raw_decode(plain, value_start)[1]
        children.append(_Child(key, start, value_start, end))
    return children


def _last_named(children: list[_Child], key: str | int) -> _Child | None:
    """Return the child with this key. As in `json`, the last duplicate wins."""
    return next((child for child in reversed(children) if child.key == key), None)


def _next_token(plain: str, offset: int) -> int:
    found = _TOKEN_START.search(plain, offset)
    assert found
    return found.start()


def _indent_at(text: str, offset: int) -> str:
    found = _INDENT.match(text, text.rfind("\n", 0, offset) + 1)
    assert found
    return found[0]


def _strict_json(text: str) -> str:
    """Return strict JSON with the same offsets: comments and trailing commas become spaces."""
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
