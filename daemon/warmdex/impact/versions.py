"""A version of a file as the text of each of its definitions, so that moving one changes nothing."""

import os
from collections import defaultdict
from itertools import accumulate

from warmdex.index.contents import Contents
from warmdex.parsing.content import decode_outline
from warmdex.parsing.languages import LANGUAGES, language_of
from warmdex.parsing.outline import Definition
from warmdex.text import encoding
from warmdex.workspace import admission

TOP_LEVEL = ""  # the name of what stands outside all definitions

Version = dict[str, bytes]


def has_grammar(path: str) -> bool:
    return language_of(path) in LANGUAGES


def read_source(root: str, path: str, max_bytes: int) -> bytes | None:
    """Empty if the file is missing. None if it is too large, no regular file, or behind a link."""
    full = f"{root}/{path}"
    try:
        return admission.read(full, max_bytes)[0] if os.path.realpath(full) == full else None
    except FileNotFoundError:
        return b""
    except admission.SkippedError:
        return None


def version_of(contents: Contents, path: str, data: bytes) -> Version:
    """A definition's text includes the comments above it, and leaves out the definitions inside it."""
    if not data:
        return {}
    text = encoding.readable(data).encode()
    outline = decode_outline(contents.of_loose_file(path, data).outline)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    inside: dict[int, list[tuple[int, int]]] = defaultdict(list)
    spans = [_span(definition, line_starts) for definition in outline]
    for definition, span in zip(outline, spans, strict=True):
        inside[definition.parent].append(span)
    version = {TOP_LEVEL: _without(text, (0, len(text)), inside[-1])}
    for index, (definition, span) in enumerate(zip(outline, spans, strict=True)):
        own = _without(text, span, inside[index]) if index in inside else text[span[0] : span[1]]
        version[definition.qualified_name] = version.get(definition.qualified_name, b"") + own
    return {name: own for name, own in version.items() if own or name}


def differing(one: Version, other: Version) -> list[str]:
    return [name for name in other | one if one.get(name) != other.get(name)]


def _span(definition: Definition, line_starts: list[int]) -> tuple[int, int]:
    has_comment = definition.comment_line < definition.start_line
    return line_starts[definition.comment_line - 1] if has_comment else definition.start_byte, definition.end_byte


def _without(text: bytes, span: tuple[int, int], holes: list[tuple[int, int]]) -> bytes:
    """Blank lines go too, as they come and go with the holes."""
    pieces, position = [], span[0]
    for start, end in holes:
        pieces.append(text[position:start])
        position = max(position, end)
    lines = b"\n".join([*pieces, text[position : span[1]]]).split(b"\n")
    return b"\n".join(line.rstrip() for line in lines if line.strip())
