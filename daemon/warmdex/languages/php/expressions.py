"""The part of PHP's extractor that reads expressions."""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.php import conventions
from warmdex.languages.php.names import Names
from warmdex.languages.php.variables import Held, Variables
from warmdex.languages.php.vocabulary import CONSTANT, CONSTRUCT, FUNCTION, PROPERTY, VARIABLE
from warmdex.languages.visitor import Visitor
from warmdex.model import expressions
from warmdex.model.expressions import (
    THIS,
    UNKNOWN,
    Alternatives,
    Arguments,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    ParameterOf,
    Plain,
    Step,
    TypeOf,
    bounded,
    few,
    named,
)
from warmdex.model.facts import KEYWORD, UseKind, sensed

NAMES = ("name", "qualified_name", "relative_name")
CLOSURES = ("anonymous_function", "arrow_function")
_PROPERTIES = ("member_access_expression", "nullsafe_member_access_expression")
_MAX_TESTED_BYTES = 100  # of a property's access that `instanceof` narrows


class Passed(NamedTuple):
    """A call's arguments."""

    arguments: Arguments | None  # None with a spread
    nodes: list[Node]  # the positional ones
    values: list[Expression]


class Test(NamedTuple):
    """What a condition tells of variables and properties."""

    if_true: Held
    if_false: Held


