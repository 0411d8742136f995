"""The state of a walk over Ruby code, and the nodes that only pass values on."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import parts
from warmdex.languages.ruby.vocabulary import LITERAL
from warmdex.model.expressions import (
    ANYTHING,
    THIS,
    UNKNOWN,
    Alternatives,
    Call,
    Expression,
    ManyOf,
    TypeOf,
    bounded,
    few,
    only,
)
from warmdex.model.facts import NONE, sensed

# Senses. A method of instances has none.
LOCAL = "local"
WRITER = "writer"  # `total = `, under the name `total`
ATTRIBUTE = "attribute"  # `@total`, as a use of `attr_reader :total`

CLASS = TypeOf(THIS)

# What `self` is. A block in a class's body is "either", since the method that takes it may run it on an instance.
Self = Literal["main", "instance", "class", "either", "unknown"]
Handler = Callable[["Walk", Node], Alternatives]
# Takes a call, its name and its arguments. If it returns False, the call is read as an ordinary one.
Macro = Callable[["Walk", Node, str, list[Node]], bool]


@dataclass(frozen=True)
class Context:
    nesting: tuple[str, ...] = ()
    namespace: int = 0  # the scope that gets new constants
    owner: int = 0  # the scope that gets new methods
    is_group: bool = False  # whether that scope is a group of RSpec's examples
    defines_static: bool = False  # whether new methods are the class's own, as in `class << self`
    self_is: Self = "main"
    method: str = ""  # the name that `super` calls
    is_static: bool = False  # whether that method is the class's own
    function: int = NONE  # the scope that `return` leaves
    variables: ChainMap[str, int] = field(default_factory=ChainMap)  # the scope of each local


class Walk:
    def __init__(self, facts: Builder, handlers: Mapping[str, Handler], global_methods: set[str]) -> None:
        self.facts = facts
        self.context = Context()
        self.exporting: set[int] = set()  # the modules in which a bare `module_function` is in force
        self.global_methods = global_methods  # those of the file's top level, which its classes can call too
        self._handlers = handlers

    def visit(self, node: Node | None) -> Alternatives:
        """Reports what a node holds, and returns what it may evaluate to."""
        if node is None:
            return ()
        return self._handlers.get(node.type, visit_parts)(self, node)

    def field(self, node: Node, name: str) -> Alternatives:
        return self.visit(node.child_by_field_name(name))

    def branch(self, node: Node | None) -> Alternatives:
        if node is None:
            return ()
        with self.facts.branch(node):
            return self.visit(node)

    @contextmanager
    def inside(self, scope: int, *, sees_locals: bool = True, **changes: Any) -> Iterator[None]:
        outer = self.context
        self.context = replace(outer, variables=outer.variables.new_child() if sees_locals else ChainMap(), **changes)
        with self.facts.inside(scope):
            yield
        self.context = outer

    def declare(self, name: Node, values: Alternatives, end: int) -> None:
        """Binds a new local from `end` on, even if one of its name is visible."""
        text = self.facts.text(name)
        self.context.variables[text] = self.facts.current
        self.facts.bind(sensed(text, LOCAL), values, name.start_byte, since=end)

    def widen(self, local: Node, value: Expression) -> None:
        """From here on, a local may have this value too. Other nodes are ignored."""
        name = self.facts.text(local)
        if local.type == "identifier" and (scope := self.context.variables.get(name)) is not None:
            self.facts.bind(sensed(name, LOCAL), [value], local.start_byte, since=local.end_byte, into=scope)

    def add_result(self, values: Alternatives, at: int) -> None:
        if self.context.function != NONE:
            self.facts.scopes[self.context.function].returns += [(it, self.facts.current, at) for it in values]

    def literal(self, core_class: str) -> Alternatives:
        return (self.facts.module(f"{LITERAL} {core_class}"),)

    @property
    def method_owner(self) -> Expression:
        """The receiver of the methods that are defined here."""
        return CLASS if self.context.defines_static else THIS

    @property
    def self_value(self) -> Expression:
        if self.context.self_is == "class":
            return CLASS
        return THIS if self.context.self_is in ("instance", "either") else UNKNOWN


def visit_parts(walk: Walk, node: Node) -> Alternatives:
    for child in node.named_children:
        walk.visit(child)
    return ANYTHING


def _sequence(walk: Walk, node: Node) -> Alternatives:
    """Gives the value of the last statement, or that of a `rescue` after it."""
    values: Alternatives = ()
    for child in node.named_children:
        if child.type in ("rescue", "else"):
            values = few([*values, *walk.branch(child)])
        elif child.is_extra or child.type in ("ensure", "empty_statement"):
            walk.visit(child)
        else:
            values = walk.visit(child)
    return values


def _choice(*fields: str) -> Handler:
    def handle(walk: Walk, node: Node) -> Alternatives:
        walk.field(node, "condition")
        branches = list(map(node.child_by_field_name, fields))
        _visit_others(walk, node, [node.child_by_field_name("condition"), *branches])
        return few([value for it in branches for value in walk.branch(it)])

    return handle


def _case(walk: Walk, node: Node) -> Alternatives:
    values: list[Expression] = []
    for child in node.named_children:
        if child.type in ("when", "in_clause", "else"):
            values += walk.branch(child)
        else:
            walk.visit(child)
    return few(values)


def _when(walk: Walk, node: Node) -> Alternatives:
    _visit_others(walk, node, [node.child_by_field_name("body")])
    return walk.field(node, "body")


def _visit_others(walk: Walk, node: Node, known: Iterable[Node | None]) -> None:
    """Visits the children without a role, such as the body of a heredoc or an error."""
    ids = {it.id for it in known if it}
    for child in node.named_children:
        if child.id not in ids:
            walk.visit(child)


def _binary(walk: Walk, node: Node) -> Alternatives:
    operator, left = node.child_by_field_name("operator"), walk.field(node, "left")
    right = walk.branch(node.child_by_field_name("right"))
    if operator and operator.type in ("||", "or"):
        return few([*left, *right])
    return right if operator and operator.type in ("&&", "and") else ANYTHING


def _return(walk: Walk, node: Node) -> Alternatives:
    results = [walk.visit(it) for arguments in parts(node) for it in arguments.named_children]
    walk.add_result(ANYTHING if len(results) > 1 else next(iter(results), ()), node.start_byte)
    return ()


def _array(walk: Walk, node: Node) -> Alternatives:
    item = only(few([only(walk.visit(it)) for it in node.named_children if it.type != "comment"]))
    return (bounded(ManyOf(item)),) if isinstance(item, Call) else walk.literal("Array")


def _literal(core_class: str) -> Handler:
    def handle(walk: Walk, node: Node) -> Alternatives:
        visit_parts(walk, node)
        return walk.literal(core_class)

    return handle


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("begin", "block_body", "body_statement", "else", "parenthesized_statements", "then"), _sequence),
    **dict.fromkeys(("conditional", "elsif", "if", "unless"), _choice("consequence", "alternative")),
    **dict.fromkeys(("if_modifier", "unless_modifier", "until_modifier", "while_modifier"), _choice("body")),
    **dict.fromkeys(("until", "while"), _choice("body")),
    **dict.fromkeys(("case", "case_match"), _case),
    **dict.fromkeys(("chained_string", "heredoc_beginning", "string"), _literal("String")),
    **dict.fromkeys(("nil", "false"), lambda _walk, _node: ()),
    "rescue_modifier": _choice("body", "handler"),
    "when": _when,
    "binary": _binary,
    "return": _return,
    "self": lambda walk, _node: (walk.self_value,),
    "array": _array,
    "string_array": _literal("Array"),
    "hash": _literal("Hash"),
    "integer": _literal("Integer"),
    "float": _literal("Float"),
    "regex": _literal("Regexp"),
}
