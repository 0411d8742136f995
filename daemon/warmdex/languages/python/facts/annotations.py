"""Annotations and type variables. Python's own parser reads an annotation, since it may be or hold a string."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import accumulate

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.python.facts.walk import Visitor, Walk
from warmdex.model.expressions import (
    ANYTHING,
    FOREIGN,
    THIS,
    UNKNOWN,
    Alternatives,
    Expression,
    InstanceOf,
    ManyOf,
    Member,
    Name,
    TypeOf,
    TypeVariable,
    applied,
    few,
    last_name,
    only,
    then,
)
from warmdex.model.facts import UseKind

_MAX_LENGTH = 2000
_WRAPPERS = frozenset(
    {"Annotated", "Awaitable", "ClassVar", "Final", "InitVar", "Mapped", "NotRequired", "Optional", "Required"}
)
_COLLECTIONS = frozenset(
    {"list", "set", "frozenset", "deque", "collection", "sequence", "mutablesequence", "abstractset"}
    | {"iterable", "iterator", "generator", "asynciterable", "asynciterator", "asyncgenerator"}
)
_SCALARS = frozenset({"bool", "bytes", "float", "int", "str"})
_ALIASED = frozenset({"Annotated", "Callable", "Optional", "Union"})  # a subscript of these can only be a type
_WORD = re.compile(r"\w+")
_LIKE_TYPE_VARIABLE = re.compile(r"_?([A-Z]{1,2}\d?|\w*[a-z]T|\w+_(co|contra))")

_Signature = Callable[[Sequence[Alternatives], Alternatives], Expression]


def annotated(walk: Walk, node: Node) -> Alternatives:
    """The values that have this annotation."""
    text = walk.facts.text(node)
    return _read(text, partial(walk.signature, node)) if "Callable" in text else _read_plain(text)


def visit_type(walk: Walk, node: Node) -> None:
    """Reports the uses in an annotation."""
    facts, inner = walk.facts, node.named_children
    if node.type == "string_content":
        for receiver, name, offset in _quoted_names(facts.text(node)):
            facts.use(node, "type", receiver, name=name, offset=offset)
    elif node.type in ("identifier", "attribute", "call"):
        walk.visit(node, "type")
    elif node.type == "member_type" and inner:
        _visit_types(walk, inner[:-1])
        facts.use(inner[-1], "type", UNKNOWN)
    elif node.type in ("generic_type", "subscript") and inner:
        generic = facts.text(inner[0]).rpartition(".")[2]
        arguments = inner[1].named_children if node.type == "generic_type" and inner[1:] else inner[1:]
        types = {"Literal": 0, "Annotated": 1}.get(generic, len(arguments))  # their other strings are just text
        _visit_types(walk, [inner[0], *arguments[:types]])
        for argument in arguments[types:]:
            walk.visit_all(argument.named_children if argument.type == "type" else [argument])
    else:
        _visit_types(walk, inner)


def is_type_expression(walk: Walk, node: Node) -> bool:
    """Whether an assigned value makes a type alias, as `Optional[Cart]` does."""
    generic = node.child_by_field_name("value") if node.type == "subscript" else None
    return generic is not None and walk.facts.text(generic).rpartition(".")[2] in _ALIASED


def aliased(walk: Walk, node: Node) -> Alternatives:
    """Visits the right side of a type alias, and returns the types that it names."""
    visit_type(walk, node)
    return then(annotated(walk, node), TypeOf)


def specialised(walk: Walk, subscript: Node, generic: Alternatives) -> Alternatives:
    """Visits the type arguments of a base class or a constructor, as in `Box[Cart]`, and applies them."""
    arguments = parts(subscript)[1:]
    _visit_types(walk, arguments)
    return then(generic, lambda it: applied(it, [only(annotated(walk, argument)) for argument in arguments]))


def type_variable(walk: Walk, name: Node, bounds: Iterable[Node]) -> TypeVariable:
    walk.type_variables.add(walk.facts.text(name).strip("'\""))
    return TypeVariable(name.start_byte, tuple(few(it for bound in bounds for it in annotated(walk, bound))))


def type_variables_in(walk: Walk, bases: Sequence[Node]) -> list[Expression]:
    """A class's type parameters: those that `Generic` or `Protocol` lists, or else those that its bases are given.

    One that is imported can be told only by its name.
    """
    written = [walk.facts.text(base).partition("[") for base in bases if base.type == "subscript"]
    for generic, _, arguments in written:
        if generic.rpartition(".")[2] in ("Generic", "Protocol"):
            return [
                it.of for it in map(only, map(_read_plain, arguments[:-1].split(","))) if isinstance(it, InstanceOf)
            ]
    names = dict.fromkeys(name for _, _, arguments in written for name in _WORD.findall(arguments))
    return [Name(name) for name in names if name in walk.type_variables or _LIKE_TYPE_VARIABLE.fullmatch(name)]


@contextmanager
def type_parameters(walk: Walk, listed: Node | None) -> Iterator[list[Expression]]:
    """Binds the `[T: Bound]` of a definition in a scope around it, and gives them in order."""
    facts = walk.facts
    if listed is None:
        yield []
        return
    found: list[Expression] = []
    with facts.inside(facts.open("block", listed)):
        for parameter in (inner for outer in parts(listed) for inner in parts(outer)):
            name, *bounds = parts(parameter) or [parameter]
            _visit_types(walk, bounds)
            facts.bind(facts.text(name), (type_variable(walk, name, bounds),), name.start_byte)
            found.append(Name(facts.text(name)))
        yield found


def _visit_types(walk: Walk, nodes: Iterable[Node]) -> None:
    for node in nodes:
        visit_type(walk, node)


def _type(walk: Walk, node: Node, _: UseKind) -> None:
    _visit_types(walk, node.named_children)


def _quoted_names(text: str) -> Iterator[tuple[Expression | None, str, int]]:
    """The receiver, the name and the offset in bytes of each use in the text of a string annotation."""
    tree = _parsed(text)
    line_starts = [0, *accumulate(map(len, f"({text})".encode().splitlines(keepends=True)))]
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Attribute | ast.Name) and node.end_lineno and node.end_col_offset:
            receiver, name = (_dotted(node.value), node.attr) if isinstance(node, ast.Attribute) else (None, node.id)
            yield receiver, name, line_starts[node.end_lineno - 1] + node.end_col_offset - len(f"({name}".encode())


@lru_cache(4096)
def _read_plain(text: str) -> Alternatives:
    return _read(text, lambda *_: UNKNOWN)


def _read(text: str, signature: _Signature) -> Alternatives:
    tree = _parsed(text)
    return few(_described(tree, signature)) if tree else ANYTHING


def _parsed(text: str) -> ast.expr | None:
    try:
        return ast.parse(f"({text})", mode="eval").body if len(text) < _MAX_LENGTH else None
    except (SyntaxError, ValueError, MemoryError):
        return None


def _described(node: ast.expr, signature: _Signature) -> list[Expression]:
    if isinstance(node, ast.Constant):
        return list(_read(node.value, signature)) if isinstance(node.value, str) else []
    if isinstance(node, ast.BinOp):
        return _described(node.left, signature) + _described(node.right, signature)
    if isinstance(node, ast.Tuple):  # the constraints of a type parameter
        return [found for part in node.elts for found in _described(part, signature)]
    if isinstance(node, ast.Subscript):
        return _described_generic(node, signature)
    if isinstance(node, ast.Name) and node.id in _SCALARS:
        return [FOREIGN]
    name = _dotted(node)
    return [THIS] if last_name(name) == "Self" else [InstanceOf(name)]


def _described_generic(node: ast.Subscript, signature: _Signature) -> list[Expression]:
    described = partial(_described, signature=signature)
    generic = last_name(_dotted(node.value))
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) and node.slice.elts else [node.slice]
    first, last = arguments[0], arguments[-1]
    if generic == "Union":
        return [found for argument in arguments for found in described(argument)]
    if generic in _WRAPPERS:
        return described(first)
    if generic == "Coroutine":
        return described(last)
    if generic in ("type", "Type"):
        return [TypeOf(it) for it in described(first)]
    if generic == "Callable":
        parameters = first.elts if isinstance(first, ast.List) else []
        return [signature([few(described(it)) for it in parameters], few(described(last)))]
    if generic.lower() in _COLLECTIONS or (generic.lower() == "tuple" and isinstance(last, ast.Constant)):
        return [ManyOf(it) for it in described(first)]
    if not generic:
        return described(node.value)
    return [InstanceOf(applied(_dotted(node.value), [only(described(it)) for it in arguments]))]


def _dotted(node: ast.expr) -> Expression:
    if isinstance(node, ast.Attribute):
        return Member(_dotted(node.value), node.attr)
    return Name(node.id) if isinstance(node, ast.Name) else UNKNOWN


VISITORS: dict[str, Visitor] = {"type": _type}
