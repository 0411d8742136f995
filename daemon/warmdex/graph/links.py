"""A file's uses, each joined to the definitions that it means."""

from msgspec import Struct

from warmdex.graph.calls import Site
from warmdex.graph.project import Project, TooDeepError
from warmdex.graph.resolver import Resolver
from warmdex.model.expressions import SUPER, THIS, Name, Plain
from warmdex.model.facts import CALL, KEYWORD, NONE, Access, Use, UseKind, sensed
from warmdex.model.span import Span
from warmdex.model.values import (
    MISSING,
    UNKNOWN,
    Body,
    Doubt,
    Function,
    Many,
    Node,
    Resolution,
    Target,
    Typed,
    Values,
    either,
)

Kinds = tuple[UseKind, ...]  # empty means all


class Link(Struct, array_like=True, frozen=True, gc=False):
    """A use, with what it means."""

    line: int
    span: Span  # of the name
    kind: UseKind
    access: Access
    user: Node  # the innermost definition around it, or else the file
    targets: tuple[Node, ...]  # what it surely means; a construction means the type and its constructor
    overloads: tuple[Target, ...]  # which definitions of those nodes it can mean
    doubt: Doubt
    is_bare: bool  # whether it cannot mean a member: it has no receiver, or only an import's module
    through: tuple[Body, ...]  # the receiver's types, where an object of a derived type may stand in
    alias: str


class Linker:
    def __init__(self, project: Project, resolver: Resolver) -> None:
        self._project = project
        self._resolver = resolver

    def links(self, path: str, name: str, only: Kinds = ()) -> list[Link]:
        facts, modules = self._project.facts(path), self._resolver.modules(path)
        found = []
        bare_may_be_member = modules.members_in_scope or modules.has_macros
        for use in facts.uses_of(name):
            if only and use.kind not in only:
                continue
            resolution, receivers = self._resolve(path, name, use)
            user = Node(path, facts.definitions[use.user].name if use.user != NONE else "")
            through = tuple(it.body for it in receivers if isinstance(it, Typed) and it.form in ("instance", "subtype"))
            is_bare = (not use.receiver or use.kind == "import") and not bare_may_be_member
            found.append(
                Link(
                    line=use.line,
                    span=use.span,
                    kind=use.kind,
                    access=use.access,
                    user=user,
                    targets=resolution.nodes,
                    overloads=resolution.targets,
                    doubt=resolution.doubt,
                    is_bare=is_bare,
                    through=through,
                    alias=use.alias,
                )
            )
        return found

    def _resolve(self, path: str, name: str, use: Use) -> tuple[Resolution, Values]:
        resolver = self._resolver
        names = [sensed(name, sense) for sense in use.senses] or [name]
        try:
            if use.kind == "override" and use.receiver in (None, SUPER, THIS):
                body = resolver.type_around(path, use.scope)
                member = self._body_of(Target(Node(path, ""), use.user))
                is_default = use.receiver is THIS
                return Resolution(
                    resolver.overridden(body, names[0], member, is_default=is_default) if body else ()
                ), ()
            receivers = resolver.evaluate(path, use.scope, use.start, use.receiver).values if use.receiver else ()
            if KEYWORD in use.senses:
                return resolver.keyword(receivers, names[0]), ()
            if any(isinstance(it, Many | Plain) for it in receivers) and resolver.modules(path).extends_any_type:
                receivers += UNKNOWN.values
            resolutions = [
                resolver.member_at(path, use.scope, use.start, receivers, it)
                if use.receiver
                else resolver.evaluate(path, use.scope, use.start, Name(it))
                for it in names
            ]
            resolution = either([it for it in resolutions if it.targets] or resolutions)
            if not use.receiver and resolution.targets and resolver.modules(path).members_in_scope:
                receivers = resolver.objects_around(path, use.scope)  # a bare name may reach an override too
            if use.kind == "call":
                resolution = self._called(path, use, resolution)
            return resolution, resolver.within_bounds(receivers)
        except TooDeepError:
            return UNKNOWN, ()

    def _called(self, path: str, use: Use, callee: Resolution) -> Resolution:
        """Keeps the overloads that the arguments fit, and adds what a call of a type or an object runs."""
        site = Site(path, use.scope, use.start, use.arguments) if use.arguments else None
        targets = self._fitting(callee, site)
        if callee.targets and not targets and not self._resolver.calls.choose(callee.values, site):
            return MISSING
        types = tuple(value for value in callee.values if isinstance(value, Typed) and value.form == "type")
        if types and (constructor := self._resolver.modules(path).constructor):
            targets += self._fitting(self._resolver.member(types, constructor), site)
        if objects := tuple(it for it in callee.values if isinstance(it, Typed) and it.form == "instance"):
            targets += self._fitting(self._resolver.member(objects, CALL), site)
        return callee._replace(targets=targets)

    def _fitting(self, callee: Resolution, site: Site | None) -> tuple[Target, ...]:
        chosen = self._resolver.calls.choose(callee.values, site)
        ruled_out = {it.body for it in callee.values if isinstance(it, Function) and it not in chosen}
        return tuple(it for it in callee.targets if self._body_of(it) not in ruled_out) if ruled_out else callee.targets

    def _body_of(self, target: Target) -> Body | None:
        path = target.node.path
        body = self._project.facts(path).definitions[target.definition].body if target.definition != NONE else NONE
        return None if body == NONE else Body(path, body)
