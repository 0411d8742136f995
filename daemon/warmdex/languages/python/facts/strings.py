"""Strings that name a definition by convention: `getattr(cart, "save")`, `patch("shop.cart.save")`, `__all__`."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.python.facts.walk import Walk
from warmdex.model.expressions import ANYTHING, UNKNOWN, Alternatives, Expression, Member, last_name, split

_NAME = re.compile(r"[^\W\d]\w*")
_PATH = re.compile(rf"{_NAME.pattern}([.:]{_NAME.pattern})+")
# Those that take an object and the name of its attribute. `monkeypatch` has two of them, which also take a path.
_TAKING_NAME = frozenset({"delattr", "getattr", "hasattr", "patch.object", "setattr"})
_TAKING_PATH = frozenset({"delattr", "import_attribute", "import_string", "patch", "resolve_name", "setattr"})
_OF_ANY_OBJECT = frozenset({"attrgetter", "methodcaller"})
CALLEES = _TAKING_NAME | _TAKING_PATH | _OF_ANY_OBJECT | {"object"}


def use_arguments(walk: Walk, callee: Expression, written: Sequence[Node], first: Alternatives) -> None:
    """Reports the names among a call's arguments. `first` has the values of the first."""
    receiver, name = split(callee)
    if name == "object" and receiver:
        name = f"{last_name(receiver)}.{name}"
    if name in _OF_ANY_OBJECT:
        use_name(walk, written[0], UNKNOWN)
    elif written[0].type == "string":
        if name in _TAKING_PATH:
            use_path(walk, written[0])
    elif name in _TAKING_NAME and written[1:]:
        if name == "setattr" and (content := _content(written[1])):
            walk.facts.write(content)
        for owner in first or ANYTHING:
            use_name(walk, written[1], owner)


def visit_setting(walk: Walk, value: Node | None) -> Alternatives:
    """Visits the value of a name in capitals. Any dotted string in it may be the path of a definition."""
    outer, walk.is_in_setting = walk.is_in_setting, True
    found = walk.visit(value)
    walk.is_in_setting = outer
    return found


def use_name(walk: Walk, string: Node, receiver: Expression | None) -> None:
    if (content := _content(string)) and _NAME.fullmatch(walk.facts.text(content)):
        walk.facts.use(content, "other", receiver)


def use_names(walk: Walk, listed: Node, receiver: Expression | None) -> None:
    """Reports the strings in a list or a tuple, or in a sum of them."""
    if listed.type in ("argument_list", "binary_operator", "expression_list", "list", "tuple"):
        for part in parts(listed):
            use_names(walk, part, receiver)
    else:
        use_name(walk, listed, receiver)


def use_path(walk: Walk, string: Node) -> None:
    """Reports each name after the first in `"shop.cart.Cart"` or `"shop.cart:Cart"`."""
    facts = walk.facts
    if (content := _content(string)) is None or not _PATH.fullmatch(text := facts.text(content)):
        return
    top, *names = re.split("[.:]", text)
    receiver: Expression = facts.module(top)
    offset = len(top.encode()) + 1
    for name in names:
        facts.use(content, "other", receiver, name=name, offset=offset)
        receiver, offset = Member(receiver, name), offset + len(name.encode()) + 1


def _content(node: Node) -> Node | None:
    """The text between the quotes of a string without interpolations."""
    content = node.named_child(1) if node.type == "string" and node.named_child_count == 3 else None
    return content if content and content.type == "string_content" else None
