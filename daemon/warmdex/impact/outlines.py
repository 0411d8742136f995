"""Looks up the definition of a graph node, with a bounded cache of outlines."""

from cachetools import FIFOCache

from warmdex.graph.graph import Graph
from warmdex.lazy import cached_property
from warmdex.model.outline import Definition
from warmdex.model.values import Node
from warmdex.parsing.content import CALLABLE_KINDS, TYPE_KINDS

_MAX_DEFINITIONS = 8000  # one call may visit every file, and the allocator does not give memory back


class _FileOutline:
    def __init__(self, path: str, definitions: list[Definition]) -> None:
        self.path = path
        self.by_name = {definition.qualified_name: definition for definition in definitions}

    @cached_property
    def members(self) -> dict[str, list[Node]]:
        by_container: dict[str, list[Node]] = {}
        for name, definition in self.by_name.items():
            by_container.setdefault(definition.container, []).append(Node(self.path, name))
        return by_container


class Outlines:
    def __init__(self, graph: Graph) -> None:
        self._documents = graph.documents
        # The size is capped so that a file with more definitions than the limit is still cached, alone.
        self._cache = FIFOCache[str, _FileOutline](
            _MAX_DEFINITIONS, getsizeof=lambda outline: min(len(outline.by_name), _MAX_DEFINITIONS)
        )

    def of(self, path: str) -> dict[str, Definition]:
        """Return a file's definitions by qualified name.

        If a name repeats the last definition wins, since overloads come before their implementation.
        """
        return self._outline(path).by_name

    def definition(self, node: Node) -> Definition | None:
        return self.of(node.path).get(node.name)

    def is_type(self, node: Node) -> bool:
        return (definition := self.definition(node)) is not None and definition.kind in TYPE_KINDS

    def overload(self, node: Node, index: int) -> Definition:
        return self._documents[node.path].outline()[index]

    def is_field(self, node: Node) -> bool:
        definition = self.definition(node)
        is_value = definition is not None and definition.kind not in TYPE_KINDS | CALLABLE_KINDS
        return is_value and self.is_type(node.owner)

    def enclosing(self, path: str, line: int) -> Node:
        """Return the innermost definition that contains a line, or else the file."""
        containing = (name for name, it in self.of(path).items() if it.start_line <= line <= it.end_line)
        return Node(path, max(containing, key=len, default=""))

    def members(self, node: Node) -> list[Node]:
        """Return the definitions directly inside a definition or a file."""
        return self._outline(node.path).members.get(node.name, [])

    def _outline(self, path: str) -> _FileOutline:
        try:
            return self._cache[path]
        except KeyError:
            definitions = self._documents[path].outline() if path in self._documents else []
            outline = self._cache[path] = _FileOutline(path, definitions)
            return outline
