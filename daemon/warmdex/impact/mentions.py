"""Finds tests that share words with a definition's name.

That is the only trace of a call made through a template, a command or `getattr`.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from warmdex.graph.graph import Graph
from warmdex.impact.outlines import Outlines
from warmdex.impact.suite import Suite
from warmdex.impact.users import GUESS_PENALTY, Step
from warmdex.model.values import Node
from warmdex.text import words
from warmdex.workspace.roles import Role, role_of

_MIN_LETTERS = 3
_MAX_FILES = 40  # a word in more test files than this is too common to be useful


class Mentions:
    def __init__(self, graph: Graph, outlines: Outlines, suite: Suite) -> None:
        self._graph = graph
        self._outlines = outlines
        self._suite = suite

    def of(self, node: Node) -> Iterator[Step]:
        """Yield a guessed step to each test that shares words with the node's name. Rarer words cost less."""
        if role_of(node.path) == Role.TEST:
            return
        name = node.owner.plain_name if node.plain_name.startswith("__") else node.plain_name
        wanted = _words(name)
        paths: set[str] = set()
        for word in wanted:
            holders = [path for path in self._graph.mentioning(word) if path in self._suite.files]
            paths.update(holders if len(holders) <= _MAX_FILES else ())
        shared = {
            test: own
            for path in sorted(paths)
            if self._graph.has_time_for(path)
            for test, own in self._words_in(path, wanted).items()
        }
        for some in dict.fromkeys(frozenset(own) for own in shared.values()):
            tests = [test for test, own in shared.items() if own >= some]
            yield from (Step(test, "shares words", GUESS_PENALTY + math.log2(len(tests)) / 2) for test in tests)

    def _words_in(self, path: str, wanted: set[str]) -> dict[Node, set[str]]:
        """Return the tests of a file that have any of these words, each with those that it has."""
        text = self._graph.text(path)
        folded, lines, by_line = text.casefold(), text.split("\n"), {}
        for number in sorted({number for word in wanted for number in _lines_holding(folded, word)}):
            if own := _words(lines[number - 1]) & wanted:
                by_line[number] = own
        numbers, found = list(by_line), {}
        for test in self._suite.tests_in(path) if numbers else ():
            if definition := self._outlines.definition(test):
                inside = numbers[
                    bisect_left(numbers, definition.start_line) : bisect_right(numbers, definition.end_line)
                ]
            else:
                inside = [] if test.name else numbers
            if inside:
                found[test] = {word for number in inside for word in by_line[number]}
        return found


def _lines_holding(text: str, part: str) -> Iterator[int]:
    number, start = 1, 0
    while (found := text.find(part, start)) >= 0:
        yield (number := number + text.count("\n", start, found))
        if (start := text.find("\n", found)) < 0:
            return


def _words(text: str) -> set[str]:
    return {word for token in set(words.tokens(text)) for word in words.split(token) if len(word) >= _MIN_LETTERS}
