"""What stands in for a type or a member: subtypes, overrides, and types that fit an interface without naming it."""

from collections.abc import Collection, Iterator

from warmdex.graph.context import Context
from warmdex.graph.hierarchy import Hierarchy
from warmdex.graph.link_index import LinkIndex
from warmdex.model.facts import NONE, plain
from warmdex.model.values import Body, Function, Node, Opaque, Resolution, Typed


class Implementations:
    def __init__(self, context: Context, links: LinkIndex, hierarchy: Hierarchy) -> None:
        self._context = context
        self._project = context.project
        self._resolver = context.resolver
        self._links = links
        self._hierarchy = hierarchy

    def of(self, node: Node) -> list[Node]:
        """The types derived from a type, or the overrides of a member, however far down."""

        def find() -> list[Node]:
            if any(self._project.scope(*body).kind == "type" for body in self._project.bodies(node)):
                declared = self._hierarchy.descendants(node)
            else:
                declared = [link.user for link in self._links.sure(node, ("override",)) if link.kind == "override"]
            return list(dict.fromkeys([*declared, *self.implicit(node)]))

        return self._context.answer(("implementations", node), find, [], node.path)

    def implicit(self, node: Node, without: Collection[str] = ()) -> list[Node]:
        """For an interface, the types that have its members; for one of those, their namesakes.

        The members named in `without` need not be there. Where a type must name its interfaces, only a member that it
        inherits can be implicit.
        """

        def find() -> list[Node]:
            if not self._resolver.modules(node.path).has_structural_types:
                return self._inherited(node)
            if interface := self._interface(node):
                return [it for body in self._fitting(interface, without) if (it := self._hierarchy.node_of(body))]
            interface = self._interface(node.owner)
            fitting = self._fitting(interface, without) if interface else []
            members = (it for body in fitting for it in self._member(body, node.plain_name).nodes)
            return [it for it in dict.fromkeys(members) if it != node]

        return self._context.answer(("implicit", node, frozenset(without)), find, [], node.path)

    def interfaces_reaching(self, member: Node) -> set[Body]:
        """The interfaces through which a call may reach this member, though its type does not name them."""
        if not self._resolver.modules(member.path).has_structural_types:
            return set()
        declared = (it for it in self._required(member.plain_name) if it != member)
        owners = [it.owner for it in declared if member in self.implicit(it) or self._may_implement(member, it)]
        derived = [it for owner in owners for it in (owner, *self._hierarchy.descendants(owner))]
        return {body for it in derived for body in self._project.bodies(it)}

    def _may_implement(self, member: Node, required: Node) -> bool:
        """Whether a method fits, and its type has a library's base, which may supply the rest of the interface."""
        resolver, name = self._resolver, member.plain_name
        return any(
            self._has(owner, name, self._member(interface, name))
            for owner in self._owners(member)
            if any(self._has_unknown_base(it) for it in resolver.lineage(owner))
            for interface in self._project.bodies(required.owner)
        )

    def _has_unknown_base(self, body: Body) -> bool:
        scope = self._project.scope(*body)
        bases = (self._resolver.evaluate(body.path, scope.parent, scope.start, it).values for it in scope.bases)
        return any(isinstance(value, Opaque) for values in bases for value in values)

    def _inherited(self, required: Node) -> list[Node]:
        """The members that an interface's implementers take from a base or a mixin, which does not name it itself."""
        interface = self._interface(required.owner) if required.owner.name else None
        if interface is None:
            return []
        resolver, signatures = self._resolver, self._project.bodies(required)
        has_overloads = resolver.modules(required.path).has_overloads
        keys = [key for key in self._project.scope(*interface).names if plain(key) == required.plain_name]
        heirs = (body for it in self._hierarchy.descendants(required.owner) for body in self._project.bodies(it))
        members = dict.fromkeys(it for heir in heirs for key in keys for it in self._member(heir, key).nodes)

        def implements(member: Node) -> bool:
            owners = self._project.bodies(member.owner)
            if not owners or any(interface in resolver.lineage(it) for it in owners) or self._interface(member.owner):
                return False
            pairs = [(one, other) for one in signatures for other in self._project.bodies(member)]
            return not (has_overloads and pairs) or any(resolver.calls.have_one_signature(*it) for it in pairs)

        return list(filter(implements, members))

    def _fitting(self, interface: Body, without: Collection[str]) -> list[Body]:
        scopes = [self._project.scope(*body) for body in self._resolver.lineage(interface)]
        keys = (key for scope in scopes for key in scope.names if key not in scope.optional)
        members = {key: self._member(interface, key) for key in keys if plain(key) not in without}
        required = {key: member for key, member in members.items() if member.targets}
        methods = [key for key, member in required.items() if _functions(member)]
        if not methods:  # nearly any type has the fields of some interface
            return []
        rarest = plain(min(methods, key=lambda it: len(self._project.defining(plain(it)))))
        owners = dict.fromkeys(
            body for it in self._namesakes(rarest, self._project.defining(rarest)) for body in self._owners(it)
        )
        named = [node for body in owners if (node := self._hierarchy.node_of(body)) and not self._interface(node)]
        candidates = dict.fromkeys(it for node in named for it in (node, *self._hierarchy.descendants(node)))
        bodies = (body for node in candidates for body in self._project.bodies(node))
        return [body for body in bodies if all(self._has(body, key, member) for key, member in required.items())]

    def _has(self, body: Body, name: str, required: Resolution) -> bool:
        found, fits = self._member(body, name), self._resolver.calls.have_one_signature
        if not _functions(required) or not _functions(found):
            return bool(found.targets)
        if self._resolver.modules(body.path).has_loose_signatures:
            fits = self._can_stand_in
        return any(fits(one, other) for one in _functions(required) for other in _functions(found))

    def _can_stand_in(self, first: Body, second: Body) -> bool:
        """Whether the second function needs no more arguments than callers of the first may pass."""
        offered, taken = (self._project.scope(*it).parameters for it in (first, second))
        needed = sum(it.passing == "position" and not it.is_optional for it in taken)
        return any(it.passing == "rest" for it in offered) or needed <= sum(it.passing != "receiver" for it in offered)

    def _required(self, name: str) -> list[Node]:
        """The members of interfaces that have this name."""

        def find() -> list[Node]:
            paths = [path for path in self._project.defining(name) if self._interfaces_in(path)]
            return [it for it in self._namesakes(name, paths) if self._interface(it.owner)]

        return self._context.answer(("required", name), find, [])

    def _namesakes(self, name: str, paths: list[str]) -> Iterator[Node]:
        for path in self._context.visit(paths, table={}, key=None):
            names = (it.name for it in self._project.facts(path).definitions if it.name.endswith(f".{name}"))
            yield from (Node(path, it) for it in dict.fromkeys(names))

    def _owners(self, method: Node) -> list[Body]:
        """A method may be defined outside its type, even in another file."""
        return [it for body in self._project.bodies(method) if (it := self._resolver.type_around(*body))]

    def _interface(self, node: Node) -> Body | None:
        if not (indexes := self._interfaces_in(node.path).get(node.name)):
            return None
        symbols = self._project.facts(node.path).definitions
        return next((Body(node.path, symbols[it].body) for it in indexes if symbols[it].body != NONE), None)

    def _interfaces_in(self, path: str) -> dict[str, list[int]]:
        """A file's interfaces by name, each as its indexes in the outline."""

        def find(_: str) -> dict[str, list[int]] | None:
            found: dict[str, list[int]] = {}
            for index, definition in enumerate(self._context.cache.documents[path].outline()):
                if definition.kind == "interface":
                    found.setdefault(definition.qualified_name, []).append(index)
            return found or None

        return self._context.of_content(path, "interfaces", find) or {}

    def _member(self, body: Body, name: str) -> Resolution:
        return self._resolver.member((Typed(body, "instance"),), name)


def _functions(member: Resolution) -> list[Body]:
    return [it.body for it in member.values if isinstance(it, Function)]
