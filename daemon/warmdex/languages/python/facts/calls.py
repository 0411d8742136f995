"""Calls and their arguments, and the built-in functions whose results are known."""

from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.python.facts import annotations, definitions, strings
from warmdex.languages.python.facts.walk import Visitor, Walk
from warmdex.model.expressions import (
    ANYTHING,
    SUPER,
    UNKNOWN,
    Alternatives,
    Arguments,
    Call,
    Expression,
    ItemOf,
    ManyOf,
    Member,
    Name,
    ParameterOf,
    TypeOf,
    bare_name,
    last_name,
    only,
    short,
    split,
    then,
)
from warmdex.model.facts import KEYWORD, UseKind

_CASTS = (Name("cast"), Member(Name("typing"), "cast"), Member(Name("t"), "cast"))
_KEEPING_ITEMS = frozenset({"frozenset", "iter", "list", "reversed", "set", "sorted", "tuple"})
_TAKING_ITEM = frozenset({"max", "min", "next"})
# For the built-in functions that hand each item to a lambda, the position of the collection.
_VISITING_ITEMS = {"filter": 1, "map": 1, "max": 0, "min": 0, "sorted": 0}
_COPYING = frozenset({"evolve", "replace"})  # their keywords are fields of their first argument
_BUILT_IN = _KEEPING_ITEMS | _TAKING_ITEM | {"super", "type"}
_SPREADS = frozenset({"ERROR", "dictionary_splat", "list_splat"})
_NO_ARGUMENTS = Arguments()

_Passed = dict[int | str, Alternatives]  # the values of a call's arguments, by position or keyword


def _call(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    callees = walk.visit(function, "call")
    callee = callees[0] if len(callees) == 1 else UNKNOWN
    name = getattr(callee, "name", "")
    written = parts(listed) if listed is None or listed.type == "argument_list" else [listed]  # or else a generator
    if name == "cast" and written and callee in _CASTS:
        annotations.visit_type(walk, written[0])
        walk.visit_all(written[1:])
        return annotations.annotated(walk, written[0])
    if name == "TypeVar" and written:
        return _type_variable(walk, written)
    passed, given = _arguments(walk, written, callees) if written else ({}, _NO_ARGUMENTS)
    if function and given is not None:
        walk.facts.passes(function.named_children[0] if function.type == "subscript" else function, given)
    if name in strings.CALLEES and written:
        strings.use_arguments(walk, callee, written, passed.get(0, ANYTHING))
    elif name in ("append", "extend") and listed and split(callee)[0] == Name("__all__"):
        strings.use_names(walk, listed, None)
    elif name in _BUILT_IN and isinstance(callee, Name) and (known := _built_in_result(walk, name, passed)):
        return known
    return ANYTHING if callees is ANYTHING else [Call(it, given) for it in callees]


def _arguments(walk: Walk, written: Sequence[Node], callees: Alternatives) -> tuple[_Passed, Arguments | None]:
    """Visits a call's arguments. Lambdas go last, since the others may tell the types of their parameters."""
    passed: _Passed = {}
    lambdas: list[tuple[int | str, Node]] = []
    keywords: list[tuple[str, Node]] = []
    is_known = True
    for position, node in enumerate(written):
        node_type = node.type
        if node_type == "keyword_argument":
            keyword, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            if keyword is None or value is None:
                is_known = False
                continue
            keywords.append((name := walk.facts.text(keyword), keyword))
            if value.type == "lambda":
                passed[name] = ANYTHING
                lambdas.append((name, value))
            else:  # as in `override_settings(BACKEND="a.b")`
                passed[name] = strings.visit_setting(walk, value) if name.isupper() else walk.visit(value)
        elif node_type == "lambda":
            passed[position] = ANYTHING
            lambdas.append((position, node))
        else:
            passed[position] = walk.visit(node)
            is_known = is_known and node_type not in _SPREADS
    others = _reported(passed) if is_known else None
    for place, node in lambdas:
        expected = _expected(walk, node, callees, passed, place, others)
        passed[place] = definitions.visit_lambda(walk, node, expected)
    if keywords:
        _use_keywords(walk, only(callees), passed, keywords)
    return passed, _reported(passed) if lambdas and is_known else others


def _reported(passed: _Passed) -> Arguments:
    positional, keywords = [], []
    for place, values in passed.items():
        value = short(values[0]) if len(values) == 1 else UNKNOWN
        if isinstance(place, int):
            positional.append(value)
        else:
            keywords.append((place, value))
    return Arguments(tuple(positional), tuple(keywords))


def _built_in_result(walk: Walk, name: str, passed: _Passed) -> Alternatives | None:
    if name == "super":
        return (SUPER,)
    if 0 not in passed or not walk.is_builtin(name):
        return None
    if name in _KEEPING_ITEMS:
        return then(then(passed[0], ItemOf), ManyOf)
    if 1 in passed and name != "next":
        return None
    if name in _TAKING_ITEM:
        return [*then(passed[0], ItemOf), *passed.get(1, ())]
    return then(passed[0], TypeOf) if name == "type" else None


def _type_variable(walk: Walk, written: Sequence[Node]) -> Alternatives:
    """Visits the arguments of `TypeVar("T", bound=Cart)` or `TypeVar("T", Cart, User)`."""
    bounds = []
    for node in written[1:]:
        value, keyword = node.child_by_field_name("value"), node.child_by_field_name("name")
        bound = value if keyword and value else node
        annotations.visit_type(walk, bound)
        if keyword is None or walk.facts.text(keyword) == "bound":
            bounds.append(bound)
    return (annotations.type_variable(walk, written[0], bounds),)


def _expected(
    walk: Walk, node: Node, callees: Alternatives, passed: _Passed, place: int | str, others: Arguments | None
) -> Alternatives:
    """The type of the function that a call takes at this place."""
    callee = only(callees)
    receiver, name = split(callee)
    if bare_name(callee) in _VISITING_ITEMS and walk.is_builtin(name):
        return (walk.signature(node, [then(passed.get(_VISITING_ITEMS[name], ANYTHING), ItemOf)], ANYTHING),)
    if receiver and (name, place) == ("sort", "key"):
        return (walk.signature(node, [(ItemOf(receiver),)], ANYTHING),)
    return then(callees, lambda it: ParameterOf(it, place, others))


def _use_keywords(walk: Walk, callee: Expression, passed: _Passed, keywords: list[tuple[str, Node]]) -> None:
    """Reports the keywords that may set fields.

    Other callees than types do so only by `**options: Unpack[Options]`. That is not looked for in untyped code, where
    it would seldom repay resolving every keyword.
    """
    receiver, name = split(callee)
    if name in _COPYING and 0 in passed:
        callee = TypeOf(only(passed[0]))
    elif name == "_replace":
        callee = TypeOf(receiver or UNKNOWN)
    elif not walk.has_annotations and not _may_be_type(callee):
        return
    for keyword, node in keywords:
        walk.facts.write(node)
        walk.facts.assign(node, only(passed[keyword]))
        walk.facts.use(node, "other", callee, senses=(KEYWORD,))


def _may_be_type(callee: Expression) -> bool:
    name = last_name(callee)
    return name.lstrip("_")[:1].isupper() or name.endswith(("cls", "_class")) or isinstance(callee, TypeOf)


VISITORS: dict[str, Visitor] = {"call": _call}
