"""Imports, and the statements that branch."""

from collections.abc import Iterator

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.python.facts import narrowing
from warmdex.languages.python.facts.walk import Visitor, Walk
from warmdex.model.expressions import UNKNOWN, Member
from warmdex.model.facts import UseKind

_EXITS = frozenset({"break_statement", "continue_statement", "raise_statement", "return_statement"})


def _import(walk: Walk, node: Node, _: UseKind) -> None:
    facts = walk.facts
    for name, alias in _imported(walk, node):
        path = "".join(facts.text(name).split())
        top, module = path.partition(".")[0], facts.module(path)
        walk.bind(alias or top, [module if alias else facts.module(top)], node, role="alias")


def _import_from(walk: Walk, node: Node, _: UseKind) -> None:
    facts, source = walk.facts, node.child_by_field_name("module_name")
    module = facts.module("".join(facts.text(source).split())) if source else UNKNOWN
    if any(child.type == "wildcard_import" for child in node.named_children):
        facts.scope.stars.append(module)
    for name, alias in _imported(walk, node):
        text = facts.text(name)
        facts.use(name, "import", module, alias=alias)
        walk.bind(alias or text, [Member(module, text)], node, role="alias")


def _imported(walk: Walk, statement: Node) -> Iterator[tuple[Node, str]]:
    for node in statement.children_by_field_name("name"):
        alias = node.child_by_field_name("alias")
        yield node.child_by_field_name("name") or node, walk.facts.text(alias) if alias else ""


def _block(walk: Walk, node: Node, condition: Node | None = None) -> None:
    with walk.facts.branch(node), narrowing.Assumption(walk, condition):
        walk.visit_all(node.named_children)


def _if(walk: Walk, node: Node, _: UseKind) -> None:
    condition, consequence = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
    for child in node.named_children:
        if child == consequence:
            _block(walk, child, condition)
        elif child.type in ("elif_clause", "else_clause"):
            with narrowing.Assumption(walk, condition, is_true=False):
                walk.visit(child)
        else:
            walk.visit(child)
    if node.type == "if_statement" and (inside := parts(consequence)) and inside[-1].type in _EXITS:
        narrowing.assume(walk, condition, is_true=False)


def _assert(walk: Walk, node: Node, _: UseKind) -> None:
    walk.visit_all(inner := parts(node))
    narrowing.assume(walk, inner[0] if inner else None, is_true=True)


VISITORS: dict[str, Visitor] = {
    **dict.fromkeys(("elif_clause", "if_statement"), _if),
    "assert_statement": _assert,
    "block": lambda walk, node, _: _block(walk, node),
    "future_import_statement": lambda *_: None,
    "import_from_statement": _import_from,
    "import_statement": _import,
}
