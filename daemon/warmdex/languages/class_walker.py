"""What Java and C# share: classes whose members are in scope, with constructors and overloads.

A method's senses are the numbers of arguments that it takes.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.typed_walker import Walker
from warmdex.model.expressions import SUPER, UNKNOWN, Expression, InstanceOf, split, without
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


class ClassWalker(Walker):
    members_in_scope = True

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

    @property
    def method_sense(self) -> str:
        """That of a method which is named but not called."""
        return ""

    def note_override(self, node: Node, sense: str = "") -> None:
        if self.facts.scope.bases and (name := node.child_by_field_name("name")) and self.may_override(node):
            self.facts.use(name, "override", SUPER, senses=(sense,))

    def construct(self, node: Node, made: Expression) -> None:
        """Notes a constructor's call that does not write the type's name, such as `super(1)`."""
        receiver, last = split(without(InstanceOf, made))
        if plain(last).isidentifier() and "#" not in last:
            self.facts.use(node, "call", receiver, name=plain(last), senses=(last.partition("/")[2],))
