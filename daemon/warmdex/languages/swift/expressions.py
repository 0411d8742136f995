"""The part of Swift's extractor that reads expressions.

What `.case` and a closure's parameters mean depends on the type that is expected where they stand. So `value` takes
that type, and hands it down to the parts that need it.
"""

import re
from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.language import words
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.swift.types import Types, collection
from warmdex.languages.swift.vocabulary import (
    COMPARING_METHODS,
    INIT,
    ITEM_MEMBERS,
    MAPPING_METHODS,
    VALUE,
    VIEW_MEMBERS,
    VISITING_METHODS,
)
from warmdex.model import expressions
from warmdex.model.expressions import (
    EXPECTED,
    SUPER,
    THIS,
    UNKNOWN,
    Arguments,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Name,
    ParameterOf,
    Written,
    bounded,
    last_name,
    named,
    split,
)
from warmdex.model.facts import KEYWORD, TRAILING, Parameter, UseKind, plain, sensed

# The grammar reads `a + b.c()` as `(a + b).c()`, and `!a.b` as `(!a).b`.
_OPERATIONS = words(
    "additive_expression bitwise_operation comparison_expression conjunction_expression disjunction_expression "
    "equality_expression infix_expression multiplicative_expression open_end_range_expression "
    "open_start_range_expression prefix_expression range_expression"
)
_OPEN_ENDED = _OPERATIONS | words("await_expression nil_coalescing_expression ternary_expression try_expression")
# Any type may be constructed, and any may be optional.
_IMPLICIT_MEMBER = re.compile(rb"\.(?!(?:init|none|some)\b)([a-z]\w*)(?![\x80-\xff\w])")
_LITERALS = {
    **dict.fromkeys(words("line_string_literal multi_line_string_literal raw_string_literal"), "String"),
    **dict.fromkeys(words("bin_literal hex_literal integer_literal oct_literal"), "Int"),
    "real_literal": "Double",
    "boolean_literal": "Bool",
}

# The test libraries' functions that return their argument, and those whose first two arguments have one type
_UNWRAPPING = words("XCTUnwrap require")
_COMPARING = words("XCTAssertEqual XCTAssertNotEqual")

Argument = tuple[int | str, Node, Node | None]  # its place, its value and its label


