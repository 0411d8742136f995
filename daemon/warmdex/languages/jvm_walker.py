"""What the extractors for Java, Kotlin and Scala share: how members are bound, and what the standard libraries do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from warmdex.languages.class_walker import ClassWalker
from warmdex.languages.jvm_names import FIELD, METHOD, OWN_CONSTRUCTOR, PROPERTY, TYPE, java_type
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
    Member,
    Name,
    TypeOf,
    applied,
    erased,
    last_name,
    named,
    split,
    then,
    without,
)
from warmdex.model.facts import CALL, CONSTRUCTOR, KEYWORD, NONE, Parameter, Role, UseKind, as_extension, plain, sensed

BOOLEAN, INT, STRING, ARRAY = map(java_type, ("boolean", "int", "String", "Array"))
# The sense of an argument's name in `copy(size = 1)`. Unlike a keyword, it is uncertain if the receiver is unknown.
_COPIED = "copied"


class JvmWalker(ClassWalker):
    type_sense = TYPE
    value_sense: ClassVar[str] = FIELD
    object_methods = words("equals getClass hashCode notify notifyAll toString wait")

    # Names in the standard library
    plain_results: ClassVar[Mapping[str, Expression]] = {
        "equals": BOOLEAN,
        "getClass": java_type("Class"),
        "hashCode": INT,
        "toString": STRING,
    }
    view_type: ClassVar[str] = ""  # of the collections that its methods return, if they mostly agree
    each_methods: ClassVar[frozenset[str]]  # they pass a collection's items to a function
    map_methods: ClassVar[frozenset[str]] = frozenset()  # they return a collection of that function's results
    flat_map_methods: ClassVar[frozenset[str]] = words("flatMap")  # likewise, of the items of its results

    def on_ERROR(self, node: Node) -> None:  # noqa: N802
        """Where the parser gave up, a name may as well be a member."""
        for part in node.named_children:
            if part.type not in self.names:
                self.visit(part)
            elif not self.facts.is_definition(part):
                self.facts.use(part, "other", UNKNOWN)

    # Imports

    def star(self, scope: int, value: Expression) -> None:
        """Makes a value's members visible in an inner scope. The value is as the current scope sees it."""
        stars = self.facts.scopes[scope].stars
        stars.append(star := Name(f"<star {len(stars)}>"))
        self.facts.bind(star.name, [value], 0, into=scope)

    def import_path(self, names: Iterable[Node], source: Expression, sense: str = FIELD) -> Expression:
        """Follows the names that lead to what is imported."""
        for name in names:
            if (text := self.facts.text(name))[:1].isupper():
                self.facts.use(name, "import", source, senses=(sense,))
            source = named(sensed(text, sense), source)
        return source

    def import_name(self, source: Expression, name: Node, alias: Node | None, into: int | None = None) -> None:
        """Imports a name in all the senses of Kotlin and Scala."""
        facts, text, known_as = self.facts, self.facts.text(name), self.facts.text(alias or name)
        senses = (TYPE, METHOD, PROPERTY, as_extension(METHOD), as_extension(PROPERTY))
        facts.use(name, "import", source, senses=senses, alias=known_as if alias else "")
        for sense in senses:
            facts.bind(sensed(known_as, sense), [Member(source, sensed(text, sense))], 0, into=into, role="alias")

    # Types

    def instance(self, written: Expression, arguments: Sequence[Expression]) -> Expression:
        """An instance of a type with these type arguments."""
        if isinstance(written, TypeOf):
            return written.of
        return InstanceOf(applied(written, map(self.small, arguments)) if arguments else written)

    def name(self, node: Node, kind: UseKind, sense: str = "", receiver: Expression | None = None) -> Expression:
        value = super().name(node, kind, sense, receiver)
        unquoted = self.unquoted(node, kind, (sense,), receiver)
        return self.first(value, named(sensed(unquoted, sense), receiver)) if unquoted else value

    def unquoted(self, node: Node, kind: UseKind, senses: tuple[str, ...], receiver: Expression | None) -> str:
        """Reports a name in backticks once more without them, as its definition may have it, and returns that."""
        if self.facts.source[node.start_byte : node.start_byte + 1] != b"`":
            return ""
        text = self.facts.text(node)
        if not text[1:-1].isidentifier() or (not receiver and text in self.locals):
            return ""
        self.facts.use(node, kind, receiver, name=text[1:-1], senses=senses)
        return text[1:-1]

    def local_named(self, name: str, sense: str) -> Expression | None:
        """A type variable hides only types, and a variable only values. A local that can be called has a sense."""
        found = super().local_named(sensed(name, sense) if sense == METHOD else name, sense)
        return found if isinstance(found, TypeOf) == (sense == TYPE) else None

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
        is_private: bool = False,
    ) -> None:
        """Binds the definition of this name in each sense."""
        text, definition = known_as or self.facts.text(name), self.facts.definition(name)
        for sense in senses:
            key = sensed(text, sense)
            self.facts.bind(
                key,
                values,
                name.start_byte,
                into=into,
                definition=definition,
                body=body,
                role=role,
                is_private=is_private,
            )

    def implicit_method(self, node: Node, name: str, result: Expression, *parameters: Expression) -> None:
        """Binds a method that no code defines."""
        self.facts.bind(sensed(name, METHOD), (), 0, body=self.function_type(node, parameters, result).scope)

    def variant(self, function: int, parameters: list[Parameter]) -> int:
        """Adds a scope like that of a function, with other parameters."""
        self.facts.scopes.append(replace(self.facts.scopes[function], definition=NONE, parameters=parameters))
        return len(self.facts.scopes) - 1

    def copy_method(self, constructor: int) -> None:
        """Binds the `copy` of a data class or a case class."""
        optional = [replace(it, is_optional=True) for it in self.facts.scopes[constructor].parameters]
        self.yields(copy := self.variant(constructor, optional), THIS)
        self.facts.bind(sensed("copy", METHOD), (), 0, body=copy)
        for key, bindings in self.facts.scopes[constructor].names.items():
            if key == sensed(plain(key), KEYWORD):
                self.facts.scope.names[sensed(plain(key), _COPIED)] = bindings

    def functional(self, abstract: list[Node]) -> None:
        """Makes the current type that of a lambda, if these names of its abstract methods are only one."""
        if len(abstract) == 1:
            declared = self.facts.scope.names.get(sensed(self.facts.text(abstract[0]), METHOD), ())
            for binding in (it for it in declared if it.at == abstract[0].start_byte):
                self.facts.bind(CALL, (), 0, body=binding.body)

    def enum_methods(self, node: Node) -> None:
        self.facts.scope.bases.append(java_type("Enum"))
        self.implicit_method(node, "values", ManyOf(THIS, ARRAY))
        self.implicit_method(node, "valueOf", THIS, STRING)

    def constructor(self, name: Node | None, scope: int, into: int | None = None) -> None:
        """Binds a constructor of the current type. One that is written in the type's header has no name."""
        definition = self.facts.definition(name) if name else NONE
        for key in (CONSTRUCTOR, sensed(plain(last_name(self.own_type)), OWN_CONSTRUCTOR)):
            self.facts.bind(key, (), 0, into=into, definition=definition, body=scope)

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
        item = self.item_of(receiver) if receiver and method in self.each_methods else None
        return self.or_standard(self.call(name, callee, arguments, is_spread, item), receiver, method, arguments)

    def or_standard(
        self, result: Expression, receiver: Expression | None, method: str, arguments: Arguments
    ) -> Expression:
        """A method's result, or if that is not known, what the standard library's method of its name returns."""
        is_on_object = receiver and not last_name(receiver)[:1].isupper()
        standard = self.standard_result(receiver, method, arguments) if receiver and is_on_object else None
        return self.first(result, standard or self.plain_results.get(method, UNKNOWN))

    def keyword(self, name: Node, callee: Expression) -> None:
        """Reports the name of an argument, which may set a property."""
        receiver, method = split(callee)
        self.facts.write(name)
        if plain(method) == "copy":
            self.facts.use(name, "other", receiver or THIS, senses=(_COPIED,))
        else:
            self.facts.use(name, "other", callee, senses=(KEYWORD,))

    def standard_result(self, receiver: Expression, method: str, arguments: Arguments) -> Expression | None:
        """What a method of this name returns if it is the standard library's."""
        function = (UNKNOWN, *arguments.values)[-1]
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
        """A collection such as the standard methods return."""
        return then([item], lambda it: ManyOf(it, java_type(self.view_type)))[0]
