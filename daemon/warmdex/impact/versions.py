"""Represents a version of a file as the text of each definition, so that moved code is not seen as edited."""

import os
from collections import Counter, defaultdict
from itertools import accumulate, groupby

from warmdex.model.outline import Definition
from warmdex.parsing.content import CALLABLE_KINDS, decode_outline
from warmdex.sync.contents import Contents
from warmdex.text import encoding
from warmdex.workspace import admission

TOP_LEVEL = ""  # the name for the code outside all definitions

Version = dict[str, bytes]
_Spans = list[tuple[int, int]]
_Order = dict[str | bytes, bool]  # member names and other lines' text, in order, each with whether it may move


def read_source(root: str, path: str, max_bytes: int) -> bytes | None:
    """Return a file's bytes: empty if it is missing, None if it is too large, not regular, or behind a link."""
    full = f"{root}/{path}"
    try:
        return admission.read(full, max_bytes)[0] if os.path.realpath(full) == full else None
    except FileNotFoundError:
        return b""
    except admission.SkippedError:
        return None


def version_of(contents: Contents, path: str, data: bytes) -> Version:
    """Map each definition's name to its text, with the comments above it and without nested definitions."""
    if not data:
        return {}
    text, outline, spans = _parse(contents, path, data)
    inside: dict[int, _Spans] = defaultdict(list)
    for definition, span in zip(outline, spans, strict=True):
        inside[definition.parent].append(span)
    version = {TOP_LEVEL: _without(text, (0, len(text)), inside[-1])}
    for index, (definition, span) in enumerate(zip(outline, spans, strict=True)):
        own = _without(text, span, inside[index]) if index in inside else text[span[0] : span[1]]
        version[definition.qualified_name] = version.get(definition.qualified_name, b"") + own
    return {name: own for name, own in version.items() if own or name}


def differing(one: Version, other: Version) -> list[str]:
    return [name for name in other | one if one.get(name) != other.get(name)]


def reordered(contents: Contents, path: str, old: bytes, new: bytes) -> list[str]:
    """Return the definitions (or TOP_LEVEL) whose contents were reordered.

    Only undecorated functions may swap freely.
    """
    if not old or not new:
        return []
    before, after = _orders(contents, path, old), _orders(contents, path, new)
    return [
        name
        for name in before
        if name in after and _runs(before[name], after[name]) != _runs(after[name], before[name])
    ]


def _orders(contents: Contents, path: str, data: bytes) -> dict[str, _Order]:
    text, outline, spans = _parse(contents, path, data)
    members = defaultdict(list)
    for definition, span in zip(outline, spans, strict=True):
        members[definition.parent].append((definition, span))
    orders = {}
    for parent, own in members.items():
        position, end = spans[parent] if parent >= 0 else (0, len(text))
        parts: list[tuple[str | bytes, bool]] = []
        for definition, span in own:
            parts += ((line.strip(), False) for line in text[position : span[0]].split(b"\n"))
            is_plain = definition.kind in CALLABLE_KINDS and definition.start_line == definition.name_line
            parts.append((definition.name, is_plain))
            position = max(position, span[1])
        parts += ((line.strip(), False) for line in text[position:end].split(b"\n"))
        counts = Counter(part for part, _ in parts)  # a repeated part cannot be tracked
        name = outline[parent].qualified_name if parent >= 0 else TOP_LEVEL
        orders[name] = {part: may_move for part, may_move in parts if part and counts[part] == 1}
    return orders


def _runs(order: _Order, other: _Order) -> list[object]:
    """Return the parts common to both orders, with each run of movable parts as a set."""
    runs = groupby((part for part in order if part in other), key=lambda part: order[part] and other[part])
    return [set(run) if may_move else list(run) for may_move, run in runs]


def _parse(contents: Contents, path: str, data: bytes) -> tuple[bytes, list[Definition], _Spans]:
    text = encoding.readable(data).encode()
    outline = decode_outline(contents.of_loose_file(path, data).outline)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    return text, outline, [_span(definition, line_starts) for definition in outline]


def _span(definition: Definition, line_starts: list[int]) -> tuple[int, int]:
    has_comment = definition.comment_line < definition.start_line
    return line_starts[definition.comment_line - 1] if has_comment else definition.start_byte, definition.end_byte


def _without(text: bytes, span: tuple[int, int], holes: _Spans) -> bytes:
    """Return the text of a span without the holes, and without blank lines, which come and go with the holes."""
    pieces, position = [], span[0]
    for start, end in holes:
        pieces.append(text[position:start])
        position = max(position, end)
    lines = b"\n".join([*pieces, text[position : span[1]]]).split(b"\n")
    return b"\n".join(line.rstrip() for line in lines if line.strip())
