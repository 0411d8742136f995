"""What the visitors share: the walk's state, and the ways to name and bind things."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import ASSIGNMENTS, assigned_by
from warmdex.model.expressions import (
    ANYTHING,
    Alternatives,
    Expression,
    InstanceOf,
    ParameterOf,
    Written,
    few,
    only,
    then,
    without,
)
from warmdex.model.facts import NONE, Role, UseKind, sensed

TYPE = "type"  # the sense in which types and namespaces are bound


class Site(NamedTuple):
    """What the enclosing code says about a node."""

    kind: UseKind = "other"  # of the name that the node ends in
    expected: Alternatives = ()  # the type that it must have
    alias: str = ""  # the name under which it is exported
    this: Alternatives = ANYTHING  # the object of which it becomes a member


class Frame(NamedTuple):
    """The function around a node."""

    scope: int = 0
    this: Alternatives = ANYTHING
    result: Alternatives = ()  # as annotated


PLAIN = Site()
Visitor = Callable[["Walk", Node, Site], Alternatives | None]


class Walk:
    def __init__(self, root: Node, facts: Builder, visitors: Mapping[str, Visitor]) -> None:
        self.facts = facts
        self.frame = Frame()
        self.inferred: set[tuple[int, str]] = set()  # the variables without an annotation, by scope and name
        self.members: dict[tuple[int, str], int] = {}  # for a variable, the scope of the members assigned to it
        self.is_commonjs = False
        self._root = root
        self._visitors = visitors

    def visit(self, node: Node | None, site: Site = PLAIN) -> Alternatives:
        if node is None:
            return ANYTHING
        if (node_type := node.type) in ASSIGNMENTS:
            self.facts.write(*assigned_by(node))
        if visitor := self._visitors.get(node_type):
            found = visitor(self, node, site)
            return ANYTHING if found is None else found
        self.visit_all(node.named_children)
        return ANYTHING

    def visit_all(self, nodes: Iterable[Node], site: Site = PLAIN) -> Alternatives:
        return few(found for node in nodes if not node.is_extra or node.is_error for found in self.visit(node, site))

    def field(self, node: Node, name: str, site: Site = PLAIN) -> Alternatives:
        return self.visit(node.child_by_field_name(name), site)

    def name_of(self, node: Node | None) -> str:
        """The text of an identifier or a quoted key, or "" for anything else."""
        if node is None:
            return ""
        name = self.facts.text(node).strip("'\"")
        return name if name.removeprefix("#").replace("$", "_").replace("-", "_").isidentifier() else ""

    def use_member(self, node: Node, receivers: Alternatives, site: Site = PLAIN, *, name: str = "") -> None:
        for receiver in receivers or ANYTHING:
            self.facts.use(node, site.kind, receiver, name=name or self.name_of(node), alias=site.alias)

    def define(
        self, node: Node, values: Alternatives, *, key: str = "", into: int | None = None, role: Role = "value"
    ) -> None:
        """Binds a name that the outline may list."""
        definition = self.adopt(node, values)
        if key := key or self.name_of(node):
            self.facts.bind(key, values, node.start_byte, into=into, definition=definition, role=role)

    def adopt(self, name: Node, values: Alternatives) -> int:
        """Returns the name's definition, and gives it to the anonymous function or type that is assigned to it."""
        facts = self.facts
        definition = facts.definition(name.named_children[0] if name.named_children else name)
        if (number := scope_of(values)) != NONE and facts.scopes[number].definition == NONE:
            facts.scopes[number].definition = definition
        return definition

    def declaring(self, name: str) -> int:
        """The nearest scope that has bound the name so far, or `NONE`."""
        number = self.facts.current
        while number != NONE and name not in self.facts.scopes[number].names:
            number = self.facts.scopes[number].parent
        return number

    def exports(self) -> int:
        """The scope of the file's exports. The first call opens it, which makes the file a module and not a script."""
        facts = self.facts
        if not facts.exports:
            with facts.inside(0):
                facts.exports = facts.open("block", self._root)
        return facts.exports

    def own_module(self) -> Expression:
        return self.facts.module("")

    @contextmanager
    def block(self, node: Node, *, is_needed: bool = True) -> Iterator[None]:
        with self.facts.inside(self.facts.open("block", node) if is_needed else self.facts.current):
            yield

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        yield
        self.frame = outer


def type_key(name: str) -> str:
    return sensed(name, TYPE)


def body(scope: int) -> Alternatives:
    """The function or class that has this scope."""
    return (Written(scope),)


def instance(scope: int) -> Alternatives:
    return (InstanceOf(Written(scope)),)


def scope_of(values: Alternatives) -> int:
    """The scope of the function, class or object that was written out to give these values, or `NONE`."""
    written = without(InstanceOf, only(values))
    return written.scope if isinstance(written, Written) else NONE


def parameters(functions: Alternatives, index: int) -> Alternatives:
    return then(functions, lambda it: ParameterOf(it, index))
