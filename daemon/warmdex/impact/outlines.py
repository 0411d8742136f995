"""Looks up the definition of a graph node, with a bounded cache of outlines."""

from warmdex.graph.graph import Graph
from warmdex.model.outline import Definition
from warmdex.model.values import Node
from warmdex.parsing.content import CALLABLE_KINDS, TYPE_KINDS

_MAX_DEFINITIONS = 8000  # one call may visit every file, and the allocator does not give memory back


class Outlines:
    def __init__(self, graph: Graph) -> None:
        self._size = 0
        self._documents = graph.documents
        self._by_path: dict[str, dict[str, Definition]] = {}
        self._members: dict[str, dict[str, list[Node]]] = {}

    def of(self, path: str) -> dict[str, Definition]:
        """Return a file's definitions by qualified name.

        If a name repeats the last definition wins, since overloads come before their implementation.
        """
        if path not in self._by_path:
            if self._size > _MAX_DEFINITIONS:
                self._by_path, self._members, self._size = {}, {}, 0
            outline = self._documents[path].outline() if path in self._documents else []
            self._size += len(outline)
            self._by_path[path] = {definition.qualified_name: definition for definition in outline}
        return self._by_path[path]

    def definition(self, node: Node) -> Definition | None:
        return self.of(node.path).get(node.name)

    def is_type(self, node: Node) -> bool:
        return (definition := self.definition(node)) is not None and definition.kind in TYPE_KINDS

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
        if node.path not in self._members:
            outline = self.of(node.path)
            by_container = self._members[node.path] = {}
            for name, definition in outline.items():
                by_container.setdefault(definition.container, []).append(Node(node.path, name))
        return self._members[node.path].get(node.name, [])
