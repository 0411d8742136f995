"""What a name or an expression means: scopes, imports, members and inheritance, alike for all languages.

Any method may raise `TooDeepError`; `links` turns that into a doubt.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from warmdex.graph.project import CycleError, Project
from warmdex.languages.module_system import ModuleSystem
from warmdex.languages.registry import LANGUAGES
from warmdex.model import expressions
from warmdex.model.expressions import (
    SUPER,
    THIS,
    AnyStep,
    Applied,
    Call,
    Expression,
    Head,
    Imported,
    ItemOf,
    ManyOf,
    Member,
    Name,
    ParameterOf,
    SuperOf,
    TypeOf,
    Written,
    unwind,
)
from warmdex.model.facts import CALL, DEFAULT, END, NONE, Binding, plain
from warmdex.model.values import (
    FOREIGN,
    MISSING,
    UNKNOWN,
    Body,
    Function,
    Many,
    Module,
    Node,
    Opaque,
    Resolution,
    Target,
    Typed,
    Value,
    Values,
    distinct,
    either,
)

_MAX_UNINDEXED_STARS = 16  # trying a few modules for each name is quicker than listing all their names


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._module_systems: dict[str, ModuleSystem] = {}

    def modules(self, path: str) -> ModuleSystem:
        return self._module_system(self._project.facts(path).language)

    def _module_system(self, language: str) -> ModuleSystem:
        if language not in self._module_systems:
            module = LANGUAGES[language].load("modules") if language in LANGUAGES else None
            self._module_systems[language] = (module.Modules if module else ModuleSystem)(self._project)
        return self._module_systems[language]

    def evaluate(self, path: str, scope: int, at: int, expression: Expression) -> Resolution:
        head, steps = unwind(expression)
        resolution = self._head(path, scope, at, head)
        for step in steps:
            if isinstance(step, Member):
                resolution = self.member(resolution.values, step.name)
            elif not isinstance(step, Applied):  # a generic type has the same members whatever its arguments
                values = distinct(result for value in resolution.values for result in self._apply(step, value))
                resolution = Resolution((), values)
        return resolution

    def member(self, receivers: Values, name: str) -> Resolution:
        return either([self._member(receiver, name) for receiver in receivers]) if receivers else UNKNOWN

    def keyword(self, callees: Values, name: str) -> Resolution:
        """The definitions that a named argument sets. Most set only a parameter, so finding none leaves no doubt."""
        bodies = (it.body for callee in callees for it in self._called(callee) if isinstance(it, Function))
        bindings = ((body.path, it) for body in bodies for it in self._project.scope(*body).names.get(name, ()))
        return Resolution(either([self._bound(path, binding) for path, binding in bindings]).targets)

    def imported(self, path: str, specifier: str) -> Resolution:
        def find() -> Resolution:
            return _whole(self.modules(path).find(path, specifier))

        return self._project.remember(("import", path, specifier), find)

    def default_export(self, path: str) -> Resolution:
        facts = self._project.facts(path)
        return self._member(Module(facts.language, (path,)), DEFAULT) if facts.exports else MISSING

    def lineage(self, body: Body) -> tuple[Body, ...]:
        """The type, then its ancestors in the workspace, in the order in which members are looked up."""

        def parents(child: Body) -> list[Body]:
            bases = (base for part in self._parts(child) for base in self._bases(part))
            return [base.body for base in bases if isinstance(base, Typed) and base.body != child]

        def linearise() -> tuple[Body, ...]:
            if not self.modules(body.path).nearest_base_wins:
                bases = parents(body)
                return (body, *_merge([*map(self.lineage, bases), bases]))
            found = [body]
            for child in found:
                found += [base for base in dict.fromkeys(parents(child)) if base not in found]
            return tuple(found)

        return self._project.remember(("lineage", body), linearise)

    def overridden(self, body: Body, name: str) -> tuple[Target, ...]:
        """Each ancestor's definition of this member."""
        found = [(path, binding) for base in self.lineage(body)[1:] for path, binding in self._declared(base, name)]
        return tuple(dict.fromkeys(target for path, binding in found for target in self._defined(path, binding)))

    def inherited(self, body: Body, name: str) -> list[Node]:
        """The nearest ancestor's definitions of this plain name, in whatever sense."""
        for base in self.lineage(body)[1:]:
            keys = {key for part in self._parts(base) for key in self._project.scope(*part).names}
            declared = (it for key in keys if plain(key) == name for it in self._declared(base, key))
            if found := {target.node for path, binding in declared for target in self._defined(path, binding)}:
                return sorted(found)
        return []

    def type_around(self, path: str, number: int) -> Body | None:
        while number != NONE:
            scope = self._project.scope(path, number)
            if scope.kind == "type":
                return Body(path, number)
            if scope.kind == "extension":
                extended = self.evaluate(path, scope.parent, scope.start, scope.bases[0]).values
                return next((value.body for value in extended if isinstance(value, Typed)), None)
            number = scope.parent
        return None

    def objects_around(self, path: str, number: int) -> Values:
        """An instance of each type around the scope."""
        found: list[Value] = []
        while number != NONE:
            scope = self._project.scope(path, number)
            if scope.kind in ("type", "extension") and (body := self.type_around(path, number)):
                found.append(Typed(body, "instance"))
            number = scope.parent
        return tuple(found)

    def _head(self, path: str, scope: int, at: int, head: Head) -> Resolution:
        if isinstance(head, Name):
            return self._name(path, scope, at, head.name)
        if isinstance(head, Imported):
            return self.imported(path, self._project.facts(path).imports[head.index])
        if isinstance(head, Written):
            return Resolution((), (self._value_of(Body(path, head.scope)),))
        if head in (THIS, SUPER) and (body := self.type_around(path, scope)):
            return Resolution((), (Typed(body, "instance" if head is THIS else "super"),))
        return FOREIGN if head is expressions.FOREIGN else UNKNOWN

    def _name(self, path: str, number: int, at: int, name: str) -> Resolution:
        modules, is_in_function, fallback = self.modules(path), False, MISSING
        while number != NONE:
            scope = self._project.scope(path, number)
            bindings: Sequence[Binding] = scope.names.get(name, ())
            if scope.kind not in ("type", "extension"):
                # With no binding before it, a name is used in a loop or an annotation, and may mean any.
                bindings = bindings and (_reaching(bindings, at) or bindings)
            elif modules.members_in_scope and (body := self.type_around(path, number)):
                if (member := self._member(Typed(body, "instance"), name)).doubt != "missing":
                    return member
                bindings = ()
            else:
                bindings = () if is_in_function else _reaching(bindings, at)
            if bindings:
                return either([self._bound(path, binding) for binding in bindings])
            if scope.stars:
                starred = self._starred(path, number, name)
                if starred.doubt != "missing" and starred != UNKNOWN:
                    return starred
                fallback = UNKNOWN if starred == UNKNOWN else fallback
            if scope.kind == "function":
                at, is_in_function = END, True  # it runs after the code around it
            number = scope.parent
        if files := modules.ambient(path, name):
            ambient = self._member(Module(self._project.facts(path).language, tuple(files)), name)
            if ambient.doubt != "missing":
                return ambient
        return FOREIGN if name in modules.builtins else fallback._replace(values=(modules.presumed(path, name),))

    def _bound(self, path: str, binding: Binding) -> Resolution:
        def read() -> Resolution:
            if binding.role == "alias":
                return either([self.evaluate(path, binding.scope, binding.at, value) for value in binding.values])
            targets = self._defined(path, binding)
            if binding.body == NONE:
                return Resolution(
                    targets, self._values(path, ((it, binding.scope, binding.at) for it in binding.values))
                )
            body = Body(path, binding.body)
            if binding.role == "property":
                return Resolution(targets, self._results(Function(body)))
            return Resolution(targets, (self._value_of(body),))

        try:
            return self._project.remember((path, binding), read)
        except CycleError:
            if binding.role == "alias":
                return UNKNOWN
            return Resolution(self._defined(path, binding), UNKNOWN.values)  # only its value is in doubt

    def _value_of(self, body: Body) -> Value:
        return Typed(body, "type") if self._project.scope(*body).kind == "type" else Function(body)

    def _defined(self, path: str, binding: Binding) -> tuple[Target, ...]:
        if binding.definition == NONE:
            return ()
        symbol = self._project.facts(path).definitions[binding.definition]
        return (Target(Node(path, symbol.name), binding.definition),)

    def _values(self, path: str, alternatives: Iterable[tuple[Expression, int, int]]) -> Values:
        """The values of alternatives. Very many of them count as unknown."""
        return distinct(self._all_values(path, alternatives))

    def _all_values(self, path: str, alternatives: Iterable[tuple[Expression, int, int]]) -> Values:
        resolutions = (self.evaluate(path, scope, at, expression) for expression, scope, at in alternatives)
        return tuple(dict.fromkeys(value for resolution in resolutions for value in resolution.values))

    def _member(self, receiver: Value, name: str) -> Resolution:
        if isinstance(receiver, Module):
            return self._project.remember((receiver, name), lambda: self._of_module(receiver, name))
        if isinstance(receiver, Typed):
            return self._project.remember((receiver, name), lambda: self._of_type(receiver, name))
        return FOREIGN if receiver is Opaque.FOREIGN or isinstance(receiver, Many) else UNKNOWN

    def _of_module(self, module: Module, name: str) -> Resolution:
        resolution = self._exported([(module, name, False)])
        if resolution == MISSING:
            return resolution._replace(values=(self._module_system(module.language).presumed(module, name),))
        return resolution

    def _of_type(self, receiver: Typed, name: str) -> Resolution:
        found = []
        for body in self.lineage(receiver.body)[1 if receiver.form == "super" else 0 :]:
            declared = self._declared(body, name)
            found += [self._bound(path, binding) for path, binding in declared]
            if any(binding.role != "field" for _, binding in declared):
                break
        if not found:  # an object may be made of modules: `{ ...a, ...b }`
            spread = [(base, name, True) for base in self._bases(receiver.body) if isinstance(base, Module)]
            return self._exported(list(spread))
        targets, values, doubt = either(found)
        bound = (Function(value.body, receiver.body) if isinstance(value, Function) else value for value in values)
        return Resolution(targets, tuple(bound), doubt)

    def _declared(self, body: Body, name: str) -> list[tuple[str, Binding]]:
        return [
            (part.path, binding)
            for part in self._parts(body)
            for binding in self._project.scope(*part).names.get(name, ())
        ]

    def _parts(self, body: Body) -> Sequence[Body]:
        """A type's own scope and its extensions."""

        def find() -> list[Body]:
            definition = self._project.scope(*body).definition
            name = (
                self._project.facts(body.path).definitions[definition].name.rpartition(".")[2]
                if definition != NONE
                else ""
            )
            return [body] + [
                Body(path, number)
                for path in (self.modules(body.path).extending(body.path, name) if name else ())
                for number in self._project.facts(path).extensions.get(name, ())
                if self.type_around(path, number) == body
            ]

        return self._project.remember(("parts", body), find)

    def _bases(self, part: Body) -> Values:
        scope = self._project.scope(*part)
        return self._all_values(part.path, ((base, scope.parent, scope.start) for base in scope.bases))

    def _starred(self, path: str, number: int, name: str) -> Resolution:
        def find() -> Resolution:
            return self._exported([(module, name, True) for module in self._stars(path, number, name)])

        return self._project.remember(("star", path, number, name), find)

    def _stars(self, path: str, number: int, name: str) -> Sequence[Value]:
        """The modules that a scope's star imports may take this name from."""
        scope = self._project.scope(path, number)
        hiding = scope.hidden.get(name, ())
        stars = ((star, number, scope.start) for index, star in enumerate(scope.stars) if index not in hiding)
        if hiding or len(scope.stars) <= _MAX_UNINDEXED_STARS:
            return self._all_values(path, stars)

        def index() -> tuple[dict[str, list[Value]], list[Value]]:
            by_name, unlisted = defaultdict(list), []
            for module in self._all_values(path, stars):
                if (names := self._all_names(module)) is None:
                    unlisted.append(module)
                for exported in names or ():
                    by_name[exported].append(module)
            return by_name, unlisted

        by_name, unlisted = self._project.remember(("stars by name", path, number), index)
        return [*by_name.get(name, ()), *unlisted]

    def _all_names(self, module: Value) -> set[str] | None:
        """Every name that a module exports, or None if it may have more than its own files show."""
        if not isinstance(module, Module) or module.places:
            return None
        scopes = [self._project.scope(path, self._project.facts(path).exports) for path in module.files]
        return None if any(scope.stars for scope in scopes) else {name for scope in scopes for name in scope.names}

    def _exported(self, pending: list[tuple[Value, str, bool]]) -> Resolution:
        """Resolves names in modules. Re-exports and star imports may form cycles, so it uses a work list.

        Each entry is a module, the name to look up in it, and whether a star import led there.
        """
        found: list[Resolution] = []
        seen: set[tuple[str, int, str]] = set()
        is_open = False
        while pending:
            module, name, is_starred = pending.pop()
            if not isinstance(module, Module):
                resolution = self._member(module, name)
                is_open |= is_starred and module is Opaque.UNKNOWN
                if resolution.targets or not is_starred:
                    found.append(resolution)
                continue
            is_bound = False
            for path, exports in self._module_system(module.language).holders(module, name):
                if (path, exports, name) in seen or (is_starred and not self.modules(path).star_takes(path, name)):
                    continue
                seen.add((path, exports, name))
                bindings = _reaching(self._project.scope(path, exports).names.get(name, ()), END)
                is_bound |= bool(bindings)
                if not bindings:
                    pending += [(star, name, True) for star in self._stars(path, exports, name)]
                for binding in bindings:
                    if binding.role == "alias" and isinstance(aliased := binding.values[0], Member):
                        sources = self.evaluate(path, binding.scope, binding.at, aliased.of).values
                        pending += [(source, aliased.name, False) for source in sources]
                    else:
                        found.append(self._bound(path, binding))
            if not is_bound and (submodule := self._module_system(module.language).submodule(module, name)):
                found.append(_whole(submodule))
        return either(found) if found else UNKNOWN if is_open else MISSING

    def _apply(self, step: AnyStep, value: Value) -> Values:
        if isinstance(step, ManyOf):
            return (Many(value),)
        if isinstance(step, ItemOf):
            if isinstance(value, Typed) and value.form == "type":
                return (value,)  # with type arguments
            return (value.item if isinstance(value, Many) else Opaque.UNKNOWN,)
        if isinstance(step, ParameterOf):
            return distinct(it for function in self._called(value) for it in self._parameter(function, step.index))
        if isinstance(value, Typed):
            if isinstance(step, TypeOf | SuperOf):
                return (Typed(value.body, "subtype" if isinstance(step, TypeOf) else "super"),)
            if value.form in ("type", "subtype"):
                return (Typed(value.body, "instance"),)
            if isinstance(step, Call):
                return distinct(it for function in self._called(value) for it in self._apply(step, function))
        if isinstance(value, Function) and isinstance(step, Call):
            return self._results(value)
        # A foreign type may be a base of one of the workspace's, and a foreign function may return its argument.
        return (Opaque.UNKNOWN,)

    def _called(self, value: Value) -> Values:
        """The functions that a call of this value runs."""
        if not isinstance(value, Typed):
            return (value,)
        name = CALL if value.form == "instance" else self.modules(value.body.path).constructor
        return self._member(value, name).values

    def _parameter(self, function: Value, index: int) -> Values:
        if not isinstance(function, Function):
            return (Opaque.UNKNOWN,)
        scope = self._project.scope(*function.body)
        bindings = [scope.names[name][0] for name in scope.parameters[index : index + 1]]
        return self._bound(function.body.path, bindings[0]).values if bindings else (Opaque.UNKNOWN,)

    def _results(self, function: Function) -> Values:
        def read() -> Values:
            returns = self._project.scope(*function.body).returns
            if function.owner and any(expression == THIS for expression, _, _ in returns):
                others = self._values(function.body.path, (it for it in returns if it[0] != THIS))
                return (Typed(function.owner, "instance"), *others)
            return self._values(function.body.path, returns) if returns else (Opaque.UNKNOWN,)

        try:
            return self._project.remember(function, read)
        except CycleError:
            return UNKNOWN.values


def _whole(module: Module | Opaque) -> Resolution:
    if isinstance(module, Module):
        return Resolution(tuple(Target(Node(path, ""), NONE) for path in module.files), (module,))
    return FOREIGN if module is Opaque.FOREIGN else UNKNOWN


def _reaching(bindings: Sequence[Binding], at: int) -> Sequence[Binding]:
    """The last binding before this position, and those before it that a branch may have left in force."""
    found = []
    for binding in reversed(bindings):
        if binding.since <= at and binding.role != "field":
            found.append(binding)
            if at <= binding.until:
                break
    return found


def _merge(lineages: list[Sequence[Body]]) -> Iterator[Body]:
    """C3 linearisation. Where no order satisfies all, the first base decides."""
    while lineages := [lineage for lineage in lineages if lineage]:
        heads = (lineage[0] for lineage in lineages)
        chosen = next((head for head in heads if not any(head in it[1:] for it in lineages)), lineages[0][0])
        yield chosen
        lineages = [[body for body in lineage if body != chosen] for lineage in lineages]
