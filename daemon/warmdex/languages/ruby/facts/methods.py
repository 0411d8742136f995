"""Uses and bindings of methods, however their names are written."""

from tree_sitter import Node

from warmdex.languages.ruby.facts.walk import WRITER, Walk
from warmdex.model.expressions import Expression, named
from warmdex.model.facts import NONE, STATIC, Role, UseKind, sensed


def spelled(walk: Walk, node: Node) -> tuple[str, int]:
    """The name in an identifier, a symbol or a plain string, and where in the node it starts. Others have none."""
    if node.type == "simple_symbol":
        return walk.facts.text(node)[1:], 1
    if node.type in ("constant", "hash_key_symbol", "identifier", "operator", "setter"):
        return walk.facts.text(node), 0
    if node.type in ("bare_symbol", "delimited_symbol", "string") and node.named_child_count == 1:
        content = node.named_children[0]
        if content.type == "string_content":
            return walk.facts.text(content), content.start_byte - node.start_byte
    return "", 0


def use_method(walk: Walk, node: Node, kind: UseKind, receiver: Expression | None) -> Expression:
    """Records a use of the method that a node names, and returns that method. Without a receiver, it is self's."""
    name, offset = spelled(walk, node)
    senses: tuple[str, ...] = ()
    if receiver is None and walk.context.self_is != "main" and name not in walk.global_methods:
        receiver = walk.self_value
        if walk.context.self_is == "either":
            senses = ("", STATIC)
    if name:
        walk.facts.use(node, kind, receiver, name=name, offset=offset, senses=senses)
    return named(name, receiver)


def use_writer(walk: Walk, node: Node, receiver: Expression) -> None:
    """`cart.total = 1` spells the name of `attr_writer :total`, and implies that of `def total=`."""
    facts = walk.facts
    facts.write(node)
    facts.use(node, "other", receiver, senses=(WRITER,))
    facts.use(node, "other", receiver, name=f"{facts.text(node)}=")


def bind_method(
    walk: Walk,
    name: str,
    at: int,
    *,
    is_static: bool,
    body: int = NONE,
    value: Expression | None = None,
    definition: int = NONE,
    role: Role = "value",
) -> None:
    """Gives the class around a method: one with a body, or another's as its value."""
    facts, owner = walk.facts, walk.context.owner
    keys = [name, sensed(name[:-1], WRITER)] if name.endswith("=") and name[:-1].isidentifier() else [name]
    senses = [STATIC] if is_static else ["", STATIC] if owner in walk.exporting else [""]
    for key in (sensed(key, sense) for key in keys for sense in senses):
        facts.bind(key, [value] if value else (), at, into=owner, definition=definition, body=body, role=role)


def mark_override(walk: Walk, node: Node, definition: int, *, is_static: bool) -> None:
    """Any method may override another, since a file that is not in sight may give its class a base."""
    name, offset = spelled(walk, node)
    if walk.context.owner and definition != NONE and name != "initialize":
        walk.facts.use(node, "override", name=name, offset=offset, senses=(STATIC,) if is_static else ())


def definition_of(walk: Walk, node: Node) -> int:
    return walk.facts.definition(node, spelled(walk, node)[0])
