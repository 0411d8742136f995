"""What a name means as a member of a module, a type or an object."""

from collections.abc import Iterable, Sequence

from warmdex.graph import generics
from warmdex.graph.calls import Calls
from warmdex.graph.evaluator import Evaluator
from warmdex.graph.exports import Exports
from warmdex.graph.inheritance import Inheritance
from warmdex.graph.project import Project
from warmdex.graph.steps import Steps
from warmdex.model.expressions import (
    Plain,
)
from warmdex.model.facts import (
    AWAITED,
    DELEGATE,
    ITEM,
    NONE,
    STATIC,
    Binding,
    plain,
    sensed,
)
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
    Variable,
    either,
)


class Members:
    def __init__(
        self, evaluator: Evaluator, exports: Exports, inheritance: Inheritance, calls: Calls, steps: Steps
    ) -> None:
        self._evaluator = evaluator
        self._project = evaluator.project
        self._exports = exports
        self._inheritance = inheritance
        self._calls = calls
        self._steps = steps

    def of_any(self, receivers: Sequence[Value], name: str, viewer: str = "") -> Resolution:
        if len(receivers) == 1:
            return self.of(receivers[0], name, viewer)
        found = [self.of(it, name, viewer) for it in receivers]
        if MISSING in found and any(it.targets for it in found) and self._are_merged(receivers):
            found = [it for it in found if it != MISSING]
        return either(found) if found else UNKNOWN

    def _are_merged(self, receivers: Sequence[Value]) -> bool:
        """Whether they are declarations of one name that add up, as a class and a namespace do in TypeScript."""
        bodies = {it.body for it in receivers if isinstance(it, Typed)}
        if len(bodies) < len(receivers) or len(paths := {it.path for it in bodies}) > 1:
            return False
        if not self._evaluator.modules(path := paths.pop()).merges_declarations:
            return False
        numbers = {self._project.scope(*it).definition for it in bodies}
        definitions = self._project.facts(path).definitions
        return (
            NONE not in numbers and len(numbers) == len(bodies) and len({definitions[it].name for it in numbers}) == 1
        )

    def of(self, receiver: Value, name: str, viewer: str = "") -> Resolution:
        """With a `viewer`, only the members that this file can see count."""
        if name == AWAITED and not (isinstance(receiver, Typed) and self._visible(receiver, name)):
            return Resolution((), (receiver,))
        if type(receiver) is Module:
            return self._project.remember((receiver, name), lambda: self._of_module(receiver, name))
        if type(receiver) is Typed:
            if receiver.form in ("type", "subtype"):
                modules = self._evaluator.modules(receiver.body.path)
                if modules.has_static_namespace and name != modules.constructor:
                    name = sensed(name, STATIC)
            return self._of_type(
                receiver, name, viewer if viewer and self._evaluator.modules(viewer).hides_members else ""
            )
        if type(receiver) is Opaque:
            return FOREIGN if receiver is Opaque.FOREIGN else UNKNOWN
        if isinstance(receiver, Variable):
            found = [self.of(bound, name, viewer) for bound in self._steps.bounds(receiver)]
            return either([it for it in found if it.targets] or found)  # it has the members of all its bounds
        if isinstance(receiver, Many) and name.startswith(ITEM):
            return Resolution((), (receiver.item,))
        if (isinstance(receiver, Plain) and receiver.is_open) or (isinstance(receiver, Many) and receiver.collection):
            return UNKNOWN
        return FOREIGN if isinstance(receiver, Many | Plain) else UNKNOWN

    def overridden(
        self, body: Body, name: str, member: Body | None = None, *, is_default: bool = False
    ) -> tuple[Target, ...]:
        """Each ancestor's definition of this member. Where there are overloads, those with the member's signature.

        A default, which an extension gives, also stands in for what the type itself requires.
        """
        found = [it for base in self._inheritance.lineage(body)[1:] for it in self._inheritance.declared(base, name)]
        found = [(path, it) for path, it in found if not it.is_private]
        if is_default and (scope := self._project.scope(*body)).kind == "type":
            found += [(body.path, it) for it in scope.names.get(name, ())]
        if member and self._evaluator.modules(member.path).has_overloads:
            same = self._calls.have_one_signature
            found = [(path, it) for path, it in found if it.body == NONE or same(member, Body(path, it.body))]
        return tuple(
            dict.fromkeys(target for path, binding in found for target in targets_of(self._project, path, binding))
        )

    def inherited(self, body: Body, name: str) -> list[Node]:
        """The nearest ancestor's definitions of this plain name, in whatever sense."""
        for base in self._inheritance.lineage(body)[1:]:
            keys = {key for part in self._inheritance.parts(base) for key in self._project.scope(*part).names}
            declared = (it for key in keys if plain(key) == name for it in self._inheritance.declared(base, key))
            if found := {
                target.node for path, binding in declared for target in targets_of(self._project, path, binding)
            }:
                return sorted(found)
        return []

    def _of_module(self, module: Module, name: str) -> Resolution:
        resolution = self._exports.find([module], name)
        if resolution == MISSING:
            return Resolution((), (self._evaluator.module_system(module.language).presumed(module, name),), "missing")
        return resolution

    def _of_type(self, receiver: Typed, name: str, viewer: str = "") -> Resolution:
        def find() -> Resolution:
            declared = self._visible(receiver, name, viewer)
            if not declared and name != ITEM and name.startswith(ITEM):
                return self._of_type(receiver, ITEM, viewer)
            if not declared and receiver.form == "instance" and self._visible(receiver, DELEGATE):
                delegated = self.of_any(self._of_type(receiver, DELEGATE).values, name)
                return delegated if delegated.targets or name == ITEM else MISSING
            if not declared:  # an object may be made of modules: `{ ...a, ...b }`
                spread = [base for base in self._inheritance.bases(receiver.body) if isinstance(base, Module)]
                return self._exports.find(spread, name, is_starred=True)
            return either([self._through(receiver, path, binding) for path, binding in declared])

        return self._project.remember((receiver, name, viewer), find)

    def _visible(self, receiver: Typed, name: str, viewer: str = "") -> list[tuple[str, Binding]]:
        """The bindings of a member in the nearest type that declares it, and any overloads that this inherits."""
        found: list[tuple[str, Binding]] = []
        modules = self._evaluator.modules(receiver.body.path)
        for body in self._inheritance.lineage(receiver.body)[1 if receiver.form == "super" else 0 :]:
            if not (declared := self._inheritance.declared(body, name)):
                continue
            if viewer:
                declared = [it for it in declared if modules.sees(viewer, *it)]
            if nearer := [Body(path, it.body) for path, it in found if it.role != "field"]:
                declared = [(path, it) for path, it in declared if self._adds_overload(path, it, nearer)]
            found += declared
            if members := [(path, it) for path, it in declared if it.role != "field"]:
                adds_up = modules.inherits_overloads and name != modules.constructor
                if not adds_up or not all(self._is_function(*it) for it in members):
                    break
        return found

    def _is_function(self, path: str, binding: Binding) -> bool:
        has_body = binding.body != NONE and binding.role == "value"
        return has_body and self._project.scope(path, binding.body).kind == "function"

    def _adds_overload(self, path: str, binding: Binding, nearer: Iterable[Body]) -> bool:
        same = self._calls.have_one_signature
        return self._is_function(path, binding) and not any(same(it, Body(path, binding.body)) for it in nearer)

    def _through(self, receiver: Typed, path: str, binding: Binding) -> Resolution:
        """A member's meaning, with the receiver's type arguments in place of the type's parameters."""
        found = self._evaluator.bound(path, binding)
        if not any(map(generics.is_open, values := found.values)):
            return found
        owner = Typed(receiver.body, "instance", receiver.arguments)
        values = tuple([Function(it.body, owner, it.given) if type(it) is Function else it for it in values])
        if any(type(it) is not Function and generics.is_open(it) for it in values):
            given = self._inheritance.given_by(receiver, path, binding.scope if binding.body == NONE else binding.body)
            values = generics.substitute_all(values, given)
        return Resolution(found.targets, values, found.doubt)


def targets_of(project: Project, path: str, binding: Binding) -> tuple[Target, ...]:
    """The definition that a binding makes, if any."""
    if binding.definition == NONE:
        return ()
    symbol = project.facts(path).definitions[binding.definition]
    return (Target(Node(path, symbol.name), binding.definition),)