class Expressions(Types):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self.own_name = ""  # of the type around
        self._expected: dict[int, Expression] = {}  # by the id of the node
        self._trailing: dict[int, list[Node]] = {}  # closures, by the id of the call that they belong to
        self._visitors.update(dict.fromkeys(_LITERALS, self._literal))
        self._visitors.update(dict.fromkeys(_OPERATIONS - {"prefix_expression"}, self._operation))

    def closure(self, node: Node, type_: Expression, given: Sequence[Expression] = ()) -> Expression:
        """Its untyped parameters take those of the function type, or else the values `given`."""
        raise NotImplementedError

    def value(self, node: Node | None, expected: Expression) -> Expression:
        if node and expected is not UNKNOWN:
            self._expected[node.id] = expected
        return bounded(self.visit(node))

    def expected(self, node: Node) -> Expression:
        return self._expected.pop(node.id, UNKNOWN)

    def local_named(self, name: str) -> Expression | None:
        return self.locals.get(name)

    # Names

    def on_simple_identifier(self, node: Node) -> Expression:
        return self._reference(node, "other")[0]

    def on_navigation_expression(self, node: Node) -> Expression:
        value, _ = self._reference(node, "other")
        receiver, name = split(value)
        if receiver and plain(name) in ("first", "last"):
            return self.first_known(value, ItemOf(receiver))
        if receiver and plain(name) in ("lazy", "values"):
            return self.first_known(value, ManyOf(ItemOf(receiver)))
        return (
            self.first_known(value, ManyOf(InstanceOf(receiver))) if receiver and plain(name) == "allCases" else value
        )

    def on_prefix_expression(self, node: Node) -> Expression:
        return self._reference(node, "other")[0]

    def on_self_expression(self, node: Node) -> Expression:
        return self.locals.get("self", THIS)

    def on_super_expression(self, node: Node) -> Expression:
        return SUPER

    def on_key_path_expression(self, node: Node) -> Expression:
        for name in of_type(node, "type_identifier"):
            return InstanceOf(self._name(name, "type", None, ""))
        self.visit_all(parts(node))
        return self.expected(node)  # `_arguments` gives the root

    def _reference(self, node: Node, kind: UseKind, sense: str = VALUE) -> tuple[Expression, Node | None]:
        """Visits what may end in a name. Returns its value, and that name if it was reported as a use."""
        field, expected = node.child_by_field_name, self.expected(node)
        if node.type == "simple_identifier":
            if local := self.local_named(self.name_of(node)):
                return local, None
            return self._name(node, kind, None, sense), node
        if node.type == "navigation_expression":
            target, suffix = field("target"), field("suffix")
            receiver = self._receiver(target, expected) if target else UNKNOWN
            name = suffix.child_by_field_name("suffix") if suffix else None
            if name is None or name.type != "simple_identifier":
                return UNKNOWN, None
            if self.facts.text(name) == "self":
                return receiver, None
            return self._name(name, kind, receiver, sense), name
        if node.type in _OPEN_ENDED and (operands := parts(node)):
            if of_type(node, ".") and operands[-1].type == "simple_identifier":
                return self._name(operands[-1], kind, expected, sense), operands[-1]
            left = [UNKNOWN, *map(self.visit, operands[:-1])][-1]
            self._expected[operands[-1].id] = self._of_operand(operands[-1], left, expected)
            return self._reference(operands[-1], kind, sense)
        return self.value(node, expected), None

    def _receiver(self, node: Node, expected: Expression) -> Expression:
        """In `.a.b`, the type that is expected of the whole has the member `a`."""
        if node.type in _OPERATIONS:
            self._expected[node.id] = expected
            return bounded(self._reference(node, "other")[0])
        is_implicit = self.facts.source.startswith((b".", b"\\"), node.start_byte)
        return self.value(node, expected if is_implicit else UNKNOWN)

    def _name(self, node: Node, kind: UseKind, receiver: Expression | None, sense: str) -> Expression:
        name = self.facts.text(node)
        if name == "Self" and receiver is None:
            return self.own_type
        sense = "" if name[:1].isupper() else sense  # it is more often a type, and `second_try` finds it if not
        if name.startswith("$"):  # what a property's wrapper projects
            self.facts.use(node, kind, receiver, name=name[1:], offset=1, senses=(sense,))
            return UNKNOWN
        return self.use(node, kind, receiver, sense)

    # Calls

    def on_call_expression(self, node: Node) -> Expression:
        facts, (first, *suffixes), expected = self.facts, parts(node), self.expected(node)
        suffixes += self._trailing.pop(node.id, ())
        if not any(of_type(it, "value_arguments") for it in suffixes) and (call := _last_call(first)):
            self._trailing[call.id] = suffixes
            return self.value(first, expected)
        listed = [it for suffix in suffixes for it in of_type(suffix, "value_arguments")]
        arguments = self._listed(suffixes)
        if listed and facts.source.startswith(b"[", listed[0].start_byte):
            receiver = self._receiver(first, expected)
            subscript = named("subscript", receiver)
            return self.first_known(Call(subscript, self._arguments(subscript, arguments)), ItemOf(receiver))
        if first.type in ("array_literal", "dictionary_literal"):  # `[Cart]()`
            made = self.visit(first)
            self._arguments(UNKNOWN, arguments)
            return ManyOf(InstanceOf(made.of), made.collection) if isinstance(made, ManyOf) else UNKNOWN
        if first.type == "lambda_literal":
            return Call(self.closure(first, self._returning(first, expected)))
        self._expected[first.id] = expected
        if any(it.child_by_field_name("reference_specifier") for one in listed for it in parts(one)[:1]):
            return self._reference(first, "other", "")[0]  # `total(of:)` only names the function
        name: Node | None
        if first.type == "simple_identifier" and any(label for _, _, label in arguments[:1]):
            callee, name = self._name(first, "call", None, ""), first  # no variable takes labels
        else:
            callee, name = self._reference(first, "call", VALUE if of_type(node, "?") else "")
        return self._call(callee, name, arguments)

    def on_constructor_expression(self, node: Node) -> Expression:
        first, *suffixes = parts(node)
        if first.type != "user_type":
            self._arguments(UNKNOWN, self._listed(suffixes))
            return self.visit(first)
        type_, given = self.type_name(first, "call")
        made = self._call(type_, next(reversed(of_type(first, "type_identifier")), None), self._listed(suffixes))
        return collection(last_name(type_), given[0]) if given and last_name(type_) in ("Array", "Set") else made

    def on_macro_invocation(self, node: Node) -> Expression:
        name, *suffixes = parts(node) or [node]
        if name.type != "simple_identifier":
            self.visit_all(parts(node))
            return UNKNOWN
        return self._call(self._name(name, "call", None, ""), name, self._listed(suffixes))

    def _call(self, callee: Expression, name: Node | None, arguments: list[Argument]) -> Expression:
        facts, callee = self.facts, bounded(callee)
        passed = self._arguments(callee, arguments)
        receiver, method = split(callee)
        if name and facts.text(name) == "Self" and self.own_name:
            facts.use(name, "call", name=self.own_name)
            facts.passes(name, passed, is_implied=True)
        elif name:
            facts.passes(name, passed)
        if name and (method == INIT or facts.text(name)[:1].isupper()):
            for label in (label for _, _, label in arguments if label):  # a memberwise initialiser's names a field
                facts.write(label)
                self.use(label, "other", callee, KEYWORD)
        if callee is UNKNOWN:
            return UNKNOWN
        result = Call(callee, passed)
        if receiver is None:
            return passed.positional[0] if method in _UNWRAPPING and passed.positional else result
        if method in ITEM_MEMBERS:
            return self.first_known(result, ItemOf(receiver))
        if method in VIEW_MEMBERS:
            return self.first_known(result, ManyOf(ItemOf(receiver)))
        if method in MAPPING_METHODS and passed.values:
            return self.first_known(result, ManyOf(Call(passed.values[0])))
        return result

    def _listed(self, suffixes: Sequence[Node]) -> list[Argument]:
        found: list[Argument] = []
        positions, label = 0, None
        for part in (it for suffix in suffixes for it in parts(suffix)):
            if part.type == "simple_identifier":  # before a further trailing closure
                label = part
            elif part.type == "lambda_literal":
                found.append((self.name_of(label) if label else TRAILING, part, label))
            elif part.type != "value_arguments":
                self.visit(part)
            for argument in parts(part) if part.type == "value_arguments" else ():
                name, value = argument.child_by_field_name("name"), argument.child_by_field_name("value")
                found.append((self.name_of(name) if name else positions, value or argument, name))
                positions += name is None
        return found

    def _arguments(self, callee: Expression, arguments: list[Argument]) -> Arguments:
        """Visits first those that stand by themselves, since they choose the overload that gives the others a type."""
        source = self.facts.source
        waiting = {
            node.id
            for _, node, _ in arguments
            if source[node.start_byte : node.start_byte + 1] in b".[{\\(" or node.type.startswith(("ternary", "nil_"))
        }
        values = [self._implicit(node) if node.id in waiting else self.value(node, UNKNOWN) for _, node, _ in arguments]
        known = _passed(arguments, values)
        receiver, method = split(callee)
        items = (
            [ItemOf(receiver)] * (2 if method in COMPARING_METHODS else method in VISITING_METHODS) if receiver else []
        )
        for index, (place, node, _) in enumerate(arguments):
            if node.id not in waiting:
                continue
            expected: Expression = UNKNOWN if callee is UNKNOWN else ParameterOf(callee, place, known)
            if node.type == "lambda_literal":
                values[index] = self.closure(node, expected, items)
            elif source.startswith(b"\\", node.start_byte):
                root = self.first_known(ParameterOf(expected, 0), *items[:1])
                values[index] = self._returning(node, self.value(node, root), root)
            elif method in _COMPARING and index < 2 <= len(values):
                values[index] = self.value(node, values[1 - index])
            else:
                if receiver and method in ("append", "contains", "insert"):
                    expected = self.first_known(expected, ItemOf(receiver))
                value = self.value(node, expected)
                values[index] = values[index] if source.startswith(b".", node.start_byte) else value
        return _passed(arguments, values)

    def _implicit(self, argument: Node) -> Expression:
        """What an argument such as `.red` tells before its parameter is known."""
        found = _IMPLICIT_MEMBER.match(self.facts.source, argument.start_byte)
        return named(sensed(found[1].decode(), VALUE), EXPECTED) if found else UNKNOWN

    def _returning(self, node: Node, result: Expression, *taken: Expression) -> Expression:
        """A function with this result and these parameters."""
        if result is UNKNOWN:
            return UNKNOWN
        with self.facts.inside(number := self.facts.open("function", node)) as scope:
            scope.parameters += [Parameter(self.hold([it]).name) for it in taken]
            scope.returns.append((result, number, 0))
        return Written(number)

    # Operators and literals

    def on_assignment(self, node: Node) -> None:
        target = node.child_by_field_name("target")
        if target:
            self.facts.write(target)
        value = self.value(node.child_by_field_name("result"), bounded(self.visit(target)))
        if target:
            self.facts.assign(target, value)

    def _operation(self, node: Node) -> Expression:
        operands, expected = [], self.expected(node)
        while node.type == "additive_expression" and len(inner := parts(node)) == 2:
            node = inner[0]  # a long sum nests too deeply for recursion
            operands.append(inner[1])
        ordered = [node, *reversed(operands)] if operands else parts(node)
        left = self.value(next(iter(ordered), None), UNKNOWN)
        for operand in ordered[1:]:
            self.value(operand, self._of_operand(operand, left, expected))
        return left if operands and isinstance(left, ManyOf) else UNKNOWN

    def _of_operand(self, right: Node, left: Expression, expected: Expression) -> Expression:
        """What is expected of a right operand. The grammar reads `Box<Cart>.empty` as two comparisons."""
        is_misread = self.facts.source.startswith(b">.", right.start_byte - 1)
        return expected if is_misread or left is UNKNOWN else left

    def on_try_expression(self, node: Node) -> Expression:
        expected = self.expected(node)
        return [UNKNOWN, *(self.value(it, expected) for it in parts(node))][-1]

    on_await_expression = on_directly_assignable_expression = on_try_expression

    def on_postfix_expression(self, node: Node) -> Expression:
        return self.value(node.child_by_field_name("target"), self.expected(node))

    def on_tuple_expression(self, node: Node) -> Expression:
        values = node.children_by_field_name("value")
        if len(values) == 1:
            return self.value(values[0], self.expected(node))
        self.visit_all(values)
        return UNKNOWN

    def on_value_argument_label(self, node: Node) -> None:
        """A label is no use."""

    on_directive = on_diagnostic = on_availability_condition = on_value_argument_label

    def on_as_expression(self, node: Node) -> Expression:
        type_ = self.type_in(node) or UNKNOWN
        self.value(node.child_by_field_name("expr"), type_)
        return type_

    def on_nil_coalescing_expression(self, node: Node) -> Expression:
        expected = self.expected(node)
        value = self.value(node.child_by_field_name("value"), expected)
        known = self.first_known(value, expected)
        return self.first_known(value, self.value(node.child_by_field_name("if_nil"), known))

    def on_ternary_expression(self, node: Node) -> Expression:
        field, expected = node.child_by_field_name, self.expected(node)
        self.visit(field("condition"))
        first = self.value(field("if_true"), expected)
        return self.either([first, self.value(field("if_false"), self.first_known(expected, first))])

    def on_array_literal(self, node: Node) -> Expression:
        expected = self.expected(node)
        item = UNKNOWN if expected is UNKNOWN else ItemOf(expected)
        self.visit_all(node.children_by_field_name("key"))
        nodes = node.children_by_field_name("element") or node.children_by_field_name("value")
        values = expressions.few([self.value(it, item) for it in nodes])
        return collection("Array" if node.type == "array_literal" else "Dictionary", expressions.only(values))

    on_dictionary_literal = on_array_literal

    def _literal(self, node: Node) -> Expression:
        self.visit_all(node.named_children)
        return InstanceOf(Name(_LITERALS[node.type]))

    def on_attribute(self, node: Node) -> None:
        """Those in small letters are the compiler's, and what they take is no code."""
        first, *rest = parts(node) or [node]
        if first.type == "user_type" and self.facts.text(first)[:1].isupper():
            wrapper, label, position = self.type_name(first, "type")[0], "", 0
            for part in rest:
                if self.facts.source.startswith(b":", part.end_byte):
                    label = self.name_of(part)
                else:
                    self.value(part, self.hold([ParameterOf(wrapper, label or position)], role="first"))
                    label, position = "", position + (not label)


def _last_call(node: Node) -> Node | None:
    """The call in which an expression ends. The grammar may read `try f(a) { }` as a call of `try f(a)`."""
    while node.type in _OPEN_ENDED and (inner := parts(node)):
        node = inner[-1]
    return node if node.type == "call_expression" else None


def _passed(arguments: list[Argument], values: list[Expression]) -> Arguments:
    pairs = [(place, value) for (place, _, _), value in zip(arguments, values, strict=True)]
    positional = [value for place, value in pairs if isinstance(place, int)]
    return expressions.arguments(positional, [(place, value) for place, value in pairs if isinstance(place, str)])
