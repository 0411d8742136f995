"""The state of a walk over Elixir code, and the names of modules.

A function's sense is its arity. A module evaluates to an instance of its scope, and so does its struct.
"""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.elixir.vocabulary import MAYBE_ALIASED, key_of, sense_of
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import ANYTHING, UNKNOWN, Alternatives, Expression, Member, Name, only
from warmdex.model.facts import NONE, UseKind, sensed

# Senses
ALIAS = "alias"
ATTRIBUTE = "attribute"
FIELD = "field"
TYPE = "type"

# What a module binds for those that `use` it, with the name of the function that holds the quoted code as the sense
QUOTED = "<quoted>"  # that code's definitions
QUOTED_IMPORTS = "<quoted imports>"  # the modules that it imports
CALLBACKS = "<callbacks>"  # and for those that have it as a behaviour

Handler = Callable[["Walk", Node], Alternatives]


class Signature(NamedTuple):
    """The types that a `@spec` gives."""

    parameters: Sequence[Alternatives]
    result: Alternatives


@dataclass
class Unit:
    """A module, or quoted code that will become part of one. Each of its scopes lies inside the one before."""

    name: str  # in full; empty if it is not known
    members: int  # what other modules see
    imports: int  # what the modules inside it see too
    functions: int  # what only its own code sees
    home: "Unit | None" = None  # for quoted code, the module that holds it
    label: str = ""  # and the function
    has_use: bool = False
    callbacks: int = NONE
    signatures: dict[str, Signature] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    unit: Unit | None = None
    function: str = ""
    frame: int = 0  # the scope that binds the variables: that of the function, or else of the module
    aliases: ChainMap[str, str] = field(default_factory=ChainMap)  # the full name of each
    variables: ChainMap[str, str] = field(default_factory=ChainMap)  # the name under which each is bound
    unquoted: "tuple[int, Context] | None" = None  # the scope and the context to which `unquote` returns


class Walk:
    def __init__(self, facts: Builder, handlers: Mapping[str, Handler], forms: Mapping[str, Handler]) -> None:
        """`handlers` are by node type or by operator, and `forms` by the name of a macro."""
        self.facts = facts
        self.forms = forms
        self.context = Context()
        self._handlers = handlers

    def visit(self, node: Node | None) -> Alternatives:
        """Reports what a node holds, and returns what it may evaluate to."""
        if node is None:
            return ANYTHING
        key = f"{node.type} {operator_of(node)}"
        return (self._handlers.get(key) or self._handlers.get(node.type, visit_parts))(self, node)

    def field(self, node: Node, name: str) -> Alternatives:
        return self.visit(node.child_by_field_name(name))

    @contextmanager
    def inside(self, scope: int, **changes: Any) -> Iterator[None]:
        outer = self.context
        changes = {"aliases": outer.aliases.new_child(), "variables": outer.variables.new_child()} | changes
        self.context = replace(outer, **changes)
        with self.facts.inside(scope):
            yield
        self.context = outer

    def block(self, node: Node) -> AbstractContextManager[None]:
        return self.inside(self.facts.open("block", node))

    def declare(self, variable: Node, values: Alternatives) -> None:
        """Each binding makes a new variable. It gets a name of its own, which stays valid when its block ends."""
        name = self.facts.text(variable)
        key = self.context.variables[name] = sensed(name, f"variable {variable.start_byte}")
        self.facts.bind(key, values, variable.start_byte, into=self.context.frame)

    @property
    def lexical_scope(self) -> int:
        """The scope that gets an alias or an import, and holds a nested module."""
        unit = self.context.unit
        return unit.imports if unit and self.facts.current == unit.functions else self.facts.current

    def full_name(self, node: Node) -> str:
        """The name of the module that a node spells, with its alias expanded, or "" if it spells none."""
        text = self.facts.text(node)
        if node.type == "alias":
            head, dot, rest = "".join(text.split()).partition(".")
            expanded = self.context.aliases.get(head, head)
            return expanded and f"{expanded}{dot}{rest}".removeprefix("Elixir.")
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if node.type == "dot" and left and right and right.type == "alias":
            outer = self.full_name(left)
            return outer and f"{outer}.{self.facts.text(right)}"
        unit = self.context.unit
        if unit and text == "unquote(__MODULE__)":
            return unit.home.name if unit.home else ""
        return unit.name if unit and text == "__MODULE__" else ""

    def use_module(self, node: Node, kind: UseKind = "other", *, alias: str = "", within: str = "") -> Expression:
        """Records the use of the module that a node spells, or else visits it. `within` goes before its name."""
        facts, full_name = self.facts, f"{within}.{self.facts.text(node)}" if within else self.full_name(node)
        is_relative = bool(within)
        if node.type == "dot" and (right := node.child_by_field_name("right")) and right.type == "alias":
            self.field(node, "left")
            node, is_relative = right, True
        elif node.type != "alias":
            value = only(self.visit(node))
            return self.module_named(full_name) if full_name else value
        text, unit = facts.text(node), self.context.unit
        head, dot, _ = text.partition(".")
        aliased = None if is_relative else self.context.aliases.get(head)
        if aliased is not None:
            self._use_alias(node, head, aliased, "other" if dot else kind)
            if not dot:
                return self.module_named(full_name)
        # A template, and a module that uses a macro, may have aliases that it does not show.
        may_be_aliased = not is_relative and aliased is None and (unit is None or unit.has_use)
        module = facts.module((MAYBE_ALIASED if may_be_aliased else "") + full_name) if full_name else UNKNOWN
        name = text.rpartition(".")[2].strip()
        offset = len(text.encode()) - len(name.encode())
        facts.use(node, kind, module, name=name, offset=offset, alias=alias, senses=(sense_of(full_name),))
        return Member(module, key_of(full_name))

    def _use_alias(self, node: Node, alias: str, full_name: str, kind: UseKind) -> None:
        """An alias that keeps a module's own name needs no binding."""
        if full_name.rpartition(".")[2] == alias:
            module = self.facts.module(full_name)
            self.facts.use(node, kind, module, name=alias, offset=0, senses=(sense_of(full_name),))
        else:
            self.facts.use(node, kind, name=alias, offset=0, senses=(ALIAS,))

    def module_named(self, full_name: str) -> Expression:
        return Member(self.facts.module(full_name), key_of(full_name)) if full_name else UNKNOWN

    def definition(self, node: Node) -> int:
        """What a name, an atom or a keyword defines."""
        name = spelled(self, node)[0]
        return self.facts.definition(node, name) if name else NONE


