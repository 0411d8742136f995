"""Inheritance: a type's ancestors and descendants, and the members that it inherits and overrides."""

from functools import partial

from warmdex.graph import summaries
from warmdex.graph.context import Context
from warmdex.graph.link_index import LinkIndex
from warmdex.graph.summaries import Heading
from warmdex.model.values import Body, Node, Typed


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
            for link in self._links.sure(parent, ("subclass", "import")):
                if link.kind == "subclass" and link.user.name and link.user not in seen:
                    seen.add(link.user)
                    found.append(link.user)
        return found[1:]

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
