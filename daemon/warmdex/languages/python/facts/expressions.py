"""Names, attributes, subscripts, operators and displays."""

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.python.facts import annotations, narrowing, strings
from warmdex.languages.python.facts.walk import Visitor, Walk
from warmdex.model.expressions import (
    ANYTHING,
    FOREIGN,
    MAX_ALTERNATIVES,
    UNKNOWN,
    Alternatives,
    ItemOf,
    ManyOf,
    Member,
    Name,
    TypeOf,
    bounded,
    few,
    members,
    only,
    then,
)
from warmdex.model.facts import AWAITED, UseKind, item_at

_LITERAL: Alternatives = (FOREIGN,)
_QUOTES = (b'"', b"'")


def _identifier(walk: Walk, node: Node, kind: UseKind) -> Alternatives:
    frame, name = walk.frame, walk.facts.text(node)
    if not frame.is_plain.get(name):  # most names are local variables, whose uses would only be dropped later
        walk.facts.use_token(node, name, kind)
    found = Name(name) if name else UNKNOWN
    return frame.narrowed.get(found, (found,)) if frame.narrowed else (found,)


def _attribute(walk: Walk, node: Node, kind: UseKind) -> Alternatives:
    facts, owners = walk.facts, walk.visit(node.child_by_field_name("object"))
    attribute = node.child_by_field_name("attribute")
    if attribute is None:
        return ANYTHING
    name, found = facts.text(attribute), []
    for owner in owners or ANYTHING:
        facts.use_token(attribute, name, kind, bounded(owner))
        found.append(UNKNOWN if owner is UNKNOWN else TypeOf(owner) if name == "__class__" else Member(owner, name))
    return walk.frame.narrowed.get(only(found), found) if walk.frame.narrowed else found


def _subscript(walk: Walk, node: Node, kind: UseKind) -> Alternatives:
    generic = node.child_by_field_name("value")
    if generic and (kind == "subclass" or (kind == "call" and _is_named_like_class(walk, generic))):
        return annotations.specialised(walk, node, walk.visit(generic, kind))
    found, indexes = walk.visit(generic), node.children_by_field_name("subscript")
    walk.visit_all(indexes)
    if len(indexes) == 1 and indexes[0].type == "integer":
        return members(found, item_at(walk.facts.text(indexes[0])))
    return found if indexes and indexes[0].type == "slice" else then(found, ItemOf)


def _is_named_like_class(walk: Walk, node: Node) -> bool:
    """Tells `Box[Cart]()` from `handlers[key]()` and `HANDLERS[key]()`."""
    name = walk.facts.text(node.child_by_field_name("attribute") or node).lstrip("_")
    return name.isidentifier() and name[0].isupper() and not name.isupper()


def _inner(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    """Visits a node that has the value of its last part, such as `(x)`."""
    return [ANYTHING, *map(walk.visit, parts(node))][-1]


def _boolean(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
    found = walk.visit(left)
    with narrowing.Assumption(walk, left, is_true=operator is not None and operator.type == "and"):
        return few([*found, *walk.field(node, "right")])


def _conditional(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    inner = parts(node)
    if len(inner) != 3:
        walk.visit_all(inner)
        return ANYTHING
    chosen, condition, other = inner
    walk.visit(condition)
    with narrowing.Assumption(walk, condition, is_true=True):
        found = walk.visit(chosen)
    return few([*found, *walk.visit(other)])


def _display(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    items = [item for part in parts(node) for item in walk.visit(part)]
    return [ManyOf(item) for item in few([*items[:MAX_ALTERNATIVES], UNKNOWN])]  # more may be added


def _literal(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    walk.visit_all(node.named_children)
    return _LITERAL


def _string(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    if walk.is_in_setting:
        strings.use_path(walk, node)
    source, (start, end) = walk.facts.source, node.byte_range
    if not source.startswith(_QUOTES, start) and b"{" in source[start:end]:  # it may be an f-string
        walk.visit_all(node.named_children)
    return _LITERAL


VISITORS: dict[str, Visitor] = {
    **dict.fromkeys(("concatenated_string", "dictionary"), _literal),
    **dict.fromkeys(("false", "float", "integer", "true"), lambda *_: _LITERAL),
    **dict.fromkeys(("list", "set", "tuple"), _display),
    "attribute": _attribute,
    "await": lambda walk, node, kind: members(_inner(walk, node, kind), AWAITED),
    "boolean_operator": _boolean,
    "conditional_expression": _conditional,
    "identifier": _identifier,
    "keyword_argument": lambda walk, node, _: walk.field(node, "value"),
    "none": lambda *_: (),
    "parenthesized_expression": _inner,
    "string": _string,
    "subscript": _subscript,
}
