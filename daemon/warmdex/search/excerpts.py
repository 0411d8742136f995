"""Chooses which lines of a hit to show."""

import re
from collections.abc import Sequence

from warmdex.search.query import Query
from warmdex.text import terms, words
from warmdex.text.clipping import WIDTH, clip

_LINES_BY_RANK = (10, 6, 4, 3, 3)
_LINES_FURTHER_DOWN = 2
_SPARE_LINES = 2  # so many are shown only if they match
_WORD_START = 3  # letters, which a word has in common with nearly all its other forms


class Excerpts:
    def __init__(self, query: Query) -> None:
        self._asked = set(query.terms)
        # Splitting a line into terms is slow, and most lines have none of these.
        starts = {word[:_WORD_START] for word in query.words}
        self._hint = re.compile("|".join(map(re.escape, sorted(starts))))

    def choose(self, lines: Sequence[str], first: int, anchors: tuple[int, int], rank: int) -> list[tuple[int, str]]:
        """Numbered lines: the anchors, then those that add words of the query, then what follows the first anchor."""
        count = _LINES_BY_RANK[rank] if rank < len(_LINES_BY_RANK) else _LINES_FURTHER_DOWN
        left = {number: text for number, text in enumerate(lines, first) if text.strip()}
        chosen = {number: left.pop(number) for number in anchors if number in left}
        seen = set[int]().union(*map(self._terms_in, chosen.values()))
        matched = {number: found for number, text in left.items() if (found := self._terms_in(text))}
        while matched and len(chosen) < count:
            best = max(matched, key=lambda it: (len(matched[it] - seen), len(matched[it]), it > anchors[0]))
            chosen[best] = left.pop(best)
            seen |= matched.pop(best)
        is_short = len(chosen) + len(left) <= count and rank < len(_LINES_BY_RANK)
        room = (count if is_short else max(count - _SPARE_LINES, 1)) - len(chosen)
        chosen |= sorted(left.items(), key=lambda line: line[0] < anchors[0])[: max(room, 0)]
        return [(number, clip(text.rstrip(), self._first_match(text))) for number, text in sorted(chosen.items())]

    def _terms_in(self, text: str) -> set[int]:
        if text.isascii() and not self._hint.search(text.lower()):
            return set()
        return self._asked.intersection(terms.of_text(text))

    def _first_match(self, text: str) -> int:
        if len(text) <= WIDTH:
            return 0
        found = {token: len(self._terms_in(token)) for token in dict.fromkeys(words.tokens(text))}
        return max(text.find(max(found, key=found.__getitem__)), 0) if found else 0