class Expressions(Visitor):
    def __init__(self, facts: Builder, root: Node) -> None:
        super().__init__(facts)
        self.names = Names(facts, root)
        self.variables = Variables(self)
        self.annotated: Held = {}  # by the `@var` tags before this statement; one without a variable is under ""
        self._strings = conventions.Strings(facts, self.names)

    def closure(self, node: Node, given: Sequence[Expression] = (), type_: Expression = UNKNOWN) -> Expression:
        """Its untyped parameters take the values `given`, or else those of the function type that it is passed as."""
        raise NotImplementedError

    def anonymous_class(self, node: Node) -> Expression:
        raise NotImplementedError

    def alternatives(self, node: Node | None) -> Alternatives:
        """What a node may be, apart from null."""
        return () if node and node.type == "null" else (bounded(self.visit(node)),)

    # Names and literals

    def on_name(self, node: Node) -> Expression:
        if self.facts.text(node) == "__CLASS__":
            return self.names.refer(node, "other", written="self")
        return self.names.refer(node, "other", CONSTANT)

    on_qualified_name = on_relative_name = on_name

    def class_named(self, node: Node | None, kind: UseKind = "other") -> Expression:
        """A class, or the value that stands in its place."""
        if node and node.type in (*NAMES, "relative_scope"):
            return self.names.refer(node, kind)
        return TypeOf(bounded(self.visit(node)))

    def on_string(self, node: Node) -> Expression:
        self.visit_all(node.named_children)
        return self._strings.class_in(node) or Plain("string")

    on_encapsed_string = on_heredoc = on_string

    def on_array_creation_expression(self, node: Node) -> Expression:
        nodes, values, has_keys = [], [], False
        for element in parts(node):
            if inner := parts(element):
                self.visit_all(inner[:-1])
                value = self.visit(inner[-1])
                nodes.append(inner[-1])
                values.append(ItemOf(value) if inner[-1].type == "variadic_unpacking" else value)
                has_keys |= len(inner) > 1
        if not has_keys and (method := self._strings.in_array(nodes, values)):
            return self.either([method, ManyOf(UNKNOWN)])
        # An array of mixed values is a record, of which each key has a type of its own.
        return ManyOf(expressions.only(few(values)))

    # Variables and members

    def on_variable_name(self, node: Node) -> Expression:
        name = self.facts.text(node)[1:]
        if name == "this":
            return THIS
        self._report_variable(node)
        return self.either(self.variables.get(name) or ())

    def _report_variable(self, node: Node) -> None:
        facts, variables = self.facts, self.variables
        for name in of_type(node, "name"):
            if facts.text(name) in variables.promoted:
                facts.use(name, "other", THIS, senses=(PROPERTY,))
            elif facts.current == self.names.scope or facts.text(name) in variables.defined:
                facts.use(name, "other", senses=(VARIABLE,))

    def on_member_access_expression(self, node: Node) -> Expression:
        receiver = self.visit(node.child_by_field_name("object"))
        value = self._member(node.child_by_field_name("name"), "other", receiver, PROPERTY)
        narrowed = self.variables.get(self._subject(node))
        return self.either(narrowed) if narrowed else value

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_scoped_property_access_expression(self, node: Node) -> Expression:
        owner, variable = self.class_named(node.child_by_field_name("scope")), node.child_by_field_name("name")
        value = self._member(next(iter(parts(variable)), None), "other", owner, PROPERTY)
        return self.hold([value], role="first")  # so a library's is unknown: it may hold the workspace's object

    def on_class_constant_access_expression(self, node: Node) -> Expression:
        first, *rest = parts(node)
        owner = self.class_named(first)
        if rest and self.facts.text(rest[0]) == "class":
            return owner
        return self._member(next(iter(rest), None), "other", owner, CONSTANT)

    def _member(self, name: Node | None, kind: UseKind, receiver: Expression, sense: str = "") -> Expression:
        if name is None or name.type != "name":  # as in `$cart->$method()`
            self.visit(name)
            return UNKNOWN
        self.facts.use(name, kind, receiver, senses=(sense,) if sense else ())
        return named(sensed(self.facts.text(name), sense), receiver)

    def on_subscript_expression(self, node: Node) -> Expression:
        first, *rest = parts(node)
        collection = self.visit(first)
        self.visit_all(rest)
        return ItemOf(bounded(collection))

    # Calls

    def on_function_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        if function is None or function.type not in NAMES:
            callee = self.visit(function)
            return self._result(callee, self.call(node, None, callee))
        name, callee = self.facts.text(function).lstrip("\\"), self.names.refer(function, "call", FUNCTION)
        if name == "assert" and (conditions := self._argument_nodes(node)):
            self.variables.narrow(self.test(conditions[0]).if_true)
            self.visit_all(conditions[1:])
            return UNKNOWN
        passed = self.call(node, function, callee, conventions.CALLBACKS.get(name))
        self._strings.in_function_call(name, passed.nodes, passed.values)
        if name == "define" and passed.nodes[1:] and (constant := conventions.content_of(passed.nodes[0])):
            self.names.define(constant, CONSTANT, passed.values[1], is_global=True)
        return conventions.function_result(name, passed.values) or self._result(callee, passed)

    def on_member_call_expression(self, node: Node) -> Expression:
        name, scope = node.child_by_field_name("name"), node.child_by_field_name("scope")
        receiver = self.class_named(scope) if scope else self.visit(node.child_by_field_name("object"))
        callee = self._member(name, "call", receiver)
        passed, text = self.call(node, name, callee), self.facts.text(name) if name else ""
        self._strings.in_method_call(text, receiver, passed.nodes)
        if text == "assertInstanceOf" and passed.nodes[1:] and (subject := self._subject(passed.nodes[1])):
            self.variables.narrow({subject: (InstanceOf(TypeOf(passed.values[0])),)})
        return conventions.method_result(text, receiver, passed.values) or self._result(callee, passed)

    on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression

    def on_object_creation_expression(self, node: Node) -> Expression:
        written, owner = next(iter(parts(node)), node), self.names.owner
        if written.type == "anonymous_class":
            return self.anonymous_class(written)
        if written == node:
            return UNKNOWN
        made = self.class_named(written, "call")
        is_own = self.facts.text(written) in ("self", "static")
        if is_own and owner and owner.name:
            self.names.imply(written, owner.name)
        passed = self.call(node, written, named(CONSTRUCT, made), is_implied=is_own)
        return Call(bounded(made), passed.arguments)

    def on_attribute(self, node: Node) -> None:
        for name in of_type(node, *NAMES):
            passed = self.call(node, name, named(CONSTRUCT, self.class_named(name, "call")))
            self._strings.in_attribute(self.facts.text(name).rpartition("\\")[2], passed.nodes, passed.values)

    def call(
        self,
        node: Node,
        name: Node | None,
        callee: Expression,
        callback: tuple[int, int | None] | None = None,
        *,
        is_implied: bool = False,
    ) -> Passed:
        """Visits a call's arguments. Closures come last, since the others may tell what those take."""
        facts, values, nodes, is_spread = self.facts, {}, {}, False
        for position, argument in enumerate(it for listed in of_type(node, "arguments") for it in parts(listed)):
            value, label = [argument, *parts(argument)][-1], argument.child_by_field_name("name")
            is_spread |= value.type in ("variadic_unpacking", "variadic_placeholder")
            place = facts.text(label) if label else position
            nodes[place], values[place] = value, UNKNOWN if value.type in CLOSURES else bounded(self.visit(value))
            if label:
                facts.write(label)
                facts.use(label, "other", callee, senses=(KEYWORD,))
        known = None if is_spread else _arguments(values)
        for place, value in nodes.items():
            if value.type in CLOSURES and callback and callback[1] in values:
                values[place] = self.closure(value, [ItemOf(values[callback[1]])] * 2)
            elif value.type in CLOSURES:
                values[place] = self.closure(value, type_=ParameterOf(bounded(callee), place, known))
        arguments = None if is_spread else _arguments(values)
        if name and arguments:
            facts.passes(name, arguments, is_implied=is_implied)
        positions = [it for it in nodes if isinstance(it, int)]
        return Passed(arguments, [nodes[it] for it in positions], [values[it] for it in positions])

    def _result(self, callee: Expression, passed: Passed) -> Expression:
        if passed.nodes and passed.nodes[0].type == "variadic_placeholder":  # `total(...)` makes a closure
            return callee
        return UNKNOWN if callee is UNKNOWN else Call(bounded(callee), passed.arguments)

    def _argument_nodes(self, node: Node) -> list[Node]:
        return [it for argument in parts(node.child_by_field_name("arguments")) for it in parts(argument)[-1:]]

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expression:
        values = self.alternatives(node.child_by_field_name("right"))
        target = node.child_by_field_name("left")
        if target and (operator := node.child_by_field_name("operator")):
            self.facts.write(target)
            before = self.visit(target)
            if operator.type != "??=":
                return UNKNOWN
            if target.type == "variable_name":
                values = (before, *values)
            self._store(target, values)
        elif target:
            self.assign(target, values)
        return self.either(values)

    on_reference_assignment_expression = on_augmented_assignment_expression = on_assignment_expression

    def on_update_expression(self, node: Node) -> None:
        self.facts.write(*parts(node))
        self.visit_all(parts(node))

    on_unset_statement = on_update_expression

    def assign(self, target: Node, values: Alternatives) -> None:
        facts = self.facts
        if target.type in ("list_literal", "by_ref"):
            for part in parts(target):
                self.assign(part, values if target.type == "by_ref" else expressions.then(values, ItemOf))
            return
        facts.write(target)
        facts.assign(target, expressions.only(values))
        name = next(iter(of_type(target, "name")), None) if target.type == "variable_name" else None
        if name and facts.is_definition(name):
            self.variables.defined.add(facts.text(name))
            facts.bind(sensed(facts.text(name), VARIABLE), values, name.start_byte, definition=facts.definition(name))
        else:
            self.visit(target)
        self._store(target, values)

    def _store(self, target: Node, values: Alternatives) -> None:
        """Remembers what a variable, or a property of `$this`, now holds."""
        if is_item := target.type == "subscript_expression":
            target, values = parts(target)[0], expressions.then(values, ManyOf)
        subject = self._subject(target)
        if target.type == "variable_name":
            values = self.annotated.get(subject) or self.annotated.get("") or values
            held = tuple(self.hold([it], subject) if isinstance(it, Step) else it for it in values)
            self.variables.assign(subject, few([*(self.variables.get(subject) or ()), *held]) if is_item else held)
        elif target.type in _PROPERTIES:
            if not is_item and self.variables.get(subject):
                self.variables.assign(subject, ())  # it is no longer narrowed
            if self.names.owner and subject.startswith("this->"):
                self.names.owner.assigned += [(subject[len("this->") :], it, self.facts.current) for it in values]

    def _subject(self, node: Node) -> str:
        """The name under which `Variables` knows a variable or a property."""
        is_short = node.end_byte - node.start_byte <= _MAX_TESTED_BYTES
        return (
            self.facts.text(node)[1:] if node.type == "variable_name" or (node.type in _PROPERTIES and is_short) else ""
        )

    # Operators

    def on_parenthesized_expression(self, node: Node) -> Expression:
        return [UNKNOWN, *map(self.visit, parts(node))][-1]

    on_clone_expression = on_error_suppression_expression = on_variadic_unpacking = on_parenthesized_expression
    on_by_ref = on_parenthesized_expression

    def on_binary_expression(self, node: Node) -> Expression:
        if _operator(node) in ("instanceof", "&&", "and", "||", "or"):
            self.test(node)
            return Plain("bool")
        operands, is_fallback = [], _operator(node) == "??"
        while node.type == "binary_expression" and _operator(node) == "." and len(parts(node)) == 2:
            node, right = parts(node)  # a long concatenation nests too deeply for recursion
            operands.append(right)
        if operands:
            self.visit_all([node, *reversed(operands)])
            return Plain("string")
        values = [it for part in parts(node) for it in self.alternatives(part)]
        return self.either(values) if is_fallback else UNKNOWN

    def on_conditional_expression(self, node: Node) -> Expression:
        field = node.child_by_field_name
        if field("body") is None:
            return self.either([it for part in parts(node) for it in self.alternatives(part)])
        values: list[Expression] = []
        branches = []
        for tested, part in zip(self.test(field("condition")), (field("body"), field("alternative")), strict=True):
            with self.variables.branch(tested) as assigned:
                values += self.alternatives(part)
            branches.append(assigned)
        self.variables.join(branches)
        return self.either(values)

    def on_match_expression(self, node: Node) -> Expression:
        self.visit(node.child_by_field_name("condition"))
        values: list[Expression] = []
        branches = []
        for arm in parts(node.child_by_field_name("body")):
            tests = [self.test(it) for it in parts(arm.child_by_field_name("conditional_expressions"))]
            with self.variables.branch(tests[0].if_true if len(tests) == 1 else {}) as assigned:
                values += self.alternatives(arm.child_by_field_name("return_expression") or arm)
            branches.append(assigned)
        self.variables.join(branches)
        return self.either(values)

    def on_throw_expression(self, node: Node) -> Expression:
        self.visit_all(parts(node))
        return expressions.FOREIGN  # as an alternative, it adds no doubt

    def test(self, node: Node | None) -> Test:
        """Visits a condition."""
        inner, operator = parts(node), _operator(node) if node else ""
        if node and len(inner) == 1 and (operator == "!" or node.type == "parenthesized_expression"):
            found = self.test(inner[0])
            return Test(found.if_false, found.if_true) if operator == "!" else found
        if len(inner) == 2 and operator == "instanceof":
            self.visit(inner[0])
            tested, subject = InstanceOf(self.class_named(inner[1], "type")), self._subject(inner[0])
            return Test({subject: (tested,)} if subject else {}, {})
        if len(inner) == 2 and operator in ("&&", "and", "||", "or"):
            return self._both(inner[0], inner[1], is_and=operator in ("&&", "and"))
        if operator in ("instanceof", "&&", "and", "||", "or"):
            self.visit_all(inner)
        else:
            self.visit(node)
        return Test({}, {})

    def _both(self, left: Node, right: Node, *, is_and: bool) -> Test:
        first = self.test(left)
        with self.variables.branch(first.if_true if is_and else first.if_false) as assigned:
            second = self.test(right)
        self.variables.join([assigned, {}])
        if is_and:
            return Test(first.if_true | second.if_true, _common(first.if_false, second.if_false))
        return Test(_common(first.if_true, second.if_true), first.if_false | second.if_false)


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def _common(first: Held, second: Held) -> Held:
    return {name: few([*values, *second[name]]) for name, values in first.items() if name in second}


def _arguments(values: dict[int | str, Expression]) -> Arguments:
    positional = [value for place, value in values.items() if isinstance(place, int)]
    return expressions.arguments(positional, [(place, it) for place, it in values.items() if isinstance(place, str)])
