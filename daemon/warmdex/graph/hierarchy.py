"""Inheritance: a type's ancestors and descendants, and the members that it inherits and overrides."""

from functools import partial
from typing import NamedTuple

from warmdex.graph import summaries
from warmdex.graph.context import Context
from warmdex.graph.link_index import LinkIndex
from warmdex.graph.links import Link
from warmdex.graph.summaries import Heading
from warmdex.model.facts import NONE
from warmdex.model.span import Span
from warmdex.model.values import Body, Node, Typed


class Conformance(NamedTuple):
    """A base that a type gets outside its definition, as in `impl Pet for Cat` or `extension Cat: Pet`."""

    extension: Node  # the owner of its members, which is no definition unless the type is in the same file
    line: int
    type: Node | None  # None for a library's


class Hierarchy:
    def __init__(self, context: Context, links: LinkIndex) -> None:
        self._context = context
        self._project = context.project
        self._resolver = context.resolver
        self._links = links
        self._headings: dict[str, dict[str, Heading | None] | None] = {}

    def bases(self, member: Node) -> list[Node]:
        """The members of ancestors that this one overrides, nearest first."""
        links = self._links.in_file(member.path, member.plain_name)
        overrides = (link for link in links if link.kind == "override" and link.user == member)
        return list(dict.fromkeys(target for link in overrides for target in link.targets))

    def heading(self, node: Node) -> Heading:
        """A definition's decorators and bases. Where links are ready, this reads no facts."""
        context = self._context
        if node.path not in self._headings:
            self._headings[node.path] = context.linked.headings(node.path) if context.linked.has(node.path) else None
        if (ready := self._headings[node.path]) is not None and (found := ready.get(node.name, Heading())):
            return found
        return context.guarded(node.path, partial(summaries.heading, self._resolver, node), Heading())

    def ancestors(self, node: Node) -> list[Node]:
        """A type's ancestors, in the order in which its members are looked up."""
        return list(self.heading(node).ancestors)

    def descendants(self, node: Node) -> list[Node]:
        """The types derived from this one, however far down."""
        found: list[Node] = self._context.answer(("descendants", node), partial(self._descendants, node), [])
        return list(found)

    def _descendants(self, node: Node) -> list[Node]:
        found = [node]
        seen = {node}
        for parent in found:
            for link in self._as_base(parent):
                conformance = self._conformance(link)
                child = conformance.type if conformance else link.user
                if child and child.name and child not in seen:
                    seen.add(child)
                    found.append(child)
        return found[1:]

    def conformances(self, node: Node) -> list[Conformance]:
        """The extensions that give a type this base, or one that is derived from it."""

        def find() -> list[Conformance]:
            links = (link for base in (node, *self.descendants(node)) for link in self._as_base(base))
            return list(dict.fromkeys(filter(None, map(self._conformance, links))))

        is_possible = self._context.modules(node.path).extensions_add_bases
        return self._context.answer(("conformances", node), find, [], node.path) if is_possible else []

    def _as_base(self, node: Node) -> list[Link]:
        return [link for link in self._links.sure(node, ("subclass", "import")) if link.kind == "subclass"]

    def _conformance(self, base: Link) -> Conformance | None:
        """None if this base stands in a type's own definition."""
        context, path = self._context, base.user.path
        if not context.modules(path).extensions_add_bases:
            return None
        find = partial(self._conformances_in, path)
        found: dict[Span, Conformance] = context.about_file(context.cache.by_file, path, "conformances", find, {})
        return found.get(base.span)

    def _conformances_in(self, path: str) -> dict[Span, Conformance]:
        """By the place of each base's name. An extension's header is a block of its own, around the extension."""
        facts, found = self._project.facts(path), {}
        extensions = ((name, number) for name, numbers in facts.extensions.items() for number in numbers)
        by_header = {self._project.scope(path, number).parent: (name, number) for name, number in extensions}
        for use in (it for uses in facts.all_uses().values() for it in uses) if by_header else ():
            if use.kind == "subclass" and use.scope in by_header:
                name, number = by_header[use.scope]
                qualified = name if use.user == NONE else f"{facts.definitions[use.user].name}.{name}"
                extended = self._resolver.type_around(path, number)
                found[use.span] = Conformance(Node(path, qualified), use.line, extended and self.node_of(extended))
        return found

    def inherited(self, node: Node, name: str) -> list[Node]:
        """The members of this plain name that a type inherits."""

        def find() -> list[Node]:
            return [it for body in self._project.bodies(node) for it in self._resolver.inherited(body, name)]

        return self._context.guarded(node.path, find, [])

    def types_reaching(self, member: Node, among: set[Body]) -> set[Body]:
        """Those of these declared types through which a call may reach this member.

        These are the ancestors of every type that has it. For a mixin's member, they include its users' other bases.
        Where there are overloads, a type that has it is left out: a call on that means it, or has chosen another.
        """
        bodies, lineage, owner = self._project.bodies, self._resolver.lineage, self._owner(member)

        def lineage_if_inherited(body: Body) -> tuple[Body, ...]:
            resolution = self._resolver.member((Typed(body, "instance"), Typed(body, "type")), member.plain_name)
            return lineage(body) if member in resolution.nodes else ()

        def ancestors() -> list[Body]:
            """Those of its own type, which may have no name."""
            types = bodies(owner) + [it for body in bodies(member) if (it := self._resolver.type_around(*body))]
            return [it for body in types if self._project.scope(*body).kind == "type" for it in lineage(body)[1:]]

        # A member that is added from outside its type's body, as in a Rust `impl`, is known by what it overrides.
        found = {body for base in self.bases(member) for body in bodies(self._owner(base))}
        if found:
            found.update(self._context.guarded(member.path, ancestors, []))
        having: set[Body] = set()
        has_overloads = self._context.modules(member.path).has_overloads
        for type_ in (owner, *self.descendants(owner)):
            # A base class may have thousands of descendants, and few of them could change the answer.
            undecided = among.intersection(self.heading(type_).lineage)
            if type_ == owner or (undecided if has_overloads else undecided - found):
                for body in bodies(type_):
                    inheriting: tuple[Body, ...] = self._context.guarded(
                        body.path, partial(lineage_if_inherited, body), ()
                    )
                    found.update(inheriting)
                    having.update(inheriting[:1])
        return among & (found - having if has_overloads else found)

    def _owner(self, member: Node) -> Node:
        """A member may be defined in another file than its type."""
        if self._project.bodies(member.owner):
            return member.owner
        types = (self._resolver.type_around(*body) for body in self._project.bodies(member))
        return next((node for body in types if body and (node := self.node_of(body))), member.owner)

    def node_of(self, body: Body) -> Node | None:
        return summaries.node_of(self._project, body)
