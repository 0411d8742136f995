"""Finds tests that share words with a definition's name.

That is the only trace of a call made through a template, a command or `getattr`.
"""

import math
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
        self._by_file: dict[str, dict[Node, set[str]]] = {}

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
            test: own & wanted
            for path in sorted(paths)
            if self._graph.has_time_for(path)
            for test, own in self._words_in(path).items()
        }
        for some in dict.fromkeys(frozenset(own) for own in shared.values() if own):
            tests = [test for test, own in shared.items() if own >= some]
            yield from (Step(test, "shares words", GUESS_PENALTY + math.log2(len(tests)) / 2) for test in tests)

    def _words_in(self, path: str) -> dict[Node, set[str]]:
        if path not in self._by_file:
            lines, found = self._graph.text(path).split("\n"), {}
            for test in self._suite.tests_in(path):
                if definition := self._outlines.definition(test):
                    found[test] = _words("\n".join(lines[definition.start_line - 1 : definition.end_line]))
                elif not test.name:
                    found[test] = _words("\n".join(lines))
            self._by_file[path] = found
        return self._by_file[path]


def _words(text: str) -> set[str]:
    return {word for token in set(words.tokens(text)) for word in words.split(token) if len(word) >= _MIN_LETTERS}
