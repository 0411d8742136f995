"""The places that declare a definition apart from it, such as a prototype in a header."""

from warmdex.graph.link_index import LinkIndex
from warmdex.graph.links import Link
from warmdex.languages.registry import traits_of
from warmdex.model.values import Node


class Declarations:
    def __init__(self, links: LinkIndex) -> None:
        self._links = links

    def of(self, node: Node) -> list[Link]:
        if not traits_of(node.path).has_prototypes:
            return []
        return self._links.of_name(node.plain_name, ("declaration",)).by_target.get(node, [])

    def variants(self, node: Node) -> list[Node]:
        """The other definitions that its declarations stand for, such as another platform's. They share its uses."""
        return sorted({target for link in self.of(node) for target in link.targets} - {node})
