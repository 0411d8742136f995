"""Guesses what a file uses from its distinctive names, for languages whose names are not resolved."""

import re
from collections import defaultdict
from collections.abc import Sequence
from posixpath import dirname

from warmdex.graph.graph import Graph
from warmdex.languages.registry import family_of, language_of
from warmdex.model.values import Node

_MAX_DEFINERS = 4  # a header, and a definition for each of a few platforms
_TWO_WORDS = re.compile(r"[^\W_]_+[^\W_]|[a-z\d][A-Z]")


class Guesser:
    def __init__(self, graph: Graph, files: Sequence[str]) -> None:
        self._graph = graph
        self._files = files
        self._by_family: dict[str, dict[str, list[Node]]] = {}

    def used_by(self, path: str) -> dict[Node, float]:
        """Return a weight for each node that a file may use.

        An ambiguous name's weight is divided among its matches.
        """
        family = family_of(language_of(path))
        used: dict[Node, float] = {}
        definitions = self._definitions(family)
        for name in self._graph.names_used(path):
            matches = definitions.get(name, [])
            matches = [node for node in matches if node.path == path] or (
                matches if len(matches) <= _MAX_DEFINERS else []
            )
            matches = _nearest(path, matches)
            used.update((node, 1 / len(matches) ** 2) for node in matches)
        return used

    def _definitions(self, family: str) -> dict[str, list[Node]]:
        """Return a language family's definitions that have distinctive names, by name: the first in each file."""
        if family not in self._by_family:
            found = self._by_family[family] = defaultdict(list)
            for path in (path for path in self._files if family_of(language_of(path)) == family):
                for definition in self._graph.documents[path].outline():
                    name, kind = definition.name, definition.kind
                    if _is_distinctive(name, kind) and not (found[name] and found[name][-1].path == path):
                        found[name].append(Node(path, definition.qualified_name))
        return self._by_family[family]


def _is_distinctive(name: str, kind: str) -> bool:
    """Whether a name is unlikely to be a local variable's or a library's too, as `size` or `open` might be."""
    if kind in ("field", "variable"):
        return False
    return bool(_TWO_WORDS.search(name)) or (len(name) > 2 and name[0].isupper() and kind != "method")


def _nearest(path: str, nodes: list[Node]) -> list[Node]:
    """Return the nodes in the innermost folder around `path` that contains any."""
    while len(nodes) > 1 and (path := dirname(path)):
        if inside := [node for node in nodes if node.path.startswith(f"{path}/")]:
            return inside
    return nodes