def visit_parts(walk: Walk, node: Node) -> Alternatives:
    for child in node.named_children:
        walk.visit(child)
    return ANYTHING


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def sides(node: Node, operator: str) -> tuple[Node, Node] | None:
    """The operands, if the node applies this binary operator."""
    if node.type != "binary_operator" or operator_of(node) != operator:
        return None
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    return (left, right) if left and right else None


def arguments_of(call: Node) -> list[Node]:
    return [it for arguments in of_type(call, "arguments") for it in parts(arguments)]


def pairs_in(node: Node | None) -> list[tuple[Node, Node]]:
    """The keys and values of a keyword list, with or without its brackets."""
    lists = [node] if node and node.type == "keywords" else of_type(node, "keywords")
    found = ((it.child_by_field_name("key"), it.child_by_field_name("value")) for one in lists for it in parts(one))
    return [(key, value) for key, value in found if key and value]


def options_of(walk: Walk, call: Node) -> dict[str, Node]:
    return {spelled(walk, key)[0]: value for last in arguments_of(call)[-1:] for key, value in pairs_in(last)}


def spelled(walk: Walk, node: Node) -> tuple[str, int]:
    """The name in an identifier, an atom or a keyword, and where in the node it starts. Others have none."""
    if node.type == "atom":
        return walk.facts.text(node)[1:], 1
    return (walk.facts.text(node).rstrip().removesuffix(":") if node.type in ("identifier", "keyword") else ""), 0


def use_name(walk: Walk, node: Node, kind: UseKind, receiver: Expression | None, *senses: object) -> Expression:
    """Records a use of the name that a node spells, and returns what it means in the first sense."""
    name, offset = spelled(walk, node)
    if not name:
        walk.visit(node)
        return UNKNOWN
    walk.facts.use(node, kind, receiver, name=name, offset=offset, senses=tuple(map(str, senses)))
    key = sensed(name, str(senses[0]) if senses else "")
    return Member(receiver, key) if receiver else Name(key)
