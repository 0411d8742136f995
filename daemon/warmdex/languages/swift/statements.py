"""The part of Swift's extractor that reads statements, patterns and closures."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.swift.expressions import Expressions
from warmdex.languages.swift.types import TYPES
from warmdex.languages.swift.vocabulary import VALUE
from warmdex.model.expressions import UNKNOWN, Call, Expression, ItemOf, Name, ParameterOf, Written
from warmdex.model.facts import NONE, Parameter

_SHORTHAND = re.compile(r"\$\d{1,2}")


@dataclass
class _Function:
    """A function or a closure that the walk is in."""

    expected: Expression  # its result's type
    results: list[Expression] = field(default_factory=list)
    shorthands: dict[int, Name] = field(default_factory=dict)  # a name for each of `$0`, `$1`, ... that it uses


class Statements(Expressions):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._function = _Function(UNKNOWN)

    @contextmanager
    def function(self, node: Node, definition: int = NONE) -> Iterator[int]:
        outer, self._function = self._function, _Function(UNKNOWN)
        with self.facts.inside(scope := self.facts.open("function", node, definition)), self.block():
            yield scope
        self._function = outer

    def body(self, node: Node | None, result: Expression) -> None:
        """Visits the statements of the current function. A single one is its result."""
        self._function.expected = result
        for statements in of_type(node, "statements"):
            value = self.value(statements, result)
            if len(parts(statements)) == 1 and value is not UNKNOWN:
                self._function.results.append(value)
        self.visit_all(of_type(node, "ERROR"))

    def declare(self, name: Node, value: Expression) -> Name:
        text = self.name_of(name)
        self.locals[text] = held = self.hold([value], text)
        return held

    def local_named(self, name: str) -> Expression | None:
        if not _SHORTHAND.fullmatch(name):
            return super().local_named(name)
        shorthands, index = self._function.shorthands, int(name[1:])
        return shorthands.get(index) or shorthands.setdefault(index, Name(self.new_name()))

    # Closures

    def on_lambda_literal(self, node: Node) -> Expression:
        return self.closure(node, self.expected(node))

    def closure(self, node: Node, type_: Expression, given: Sequence[Expression] = ()) -> Expression:
        facts, signature = self.facts, node.child_by_field_name("type")
        declared = [it for listed in of_type(signature, "lambda_function_type_parameters") for it in parts(listed)]
        type_ = type_ if type_ is UNKNOWN else self.hold([type_])

        def taken(index: int, count: int) -> Expression:
            passed = UNKNOWN if type_ is UNKNOWN else ParameterOf(type_, index)
            # With more parameters than a collection passes, it takes a tuple apart.
            return self.first_known(passed, given[index] if count <= len(given) else UNKNOWN)

        captures = [self._capture(it) for it in parts(node.child_by_field_name("captures"))]
        with self.function(node) as scope:
            for name, value in filter(None, captures):
                self.declare(name, value)
            for index, parameter in enumerate(declared):
                name = [parameter, *of_type(parameter, "simple_identifier", "self_expression")][-1]
                held = self.declare(name, self.type_in(parameter) or taken(index, len(declared)))
                facts.scope.parameters.append(Parameter(held.name))
            result = self.type_in(signature)
            self.body(node, result or (UNKNOWN if type_ is UNKNOWN else Call(type_)))
            count = max(self._function.shorthands, default=-1) + 1
            for index in range(count):
                held = self._function.shorthands.get(index) or Name(self.new_name())
                facts.bind(held.name, [taken(index, count)], 0)
                facts.scope.parameters.append(Parameter(held.name))
            facts.scope.returns += [(it, scope, 0) for it in ([result] if result else self._function.results[:1])]
        return Written(scope)

    def _capture(self, item: Node) -> tuple[Node, Expression] | None:
        name, value = item.child_by_field_name("name"), item.child_by_field_name("value")
        if name is None or self.facts.text(name) == "self":
            return None
        return name, self.visit(value or name)

    # Statements

    def on_statements(self, node: Node) -> Expression:
        statements, expected = parts(node), self.expected(node)
        with self.block():
            if len(statements) == 1:
                return self.value(statements[0], expected)
            self.visit_all(statements)
        return UNKNOWN

    def on_control_transfer_statement(self, node: Node) -> None:
        if of_type(node, "return"):
            self._function.results += [self.value(it, self._function.expected) for it in parts(node)]
        elif not of_type(node, "break", "continue"):
            self.visit_all(parts(node))

    def on_if_statement(self, node: Node) -> Expression:
        children, expected = _tokens(node), self.expected(node)
        opening, otherwise = _position(children, "{"), _position(children, "else")
        with self.block():
            self._conditions(children[1:opening])
            values = [self.value(it, expected) for it in children[opening:otherwise] if it.is_named]
        values += [self.value(it, expected) for it in children[otherwise + 1 :] if it.is_named]
        return self.first_known(*values[:2])

    on_while_statement = on_if_statement

    def on_guard_statement(self, node: Node) -> None:
        children = _tokens(node)
        otherwise = _position(children, "else")
        self.visit_all(it for it in children[otherwise + 1 :] if it.is_named)  # it does not see what is bound
        self._conditions(children[1:otherwise])

    def _conditions(self, tokens: list[Node]) -> None:
        """The grammar lists the tokens of all conditions side by side."""
        for condition in _separated(tokens):
            equals = _position(condition, "=")
            pattern, values = condition[:equals], condition[equals + 1 :]
            if condition[0].type not in ("case", "value_binding_pattern"):
                self.visit_all(it for it in condition if it.is_named)
                continue
            declared = [self.type_in(it) for it in pattern if it.type == "type_annotation"]
            pattern = [it for it in pattern if it.type != "type_annotation"]
            if self.facts.text(pattern[-1]) == "self":
                self.visit_all(values)
                continue
            expected = (declared[0] if declared else None) or UNKNOWN
            subjects = [self.value(it, expected) for it in values or pattern[-1:]]  # `if let cart` means `= cart`
            self.pattern(pattern, expected if declared else subjects[-1])

    def on_for_statement(self, node: Node) -> None:
        item, collection = node.child_by_field_name("item"), node.child_by_field_name("collection")
        items = ItemOf(self.value(collection, UNKNOWN))
        with self.block():
            declared = [self.type_in(it) for it in of_type(node, "type_annotation")]
            if item:
                is_case = self.facts.source.startswith(b"case ", item.start_byte)
                self.pattern([item], (declared[0] if declared else None) or items, binds=not is_case)
            self.visit_all(of_type(node, "where_clause", "statements", "ERROR"))

    def on_switch_statement(self, node: Node) -> Expression:
        written, expected = node.child_by_field_name("expr"), self.expected(node)
        items = written.children_by_field_name("value") if written and written.type == "tuple_expression" else []
        subjects = [self.value(it, UNKNOWN) for it in items] or [self.value(written, UNKNOWN)]
        values = []
        for entry in (it for it in parts(node) if it != written):
            with self.block():
                for part in parts(entry) if entry.type == "switch_entry" else [entry]:
                    if part.type == "switch_pattern":
                        self.pattern(parts(part), subjects[0] if len(subjects) == 1 else UNKNOWN, items=subjects)
                    elif part.type == "statements":
                        values.append(self.value(part, expected))
                    else:
                        self.visit(part)
        return self.first_known(*values[:2])

    def on_catch_block(self, node: Node) -> None:
        pattern = node.child_by_field_name("error")
        with self.block():
            if pattern:
                self.pattern([pattern], UNKNOWN)
            else:
                self.locals["error"] = UNKNOWN
            self.visit_all(it for it in parts(node) if it != pattern)

    # Patterns

    def pattern(
        self, tokens: list[Node], subject: Expression, *, binds: bool = False, items: Sequence[Expression] = ()
    ) -> None:
        """`binds` says that a bare name declares a variable. `items` are those of a subject that is a tuple."""
        binds |= any(it.type == "value_binding_pattern" for it in tokens)
        tokens = [it for it in tokens if it.type not in ("case", "value_binding_pattern", "?")]
        if (cast := min(_position(tokens, "as"), _position(tokens, "is"))) < len(tokens):
            subject = [UNKNOWN, *(self.type(it) for it in tokens[cast:] if it.type in TYPES)][-1]
            tokens = tokens[:cast]
        inner, dot = [it for it in tokens if it.type == "pattern"], _position(tokens, ".")
        if dot + 1 < len(tokens):
            owner = self.type_name(tokens[0], "type")[0] if tokens[0].type == "user_type" else None
            self._case(tokens[dot + 1], owner, subject, inner, binds=binds)
        elif len(inner) == 1:
            self.pattern(_tokens(inner[0]), subject, binds=binds, items=items)
        elif inner:
            for index, part in enumerate(inner):
                self.pattern(_tokens(part), items[index] if len(items) == len(inner) else UNKNOWN, binds=binds)
        else:
            for token in (it for it in tokens if it.is_named):
                if binds and token.type == "simple_identifier":
                    self.declare(token, subject)
                else:
                    self.value(token, subject)

    def _case(
        self, name: Node, owner: Expression | None, subject: Expression, payload: list[Node], binds: bool
    ) -> None:
        case = self.use(name, "other", owner or subject, "" if payload else VALUE)
        standard = {"some": subject, "success": ItemOf(subject)}.get(self.name_of(name), UNKNOWN)
        for index, part in enumerate(payload):
            self.pattern(_tokens(part), self.first_known(ParameterOf(case, index), standard), binds=binds)


def _tokens(node: Node) -> list[Node]:
    return [it for it in node.children if not it.is_extra or it.is_error]


def _position(tokens: Sequence[Node], type_: str) -> int:
    """That of the first token of this type, or the end."""
    return next((index for index, token in enumerate(tokens) if token.type == type_), len(tokens))


def _separated(tokens: list[Node]) -> Iterator[list[Node]]:
    """Splits them at the commas outside brackets."""
    depth, start = 0, 0
    for index, token in enumerate(tokens):
        depth += {"(": 1, ")": -1}.get(token.type, 0)
        if token.type == "," and not depth:
            if index > start:
                yield tokens[start:index]
            start = index + 1
    if tokens[start:]:
        yield tokens[start:]
