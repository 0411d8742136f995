"""What a whole file depends on, worked out from its links."""

from collections import Counter
from collections.abc import Iterable, Mapping

from warmdex.graph.links import Link
from warmdex.graph.resolver import Resolver
from warmdex.languages.registry import is_resolved
from warmdex.model.values import Node


def imported_files(resolver: Resolver, path: str, links: Iterable[Link]) -> list[str]:
    """The files that this one's imports name, and those that define what it imports through them."""
    found = _imported_modules(resolver, path) + [it for link in links if link.kind == "import" for it in link.targets]
    return sorted({node.path for node in found} - {path})


def used(resolver: Resolver, path: str, links: Iterable[Link]) -> Mapping[Node, int] | None:
    """How often it uses each definition and module; None if its language's names are not resolved."""
    if not is_resolved(resolver.project.facts(path).language):
        return None
    targets = [node for link in links if link.kind != "declaration" for node in link.targets]
    return Counter(targets + _imported_modules(resolver, path))


def _imported_modules(resolver: Resolver, path: str) -> list[Node]:
    specifiers = resolver.project.facts(path).imports
    return [node for specifier in specifiers for node in resolver.imported(path, specifier).nodes]
