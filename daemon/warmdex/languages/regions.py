"""Code that is embedded in a file of another language, its host.

A host's folder has a `regions.py` with `find(source) -> tuple[str, list[Span]]`: the embedded language, and where its
code stands. All the regions of a file are read as one program.
"""

import re
from typing import NamedTuple

from warmdex.languages.registry import LANGUAGES
from warmdex.model.span import Span

_NOT_A_LINE_FEED = re.compile(rb"[^\n]")


class Code(NamedTuple):
    language: str
    source: bytes
    regions: list[Span]


def code_in(source: bytes, language: str) -> Code:
    """What there is to parse in a file. A host's own text is blanked, so that offsets and lines stay the file's."""
    host = LANGUAGES[language].load("regions") if language in LANGUAGES else None
    if host is None:
        return Code(language, source, [])
    embedded, regions = host.find(source)
    code = bytearray(_NOT_A_LINE_FEED.sub(b" ", source))
    for region in regions:
        code[region.start : region.end] = source[region.start : region.end]
    return Code(embedded, bytes(code), regions)
