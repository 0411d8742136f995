"""What Java and C# share: classes whose members are in scope, with constructors and overloads.

A method's senses are the numbers of arguments that it takes.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.typed_walker import TypedWalker
from warmdex.model.expressions import SUPER, THIS, UNKNOWN, Expression, InstanceOf, ItemOf, split, without
from warmdex.model.facts import CONSTRUCTOR, plain

MAX_ARGUMENTS = 12  # a call with more of them is uncertain


class Parameter(NamedTuple):
    name: Node | None
    value: Expression = UNKNOWN
    is_optional: bool = False
    is_variadic: bool = False


def arities(parameters: Sequence[Parameter]) -> list[str]:
    least = sum(not (it.is_optional or it.is_variadic) for it in parameters)
    most = max(MAX_ARGUMENTS, least) if any(it.is_variadic for it in parameters) else len(parameters)
    return [str(count) for count in range(least, most + 1)]


class ClassWalker(TypedWalker):
    members_in_scope = True
    object_methods: ClassVar[frozenset[str]]  # those that every object has
    method_sense: ClassVar[str] = ""  # of a method that is named but not called

    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        # Of the enclosing class, as they are written
        self.own_type: Expression = UNKNOWN
        self.base_type: Expression = UNKNOWN

    def type_parameters(self, node: Node) -> None:
        raise NotImplementedError

    def parameters(self, node: Node) -> list[Parameter]:
        raise NotImplementedError

    def may_override(self, node: Node) -> bool:
        raise NotImplementedError

    @contextmanager
    def class_body(self, scope: int, own_type: Expression, bases: list[Expression]) -> Iterator[None]:
        self.facts.scopes[scope].bases += bases
        outer, self.own_type, self.base_type = (self.own_type, self.base_type), own_type, next(iter(bases), UNKNOWN)
        with self.inside(scope):
            yield
        self.own_type, self.base_type = outer

    def function(self, node: Node, result: Node | None, body: list[Node]) -> tuple[int, list[Parameter]]:
        with self.inside(self.open("function", node, node.child_by_field_name("name"))) as scope:
            self.type_parameters(node)
            self.returns(self.type(result))
            parameters = self.parameters(node)
            for parameter in parameters:
                self.local(parameter.name, parameter.value)
            self.visit_all(body)
        return scope, parameters

    def method(self, node: Node, scope: int, parameters: list[Parameter]) -> None:
        name = node.child_by_field_name("name")
        if "constructor" in node.type:
            self.define(name, body=scope, known_as=CONSTRUCTOR)
        else:
            self.define(name, body=scope, senses=[self.method_sense, *arities(parameters)])
            self.note_override(node, str(len(parameters)))

    def declared_type(self, node: Node) -> Expression | None:
        """An instance of a variable's declared type, or None for `var`."""
        written = node.child_by_field_name("type")
        return None if written and self.facts.text(written) == "var" else self.type(written)

    def implied_receiver(self, callee: Node | None) -> Expression | None:
        """A bare call of a method that every object has is on this object, whatever the enclosing classes define."""
        return THIS if callee and self.facts.text(callee) in self.object_methods else None

    def for_each(self, node: Node, variable: Node | None, collection: Node | None) -> None:
        items = self.visit(collection)
        with self.block():
            if variable and variable.type == "identifier":
                self.local(variable, self.declared_type(node) or ItemOf(items))
            else:
                self.visit(variable)
            self.visit(node.child_by_field_name("body"))

    def note_override(self, node: Node, sense: str = "") -> None:
        if self.facts.scope.bases and (name := node.child_by_field_name("name")) and self.may_override(node):
            self.facts.use(name, "override", SUPER, senses=(sense,))

    def construct(self, node: Node, made: Expression) -> None:
        """Reports a call of a constructor that does not spell the type's name, such as `super(1)`."""
        receiver, last = split(without(InstanceOf, made))
        if plain(last).isidentifier() and "#" not in last:
            self.facts.use(node, "call", receiver, name=plain(last), senses=(last.partition("/")[2],))
