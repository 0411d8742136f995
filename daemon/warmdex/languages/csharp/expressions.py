"""C#'s types, expressions and calls."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.csharp.library import ARRAY, BOOL, INT, STRING, LibraryWalker
from warmdex.languages.csharp.vocabulary import ATTRIBUTE, INDEXED, QUALIFIER, TYPE, library_type
from warmdex.languages.language import words
from warmdex.languages.nodes import assigned_by, of_type, parts
from warmdex.model.expressions import (
    SUPER,
    THIS,
    UNKNOWN,
    Applied,
    Arguments,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    ParameterOf,
    Plain,
    TypeOf,
    Written,
    bounded,
    last_name,
    named,
    only,
    split,
    without,
)
from warmdex.model.facts import UseKind, plain

_TESTS = words("== != < > <= >= && || !")
_NUMBER_SUFFIXES = {"l": "long", "u": "uint", "ul": "ulong", "lu": "ulong", "f": "float", "m": "decimal"}
_HOLDS_NAME = words("""alias_qualified_name conditional_access_expression member_access_expression
    member_binding_expression qualified_name""")


class Expressions(LibraryWalker):
    names = words("identifier")
    members = words("member_access_expression qualified_name alias_qualified_name")
    generics = words("generic_name")
    blocks = words("""block for_statement using_statement fixed_statement catch_clause switch_body switch_expression_arm
        query_expression""")
    skipped = words("""comment goto_statement preproc_region preproc_endregion preproc_pragma preproc_define
        preproc_undef extern_alias_directive""")
    transparent = words("parenthesized_expression nullable_type ref_type scoped_type ref_expression")
    casts = words("cast_expression default_expression")
    indexes = words("await_expression")
    arrays = {}  # noqa: RUF012
    types = words("nullable_type type_argument_list")
    keywords = {  # noqa: RUF012
        "this": THIS,
        "base": SUPER,
        "boolean_literal": BOOL,
        "character_literal": Plain("char"),
        "is_expression": BOOL,
        "is_pattern_expression": BOOL,
        "typeof_expression": library_type("Type"),
        **dict.fromkeys(("string_literal", "verbatim_string_literal", "raw_string_literal"), STRING),
        "interpolated_string_expression": STRING,
    }
    object_methods = words("Equals GetHashCode GetType ToString")
    has_named_arguments = True
    type_sense = TYPE

    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self.declared: dict[Expression, Expression] = {}  # the written type of each local, and of the class's fields
        self.result: Expression | None = UNKNOWN  # as the function around declares it; None for a lambda
        self._conditional: Expression = UNKNOWN  # what stands before the `?.` around

    @contextmanager
    def returning(self, result: Expression | None) -> Iterator[None]:
        outer, self.result = self.result, result
        yield
        self.result = outer

    # Names

    def reference(
        self, node: Node | None, kind: UseKind, sense: str = "", receiver: Expression | None = None
    ) -> Expression:
        if node and node.type == "conditional_access_expression":
            condition, rest = node.children[0], node.children[-1]
            is_called = self.facts.source.startswith(b".Invoke(", rest.start_byte)  # as in `Changed?.Invoke()`
            self._conditional = self.reference(condition, "call" if is_called else "other")
            return self.reference(rest, kind, sense)
        if node and node.type == "member_binding_expression":
            return self.reference(node.child_by_field_name("name"), kind, sense, self._conditional)
        if node and node.type == "member_access_expression":  # `this` and `base` are not among its parts
            owner = self.visit(node.child_by_field_name("expression"))
            found = self.reference(node.child_by_field_name("name"), kind, sense, owner)
            return self.first(found, ItemOf(owner)) if last_name(found) == "Result" else found
        return super().reference(node, kind, sense, receiver)

    def on_member_binding_expression(self, node: Node) -> Expression:
        return self.reference(node, "other")

    on_conditional_access_expression = on_member_binding_expression

    def member(self, node: Node, kind: UseKind, sense: str) -> Expression:
        inner = parts(node)
        is_global = node.type == "alias_qualified_name"
        owner = self.facts.module("") if is_global else self.reference(inner[0], "type", QUALIFIER)
        return self.reference(inner[-1], kind, sense, owner)

    def generic_sense(self, node: Node, sense: str) -> str:
        return sense if sense.isdigit() or sense == ATTRIBUTE else f"{TYPE}{len(of_type(parts(node)[-1], ',')) + 1}"

    def local_named(self, name: str, sense: str) -> Expression | None:
        """A variable hides no type."""
        found = super().local_named(name, sense)
        return found if isinstance(found, TypeOf) or not sense or sense.isdigit() else None

    # Types

    def type(self, node: Node | None, kind: UseKind = "type") -> Expression:
        found = super().type(node, kind)
        if node is None or not isinstance(found, InstanceOf):
            return found
        name = plain(last_name(found.of))
        if isinstance(found.of, Applied):
            return self.standard_type(node, name, found.of.arguments) or found
        return UNKNOWN if name == "dynamic" else found

    def on_predefined_type(self, node: Node) -> Expression:
        return Plain(self.facts.text(node))

    def on_array_type(self, node: Node) -> Expression:
        self.visit(node.child_by_field_name("rank"))
        return bounded(ManyOf(self.type(node.child_by_field_name("type")), ARRAY))

    def on_tuple_type(self, node: Node) -> Expression:
        members = {}
        for number, element in enumerate(parts(node), 1):
            members[f"Item{number}"] = value = self.type(element.child_by_field_name("type"))
            members |= {self.facts.text(name): value for name in element.children_by_field_name("name")}
        return self.record(members)

    def on_as_expression(self, node: Node) -> Expression:
        self.visit(node.child_by_field_name("left"))
        return self.type(node.child_by_field_name("right"))

    # Values

    def value(self, node: Node | None, expected: Expression) -> Expression:
        """Visits a value whose type is known from where it stands. That types a lambda, or a `new()`."""
        if node is None:
            return UNKNOWN
        if node.type == "implicit_object_creation_expression":
            written = self.declared.get(expected, expected)
            if isinstance(written, InstanceOf):
                self.construct(node, written)
            self._created(node, node, written, is_implied=True)
            return expected
        if node.type in ("collection_expression", "initializer_expression"):
            self.named_values(parts(node), expected)
            return expected
        if node.type in ("arrow_expression_clause", "collection_element", "expression_element"):
            return only([self.value(it, expected) for it in parts(node)])
        if isinstance(found := self.visit(node), Written) and node.type.startswith(("lambda", "anonymous_method")):
            self.expect(found, expected)
        return found

    def on_integer_literal(self, node: Node) -> Expression:
        text = self.facts.text(node).lower()
        suffix = text[len(text.rstrip("ul")) :]
        return Plain(_NUMBER_SUFFIXES[suffix]) if suffix in _NUMBER_SUFFIXES else INT

    def on_real_literal(self, node: Node) -> Expression:
        return Plain(_NUMBER_SUFFIXES.get(self.facts.text(node)[-1:].lower(), "double"))

    def on_binary_expression(self, node: Node) -> Expression:
        operands = [self.visit(it) for it in parts(node)]
        if of_type(node, *_TESTS):
            return BOOL
        if of_type(node, "??"):
            return self.first(*operands)
        if STRING in operands:
            return STRING
        return operands[0] if len(set(operands)) == 1 and isinstance(operands[0], Plain) else UNKNOWN

    def on_conditional_expression(self, node: Node) -> Expression:
        branches = [self.visit(it) for it in parts(node)][1:]
        values = {value for value, it in zip(branches, parts(node)[1:], strict=True) if it.type != "null_literal"}
        return values.pop() if len(values) == 1 else UNKNOWN

    def on_postfix_unary_expression(self, node: Node) -> Expression:
        if of_type(node, "++", "--"):
            self.facts.write(*assigned_by(node))
        return only([self.visit(it) for it in parts(node)])

    def on_prefix_unary_expression(self, node: Node) -> Expression:
        operand = self.on_postfix_unary_expression(node)
        return BOOL if of_type(node, "!") else operand if isinstance(operand, Plain) else UNKNOWN

    def on_assignment_expression(self, node: Node) -> Expression:
        left = node.child_by_field_name("left")
        target = self.visit(left)
        value = self.value(node.child_by_field_name("right"), target)
        if left:
            self.facts.assign(left, value)
        return target

    def on_element_access_expression(self, node: Node) -> Expression:
        indexed, subscript = self.visit(node.child_by_field_name("expression")), node.child_by_field_name("subscript")
        self.visit(subscript)
        if any(of_type(argument, "range_expression") for argument in parts(subscript)):
            return indexed
        return self.first(named(INDEXED, indexed), ItemOf(indexed))

    def on_lambda_expression(self, node: Node) -> Expression:
        written = node.child_by_field_name("type")
        with self.inside(self.open("function", node)) as scope, self.returning(None):
            self.visit_all(of_type(node, "attribute_list"))
            for parameter in self.parameters(node):
                self.take(parameter)
            declared, result = self.type(written), self.visit(parts(node)[-1] if parts(node) else None)
            if written or result is not UNKNOWN:
                self.returns(declared if written else result)
        return Written(scope)

    on_anonymous_method_expression = on_lambda_expression

    def on_return_statement(self, node: Node) -> None:
        for part in parts(node):
            value = self.value(part, self.result or UNKNOWN)
            if self.result is None and not self.facts.scope.returns and part.type != "null_literal":
                self.returns(value)

    def on_arrow_expression_clause(self, node: Node) -> None:
        self.value(node, self.result or UNKNOWN)

    # Calls

    def on_argument(self, node: Node, expected: Expression = UNKNOWN) -> Expression:
        """Visits an argument or a tuple's element, but not its label."""
        label = node.child_by_field_name("name")
        values = [it for it in (*parts(node), *of_type(node, "this")) if it != label]
        if of_type(node, "out"):
            self.facts.write(*values)
        for value in values:
            if value.type == "declaration_expression":
                declared = self.declared_type(value)
                self.local(value.child_by_field_name("name"), declared or expected)
                return declared or UNKNOWN
            if value.type == "implicit_object_creation_expression":
                self.value(value, expected)
                return UNKNOWN  # the parameter's type cannot choose the overload that has it
        return only([self.visit(it) for it in dict.fromkeys(values)])

    def argument_list(self, listed: list[Node], callee: Expression) -> Arguments:
        positional, keywords = [], []
        receiver, method = split(callee)
        for index, argument in enumerate(listed):
            label = argument.child_by_field_name("name")
            expected = bounded(ParameterOf(callee, self.facts.text(label) if label else index))
            if receiver and plain(method) in ("TryGetValue", "TryRemove") and index:
                expected = self.first(expected, named(INDEXED, receiver))
            value = self.on_argument(argument, expected)
            if label and any(not it.child_by_field_name("name") for it in listed[index:]):
                label = None  # a positional argument follows, so this one stands in its place too
            if label:
                keywords.append((self.facts.text(label), value))
            else:
                positional.append(value)
        return self.arguments(positional, keywords)

    def on_invocation_expression(self, node: Node) -> Expression:
        function, listed = node.child_by_field_name("function"), parts(node.child_by_field_name("arguments"))
        if function and self.facts.text(function) == "nameof":
            self.visit_all(listed)
            return STRING
        callee = self.reference(function, "call", str(len(listed)), self.implied_receiver(function))
        arguments, (receiver, method) = self.argument_list(listed, callee), split(callee)
        item = self.item_passed(receiver, plain(method)) if receiver else None
        result = self.call(function and _name_in(function), callee, arguments, item=item)
        types = callee.arguments if isinstance(callee, Applied) else ()
        return (
            self.first(result, self.standard_result(receiver, plain(method), arguments, types)) if receiver else result
        )

    def on_attribute(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        attribute = self.reference(name, "call", ATTRIBUTE)
        listed = [it for arguments in of_type(node, "attribute_argument_list") for it in parts(arguments)]
        settings = [it for it in listed if of_type(it, "=", "assignment_expression")]
        self.call(
            name and _name_in(name), attribute, self.argument_list(listed[: len(listed) - len(settings)], attribute)
        )
        self.named_values([(of_type(it, "assignment_expression") or [it])[0] for it in settings], InstanceOf(attribute))

    def on_constructor_initializer(self, node: Node) -> None:
        self.construct(node, made := self.own_type if of_type(node, "this") else self.base_type)
        self._created(node, node, made, is_implied=True)

    def on_object_creation_expression(self, node: Node) -> Expression:
        written = node.child_by_field_name("type")
        self._created(node, written and _name_in(written), made := self.type(written, "call"))
        return made

    def on_implicit_object_creation_expression(self, node: Node) -> None:
        self._created(node, None, UNKNOWN)

    def _created(self, node: Node, name: Node | None, made: Expression, *, is_implied: bool = False) -> None:
        type_ = without(InstanceOf, made)
        arguments = self.argument_list([it for listed in of_type(node, "argument_list") for it in parts(listed)], type_)
        self.call(None, type_, arguments)
        if name:
            self.facts.passes(name, arguments, is_implied=is_implied)
        for initializer in of_type(node, "initializer_expression"):
            self.named_values(parts(initializer), made)

    def named_values(self, entries: list[Node], owner: Expression) -> None:
        """Visits the entries of `{ Size = 1 }` or `{ Size: 1 }`, whose keys are members of `owner`, or else items."""
        for entry in entries:
            inner = parts(entry)
            is_named = entry.type in ("assignment_expression", "attribute_argument", "subpattern", "with_initializer")
            if not (is_named and inner[1:] and inner[0].type == "identifier"):
                self.value(entry, owner.of if isinstance(owner, ManyOf) else UNKNOWN)
                continue
            if entry.type != "subpattern":
                self.facts.write(inner[0])
            self.facts.assign(inner[0], self.value(inner[-1], self.name(inner[0], "other", receiver=owner)))

    def on_array_creation_expression(self, node: Node) -> Expression:
        array = self.type(node.child_by_field_name("type"))
        for initializer in of_type(node, "initializer_expression"):
            self.value(initializer, array)
        return array

    def on_implicit_array_creation_expression(self, node: Node) -> Expression:
        items = {self.visit(it) for listed in of_type(node, "initializer_expression") for it in parts(listed)}
        return bounded(ManyOf(only(list(items)), ARRAY))

    def on_with_expression(self, node: Node) -> Expression:
        self.named_values(parts(node)[1:], copied := self.visit(parts(node)[0]))
        return copied

    def on_anonymous_object_creation_expression(self, node: Node) -> Expression:
        members, key = {}, None
        for part, following in zip(node.children, [*node.children[1:], node], strict=True):
            if following.type == "=":
                key = part
            elif part.is_named and not part.is_extra:
                members[self.facts.text(key or _name_in(part))[:100]], key = self.visit(part), None
        return self.record(members)


def _name_in(node: Node) -> Node:
    """The last name of `a.b`, `a?.b` or `a.b<T>`."""
    while (node.type in _HOLDS_NAME or node.type == "generic_name") and (inner := parts(node)):
        node = inner[0 if node.type == "generic_name" else -1]
    return node
