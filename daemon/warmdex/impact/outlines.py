"""Looks up the definition of a graph node, with a bounded cache of outlines."""

from warmdex.graph.graph import Graph
from warmdex.lazy import cached_property
from warmdex.model.outline import Definition
from warmdex.model.values import Node
from warmdex.parsing.content import CALLABLE_KINDS, TYPE_KINDS

_MAX_DEFINITIONS = 30_000  # one call may visit every file, and the allocator does not give memory back


class _FileOutline:
    def __init__(self, definitions: list[Definition]) -> None:
        self.by_name = {definition.qualified_name: definition for definition in definitions}

    @cached_property
    def members(self) -> dict[str, list[Definition]]:
        by_container: dict[str, list[Definition]] = {}
        for definition in self.by_name.values():
            by_container.setdefault(definition.container, []).append(definition)
        return by_container


class Outlines:
    def __init__(self, graph: Graph) -> None:
        self._documents = graph.documents
        self._cache: dict[str, _FileOutline] = {}
        self._size = 0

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
        return [Node(node.path, it.qualified_name) for it in self.definitions_in(node)]

    def definitions_in(self, node: Node) -> list[Definition]:
        return self._outline(node.path).members.get(node.name, [])

    def _outline(self, path: str) -> _FileOutline:
        if (outline := self._cache.get(path)) is None:
            while self._size > _MAX_DEFINITIONS:
                self._size -= len(self._cache.pop(next(iter(self._cache))).by_name)
            document = self._documents.get(path)
            outline = self._cache[path] = _FileOutline(document.outline() if document else [])
            self._size += len(outline.by_name)
        return outline
