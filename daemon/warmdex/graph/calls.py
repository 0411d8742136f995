"""What a call does: which overload it runs, what that takes, and what it returns."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from warmdex.graph import generics
from warmdex.graph.evaluator import Evaluator
from warmdex.graph.generics import Given
from warmdex.graph.inheritance import Inheritance
from warmdex.graph.project import CycleError
from warmdex.languages.module_system import ModuleSystem
from warmdex.model import signatures
from warmdex.model.expressions import EXPECTED, THIS, Arguments, Expression, Member, Plain, Written
from warmdex.model.facts import CALL, NONE, TRAILING, Parameter
from warmdex.model.values import UNKNOWN, Body, Function, Many, Module, Opaque, Typed, Value, Values, Variable, distinct

# How badly an argument fits a parameter: 0 is exactly, and each base or conversion on the way adds 1.
_AS_ANYTHING = 100
_BY_CONVERSION = 200
_NOT_AT_ALL = 1000


class Site(NamedTuple):
    """A call's arguments, and where they are evaluated."""

    path: str
    scope: int
    at: int
    arguments: Arguments


class Calls:
    def __init__(self, evaluator: Evaluator, inheritance: Inheritance) -> None:
        self._evaluator = evaluator
        self._project = evaluator.project
        self._inheritance = inheritance

    def functions(self, value: Value) -> Values:
        """The functions that a call of this value may run."""
        if not isinstance(value, Typed):
            return (value,)
        name = CALL if value.form == "instance" else self._evaluator.modules(value.body.path).constructor
        return self._evaluator.member((value,), name).values

    def choose(self, candidates: Values, site: Site | None) -> Values:
        """Drops the overloads that the arguments rule out, which may be all of them."""
        if site is None:
            return candidates
        modules = self._evaluator.modules(site.path)
        if modules.has_overloads:
            return self._fitting(candidates, site, modules)
        if not modules.has_overload_signatures or len(candidates) < 2:
            return candidates
        by_function: dict[Hashable, list[Value]] = {}
        for it in candidates:
            by_function.setdefault(self._described_by(it) if isinstance(it, Function) else it, []).append(it)
        # A call that fits no signature still runs the function.
        return tuple(it for group in by_function.values() for it in self._fitting(tuple(group), site, modules) or group)

    def _described_by(self, signature: Function) -> Hashable:
        """What the signatures of one function have in common."""
        path, scope = signature.body.path, self._project.scope(*signature.body)
        name = self._project.facts(path).definitions[scope.definition].name if scope.definition != NONE else ""
        return path, scope.parent, name, signature.owner

    def _fitting(self, candidates: Values, site: Site, modules: ModuleSystem) -> Values:
        functions = [it for it in candidates if isinstance(it, Function)]
        takers = {it: self._takers(it, site) for it in functions}
        fitting = {function: taken for function, taken in takers.items() if taken is not None}
        chosen = self._best(fitting, site, modules) if len(fitting) > 1 else list(fitting)
        return tuple(it for it in candidates if not isinstance(it, Function) or it in chosen)

    def results(self, function: Function, site: Site | None = None) -> Values:
        scope = self._project.scope(*function.body)

        def read() -> Values:
            path, returns = function.body.path, scope.returns
            found = (self._evaluator.evaluate(path, number, at, it) for it, number, at in returns if it != THIS)
            return distinct(value for resolution in found for value in resolution.values)

        try:
            values = self._project.remember(("results", function.body), read) if scope.returns else UNKNOWN.values
        except CycleError:
            return UNKNOWN.values
        values = self._specialised(values, function, site)
        if all(it != THIS for it, _, _ in scope.returns):
            return values
        if function.owner:
            return distinct((function.owner, *values))
        return distinct((*self._evaluator.evaluate(*function.body, scope.start, THIS).values, *values))

    def constructed(self, type_: Typed, site: Site | None) -> Typed:
        """The object that a call of a type makes. Its constructor's arguments may tell its type arguments."""
        variables = self._inheritance.type_parameters(type_.body) if site and not type_.arguments else ()
        given: Given = {}
        if site and variables:
            for constructor in self.choose(self.functions(type_), site):
                if isinstance(constructor, Function):
                    self._infer(constructor, site, given)
        inferred = tuple(generics.substitute(it, given) for it in variables) if given else ()
        return Typed(type_.body, "instance", type_.arguments or inferred)

    def parameter(self, function: Function, place: int | str, site: Site | None) -> Values:
        """What a function takes at a position or under a keyword."""
        taker = signatures.taking(self._project.scope(*function.body).parameters, place)
        if site and (isinstance(place, int) or place == TRAILING) and (takers := self._takers(function, site)):
            places = [*range(len(site.arguments.positional)), *(keyword for keyword, _ in site.arguments.keywords)]
            taker = takers[places.index(place)]
        if taker is None:
            return UNKNOWN.values
        return self._specialised(self._declared(function.body, taker), function, site, reads_closures=False)

    def on_receiver(self, extensions: Sequence[Function], receiver: Value) -> list[Function]:
        """The extensions that surely take this receiver and fit it best, with the type arguments that it gives them."""
        if isinstance(receiver, Typed):
            receiver = Typed(receiver.body, "instance", receiver.arguments)
        found: dict[Function, int] = {}
        for function in extensions:
            taker = next(it for it in self._project.scope(*function.body).parameters if it.passing == "receiver")
            declared = _single(self._declared(function.body, taker))
            actual, bound = (self._evaluator.within_bounds((it,))[0] for it in (receiver, declared))
            is_bounded = isinstance(declared, Variable) and bound is not Opaque.UNKNOWN
            cost = self._cost(actual, bound if is_bounded else declared, self._evaluator.modules(function.body.path))
            if cost is not None and cost < _BY_CONVERSION:
                given, seen = dict(function.given), receiver
                if isinstance(declared, Typed) and isinstance(actual, Typed):
                    seen = self._inheritance.as_ancestor(actual, declared.body)
                generics.match(declared, seen, given)
                found[Function(function.body, function.owner, tuple(given.items()))] = cost
        return [function for function, cost in found.items() if cost == min(found.values())]

    def have_one_signature(self, first: Body, second: Body) -> bool:
        """Whether two functions may take the same types, as an override does, or a prototype and its definition."""
        lists = [
            [it for it in self._project.scope(*body).parameters if it.passing != "receiver"] for body in (first, second)
        ]
        if len(lists[0]) != len(lists[1]):
            return False
        return all(
            (one.keyword == other.keyword or "keyword" not in (one.passing, other.passing))
            and _may_be_equal(_single(self._declared(first, one)), _single(self._declared(second, other)))
            for one, other in zip(*lists, strict=True)
        )

    def _specialised(
        self, values: Values, function: Function, site: Site | None, reads_closures: bool = True
    ) -> Values:
        if not any(map(generics.is_open, values)):
            return values
        given = self._inheritance.given_by(function.owner, *function.body) if function.owner else {}
        given |= function.given
        if site:
            self._infer(function, site, given, reads_closures)
        return generics.substitute_all(values, given)

    def _infer(self, function: Function, site: Site, given: Given, reads_closures: bool = True) -> None:
        """Adds what the arguments tell of the type variables. A closure whose parameters are asked for is not read."""
        for taker, argument in zip(self._takers(function, site) or (), site.arguments.values, strict=False):
            if isinstance(argument, Written) and not reads_closures:
                continue
            for pattern in filter(generics.is_open, self._declared(function.body, taker)):
                actual = self._value(site, argument)
                if isinstance(pattern, Typed) and isinstance(actual, Typed):
                    actual = self._inheritance.as_ancestor(actual, pattern.body)
                if isinstance(actual, Function) and not isinstance(pattern, Variable):
                    if isinstance(expected := _single(self.functions(pattern)), Function):
                        generics.match(_single(self.results(expected)), _single(self.results(actual)), given)
                else:
                    generics.match(pattern, actual, given)

    def _best(self, fitting: dict[Function, list[Parameter]], site: Site, modules: ModuleSystem) -> list[Function]:
        """The overloads that no other beats. With an argument of unknown type, none beats another."""
        actual = [self._value(site, it) for it in site.arguments.values]
        costs: dict[Function, list[int | None]] = {}
        for function, takers in fitting.items():
            declared = (_single(self._declared(function.body, it)) for it in takers)
            costs[function] = [
                self._cost_of_having(written.name, type_, site)
                if isinstance(written, Member) and written.of is EXPECTED
                else self._cost(value, type_, modules)
                for written, value, type_ in zip(site.arguments.values, actual, declared, strict=True)
            ]
        possible = {function: cost for function, cost in costs.items() if _NOT_AT_ALL not in cost} or costs
        for function, cost in possible.items():
            cost.append(self._looseness(function, fitting[function]))
        return [it for it in possible if not any(_beats(other, possible[it]) for other in possible.values())]

    def _cost_of_having(self, member: str, declared: Value, site: Site) -> int | None:
        """For an argument that names a member of its parameter's type. A library's type may have any."""
        if self._evaluator.member_at(site.path, site.scope, site.at, (declared,), member).targets:
            return 0
        return (
            _NOT_AT_ALL if isinstance(declared, Typed) and self._project.scope(*declared.body).kind == "type" else None
        )

    def _cost(self, actual: Value, declared: Value, modules: ModuleSystem) -> int | None:
        """None if it cannot be told."""
        if isinstance(declared, Variable):
            return _AS_ANYTHING
        if isinstance(actual, Opaque | Variable | Module) or isinstance(declared, Opaque):
            return None
        if isinstance(actual, Many) and isinstance(declared, Many) and actual.collection and declared.collection:
            items = self._cost(actual.item, declared.item, modules)
            return items if items == _NOT_AT_ALL else self._cost(actual.collection, declared.collection, modules)
        actual, declared = _library_type(actual), _library_type(declared)
        if isinstance(declared, Plain) and declared.is_open and declared.name not in modules.top_types:
            if isinstance(actual, Typed) and actual.form == "instance":
                return self._as_library_type(actual, declared, modules)
            if not isinstance(actual, Plain):
                return None
            if actual.is_open and declared.name not in (actual.name, *modules.conversions.get(actual.name, ())):
                return None  # a library's bases are not known
        if isinstance(actual, Plain) and isinstance(declared, Plain):
            passes_for = (actual.name, *modules.conversions.get(actual.name, ()))
            if declared.name in passes_for:
                return passes_for.index(declared.name)
        elif isinstance(actual, Typed) and isinstance(declared, Typed):
            if actual.form == "type":
                return None
            if declared.body in (lineage := self._inheritance.lineage(actual.body)):
                return lineage.index(declared.body)
        elif isinstance(actual, Many) and isinstance(declared, Many):
            return self._cost(actual.item, declared.item, modules)
        elif isinstance(actual, Function) and isinstance(declared, Function):
            counts = [len(self._project.scope(*it.body).parameters) for it in (actual, declared)]
            return 0 if counts[0] == counts[1] else _BY_CONVERSION
        elif isinstance(actual, Function | Typed) and not isinstance(declared, Plain):
            return None  # an interface may be a function's type, and a class a collection
        if isinstance(declared, Plain) and declared.name in modules.top_types:
            return _AS_ANYTHING - 1
        return _BY_CONVERSION if modules.converts_objects else _NOT_AT_ALL

    def _as_library_type(self, actual: Typed, declared: Plain, modules: ModuleSystem) -> int | None:
        """An object of the workspace's is of a library's type only by way of a base outside the workspace."""
        lineage = self._inheritance.lineage(actual.body)
        outside = [it for body in lineage for it in self._inheritance.bases(body) if not isinstance(it, Typed)]
        costs = [self._cost(it, declared, modules) for it in outside]
        if known := [it for it in costs if it is not None and it < _AS_ANYTHING]:
            return len(lineage) + min(known)
        return None if outside else _NOT_AT_ALL

    def _looseness(self, function: Function, takers: list[Parameter]) -> int:
        """Among overloads that fit equally, the one that needs neither a default nor a rest parameter wins."""
        parameters = self._project.scope(*function.body).parameters
        if any(it.passing == "rest" for it in parameters):
            return 2
        return int(any(it not in takers and it.passing != "receiver" for it in parameters))

    def _takers(self, function: Function, site: Site) -> list[Parameter] | None:
        return signatures.matched(self._project.scope(*function.body).parameters, site.arguments)

    def _declared(self, body: Body, parameter: Parameter) -> Values:
        """The type of one argument for this parameter."""
        bindings = self._project.scope(*body).names.get(parameter.name)
        values = self._evaluator.bound(body.path, bindings[0]).values if bindings else UNKNOWN.values
        if parameter.passing == "rest":
            return tuple(it.item if isinstance(it, Many) else Opaque.UNKNOWN for it in values)
        return values

    def _value(self, site: Site, argument: Expression) -> Value:
        return _single(self._evaluator.evaluate(site.path, site.scope, site.at, argument).values)


def _single(values: Values) -> Value:
    return values[0] if len(values) == 1 else Opaque.UNKNOWN


def _library_type(value: Value) -> Value:
    return value.collection or value if isinstance(value, Many) else value


def _beats(one: Sequence[int | None], other: Sequence[int | None]) -> bool:
    """Compares the costs of two overloads, the last of which only breaks a tie. Nothing beats an exact fit."""
    pairs = []
    for first, second in zip(one[:-1], other[:-1], strict=True):
        if first is not None and second is not None:
            pairs.append((first, second))
        elif first == 0:
            pairs.append((0, 1))
        else:
            return False
    if all(first == second for first, second in pairs):
        return (one[-1] or 0) < (other[-1] or 0)
    return all(first <= second for first, second in pairs)


def _may_be_equal(one: Value, other: Value) -> bool:
    if isinstance(one, Variable) or isinstance(other, Variable):
        return True
    if isinstance(one, Typed) and isinstance(other, Typed):
        return one.body == other.body
    if isinstance(one, Many) and isinstance(other, Many):
        return one.collection == other.collection and _may_be_equal(one.item, other.item)
    return type(one) is type(other) and (not isinstance(one, Plain) or one == other)
