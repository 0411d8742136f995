"""What the visitors share: the walk's state, and the ways to name and bind things."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import ASSIGNMENTS, assigned_by
from warmdex.model.expressions import (
    ANYTHING,
    Alternatives,
    Applied,
    Arguments,
    Call,
    Expression,
    InstanceOf,
    Name,
    ParameterOf,
    Written,
    few,
    only,
    then,
    without,
)
from warmdex.model.facts import NONE, Parameter, Role, UseKind, sensed

TYPE = "type"  # the sense in which types and namespaces are bound

_WORD = re.compile(r"[\w$]+")


class Site(NamedTuple):
    """What the enclosing code says about a node."""

    kind: UseKind = "other"  # of the name that the node ends in
    expected: Alternatives = ()  # the type that it must have
    alias: str = ""  # the name under which it is exported
    this: Alternatives = ANYTHING  # the object of which it becomes a member


class Frame(NamedTuple):
    """The function around a node."""

    scope: int = 0
    this: Alternatives = ANYTHING
    result: Alternatives = ()  # as annotated


PLAIN = Site()
Visitor = Callable[["Walk", Node, Site], Alternatives | None]


class Walk:
    def __init__(self, root: Node, facts: Builder, visitors: Mapping[str, Visitor]) -> None:
        self.facts = facts
        self.frame = Frame()
        self.inferred: set[tuple[int, str]] = set()  # the variables without an annotation, by scope and name
        self.members: dict[tuple[int, str], int] = {}  # for a variable, the scope of the members assigned to it
        self.signatures: set[tuple[int, str]] = set()  # the functions that were declared without a body, likewise
        self.type_variables: tuple[str, ...] = ()  # those in scope
        self.narrowed: dict[str, Alternatives] = {}  # what `instanceof` has shown about a name
        self.enclosing_class = NONE
        self.is_commonjs = False
        self._root = root
        self._visitors = visitors

    def visit(self, node: Node | None, site: Site = PLAIN) -> Alternatives:
        if node is None:
            return ANYTHING
        if (node_type := node.type) in ASSIGNMENTS:
            self.facts.write(*assigned_by(node))
        if visitor := self._visitors.get(node_type):
            found = visitor(self, node, site)
            return ANYTHING if found is None else found
        self.visit_all(node.named_children)
        return ANYTHING

    def visit_all(self, nodes: Iterable[Node], site: Site = PLAIN) -> Alternatives:
        return few(found for node in nodes if not node.is_extra or node.is_error for found in self.visit(node, site))

    def field(self, node: Node, name: str, site: Site = PLAIN) -> Alternatives:
        return self.visit(node.child_by_field_name(name), site)

    def name_of(self, node: Node | None) -> str:
        """The text of an identifier or a quoted key, or "" for anything else."""
        if node is None:
            return ""
        name = self.facts.text(node).strip("'\"")
        return name if name.removeprefix("#").replace("$", "_").replace("-", "_").isidentifier() else ""

    def use_member(self, node: Node, receivers: Alternatives, site: Site = PLAIN, *, name: str = "") -> None:
        name = name or self.name_of(node)
        if name.startswith("#") and self.enclosing_class != NONE:  # no other class can name it
            receivers = instance(self.enclosing_class)
        for receiver in receivers or ANYTHING:
            self.facts.use(node, site.kind, receiver, name=name, alias=site.alias)

    def set_member(self, key: Node, receivers: Alternatives, values: Alternatives) -> None:
        self.facts.write(key)
        self.facts.assign(key, only(values))
        self.use_member(key, receivers)

    def define(
        self, node: Node, values: Alternatives, *, key: str = "", into: int | None = None, role: Role = "value"
    ) -> None:
        """Binds a name that the outline may list."""
        definition = self.adopt(node, values)
        if key := key or self.name_of(node):
            self.facts.bind(key, values, node.start_byte, into=into, definition=definition, role=role)

    def define_function(self, name: Node, function: Node, number: int, into: int | None = None) -> None:
        """Binds a function's name. Callers of one with overload signatures see only those."""
        key = self.facts.current if into is None else into, self.name_of(name)
        is_signature = function.child_by_field_name("body") is None
        self.adopt(name, body(number))
        self.define(name, () if key in self.signatures and not is_signature else body(number), into=into)
        if is_signature:
            self.signatures.add(key)

    def adopt(self, name: Node, values: Alternatives) -> int:
        """Returns the name's definition, and gives it to the anonymous function or type that is assigned to it."""
        facts = self.facts
        definition = facts.definition(name.named_children[0] if name.named_children else name)
        if (number := scope_of(values)) != NONE and facts.scopes[number].definition == NONE:
            facts.scopes[number].definition = definition
        return definition

    def declaring(self, name: str) -> int:
        """The nearest scope that has bound the name so far, or `NONE`."""
        number, scopes = self.facts.current, self.facts.scopes
        while number != NONE and (name not in scopes[number].names or scopes[number].kind == "type"):
            number = scopes[number].parent
        return number

    def exports(self) -> int:
        """The scope of the file's exports. The first call opens it, which makes the file a module and not a script."""
        facts = self.facts
        if not facts.exports:
            with facts.inside(0):
                facts.exports = facts.open("block", self._root)
        return facts.exports

    def own_module(self) -> Expression:
        return self.facts.module("")

    @contextmanager
    def block(self, node: Node, *, is_needed: bool = True) -> Iterator[None]:
        with self.facts.inside(self.facts.open("block", node) if is_needed else self.facts.current):
            yield

    @contextmanager
    def type_body(self, node: Node, number: int) -> Iterator[None]:
        """For visiting a type's members. They lie in a function's scope, which hides them as bare names."""
        facts = self.facts
        with facts.inside(number), facts.inside(facts.open("function", node)):
            yield

    @contextmanager
    def type_parameters(self, node: Node, number: int) -> Iterator[None]:
        """Binds a declaration's type parameters in the current scope, and lists them in that of this number."""
        outer = self.type_variables
        if listed := node.child_by_field_name("type_parameters"):
            self.visit(listed)
            self.facts.scopes[number].type_parameters = [Name(type_key(it)) for it in self.type_variables[len(outer) :]]
        yield
        self.type_variables = outer

    def anonymous_type(self, node: Node) -> tuple[int, Alternatives]:
        """The scope and the objects of a type without a name. It is generic in the type variables that it mentions."""
        facts = self.facts
        number = facts.open("type", node)
        words = set(_WORD.findall(facts.text(node))) if self.type_variables else ()
        variables = [Name(type_key(name)) for name in self.type_variables if name in words]
        if not variables:
            return number, instance(number)
        facts.scopes[number].type_parameters = list(variables)
        return number, (InstanceOf(Applied(Written(number), tuple(map(Call, variables)))),)

    def signature(self, node: Node, parameter: Alternatives = (), results: Alternatives = ()) -> Alternatives:
        """A function that is not written out, such as the callback that an array's `map` takes."""
        facts = self.facts
        number = facts.open("function", node)
        facts.scopes[number].parameters = [Parameter("item")]
        facts.scopes[number].returns = [(it, facts.current, node.start_byte) for it in results]
        facts.bind("item", parameter, node.start_byte, into=number)
        return body(number)

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        yield
        self.frame = outer


def type_key(name: str) -> str:
    return sensed(name, TYPE)


def body(scope: int) -> Alternatives:
    """The function or class that has this scope."""
    return (Written(scope),)


def instance(scope: int) -> Alternatives:
    return (InstanceOf(Written(scope)),)


def scope_of(values: Alternatives) -> int:
    """The scope of the function, class or object that was written out to give these values, or `NONE`."""
    written = without(Applied, without(InstanceOf, only(values)))
    return written.scope if isinstance(written, Written) else NONE


def parameters(functions: Alternatives, index: int, given: Arguments | None = None) -> Alternatives:
    return then(functions, lambda it: ParameterOf(it, index, given))
