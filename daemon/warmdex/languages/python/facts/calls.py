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
    arguments,
    bare_name,
    last_name,
    only,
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
_SPLATS = ("list_splat", "dictionary_splat")
_ADDING_PUBLIC = (Member(Name("__all__"), "append"), Member(Name("__all__"), "extend"))


class _Passed:
    """A call's arguments. Lambdas are visited last, since the others may tell the types of their parameters."""

    def __init__(self, walk: Walk, written: Sequence[Node]) -> None:
        self.values: dict[int | str, Alternatives] = {}  # by position or keyword
        self.lambdas: dict[int | str, Node] = {}
        self.keywords: list[tuple[Node, str]] = []
        self.is_spread = False
        for position, node in enumerate(written):
            place: int | str = position
            value: Node | None = node
            if node.type == "keyword_argument" and (keyword := node.child_by_field_name("name")):
                place, value = walk.facts.text(keyword), node.child_by_field_name("value")
                self.keywords.append((keyword, place))
            elif node.type in _SPLATS or node.is_error:
                self.is_spread = True
            if value and value.type == "lambda":
                self.values[place], self.lambdas[place] = ANYTHING, value
            elif isinstance(place, str) and place.isupper():  # as in `override_settings(BACKEND="a.b")`
                self.values[place] = strings.visit_setting(walk, value)
            else:
                self.values[place] = walk.visit(value)

    def at(self, place: int | str) -> Alternatives:
        return self.values.get(place, ANYTHING)

    def arguments(self) -> Arguments | None:
        if self.is_spread:
            return None
        given = self.values.items()
        return arguments(
            [only(values) for place, values in given if isinstance(place, int)],
            [(place, only(values)) for place, values in given if isinstance(place, str)],
        )


def _call(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    facts, function, listed = walk.facts, node.child_by_field_name("function"), node.child_by_field_name("arguments")
    callees = walk.visit(function, "call")
    callee = only(callees)
    name = last_name(callee)
    written = parts(listed) if listed is None or listed.type == "argument_list" else [listed]  # or else a generator
    if written and callee in _CASTS:
        annotations.visit_type(walk, written[0])
        walk.visit_all(written[1:])
        return annotations.annotated(walk, written[0])
    if written and name == "TypeVar":
        return _type_variable(walk, written)
    passed = _Passed(walk, written)
    for place, written_lambda in passed.lambdas.items():
        expected = _expected(walk, written_lambda, callees, passed, place)
        passed.values[place] = definitions.visit_lambda(walk, written_lambda, expected)
    if passed.keywords:
        _use_keywords(walk, callee, passed)
    if written and name in strings.CALLEES:
        strings.use_arguments(walk, callee, written, passed.at(0))
    elif listed and callee in _ADDING_PUBLIC:
        strings.use_names(walk, listed, None)
    given = passed.arguments()
    if function and given is not None:
        facts.passes(function.named_children[0] if function.type == "subscript" else function, given)
    if isinstance(callee, Name) and (known := _built_in_result(walk, name, passed)) is not None:
        return known
    return then(callees, lambda it: Call(it, given))


def _built_in_result(walk: Walk, name: str, passed: _Passed) -> Alternatives | None:
    if name == "super":
        return (SUPER,)
    if 0 not in passed.values or not walk.is_builtin(name):
        return None
    if name in _KEEPING_ITEMS:
        return then(then(passed.at(0), ItemOf), ManyOf)
    if 1 in passed.values and name != "next":
        return None
    if name in _TAKING_ITEM:
        return [*then(passed.at(0), ItemOf), *passed.values.get(1, ())]
    return then(passed.at(0), TypeOf) if name == "type" else None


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


def _expected(walk: Walk, node: Node, callees: Alternatives, passed: _Passed, place: int | str) -> Alternatives:
    """The type of the function that a call takes at this place."""
    callee = only(callees)
    receiver, name = split(callee)
    if bare_name(callee) in _VISITING_ITEMS and walk.is_builtin(name):
        return (walk.signature(node, [then(passed.at(_VISITING_ITEMS[name]), ItemOf)], ANYTHING),)
    if receiver and (name, place) == ("sort", "key"):
        return (walk.signature(node, [(ItemOf(receiver),)], ANYTHING),)
    return then(callees, lambda it: ParameterOf(it, place, passed.arguments()))


def _use_keywords(walk: Walk, callee: Expression, passed: _Passed) -> None:
    """Reports the keywords that may set fields. Most calls are plainly no construction, and theirs are left out."""
    receiver, name = split(callee)
    if name in _COPYING and 0 in passed.values:
        callee = TypeOf(only(passed.at(0)))
    elif name == "_replace":
        callee = TypeOf(receiver or UNKNOWN)
    elif not (name.lstrip("_")[:1].isupper() or name.endswith(("cls", "_class")) or isinstance(callee, TypeOf)):
        return
    for node, keyword in passed.keywords:
        walk.facts.write(node)
        walk.facts.assign(node, only(passed.at(keyword)))
        walk.facts.use(node, "other", callee, senses=(KEYWORD,))


VISITORS: dict[str, Visitor] = {"call": _call}
