"""The part of Swift's extractor that reads types, and declares type parameters."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.language import words
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.swift.vocabulary import ITEM_PARAMETERS
from warmdex.languages.visitor import Visitor
from warmdex.model.expressions import (
    THIS,
    UNKNOWN,
    Expression,
    InstanceOf,
    ManyOf,
    Name,
    Plain,
    TypeOf,
    TypeVariable,
    Written,
    applied,
    named,
)
from warmdex.model.facts import Parameter, UseKind, sensed

TYPES = words(
    "array_type dictionary_type existential_type function_type metatype opaque_type optional_type "
    "protocol_composition_type suppressed_constraint tuple_type type_pack_expansion type_parameter_pack user_type"
)


def collection(name: str, item: Expression) -> Expression:
    return ManyOf(item, Plain(name, is_open=True))


def types_in(node: Node | None) -> list[Node]:
    return [it for it in parts(node) if it.type in TYPES]


class Types(Visitor):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self.locals: ChainMap[str, Expression] = ChainMap()
        self.own_type: Expression = UNKNOWN  # what `Self` means
        self._visitors.update(dict.fromkeys(TYPES, self.type))

    @contextmanager
    def block(self) -> Iterator[None]:
        outer, self.locals = self.locals, self.locals.new_child()
        yield
        self.locals = outer

    def name_of(self, node: Node) -> str:
        """Without the backticks that let a keyword be a name."""
        return self.facts.text(node).strip("`")

    def use(self, node: Node, kind: UseKind, receiver: Expression | None, sense: str = "") -> Expression:
        """Reports a use of the name, and returns its value."""
        name = self.name_of(node)
        self.facts.use(node, kind, receiver, name=name, senses=(sense,) if sense else ())
        return named(sensed(name, sense), receiver)

    def type_in(self, node: Node | None) -> Expression | None:
        """An instance of the last type among a node's children, or None if it has none."""
        found = [self.type(it) for it in types_in(node)]
        return found[-1] if found else None

    def type(self, node: Node, kind: UseKind = "type") -> Expression:
        """Visits a type, and returns an instance of it. An optional passes for what it wraps."""
        if node.type == "user_type":
            return self._named_type(node, kind)
        if node.type == "function_type":
            return self._function_type(node)
        if node.type == "tuple_type":
            items = self._tuple_items(node)
            return items[0] if len(items) == 1 else UNKNOWN
        is_collection = node.type in ("array_type", "dictionary_type")
        inner = [self.type(it, "type" if is_collection else kind) for it in types_in(node)] or [UNKNOWN]
        if is_collection:
            return collection("Array" if node.type == "array_type" else "Dictionary", inner[-1])
        return TypeOf(inner[-1]) if node.type == "metatype" else self.either(inner)

    def type_name(self, node: Node, kind: UseKind) -> tuple[Expression, list[Expression]]:
        """The type that `A.B<C>` names, and the type arguments of its last part."""
        facts, names = self.facts, of_type(node, "type_identifier")
        found: Expression | None = None
        arguments: list[Expression] = []
        for part in parts(node):
            text = facts.text(part)
            if part.type == "type_arguments":
                arguments = [self.type(it) for it in types_in(part)]
                found = applied(found or UNKNOWN, arguments)
            elif found is None and (text == "Self" or (text[:1].isupper() and text in self.locals)):
                found = self.own_type if text == "Self" else self.locals[text]
            elif part.type == "type_identifier" and not (found and text in ("Type", "Protocol")):
                found, arguments = self.use(part, kind if part == names[-1] else "type", found), []
        return found or UNKNOWN, arguments

    def _named_type(self, node: Node, kind: UseKind) -> Expression:
        names = [self.facts.text(it) for it in of_type(node, "type_identifier")]
        type_, arguments = self.type_name(node, kind)
        if names[1:] and names[-1] in ("Type", "Protocol"):
            return TypeOf(InstanceOf(type_))
        if arguments and names == ["Optional"]:
            return arguments[0]
        if arguments and names[:-1] in ([], ["Swift"]) and names[-1] in ITEM_PARAMETERS:
            return collection(names[-1], arguments[-1 if names[-1] == "Dictionary" else 0])
        return THIS if type_ == TypeOf(THIS) else InstanceOf(type_)

    def _function_type(self, node: Node) -> Expression:
        facts, taken = self.facts, node.child_by_field_name("params")
        with facts.inside(number := facts.open("function", node)) as scope:
            if taken:
                items = self._tuple_items(taken) if taken.type == "tuple_type" else [self.type(taken)]
                scope.parameters += [Parameter(self.hold([it]).name) for it in items]
            results = [self.type(it) for it in types_in(node) if it != taken]
            scope.returns += [(it, number, 0) for it in results[-1:]]
        return Written(number)

    def _tuple_items(self, node: Node) -> list[Expression]:
        return [self.type(it) if it.type in TYPES else self.type_in(it) or UNKNOWN for it in parts(node)]

    def type_parameters(self, node: Node) -> dict[str, Expression]:
        """Declares those of a type or a function in the current scope, with the bounds from its `where` clause too."""
        facts, declared = self.facts, [it for listed in of_type(node, "type_parameters") for it in parts(listed)]
        names = {it.id: _first_name(it) for it in declared if it.type == "type_parameter"}
        bounds = defaultdict(list)
        for holder in (node, *of_type(node, "type_parameters")):
            for constrained, bound in self.constraints(holder):
                bounds[constrained].append(bound)
        found: dict[str, Expression] = {}
        for parameter in (it for it in declared if it.id in names):
            name = facts.text(names[parameter.id])
            written = [self.type(it) for it in types_in(parameter) if it.type != "type_parameter_pack"]
            found[name] = self.type_variable(name, parameter.start_byte, [*written, *bounds[name]])
        return found

    def type_variable(self, name: str, at: int, bounds: Sequence[Expression]) -> Expression:
        self.facts.bind(name, [TypeVariable(at, tuple(bounds))], 0)
        return Name(name)

    def constraints(self, node: Node, extended: Expression | None = None) -> Iterator[tuple[str, Expression]]:
        """Reads a `where` clause. Yields each constrained type as it is written, and an instance of its bound."""
        for listed in of_type(node, "type_constraints"):
            for constraint in (it for part in of_type(listed, "type_constraint") for it in parts(part)):
                constrained = constraint.child_by_field_name("constrained_type")
                owner = extended
                for name in of_type(constrained, "simple_identifier"):
                    if self.facts.text(name) != "Self":
                        owner = self.use(name, "type", owner)
                yield self.facts.text(constrained or constraint), self.type_in(constraint) or UNKNOWN


def _first_name(node: Node) -> Node:
    while inner := parts(node):
        node = inner[0]
    return node
