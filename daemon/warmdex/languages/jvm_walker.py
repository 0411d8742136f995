"""What the extractors for Java, Kotlin and Scala share: how members are bound, and what the standard libraries do."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.class_walker import ClassWalker
from warmdex.languages.jvm_names import FIELD, METHOD, OWN_CONSTRUCTOR, TYPE, foreign_type, java_type
from warmdex.languages.language import words
from warmdex.model.expressions import (
    THIS,
    UNKNOWN,
    Arguments,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Plain,
    applied,
    erased,
    last_name,
    split,
    then,
    without,
)
from warmdex.model.facts import CONSTRUCTOR, NONE, Role, plain, sensed

BOOLEAN, INT, STRING, ARRAY = map(java_type, ("boolean", "int", "String", "Array"))
_RESULTS = {"toString": STRING, "equals": BOOLEAN, "hashCode": INT, "getClass": java_type("Class")}


class JvmWalker(ClassWalker):
    type_sense = TYPE
    value_sense: ClassVar[str] = FIELD
    object_methods = words("equals getClass hashCode notify notifyAll toString wait")

    # Names in the standard library
    containers: ClassVar[frozenset[str]]  # generic types that hold values of their last argument
    each_methods: ClassVar[frozenset[str]]  # they pass a collection's items to a function
    map_methods: ClassVar[frozenset[str]] = frozenset()  # they return a collection of that function's results
    flat_map_methods: ClassVar[frozenset[str]] = words("flatMap")  # likewise, of the items of its results

    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self.own_names = set[str]()  # the types that the file defines or imports, which hide the standard library's

    # Types

    def is_standard(self, name: str) -> bool:
        return name not in self.own_names

    def instance(self, written: Expression, arguments: Sequence[Expression]) -> Expression:
        """An instance of a type with these type arguments."""
        name = plain(last_name(written))
        if arguments and name in self.containers and self.is_standard(name):
            return ManyOf(arguments[-1], foreign_type(name))
        return InstanceOf(applied(written, arguments) if arguments else written)

    def local_named(self, name: str, sense: str) -> Expression | None:
        return super().local_named(name if sense == self.value_sense else sensed(name, sense), sense)

    # Members

    def bind(
        self,
        name: Node,
        senses: Iterable[str],
        *values: Expression,
        body: int = NONE,
        known_as: str = "",
        into: int | None = None,
        role: Role = "value",
    ) -> None:
        """Binds the definition of this name in each sense."""
        text, definition = known_as or self.facts.text(name), self.facts.definition(name)
        for sense in senses:
            key = sensed(text, sense)
            self.facts.bind(key, values, name.start_byte, into=into, definition=definition, body=body, role=role)

    def implicit_method(self, node: Node, name: str, result: Expression, *parameters: Expression) -> None:
        """Binds a method that no code defines."""
        self.facts.bind(sensed(name, METHOD), (), 0, body=self.function_type(node, parameters, result).scope)

    def enum_methods(self, node: Node) -> None:
        self.implicit_method(node, "values", ManyOf(THIS, ARRAY))
        self.implicit_method(node, "valueOf", THIS, STRING)

    def constructor(self, name: Node, scope: int, into: int | None = None) -> None:
        self.bind(name, [""], body=scope, known_as=CONSTRUCTOR, into=into)
        if owner := plain(last_name(self.own_type)):
            self.bind(name, [OWN_CONSTRUCTOR], body=scope, known_as=owner, into=into)

    def delegate(self, node: Node, type_: Expression, arguments: Arguments | None) -> None:
        """Reports a call of a constructor that does not spell the type's name, such as `super(1)`."""
        type_ = erased(without(InstanceOf, type_))
        if name := plain(last_name(type_)):
            self.facts.use(node, "call", type_, name=name, senses=(OWN_CONSTRUCTOR,))
            if arguments:
                self.facts.passes(node, arguments, is_implied=True)

    # Calls

    def invoke(
        self, name: Node | None, callee: Expression, arguments: Arguments, is_spread: bool = False
    ) -> Expression:
        """Reports what a call passes, and returns its result. `name` is the callee's, if it has one."""
        receiver, method = split(callee)
        method = plain(method)
        is_on_object = receiver is not None and not last_name(receiver)[:1].isupper()
        item = self.item_of(receiver) if receiver and method in self.each_methods else None
        result = self.call(name, callee, arguments, is_spread, item)
        if receiver and is_on_object and (standard := self.standard_result(receiver, method, arguments)):
            return self.first(result, standard)
        return self.first(result, _RESULTS[method]) if method in _RESULTS else result

    def standard_result(self, receiver: Expression, method: str, arguments: Arguments) -> Expression | None:
        """What a method of this name returns if it is the standard library's."""
        function = (UNKNOWN, *arguments.positional)[-1]
        if method in self.item_methods:
            return self.item_of(receiver)
        if method in self.view_methods:
            return self.many(self.item_of(receiver))
        if method in self.map_methods:
            return self.many(Call(function))
        return self.many(ItemOf(Call(function))) if method in self.flat_map_methods else None

    def item_of(self, collection: Expression) -> Expression:
        return then([collection], ItemOf)[0]

    def many(self, item: Expression) -> Expression:
        """A collection of a library's, whose exact type is not known."""
        return then([item], lambda it: ManyOf(it, Plain("", is_open=True)))[0]
