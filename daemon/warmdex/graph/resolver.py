"""What a name or an expression means: it looks through scopes and imports, alike for all languages.

Any method may raise `TooDeepError`; `links` turns that into a doubt.
"""

from collections.abc import Callable, Sequence
from functools import partial

from warmdex.graph.calls import Calls
from warmdex.graph.exports import Exports, whole
from warmdex.graph.extensions import ScopedExtensions
from warmdex.graph.inheritance import Inheritance
from warmdex.graph.members import Members, targets_of
from warmdex.graph.project import CycleError, Project
from warmdex.graph.steps import Steps
from warmdex.languages.module_system import ModuleSystem, system_of
from warmdex.model import expressions
from warmdex.model.expressions import (
    SUPER,
    THIS,
    Expression,
    Head,
    Imported,
    Keyword,
    Name,
    Plain,
    TypeVariable,
    Written,
    unwind,
)
from warmdex.model.facts import (
    DEFAULT,
    DELEGATE,
    END,
    NONE,
    Binding,
    reaching,
)
from warmdex.model.values import (
    FOREIGN,
    MISSING,
    UNKNOWN,
    Body,
    Function,
    Module,
    Opaque,
    Resolution,
    Typed,
    Value,
    Values,
    Variable,
    either,
)


class Resolver:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._module_systems: dict[str, ModuleSystem] = {}
        self._exports = Exports(self)
        self._inheritance = Inheritance(self)
        self.calls = Calls(self, self._inheritance)
        self._extensions = ScopedExtensions(self, self.calls)
        self._steps = Steps(self, self._inheritance, self.calls)
        self._members = Members(self, self._exports, self._inheritance, self.calls, self._steps)
        self.take_steps = self._steps.take
        self.overridden = self._members.overridden
        self.inherited = self._members.inherited
        self.lineage = self._inheritance.lineage
        self.parts = self._inheritance.parts
        self.type_around = self._inheritance.type_around

    def modules(self, path: str) -> ModuleSystem:
        language = self.project.facts(path).language
        return self._module_systems.get(language) or self.module_system(language)

    def module_system(self, language: str) -> ModuleSystem:
        if language not in self._module_systems:
            self._module_systems[language] = system_of(language)(self.project)
        return self._module_systems[language]

    def evaluate(self, path: str, scope: int, at: int, expression: Expression) -> Resolution:
        if not hasattr(expression, "of"):
            return self._head(path, scope, at, expression)
        head, steps = unwind(expression)
        return self.take_steps(path, scope, at, self._head(path, scope, at, head), steps)

    def member(self, receivers: Values, name: str) -> Resolution:
        return self._members.of_any(receivers, name)

    def member_at(self, path: str, scope: int, at: int, receivers: Values, name: str) -> Resolution:
        """A member as code in this scope sees it: if the receiver has none, an extension that is in scope."""
        modules = self.modules(path)
        searched = [modules.searched_for(path, it, name) for it in receivers]
        found = self._members.of_any(searched, name, path)
        if found.targets:
            return found
        if found.doubt == "missing":
            found = self._or_second_try(found, path, name, partial(self._members.of_any, searched, viewer=path))
        return self._or_extension(found, path, scope, at, name, receivers) if modules.extension_senses else found

    def bound(self, path: str, binding: Binding) -> Resolution:
        """The meaning that one binding gives its name."""
        try:
            if len(binding.values) == 1 and type(binding.values[0]) is Keyword:  # as most parameters: not worth a memo
                return self._read_binding(path, binding)
            return self.project.remember((path, binding), partial(self._read_binding, path, binding))
        except CycleError:
            if binding.role == "alias":
                return UNKNOWN
            return Resolution(targets_of(self.project, path, binding), UNKNOWN.values)  # only its value is in doubt

    def keyword(self, callees: Values, name: str) -> Resolution:
        """The definitions that a named argument sets. Most set only a parameter, so finding none leaves no doubt.

        A type whose constructor is generated, as a data class's is, binds the keywords itself. A function that
        takes a type's fields as keywords binds `DELEGATE` to that type.
        """
        bodies = [it.body for callee in callees for it in self.calls.functions(callee) if isinstance(it, Function)]
        bindings = ((body.path, it) for body in bodies for it in self.project.scope(*body).names.get(name, ()))
        found = [self.bound(path, binding) for path, binding in bindings]
        for body in bodies:
            for binding in self.project.scope(*body).names.get(DELEGATE, ()):
                found.append(self.member(self.bound(body.path, binding).values, name))
        found += [
            self._members.of(it, name) for it in callees if isinstance(it, Typed) and it.form in ("type", "subtype")
        ]
        return Resolution(either(found).targets)

    def imported(self, path: str, specifier: str) -> Resolution:
        def find() -> Resolution:
            return whole(self.modules(path).find(path, specifier))

        return self.project.remember(("import", path, specifier), find)

    def default_export(self, path: str) -> Resolution:
        facts = self.project.facts(path)
        return self._members.of(Module(facts.language, (path,)), DEFAULT) if facts.exports else MISSING

    def objects_around(self, path: str, number: int) -> Values:
        """An instance of each type around the scope, and the objects whose members a block has in scope."""
        found: list[Value] = []
        while number != NONE:
            scope = self.project.scope(path, number)
            if scope.kind in ("type", "extension") and (body := self.type_around(path, number)):
                found.append(Typed(body, "instance"))
            for star in scope.stars if scope.kind == "block" else ():
                found += self.evaluate(path, number, scope.start, star).values
            number = scope.parent
        return tuple(found)

    def within_bounds(self, values: Values) -> Values:
        return self._steps.within_bounds(values)

    # Names

    def _read_binding(self, path: str, binding: Binding) -> Resolution:
        if binding.role != "alias" and binding.body != NONE:
            body = Body(path, binding.body)
            values = self.calls.results(Function(body)) if binding.role == "property" else (self._value_of(body),)
            return Resolution(targets_of(self.project, path, binding), values)
        if binding.role == "first":
            tried = (self.evaluate(path, binding.scope, binding.at, value).values for value in binding.values)
            return Resolution((), next((it for it in tried if not set(it) <= set(Opaque)), UNKNOWN.values))
        found = either([self.evaluate(path, binding.scope, binding.at, value) for value in binding.values])
        return found if binding.role == "alias" else Resolution(targets_of(self.project, path, binding), found.values)

    def _head(self, path: str, scope: int, at: int, head: Head) -> Resolution:
        if type(head) is Name:
            found = self._name(path, scope, at, head.name)
            if found.doubt == "missing":
                found = self._or_second_try(found, path, head.name, partial(self._name, path, scope, at))
            return self._or_extension(found, path, scope, at, head.name, None) if found.doubt else found
        if type(head) is Imported:
            return self.imported(path, self.project.facts(path).imports[head.index])
        if type(head) is Written:
            return Resolution((), (self._value_of(Body(path, head.scope)),))
        if type(head) is Plain:
            return Resolution((), (head,))
        if type(head) is TypeVariable:
            return Resolution((), (Variable(path, scope, head, is_type=True),))
        if head in (THIS, SUPER) and (body := self.type_around(path, scope)):
            return Resolution((), (Typed(body, "instance" if head is THIS else "super"),))
        return FOREIGN if head is expressions.FOREIGN else UNKNOWN

    def _name(self, path: str, number: int, at: int, name: str) -> Resolution:
        modules, is_in_function, fallback = self.modules(path), False, MISSING
        while number != NONE:
            scope = self.project.scope(path, number)
            bindings: Sequence[Binding] = scope.names.get(name, ())
            if scope.kind not in ("type", "extension"):
                # With no binding before it, a name is used in a loop or an annotation, and may mean any.
                bindings = bindings and (reaching(bindings, at) or bindings)
            elif modules.members_in_scope and (body := self.type_around(path, number)):
                if (member := self._members.of(Typed(body, "instance"), name, path)).doubt != "missing":
                    return member
                bindings = ()
            else:
                bindings = () if is_in_function else reaching(bindings, at)
            if len(bindings) == 1:
                return self.bound(path, bindings[0])
            if bindings:
                return either([self.bound(path, binding) for binding in bindings])
            if scope.stars:
                starred = self._exports.starred(path, number, name)
                if starred.doubt != "missing" and starred != UNKNOWN:
                    return starred
                fallback = UNKNOWN if starred == UNKNOWN else fallback
            if scope.kind == "function":
                at, is_in_function = END, True  # it runs after the code around it
            number = scope.parent
        if files := modules.ambient(path, name):
            ambient = self._members.of(Module(self.project.facts(path).language, tuple(files)), name)
            if ambient.doubt != "missing":
                return ambient
        presumed = modules.presumed(path, name)
        if name in modules.builtins:
            return Resolution((), (presumed,)) if isinstance(presumed, Plain | Typed) else FOREIGN
        return Resolution((), (presumed,), fallback.doubt)

    def _or_second_try(
        self, found: Resolution, path: str, name: str, look_up: Callable[[str], Resolution]
    ) -> Resolution:
        if not found.targets and (other := self.modules(path).second_try(name)):
            return second if (second := look_up(other)).doubt != "missing" else found
        return found

    def _or_extension(
        self, found: Resolution, path: str, scope: int, at: int, name: str, receivers: Values | None
    ) -> Resolution:
        if found.targets or name.partition("/")[2] not in self.modules(path).extension_senses:
            return found
        return self._extensions.find(path, scope, at, name, receivers) or found

    def _value_of(self, body: Body) -> Value:
        if self.project.scope(*body).kind == "type":
            return Typed(self._inheritance.first_opening(body), "type")
        return Function(body)
