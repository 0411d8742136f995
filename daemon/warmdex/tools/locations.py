"""Reads locations as agents write them, or paste them from other replies."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

_MAX_COLONS = 5
_LINES = r"L?(\d{1,9})(?:(?: ?[-\u2013] ?|\.\.)L?(\d{1,9}))?"
_LEADING_LINES = re.compile(rf"{_LINES}(?![\w.-])")
_LIST_OF_LINES = re.compile(rf"{_LINES}(?:, ?{_LINES})+")
_NAME_AND_LINES = re.compile(rf".*\S \(?{_LINES}\)?")
_GREP_HIT = re.compile(r"\d+ in .* (\d{1,9})-(\d{1,9})")
_PATH_END = re.compile(r":|#(?=L\d)|$")


class Lines(NamedTuple):
    start: int
    end: int


class Location(NamedTuple):
    path: str
    target: Lines | int | str  # a range, the code around a line, a definition's name, or "" for the whole file


def parse(texts: Sequence[str], is_file: Callable[[str], bool]) -> Iterator[Location]:
    """Read `path:10-20`, `path:10`, `path:Name`, `path` and `path: one 10-20, Other.two 30-40`.

    What a reply puts after a location, such as its kind and name or a line of code, is ignored.
    """
    path = ""
    for line in (line for text in texts for line in text.split("\n")):
        if not (line := line.strip().strip("`").removesuffix(",")):
            continue
        if path and ":" not in line and _NAME_AND_LINES.fullmatch(line) and not is_file(line):
            rest = line  # a list of one file's definitions, split at its commas
        else:
            path, rest = _split(line, is_file)
        for target in _targets(rest):
            yield Location(path, target)


def _split(text: str, is_file: Callable[[str], bool]) -> tuple[str, str]:
    """Split a text into its path and the rest. Either may hold colons."""
    ends = [found.start() for found in islice(_PATH_END.finditer(text), _MAX_COLONS)]
    end = next((end for end in ends if is_file(text[:end])), ends[0])
    return text[:end], text[end:].lstrip(":#").strip()


def _targets(text: str) -> list[Lines | int | str]:
    if hit := _GREP_HIT.fullmatch(text):
        return [_lines(hit)]
    if not _LIST_OF_LINES.fullmatch(text) and (leading := _LEADING_LINES.match(text)):
        return [_lines(leading)]
    targets: list[Lines | int | str] = []
    for item in filter(None, map(str.strip, text.split(","))):
        found = re.fullmatch(_LINES, item) or _NAME_AND_LINES.fullmatch(item)
        targets.append(_lines(found) if found else item)
    return targets or [""]


def _lines(found: re.Match[str]) -> Lines | int:
    return Lines(int(found[1]), int(found[2])) if found[2] else int(found[1])
