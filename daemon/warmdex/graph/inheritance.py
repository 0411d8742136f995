"""How a type is made up: its extensions, its bases, and the type arguments that it gives them."""

from collections.abc import Iterator, Sequence

from warmdex.graph import generics
from warmdex.graph.evaluator import Evaluator
from warmdex.graph.generics import Given
from warmdex.graph.project import CycleError
from warmdex.model.expressions import Expression, erased, last_name
from warmdex.model.facts import NONE, STATIC, STATIC_MIXIN, Binding, plain, sensed
from warmdex.model.values import Body, Opaque, Typed, Value, Values, Variable

_STATIC_SUFFIX = sensed("", STATIC)


class Inheritance:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._project = evaluator.project

    def lineage(self, body: Body) -> tuple[Body, ...]:
        """The type, then its ancestors in the workspace, in the order in which members are looked up."""

        def parents(child: Body) -> list[Body]:
            bases = (base for part in self.parts(child) for base in self.bases(part))
            return [base.body for base in bases if isinstance(base, Typed) and base.body != child]

        def linearise() -> tuple[Body, ...]:
            if (first := self.first_opening(body)) != body:
                return self.lineage(first)
            if not self._evaluator.modules(body.path).nearest_base_wins:
                bases = parents(body)
                return (body, *_merge([*map(self.lineage, bases), bases]))
            found = [body]
            for child in found:
                found += [base for base in dict.fromkeys(parents(child)) if base not in found]
            return tuple(found)

        return self._project.remember(("lineage", body), linearise)

    def first_opening(self, body: Body) -> Body:
        """The scope that stands for a type, which differs from this one only if it reopens a class."""
        return self._evaluator.modules(body.path).openings(body)[0]

    def parts(self, body: Body) -> Sequence[Body]:
        """A type's own scopes and its extensions."""

        def find() -> list[Body]:
            scope, modules = self._project.scope(*body), self._evaluator.modules(body.path)
            own: Sequence[Body] = ()
            if scope.kind == "extension":  # it stands for a library's type
                name = plain(last_name(scope.bases[0]))
            elif scope.definition == NONE:
                return [body]
            else:
                own = modules.openings(body)
                name = self._project.facts(body.path).definitions[scope.definition].name.rpartition(".")[2]
            return [*own] + [
                Body(path, number)
                for path in modules.extending(body.path, name)
                for number in self._project.facts(path).extensions.get(name, ())
                if body in self._extended(Body(path, number))
            ]

        return self._project.remember(("parts", body), find)

    def declared(self, body: Body, name: str) -> list[tuple[str, Binding]]:
        """The bindings of a name in a type and its extensions, each with its file."""
        found: list[tuple[str, Binding]] = []
        for path, number in self.parts(body):
            if bindings := self._project.scope(path, number).names.get(name):
                found += [(path, it) for it in bindings]
        if not found and name.endswith(_STATIC_SUFFIX):
            return self._mixed_in(body, name.removesuffix(_STATIC_SUFFIX))
        return found

    def bases(self, part: Body) -> Values:
        """Without their type arguments, since those may name a member of the type itself."""
        bases = self._project.scope(*part).bases
        values = tuple(value for base in bases for value in self._at_head(part, erased(base)))
        return tuple(dict.fromkeys(self._evaluator.within_bounds(values)))

    def type_around(self, path: str, number: int) -> Body | None:
        part = self._part_around(path, number)
        if part is None or self._project.scope(*part).kind == "type":
            return part and self.first_opening(part)
        return next(iter(self._extended(part)), None)

    def type_parameters(self, body: Body) -> Values:
        """An instance of each type parameter of a type or a function."""
        scope, found = self._project.scope(*body), []
        for parameter in scope.type_parameters:
            values = self._evaluator.evaluate(*body, scope.start, parameter).values
            variable = next((it for it in values if isinstance(it, Variable)), None)
            found.append(Variable(variable.path, variable.scope, variable.declared, False) if variable else None)
        return tuple(it or Opaque.UNKNOWN for it in found)

    def given_by(self, receiver: Typed, path: str, number: int) -> Given:
        """What the type variables around a scope stand for, in a member that is reached through this receiver."""
        given: Given = {}
        try:
            if (part := self._part_around(path, number)) and (pattern := self._own_type(part)) and pattern.arguments:
                generics.match(pattern, self.as_ancestor(receiver, pattern.body), given)
        except CycleError:
            return {}
        return given

    def as_ancestor(self, value: Typed, ancestor: Body) -> Value:
        """The same object, seen as one of its type's ancestors, with the type arguments that this gets."""
        if value.body == ancestor:
            return value
        found = self._ancestors(value.body).get(ancestor)
        if found is None:
            return Opaque.UNKNOWN
        return generics.substitute(found, generics.pair(self.type_parameters(value.body), value.arguments))

    def _mixed_in(self, body: Body, name: str) -> list[tuple[str, Binding]]:
        """The bindings of a member in the last of a type's static mixins that has it."""
        for path, binding in reversed(self.declared(body, STATIC_MIXIN)):
            for mixin in self._evaluator.bound(path, binding).values:
                for ancestor in self.lineage(mixin.body) if isinstance(mixin, Typed) else ():
                    if found := self.declared(ancestor, name):
                        return found
        return []

    def _ancestors(self, body: Body) -> dict[Body, Typed]:
        """Each ancestor, with its type arguments in terms of this type's own parameters."""

        def find() -> dict[Body, Typed]:
            found = {body: Typed(body, "instance", self.type_parameters(body))}
            pending = [body]
            for child in pending:
                for part in self.parts(child):
                    given: Given = {}
                    generics.match(self._own_type(part) or Opaque.UNKNOWN, found[child], given)
                    for written in self._project.scope(*part).bases:
                        for base in generics.substitute_all(self._at_head(part, written), given):
                            if isinstance(base, Typed) and base.body not in found:
                                found[base.body] = Typed(base.body, "instance", base.arguments)
                                pending.append(base.body)
            return found

        return self._project.remember(("ancestors", body), find)

    def _own_type(self, part: Body) -> Typed | None:
        """The type as a part of it sees it: with its parameters, or as an extension's header writes it."""
        scope = self._project.scope(*part)
        if scope.kind == "type":
            return Typed(part, "instance", self.type_parameters(part))
        extended = next((it for it in self._at_head(part, scope.bases[0]) if isinstance(it, Typed)), None)
        return extended and Typed(extended.body, "instance", extended.arguments or self.type_parameters(extended.body))

    def _extended(self, extension: Body) -> list[Body]:
        """The type that an extension extends, or each of its variants if platforms define it differently."""
        written = erased(self._project.scope(*extension).bases[0])
        return [it.body for it in self._at_head(extension, written) if isinstance(it, Typed)]

    def _part_around(self, path: str, number: int) -> Body | None:
        while number != NONE:
            scope = self._project.scope(path, number)
            if scope.kind in ("type", "extension"):
                return Body(path, number)
            number = scope.parent
        return None

    def _at_head(self, part: Body, expression: Expression) -> Values:
        scope = self._project.scope(*part)
        return self._evaluator.evaluate(part.path, scope.parent, scope.start, expression).values


def _merge(lineages: list[Sequence[Body]]) -> Iterator[Body]:
    """C3 linearisation. Where no order satisfies all, the first base decides."""
    while lineages := [lineage for lineage in lineages if lineage]:
        heads = (lineage[0] for lineage in lineages)
        chosen = next((head for head in heads if not any(head in it[1:] for it in lineages)), lineages[0][0])
        yield chosen
        lineages = [[body for body in lineage if body != chosen] for lineage in lineages]
