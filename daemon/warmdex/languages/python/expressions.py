"""Python's expressions and annotations, as `Expression`s."""

import ast
from functools import lru_cache

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.model.facts import (
    CALL,
    FOREIGN,
    INSTANCE,
    ITEM,
    MANY,
    SUPER,
    THIS,
    TYPE_OF,
    UNKNOWN,
    Expression,
    chain,
)

_MAX_ALTERNATIVES = 8
_MAX_LENGTH = 300
_MAX_ANNOTATION_LENGTH = 2000
_LITERALS = frozenset({"string", "concatenated_string", "integer", "float", "true", "false", "dictionary"})
_DISPLAYS = frozenset({"list", "set", "tuple"})
_WRAPPERS = frozenset({"Annotated", "Awaitable", "ClassVar", "Final", "NotRequired", "Optional", "Required"})
_COLLECTIONS = frozenset(
    {"list", "set", "frozenset", "deque", "collection", "sequence", "mutablesequence", "abstractset"}
    | {"iterable", "iterator", "generator", "asynciterable", "asynciterator", "asyncgenerator"}
)


def value(node: Node | None, facts: Builder) -> Expression:
    found = values(node, facts)
    return found[0] if len(found) == 1 else UNKNOWN


def values(node: Node | None, facts: Builder) -> list[Expression]:
    """What it may evaluate to, apart from None."""
    if node is None:
        return [UNKNOWN]
    form, field = node.type, node.child_by_field_name
    if form == "identifier":
        return [facts.text(node) or UNKNOWN]
    if form == "attribute" and (attribute := field("attribute")):
        name = facts.text(attribute)
        return _then(values(field("object"), facts), TYPE_OF if name == "__class__" else name)
    if form == "call":
        return _result(node, facts)
    if form in _LITERALS:
        return [FOREIGN]
    if form == "none":
        return []
    if form == "subscript":
        is_slice = (index := field("subscript")) and index.type == "slice"
        return values(field("value"), facts) if is_slice else _then(values(field("value"), facts), ITEM)
    parts = [child for child in node.named_children if not child.is_extra]
    if form in ("parenthesized_expression", "await", "assignment", "named_expression") and parts:
        return values(parts[-1], facts)
    if form in ("boolean_operator", "conditional_expression") and parts:
        return _few(values(parts[0], facts) + values(parts[-1], facts))
    if form in _DISPLAYS:
        items = [found for part in parts[:_MAX_ALTERNATIVES] for found in values(part, facts)]
        return _then(_few([*items, UNKNOWN]), MANY)  # more may be added
    return [UNKNOWN]


@lru_cache(4096)
def annotated(text: str) -> tuple[Expression, ...]:
    """What has this annotation. Python's own parser reads it, since it may be or hold a string."""
    tree = _parsed(text)
    return tuple(_few(_described(tree))) if tree else (UNKNOWN,)


def quoted_names(text: str) -> list[tuple[Expression, str]]:
    """The receiver and name of each use in the text of a string annotation."""
    tree = _parsed(text)
    return [
        (_dotted(node.value), node.attr) if isinstance(node, ast.Attribute) else ("", node.id)
        for node in (ast.walk(tree) if tree else ())
        if isinstance(node, ast.Attribute | ast.Name)
    ]


def _result(call: Node, facts: Builder) -> list[Expression]:
    callee = values(call.child_by_field_name("function"), facts)
    if callee == ["super"]:
        return [SUPER]
    arguments = call.child_by_field_name("arguments")
    if callee in (["type"], ["cast"], ["typing.cast"], ["t.cast"]) and arguments and arguments.named_children:
        first = arguments.named_children[0]
        return _then(values(first, facts), TYPE_OF) if callee == ["type"] else list(annotated(facts.text(first)))
    return _then(callee, CALL)


def _parsed(text: str) -> ast.expr | None:
    try:
        return ast.parse(f"({text})", mode="eval").body if len(text) < _MAX_ANNOTATION_LENGTH else None
    except (SyntaxError, ValueError, MemoryError):
        return None


def _described(node: ast.expr) -> list[Expression]:
    if isinstance(node, ast.Constant):
        return list(annotated(node.value)) if isinstance(node.value, str) else []
    if isinstance(node, ast.BinOp):
        return _described(node.left) + _described(node.right)
    if not isinstance(node, ast.Subscript):
        name = _dotted(node)
        return [THIS] if name.rpartition(".")[2] == "Self" else [chain(name, INSTANCE)]
    generic = _dotted(node.value).rpartition(".")[2]
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) and node.slice.elts else [node.slice]
    if generic == "Union":
        return [found for argument in arguments for found in _described(argument)]
    if generic in _WRAPPERS:
        return _described(arguments[0])
    if generic in ("type", "Type"):
        return _then(_described(arguments[0]), TYPE_OF)
    if generic.lower() in _COLLECTIONS or (generic.lower() == "tuple" and isinstance(arguments[-1], ast.Constant)):
        return _then(_described(arguments[0]), MANY)
    return _described(node.value)


def _dotted(node: ast.expr) -> Expression:
    if isinstance(node, ast.Attribute):
        return chain(_dotted(node.value), node.attr)
    return node.id if isinstance(node, ast.Name) else UNKNOWN


def _then(heads: list[Expression], step: str) -> list[Expression]:
    return [chain(head, step) if len(head) < _MAX_LENGTH else UNKNOWN for head in heads]


def _few(alternatives: list[Expression]) -> list[Expression]:
    distinct = list(dict.fromkeys(alternatives))
    return distinct if len(distinct) <= _MAX_ALTERNATIVES else [UNKNOWN]
