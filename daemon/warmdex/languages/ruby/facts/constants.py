"""Uses and declarations of constants."""

import re

from tree_sitter import Node

from warmdex.languages.ruby.facts.walk import Handler, Walk
from warmdex.languages.ruby.vocabulary import ANYWHERE, CONSTANT, DECLARED, FOUNDS, LEXICAL, OPENS, Lookup
from warmdex.model.expressions import UNKNOWN, Alternatives, Expression, InstanceOf, Member, Name, named, only
from warmdex.model.facts import NONE, UseKind, sensed

_PATH = re.compile(r"(::)?\w+(::\w+)*")
CONSTANTS = ("constant", "scope_resolution")


def path_of(walk: Walk, node: Node | None) -> str:
    """The text of `Shop::Cart`, or "" for anything but a path of constants."""
    text = walk.facts.text(node) if node and node.type in CONSTANTS else ""
    return text if _PATH.fullmatch(text) and text.lstrip(":")[0].isupper() else ""


def use_constant(walk: Walk, node: Node, kind: UseKind = "other") -> Expression:
    name, outer = node.child_by_field_name("name") or node, node.child_by_field_name("scope")
    outer_values = walk.visit(outer)
    receiver: Expression = InstanceOf(only(outer_values)) if outer_values else UNKNOWN
    if path := path_of(walk, node):
        receiver = walk.facts.module(Lookup(ANYWHERE, walk.context.nesting, path).specifier)
    walk.facts.use(name, kind, receiver, senses=(CONSTANT,))
    return named(sensed(walk.facts.text(name), CONSTANT), receiver)


def base(walk: Walk, node: Node) -> Expression:
    """A superclass or a mixin."""
    if node.type not in CONSTANTS:
        walk.visit(node)
        return UNKNOWN
    use_constant(walk, node, "subclass")
    path = path_of(walk, node)
    return lexical(walk, path) if path else UNKNOWN


def lexical(walk: Walk, path: str) -> Expression:
    """A constant as it is found without asking for ancestors, since it may be one of them."""
    lookup = Lookup(LEXICAL, walk.context.nesting, path)
    return Member(walk.facts.module(lookup.specifier), sensed(lookup.name, CONSTANT))


def declare_constant(
    walk: Walk, node: Node, values: Alternatives = (), body: int = NONE, *, founds: bool = True
) -> None:
    facts, name = walk.facts, node.child_by_field_name("name") or node
    walk.field(node, "scope")
    if not (path := path_of(walk, node)):
        return
    text, at = facts.text(name), node.start_byte
    # What a path declares belongs to another class than the one around it.
    holder = walk.context.namespace if node.type == "constant" else facts.open("block", node)
    facts.bind(sensed(text, CONSTANT), values, at, into=holder, definition=facts.definition(name), body=body)
    with facts.inside(holder):
        written = Name(Lookup(FOUNDS if founds else OPENS, walk.context.nesting, path).specifier)
        facts.bind(sensed(text, DECLARED), [written], at, into=0, body=body)


HANDLERS: dict[str, Handler] = dict.fromkeys(CONSTANTS, lambda walk, node: (use_constant(walk, node),))
