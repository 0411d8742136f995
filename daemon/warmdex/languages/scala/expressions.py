"""Scala's calls, lambdas and branches."""

from collections.abc import Callable

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.class_walker import Parameter
from warmdex.languages.jvm_names import METHOD, PROPERTY, TYPE, java_type
from warmdex.languages.jvm_walker import BOOLEAN, INT, STRING
from warmdex.languages.language import words
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.scala.types import ScalaTypes
from warmdex.model.expressions import UNKNOWN, Arguments, Expression, InstanceOf, Written, applied

_MAKERS = words("Array IndexedSeq List Option Seq Set Some Vector")
_END_PLACEHOLDERS = words("arguments block case_block colon_argument lambda_expression template_body type_arguments")


class ScalaExpressions(ScalaTypes):
    view_type = "Seq"
    item_methods = words("apply dequeue get getOrElse getOrElseUpdate head last maxBy minBy next orNull pop")
    view_methods = words("""distinct drop dropWhile filter filterNot find headOption init iterator lastOption orElse
        reverse sortBy sorted sortWith tail take takeWhile toArray toIndexedSeq toList toOption toSeq toSet toVector
        values view withFilter""")
    each_methods = words("""collect collectFirst count dropWhile exists filter filterNot find flatMap forall foreach
        groupBy indexWhere map maxBy minBy partition sortBy span takeWhile withFilter""")
    map_methods = words("collect collectFirst map")

    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._short_lambdas: set[int] = set()  # the scopes of those that are written with `_`

    def on_integer_literal(self, node: Node) -> Expression:
        return java_type("long") if self.facts.text(node)[-1:] in "lL" else INT

    def on_floating_point_literal(self, node: Node) -> Expression:
        return java_type("float" if self.facts.text(node)[-1:] in "fF" else "double")

    def on_interpolated_string_expression(self, node: Node) -> Expression:
        interpolator, *rest = parts(node)
        self.visit_all(rest)
        if self.facts.text(interpolator) in ("s", "f", "raw"):
            return STRING
        self.name(interpolator, "call", METHOD, java_type("StringContext"))
        return UNKNOWN

    def on_ascription_expression(self, node: Node) -> Expression:
        value, *types = parts(node)
        self.visit(value)
        return [*map(self.type, types), UNKNOWN][0]

    def on_prefix_expression(self, node: Node) -> Expression:
        self.visit_all(parts(node))
        return BOOLEAN if of_type(node, "!") else UNKNOWN

    # Members and calls

    def on_field_expression(self, node: Node) -> Expression:
        inner = parts(node)
        if not inner[1:] or self.facts.text(inner[-1]) == "_":
            return self.visit(inner[0])
        if (text := self.facts.text(inner[-1])) == "this":
            return InstanceOf(self.in_sense(self.visit(inner[0]), TYPE))
        receiver = self.visit(inner[0])
        return self.or_standard(self.name(inner[-1], "other", PROPERTY, receiver), receiver, text, Arguments())

    on_postfix_expression = on_field_expression

    def on_generic_function(self, node: Node) -> Expression:
        function = parts(node)[0]
        value, types = self.visit(function), self.type_arguments(node.child_by_field_name("type_arguments"))
        name = self.facts.text(function.child_by_field_name("field") or function)
        if name in ("asInstanceOf", "implicitly", "summon", "super") and types:
            return types[0]
        return self.first(value, self.many(types[-1])) if name == "empty" and types else value

    def on_call_expression(self, node: Node) -> Expression:
        function, types = parts(node)[0], []
        if function.type == "generic_function":
            function, types = parts(function)[0], self.type_arguments(function.child_by_field_name("type_arguments"))
        name = function if function.type in self.names else function.child_by_field_name("field")
        text = self.facts.text(name) if name else ""
        if name is None:
            callee = self.visit(function)
        elif text == "this":
            self.delegate(name, self.own_type, self.passed(parts(node)[1:], UNKNOWN)[0])
            return UNKNOWN
        else:
            receiver = self.implied_receiver(name) if name == function else self.visit(parts(function)[0])
            callee = self.name(name, "call", METHOD, receiver)
        arguments, is_spread = self.passed(parts(node)[1:], callee)
        result = self.invoke(name, applied(callee, types) if types else callee, arguments, is_spread)
        if text in _MAKERS and (types or len(arguments.positional) == 1):
            return self.first(result, self.many((types or arguments.positional)[-1]))
        return self.first(result, self.item_of(callee)) if name == function and text in self.locals else result

    def on_infix_expression(self, node: Node) -> Expression:
        if len(inner := parts(node)) != 3:
            self.visit_all(inner)
            return UNKNOWN
        left, operator, right = inner
        text = self.facts.text(operator)
        if text.endswith(":"):  # it is called on its right side
            left, right = right, left
        if text in ("+=", "-=", "*=", "/="):
            self.facts.write(left)
        receiver = self.visit(left)
        callee = self.name(operator, "call", METHOD, receiver)
        result = self.invoke(operator, callee, *self.passed([right], callee))
        if text in ("==", "!=", "&&", "||"):
            return self.first(result, BOOLEAN)
        return STRING if receiver == STRING and text == "+" else result

    def passed(self, holders: list[Node], callee: Expression) -> tuple[Arguments, bool]:
        """Visits a call's arguments. Returns them, and whether one is spread."""
        positional, keywords, is_spread = [], [], False
        lists = ("arguments", "parenthesized_expression", "tuple_expression", "unit")
        for argument in (it for one in holders for it in (parts(one) if one.type in lists else [one])):
            key, given = argument.child_by_field_name("left"), argument.child_by_field_name("right")
            if argument.type == "assignment_expression" and key and given and key.type == "identifier":
                self.keyword(key, callee)
                keywords.append((self.facts.text(key), self.argument(given)))
            else:
                is_spread |= self.facts.source[argument.end_byte - 1 : argument.end_byte] == b"*"
                positional.append(self.argument(argument))
        return self.arguments(positional, keywords), is_spread

    # Lambdas

    def argument(self, node: Node) -> Expression:
        """Visits an expression that is a lambda if it has a placeholder, as `_.size` has."""
        if node.type == "wildcard" or not _has_placeholder(node):
            return self.visit(node)
        with self.inside(self.open("function", node)) as scope:
            self._short_lambdas.add(scope)
            self.yields(scope, self.visit(node))
        return Written(scope)

    def on_wildcard(self, node: Node) -> Expression:
        return self.take(Parameter(None)) if self.facts.current in self._short_lambdas else UNKNOWN

    def on_lambda_expression(self, node: Node) -> Expression:
        declared = [it for field in ("parameters", "lambda_start") for it in node.children_by_field_name(field)]
        body = [it for it in parts(node) if it not in declared]
        if not declared:
            return self.statements(node, body)
        return self.lambda_of(node, [it for it in declared if it.is_named], body)

    on_colon_argument = on_lambda_expression

    def lambda_of(self, node: Node, declared: list[Node], body: list[Node]) -> Written:
        with self.inside(self.open("function", node)) as scope:
            for part in (it for one in declared for it in (parts(one) if one.type == "bindings" else [one])):
                name = part if part.type == "identifier" else part.child_by_field_name("name")
                self.take(Parameter(name, self.type(part.child_by_field_name("type"))))
            self.yields(scope, self.statements(node, body))
        return Written(scope)

    def on_case_block(self, node: Node) -> Expression:
        with self.inside(self.open("function", node)) as scope:
            self.yields(scope, self._cases(node, self.take(Parameter(None))))
        return Written(scope)

    on_indented_cases = on_case_block

    # Blocks and branches

    def statements(self, node: Node, statements: list[Node]) -> Expression:
        raise NotImplementedError

    def on_block(self, node: Node) -> Expression:
        return self.statements(node, parts(node))

    on_indented_block = on_block

    def on_match_expression(self, node: Node) -> Expression:
        subject, *rest = parts(node)
        value = self.visit(subject)
        return [UNKNOWN, *(self._cases(it, value) for it in rest)][-1]

    def _cases(self, node: Node, subject: Expression) -> Expression:
        return self._common(parts(node), lambda it: self._case(it, subject))

    def _case(self, node: Node, subject: Expression) -> Expression:
        if node.type != "case_clause":
            return self.visit(node)
        with self.block():
            patterns = node.children_by_field_name("pattern")
            for pattern in patterns:
                self.pattern(pattern, subject)
            return self.statements(node, [it for it in parts(node) if it not in patterns])

    def on_case_clause(self, node: Node) -> Expression:
        return self._case(node, UNKNOWN)

    def on_if_expression(self, node: Node) -> Expression:
        condition, *branches = parts(node)
        self.visit(condition)
        return self._common(branches, self.visit)

    def _common(self, branches: list[Node], visit: Callable[[Node], Expression]) -> Expression:
        """The value on which all branches agree. The nearest base of several is not worked out."""
        values = set(map(visit, branches))
        return values.pop() if len(values) == 1 else UNKNOWN

    def on_for_expression(self, node: Node) -> Expression:
        with self.block():
            result = [UNKNOWN, *map(self.visit, parts(node))][-1]
        return self.many(result)

    def on_enumerator(self, node: Node) -> None:
        inner = parts(node)
        if not of_type(node, "<-", "=") or not inner[1:]:
            self.visit_all(inner)
            return
        value = self.visit(inner[1])
        self.pattern(inner[0], self.item_of(value) if of_type(node, "<-") else value)
        self.visit_all(inner[2:])


def _has_placeholder(node: Node) -> bool:
    """Whether it holds a `_` that no inner argument or block takes for itself."""
    if node.type == "block" and len(statements := parts(node)) == 1:
        node = statements[0]
    pending = [node]
    while pending:
        part = pending.pop()
        if part.type == "wildcard" or (part.type == "arguments" and of_type(part, "wildcard")):
            return True
        if part.type not in _END_PLACEHOLDERS and not part.type.endswith(("_type", "_pattern", "_definition")):
            pending += part.named_children
    return False
