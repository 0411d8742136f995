"""Chooses which lines of a hit to show."""

from collections.abc import Sequence
from typing import NamedTuple

from warmdex.search.query import Query
from warmdex.text import terms, words
from warmdex.text.clipping import WIDTH, clip


class Line(NamedTuple):
    number: int
    text: str


def choose(lines: Sequence[Line], anchors: tuple[int, int], query: Query, count: int) -> list[Line]:
    """The anchors, then lines that add words of the query, then what follows the first anchor, `count` at most."""
    asked = set(query.terms)
    matched = {line: asked.intersection(terms.of_text(line.text)) for line in lines if line.text.strip()}
    chosen = [line for line in matched if line.number in anchors]
    seen: set[int] = set().union(*(matched.pop(line) for line in chosen))
    while len(chosen) < count and matched:
        line = max(matched, key=lambda it: (len(matched[it] - seen), len(matched[it]), it.number > anchors[0]))
        if not matched[line] and len(chosen) >= max(count - 2, 1):
            break
        chosen.append(line)
        seen |= matched.pop(line)
    return [Line(number, clip(text.rstrip(), _first_match(text, asked))) for number, text in sorted(chosen)]


def _first_match(text: str, asked: set[int]) -> int:
    if len(text) <= WIDTH:
        return 0
    found = {token: len(asked.intersection(terms.of_text(token))) for token in dict.fromkeys(words.tokens(text))}
    return max(text.find(max(found, key=found.__getitem__)), 0) if found else 0
