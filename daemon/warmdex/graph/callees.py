"""What a definition calls, and what may run in its place."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from warmdex.graph.callbacks import Callbacks
from warmdex.graph.context import Context
from warmdex.graph.implementations import Implementations
from warmdex.graph.link_index import LinkIndex
from warmdex.graph.links import Link
from warmdex.languages.registry import family_of, language_of
from warmdex.model.values import Node
from warmdex.parsing.content import CALLABLE_KINDS, TYPE_KINDS

_MAX_NAMESAKES = 3  # a call of an unknown receiver says little about a name that has more definitions


class Callee(NamedTuple):
    node: Node
    line: int  # of the first use that leads to it
    how: Literal["called", "named", "override", "callback", "namesake"]
    through: Node | None = None  # the member or the variable that is called, if this may run in its place

    @property
    def is_sure(self) -> bool:
        return self.how in ("called", "named")


class CalleeList(NamedTuple):
    callees: list[Callee]  # the sure ones first, then by line
    unresolved: list[str]  # names that are called, and have too many definitions to list


class Callees:
    def __init__(
        self, context: Context, links: LinkIndex, implementations: Implementations, callbacks: Callbacks
    ) -> None:
        self._context = context
        self._project = context.project
        self._links = links
        self._implementations = implementations
        self._callbacks = callbacks

    def of(self, node: Node, overloads: Collection[int] = ()) -> CalleeList:
        """Covers the definitions inside it too. A function that is only named, to be called later, counts."""
        key = ("callees", node, tuple(overloads))
        return self._context.answer(key, lambda: self._find(node, overloads), CalleeList([], []), node.path)

    def _find(self, node: Node, overloads: Collection[int]) -> CalleeList:
        found: list[Callee] = []
        unresolved = []
        for name, link in self._links_in(node, overloads):
            found += self._reached(link)
            if link.kind == "call" and link.doubt and not link.targets:
                namesakes = self._namesakes(name, node.path)
                if len(namesakes) > _MAX_NAMESAKES:
                    unresolved.append(name)
                else:
                    found += [Callee(it, link.line, "namesake") for it in namesakes]
        first: dict[Node, Callee] = {}
        for callee in sorted(found, key=lambda it: (not it.is_sure, it.line)):
            first.setdefault(callee.node, callee)
        return CalleeList(list(first.values()), list(dict.fromkeys(unresolved)))

    def _links_in(self, node: Node, overloads: Collection[int]) -> list[tuple[str, Link]]:
        outline = self._context.cache.documents[node.path].outline()
        inside: set[int] = set()
        for index, definition in enumerate(outline):
            is_own = index in overloads if overloads else definition.qualified_name == node.name
            if is_own or definition.parent in inside:
                inside.add(index)
        facts = self._project.facts(node.path)
        starts = {(name, use.start) for index in inside for name, use in facts.uses_in(index)}
        links = ((name, it) for name in {name for name, _ in starts} for it in self._links.in_file(node.path, name))
        return sorted((it for it in links if (it[0], it[1].span.start) in starts), key=lambda it: (it[1].span, it[0]))

    def _reached(self, link: Link) -> Iterator[Callee]:
        for target in link.targets if link.kind in ("call", "other") and link.access != "write" else ():
            kinds = {self._project.scope(*body).kind for body in self._project.bodies(target)}
            if not target.name or (link.kind != "call" and "function" not in kinds):
                continue
            yield Callee(target, link.line, "called" if link.kind == "call" else "named")
            if link.kind == "call" and self._holds_a_value(target):
                yield from (Callee(it, link.line, "callback", target) for it in self._callbacks.stored_in(target))
            if link.through and "type" not in kinds:
                overrides = (it for it in self._implementations.of(target) if self._may_stand_in(it, target, link))
                yield from (Callee(it, link.line, "override", target) for it in overrides)

    def _holds_a_value(self, node: Node) -> bool:
        """A field with a function's type has a scope too, so only the outline tells it from a method."""

        def find(path: str) -> set[str]:
            outline = self._context.cache.documents[path].outline(with_implicit=True)
            return {it.qualified_name for it in outline if it.kind not in CALLABLE_KINDS | TYPE_KINDS}

        return node.name in self._context.of_content(node.path, "values", find)

    def _may_stand_in(self, override: Node, target: Node, link: Link) -> bool:
        """Whether the receiver can be of the override's type. That of a sibling class cannot."""
        resolver = self._context.resolver
        owners = [it for body in self._project.bodies(override) if (it := resolver.type_around(*body))]
        if not owners or override in self._implementations.implicit(target):
            return True
        return any(not set(resolver.lineage(owner)).isdisjoint(link.through) for owner in owners)

    def _namesakes(self, name: str, user: str) -> list[Node]:
        family, documents = family_of(language_of(user)), self._context.cache.documents
        paths = [path for path in self._project.defining(name) if family_of(language_of(path)) == family]
        outlines = ((path, documents[path].outline()) for path in paths[: _MAX_NAMESAKES + 1])
        found = (Node(path, it.qualified_name) for path, outline in outlines for it in outline if it.name == name)
        return list(dict.fromkeys(found))
