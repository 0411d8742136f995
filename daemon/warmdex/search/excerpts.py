"""Chooses which lines of a hit to show."""

import re
from collections.abc import Iterator, Sequence

from warmdex.search.query import Query, name_parts
from warmdex.text import terms, words
from warmdex.text.clipping import WIDTH, clip

_LINES_BY_RANK = (10, 6, 4, 3, 3)
_LINES_FURTHER_DOWN = 2
_SPARE_LINES = 2  # so many are shown only if they match
_SIGNATURE_SHARE = 0.7  # of a hit's lines, at most
_SURE_ROOT = 4  # letters
_COMMENT = re.compile(r"\s*(/\*+|\*|//+|#|--) \w")


class Excerpts:
    def __init__(self, query: Query) -> None:
        self._asked = set(query.terms)
        self._name = name_parts(query.text.rstrip("()"))[-1].lower() if query.kind == "symbol" else ""
        # Splitting a line into terms is slow, so that is only for roots that occur by chance, as `up` in `group`.
        roots = {terms.root(word): terms.of_query_token(word)[0] for word in query.words}
        self._roots = list(roots)
        self._sure_roots = {root: term for root, term in roots.items() if len(root) >= _SURE_ROOT}

    def choose(self, lines: Sequence[str], first: int, anchors: tuple[int, int], rank: int) -> list[tuple[int, str]]:
        """Returns numbered lines. The anchors are the lines of the definition's name and of a frame, or zero."""
        name_line, frame_line = anchors
        count = _LINES_BY_RANK[rank] if rank < len(_LINES_BY_RANK) else _LINES_FURTHER_DOWN
        text_of = {number: text for number, text in enumerate(lines, first) if text.strip()}
        chosen = {number for number in anchors if number in text_of}
        if frame_line in chosen:  # a trace's words are mostly noise, so the frame's neighbours are shown
            filling = sorted(text_of.keys() - chosen, key=lambda it: (abs(it - frame_line), it))
        else:
            chosen.update(self._head(text_of, name_line, count))
            self._add_matches(chosen, text_of, name_line, count)
            filling = sorted(text_of.keys() - chosen, key=lambda it: (it < name_line, it))
        is_short = len(text_of) <= count and rank < len(_LINES_BY_RANK)
        room = (count if is_short else max(count - _SPARE_LINES, 1)) - len(chosen)
        chosen.update(filling[: max(room, 0)])
        return [(it, clip(text_of[it].rstrip(), self._first_match(text_of[it]))) for it in sorted(chosen)]

    def _head(self, text_of: dict[int, str], name_line: int, count: int) -> list[int]:
        """Returns the rest of the signature if it fits, and the summary of a definition asked for by name."""
        rest = list(_rest_of_signature(text_of, name_line))
        is_asked = self._name and self._name in text_of.get(name_line, "").lower() and count > _SPARE_LINES
        summary = _summary(text_of, name_line, name_line + len(rest)) if is_asked else []
        return summary + rest if len(rest) + 1 <= count * _SIGNATURE_SHARE else summary

    def _add_matches(self, chosen: set[int], text_of: dict[int, str], name_line: int, count: int) -> None:
        """Adds matching lines to `chosen`, starting with those that bring the most new words of the query."""
        seen = set[int]().union(*(self._terms_in(text_of[number]) for number in chosen))
        # A name's parts, such as `to` and `json`, are on every other line, so they count only where it is missing.
        numbers = [number for number, text in text_of.items() if self._name in text.lower()] if self._name else []
        matched = {
            it: found for it in numbers or text_of if it not in chosen and (found := self._terms_in(text_of[it]))
        }
        while matched and len(chosen) < count:
            best = max(matched, key=lambda it: (len(matched[it] - seen), len(matched[it]), it > name_line))
            chosen.add(best)
            seen |= matched.pop(best)

    def _terms_in(self, text: str) -> set[int]:
        if not text.isascii():
            return self._asked & terms.of_text(text)
        if not (roots := list(filter(text.lower().__contains__, self._roots))):
            return set()
        if all(map(self._sure_roots.__contains__, roots)):
            return set(map(self._sure_roots.__getitem__, roots))
        return self._asked & terms.of_text(text)

    def _first_match(self, text: str) -> int:
        if len(text) <= WIDTH:
            return 0
        found = {token: len(self._terms_in(token)) for token in dict.fromkeys(words.tokens(text))}
        return max(text.find(max(found, key=found.__getitem__)), 0) if found else 0


def _rest_of_signature(lines: dict[int, str], name_line: int) -> Iterator[int]:
    """Yields the lines up to where the parenthesis that the name's line leaves open is closed."""
    depth, number = 0, name_line
    while number in lines and (depth := depth + lines[number].count("(") - lines[number].count(")")) > 0:
        if (number := number + 1) in lines:
            yield number


def _summary(lines: dict[int, str], name_line: int, signature_end: int) -> list[int]:
    """Returns the first line of a definition's docstring, or of the comment above it."""
    if lines.get(signature_end + 1, "").lstrip(" \tr").startswith('"""'):
        return [signature_end + 1]
    return [number for number, text in lines.items() if number < name_line and _COMMENT.match(text)][:1]
