"""Python's expressions and annotations, as `Expression`s."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, takewhile

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import parts
from warmdex.model.expressions import (
    ANYTHING,
    FOREIGN,
    MAX_ALTERNATIVES,
    SUPER,
    THIS,
    UNKNOWN,
    Alternatives,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Member,
    Name,
    TypeOf,
    applied,
    call,
    few,
    last_name,
    members,
    named,
    only,
    then,
)

_MAX_ARGUMENT_NODES = 12
_MAX_ANNOTATION_LENGTH = 2000
_LITERALS = frozenset({"string", "concatenated_string", "integer", "float", "true", "false", "dictionary"})
_DISPLAYS = frozenset({"list", "set", "tuple"})
_WRAPPERS = frozenset({"Annotated", "Awaitable", "ClassVar", "Final", "NotRequired", "Optional", "Required"})
_CASTS = (Name("cast"), Member(Name("typing"), "cast"), Member(Name("t"), "cast"))
_COLLECTIONS = frozenset(
    {"list", "set", "frozenset", "deque", "collection", "sequence", "mutablesequence", "abstractset"}
    | {"iterable", "iterator", "generator", "asynciterable", "asynciterator", "asyncgenerator"}
)


def value(node: Node | None, facts: Builder) -> Expression:
    return only(values(node, facts))


def values(node: Node | None, facts: Builder) -> Alternatives:
    if node is None:
        return ANYTHING
    node_type, field = node.type, node.child_by_field_name
    if node_type == "identifier":
        return (named(facts.text(node)),)
    if node_type == "attribute" and (attribute := field("attribute")):
        owners, name = values(field("object"), facts), facts.text(attribute)
        return then(owners, TypeOf) if name == "__class__" else members(owners, name)
    if node_type == "call":
        return _result(node, facts)
    if node_type in _LITERALS:
        return (FOREIGN,)
    if node_type == "none":
        return ()
    if node_type == "subscript":
        is_slice = (index := field("subscript")) and index.type == "slice"
        return values(field("value"), facts) if is_slice else then(values(field("value"), facts), ItemOf)
    inner = [child for child in node.named_children if not child.is_extra]
    if node_type in ("parenthesized_expression", "await", "assignment", "named_expression") and inner:
        return values(inner[-1], facts)
    if node_type in ("boolean_operator", "conditional_expression") and inner:
        return few([*values(inner[0], facts), *values(inner[-1], facts)])
    if node_type in _DISPLAYS:
        items = [found for part in inner[:MAX_ALTERNATIVES] for found in values(part, facts)]
        return [ManyOf(item) for item in few([*items, UNKNOWN])]  # more may be added
    return ANYTHING


@lru_cache(4096)
def annotated(text: str) -> Alternatives:
    """The values that have this annotation. Python's own parser reads it, since it may be or hold a string."""
    tree = _parsed(text)
    return few(_described(tree)) if tree else ANYTHING


def quoted_names(text: str) -> Iterator[tuple[Expression | None, str, int]]:
    """The receiver, the name and the offset in bytes of each use in the text of a string annotation."""
    tree = _parsed(text)
    line_starts = [0, *accumulate(map(len, f"({text})".encode().splitlines(keepends=True)))]
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Attribute | ast.Name) and node.end_lineno and node.end_col_offset:
            receiver, name = (_dotted(node.value), node.attr) if isinstance(node, ast.Attribute) else (None, node.id)
            yield receiver, name, line_starts[node.end_lineno - 1] + node.end_col_offset - len(f"({name}".encode())


def _result(node: Node, facts: Builder) -> Alternatives:
    callees, listed = values(node.child_by_field_name("function"), facts), node.child_by_field_name("arguments")
    callee, written = only(callees), parts(listed)
    if callee == Name("super"):
        return (SUPER,)
    if callee == Name("type") and written:
        return then(values(written[0], facts), TypeOf)
    if callee in _CASTS and written:
        return annotated(facts.text(written[0]))
    if listed and listed.type != "argument_list":  # a generator
        written = [listed]
    positional = takewhile(lambda it: it.type not in ("keyword_argument", "list_splat", "dictionary_splat"), written)
    arguments = [value(it, facts) if it.descendant_count <= _MAX_ARGUMENT_NODES else UNKNOWN for it in positional]
    return then(callees, lambda it: call(it, arguments))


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
        return [THIS] if last_name(name) == "Self" else [InstanceOf(name)]
    generic = last_name(_dotted(node.value))
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) and node.slice.elts else [node.slice]
    if generic == "Union":
        return [found for argument in arguments for found in _described(argument)]
    if generic in _WRAPPERS:
        return _described(arguments[0])
    if generic in ("type", "Type"):
        return [TypeOf(it) for it in _described(arguments[0])]
    if generic.lower() in _COLLECTIONS or (generic.lower() == "tuple" and isinstance(arguments[-1], ast.Constant)):
        return [ManyOf(it) for it in _described(arguments[0])]
    if not generic:
        return _described(node.value)
    return [InstanceOf(applied(_dotted(node.value), [only(_described(it)) for it in arguments]))]


def _dotted(node: ast.expr) -> Expression:
    if isinstance(node, ast.Attribute):
        return Member(_dotted(node.value), node.attr)
    return Name(node.id) if isinstance(node, ast.Name) else UNKNOWN
