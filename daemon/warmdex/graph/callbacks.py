"""Functions that are stored in a field or a variable, and called through it.

One is stored by a write, or by passing it to a function that writes its parameter there, as a setter does.
A constructor is taken to store a parameter in the field of its name, since many languages do so without a write.
"""

from collections.abc import Iterator

from warmdex.graph.context import Context
from warmdex.graph.link_index import LinkIndex
from warmdex.graph.links import Link
from warmdex.model import signatures
from warmdex.model.expressions import Expression, bare_name, last_name
from warmdex.model.facts import NONE, Parameter, Use, plain
from warmdex.model.values import Body, Function, Node


class Callbacks:
    def __init__(self, context: Context, links: LinkIndex) -> None:
        self._context = context
        self._project = context.project
        self._links = links

    def stored_in(self, holder: Node) -> list[Node]:
        """The functions that a field or a variable may hold. A closure counts as the definition around it."""

        def find() -> list[Node]:
            found = list(self._passed_for(self._constructor(holder.owner), holder.plain_name))
            for write in self._links.sure(holder):
                if write.access == "write" and (use := self._use_of(write, holder.plain_name)) and use.assigned:
                    found += self._functions(write.user.path, use, use.assigned)
                    found += self._passed_for(write.user, plain(bare_name(use.assigned)))
            return list(dict.fromkeys(found))

        return self._context.answer(("stored in", holder), find, [], holder.path)

    def holders_of(self, function: Node) -> list[Node]:
        """The fields and variables that may hold a function."""

        def find() -> list[Node]:
            reads = (it for it in self._links.sure(function) if it.kind == "other" and it.access == "read")
            users = dict.fromkeys(it.user for it in reads)
            holders = dict.fromkeys(it for user in users for it in self._written_by(user, function.plain_name))
            return [it for it in holders if function in self.stored_in(it)]

        return self._context.answer(("holders", function), find, [], function.path)

    def _written_by(self, user: Node, name: str, *, follows_calls: bool = True) -> Iterator[Node]:
        """Where a definition stores a value of this name, itself or through one call."""
        facts = self._project.facts(user.path)
        definitions = [index for index, it in enumerate(facts.definitions) if it.name == user.name] or [NONE]
        for used, use in (it for index in definitions for it in facts.uses_in(index)):
            if use.assigned and plain(last_name(use.assigned)) == name:
                yield from self._targets(user.path, used, use)
            elif follows_calls and use.arguments and name in map(plain, map(last_name, use.arguments.values)):
                for callee in self._targets(user.path, used, use):
                    for parameter, argument in self._pairs(self._project.bodies(callee), use):
                        if plain(last_name(argument)) == name:
                            yield from self._written_by(callee, plain(parameter.name), follows_calls=False)
                            if callee == self._constructor(callee.owner):
                                yield Node(callee.path, f"{callee.owner.name}.{plain(parameter.name)}")

    def _constructor(self, owner: Node) -> Node:
        return Node(owner.path, f"{owner.name}.{self._context.modules(owner.path).constructor}")

    def _passed_for(self, setter: Node, parameter_name: str) -> Iterator[Node]:
        """The functions that callers pass for a parameter."""
        bodies = self._project.bodies(setter)
        if not any(plain(it.name) == parameter_name for body in bodies for it in self._project.scope(*body).parameters):
            return
        # A constructor is called by its type's name.
        for named in (setter, setter.owner) if setter.owner.name else (setter,):
            for link in self._links.sure(named):
                if setter in link.targets and (use := self._use_of(link, named.plain_name)):
                    for parameter, argument in self._pairs(bodies, use):
                        if plain(parameter.name) == parameter_name:
                            yield from self._functions(link.user.path, use, argument)

    def _pairs(self, bodies: list[Body], call: Use) -> Iterator[tuple[Parameter, Expression]]:
        for body in bodies:
            if call.arguments and (takers := signatures.matched(self._project.scope(*body).parameters, call.arguments)):
                yield from zip(takers, call.arguments.values, strict=True)

    def _functions(self, path: str, use: Use, value: Expression) -> Iterator[Node]:
        resolution = self._context.resolver.evaluate(path, use.scope, use.start, value)
        if not any(isinstance(it, Function) for it in resolution.values):
            yield from self._named_after(path, use, plain(last_name(value)))
        elif resolution.targets:
            yield from resolution.nodes
        elif not last_name(value) and use.user != NONE:  # a closure
            yield self._user(path, use)

    def _named_after(self, path: str, use: Use, name: str) -> list[Node]:
        """The functions that a name's next use means. Its link has tried each sense, and an expression has only one."""
        later = (it for it in self._links.in_file(path, name) if it.span.start > use.start) if name else ()
        link = min(later, key=lambda it: it.span, default=None)
        if link is None or link.kind != "other" or link.user.name != self._user(path, use).name:
            return []
        bodies = ((it, body) for it in link.targets for body in self._project.bodies(it))
        return [it for it, body in bodies if self._project.scope(*body).kind == "function"]

    def _user(self, path: str, use: Use) -> Node:
        return Node(path, "" if use.user == NONE else self._project.facts(path).definitions[use.user].name)

    def _targets(self, path: str, name: str, use: Use) -> list[Node]:
        return [it for link in self._links.in_file(path, name) if link.span == use.span for it in link.targets]

    def _use_of(self, link: Link, name: str) -> Use | None:
        return next((it for it in self._project.facts(link.user.path).uses_of(name) if it.span == link.span), None)
