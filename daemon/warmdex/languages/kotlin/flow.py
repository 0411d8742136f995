"""Kotlin's branches and operators, and the types that their tests give to variables."""

from collections.abc import Iterator

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.jvm_names import java_type
from warmdex.languages.jvm_walker import BOOLEAN, STRING
from warmdex.languages.kotlin.calls import TYPES, KotlinCalls
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import UNKNOWN, Expression, Plain

Test = tuple[Node, Expression]  # a subject, and an instance of its type


class KotlinFlow(KotlinCalls):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._tested: dict[int, Expression] = {}  # the type in each `is` and `!is`, by the id of its node

    def on_statements(self, node: Node) -> Expression:
        with self.block():
            return [UNKNOWN, *map(self.visit, parts(node))][-1]

    def on_for_statement(self, node: Node) -> None:
        variables = of_type(node, "variable_declaration", "multi_variable_declaration")
        bodies = of_type(node, "control_structure_body")
        items = [UNKNOWN, *(self.visit(it) for it in parts(node) if it not in variables + bodies)][-1]
        with self.block():
            for variable in variables:
                self.destructure(variable)
                for name in of_type(variable, "simple_identifier"):
                    self.declare(name, self.type_in(variable) if of_type(variable, *TYPES) else self.item_of(items))
            self.visit_all(bodies)

    def on_catch_block(self, node: Node) -> None:
        with self.block():
            names = of_type(node, "simple_identifier")
            for name in names:
                self.declare(name, self.type_in(node))
            self.visit_all(of_type(node, "annotation", "statements"))

    def on_try_expression(self, node: Node) -> Expression:
        return [*map(self.visit, parts(node)), UNKNOWN][0]

    # Tests

    def on_check_expression(self, node: Node) -> Expression:
        self.visit_all(parts(node), but=of_type(node, *TYPES))
        if of_type(node, *TYPES):
            self._tested[node.id] = self.type_in(node)
        return BOOLEAN

    on_type_test = on_check_expression

    def on_conjunction_expression(self, node: Node) -> Expression:
        left, *rest = parts(node)
        self.visit(left)
        for right in rest:
            self._branch(right, list(self._tests(left, node.type == "conjunction_expression")))
        return BOOLEAN

    on_disjunction_expression = on_conjunction_expression

    def on_if_expression(self, node: Node) -> Expression:
        condition, otherwise = node.child_by_field_name("condition"), node.child_by_field_name("alternative")
        self.visit(condition)
        branches = [it for it in parts(node) if it != condition]
        values = [(it, self._branch(it, list(self._tests(condition, it != otherwise)))) for it in branches]
        if otherwise is None and branches and _jumps(branches[0]):
            for subject, type_ in self._tests(condition, False):
                self.narrow(subject, type_)
        return self._common(values)

    def on_while_statement(self, node: Node) -> None:
        condition, *rest = parts(node)
        self.visit(condition)
        for body in rest:
            self._branch(body, list(self._tests(condition, True)))

    def on_when_expression(self, node: Node) -> Expression:
        values, subject = [], None
        with self.block():
            for part in parts(node):
                if part.type == "when_subject":
                    subject = self._subject(part)
                elif part.type == "when_entry":
                    conditions = [it for one in of_type(part, "when_condition") for it in parts(one)]
                    self.visit_all(conditions)
                    tests = list(self._tests(conditions[0], True, subject)) if len(conditions) == 1 else []
                    values += [(it, self._branch(it, tests)) for it in parts(part) if it.type != "when_condition"]
                else:
                    self.visit(part)
        return self._common(values)

    def _subject(self, node: Node) -> Node | None:
        variables, subject = of_type(node, "variable_declaration"), next(reversed(parts(node)), None)
        value = [UNKNOWN, *(self.visit(it) for it in parts(node) if it not in variables)][-1]
        for variable in variables:
            for subject in of_type(variable, "simple_identifier"):
                self.declare(subject, self.type_in(variable) if of_type(variable, *TYPES) else value)
        return subject

    def _tests(self, condition: Node | None, outcome: bool, subject: Node | None = None) -> Iterator[Test]:
        """What is known where a condition has this outcome. `subject` is that of the `when` around it."""
        if condition is None:
            return
        inner = parts(condition)
        if condition.id in self._tested:
            tested = subject if condition.type == "type_test" else inner[0]
            if tested and outcome == bool(of_type(condition, "is")):
                yield tested, self._tested[condition.id]
        elif condition.type in (
            "parenthesized_expression",
            "conjunction_expression" if outcome else "disjunction_expression",
        ):
            for part in inner:
                yield from self._tests(part, outcome)
        elif condition.type == "prefix_expression" and of_type(condition, "!") and inner:
            yield from self._tests(inner[-1], not outcome)

    def _branch(self, node: Node, tests: list[Test]) -> Expression:
        receiver = next((type_ for subject, type_ in tests if self.facts.text(subject) == "this"), None)
        with self.block(), self.receiving(node, receiver):
            for subject, type_ in tests:
                self.narrow(subject, type_)
            value = self.visit(node)
        return UNKNOWN if receiver else value  # it would mean nothing outside that scope

    def _common(self, branches: list[tuple[Node, Expression]]) -> Expression:
        """The value of the only branch that gives one. The nearest base of several is not worked out."""
        values = {value for node, value in branches if not _jumps(node) and self.facts.text(node) != "null"}
        return values.pop() if len(values) == 1 else UNKNOWN

    # Operators

    def on_as_expression(self, node: Node) -> Expression:
        self.visit_all(parts(node), but=of_type(node, *TYPES))
        type_ = self.type_in(node)
        if of_type(node, "as") and parts(node)[0].type == "simple_identifier":
            self.narrow(parts(node)[0], type_)
        return type_

    def on_elvis_expression(self, node: Node) -> Expression:
        return [*map(self.visit, parts(node)), UNKNOWN][0]

    def on_assignment(self, node: Node) -> None:
        if values := list(map(self.visit, parts(node))):
            self.facts.assign(parts(node)[0], values[-1])

    def on_postfix_expression(self, node: Node) -> Expression:
        if of_type(node, "++", "--"):
            self.facts.write(*parts(node)[-1:])
        value = [UNKNOWN, *map(self.visit, parts(node))][-1]
        return BOOLEAN if of_type(node, "!") else value

    on_prefix_expression = on_postfix_expression

    def on_additive_expression(self, node: Node) -> Expression:
        operands = [*map(self.visit, parts(node)), UNKNOWN]
        return (
            operands[0]
            if operands[0] == STRING or (isinstance(operands[0], Plain) and operands[0] == operands[1])
            else UNKNOWN
        )

    def on_real_literal(self, node: Node) -> Expression:
        return java_type("float" if self.facts.text(node)[-1:] in "fF" else "double")


def _jumps(node: Node) -> bool:
    """Whether a branch ends in `return`, `throw`, `break` or `continue`."""
    while node.type in ("control_structure_body", "statements") and (inner := parts(node)):
        node = inner[-1]
    return node.type == "jump_expression"
