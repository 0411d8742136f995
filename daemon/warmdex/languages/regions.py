"""Code that is embedded in a file of another language, its host.

A host's folder has a `regions.py` with `find(source, language) -> Embedded`, which raises `UnparsableError` for a
malformed file. All the regions of a file are read as one program.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from warmdex.languages.registry import LANGUAGES
from warmdex.model.span import Span

_NOT_A_LINE_FEED = re.compile(rb"[^\n]")


class Embedded(NamedTuple):
    language: str
    regions: list[Span]
    fillers: Sequence[tuple[int, bytes]] = ()  # what the parser must see at some offsets outside the regions


class Code(NamedTuple):
    language: str
    source: bytes
    regions: list[Span]
    host: str = ""  # the language of the file, if the code is embedded


def code_in(source: bytes, language: str) -> Code:
    """What there is to parse in a file. A host's own text is blanked, so that offsets and lines stay the file's."""
    host = LANGUAGES[language].load("regions") if language in LANGUAGES else None
    if host is None:
        return Code(language, source, [])
    embedded: Embedded = host.find(source, language)
    code = bytearray(_NOT_A_LINE_FEED.sub(b" ", source))
    for region in embedded.regions:
        code[region.start : region.end] = source[region.start : region.end]
    for position, filler in embedded.fillers:
        code[position : position + len(filler)] = filler
    return Code(embedded.language, bytes(code), embedded.regions, language)


def separated(language: str, regions: list[Span]) -> Embedded:
    """Puts a semicolon between the regions, since two on one line would read as one statement."""
    return Embedded(language, regions, [(region.start - 1, b";") for region in regions[1:]])
