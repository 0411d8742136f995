"""The fields that a constructor's keywords set, where a decorator or a base class makes that constructor."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.python.facts.walk import Walk
from warmdex.model.expressions import Call, Name, last_name, without
from warmdex.model.facts import KEYWORD, Parameter, Passing, Scope, item_at, sensed

_KEYWORD_ONLY = re.compile(r"\bkw_only\s*=\s*True\b")
_NOT_PASSED = re.compile(r"\binit\s*=\s*False\b")
_FIELD_CALL = re.compile(r"(\w+\.)?field\(")
_HAS_DEFAULT = re.compile(r"\bdefault(_factory)?\s*=")


def declare(walk: Walk, node: Node) -> None:
    """Call it inside the class, after its body."""
    facts, scope = walk.facts, walk.facts.scope
    if not (scope.bases or scope.decorators) or "__init__" in scope.names:
        return
    fields = list(_fields(walk, node))
    for name, statement in fields:
        facts.bind(sensed(name, KEYWORD), (Name(name),), statement.end_byte, role="alias")
    if "NamedTuple" in map(last_name, scope.bases):
        for index, (name, statement) in enumerate(fields):
            facts.bind(item_at(index), (Name(name),), statement.end_byte)
    if _is_record(scope):
        _constructor(walk, node, fields)


def _fields(walk: Walk, node: Node) -> Iterator[tuple[str, Node]]:
    """Those that are annotated, as in a dataclass, and those that a call makes, as in a database model."""
    for statement in parts(node.child_by_field_name("body")):
        if statement.type == "assignment":
            name, annotation, value = map(statement.child_by_field_name, ("left", "type", "right"))
            is_field = "ClassVar" not in walk.facts.text(annotation) if annotation else value and value.type == "call"
            if is_field and name and name.type == "identifier":
                yield walk.facts.text(name), statement


def _is_record(scope: Scope) -> bool:
    """Whether its own fields are all that its constructor takes."""
    bases = set(map(last_name, scope.bases)) - {"Generic"}
    if any(last_name(without(Call, it)) == "dataclass" for it in scope.decorators):
        return not bases
    return bases == {"NamedTuple"}


def _constructor(walk: Walk, node: Node, fields: list[tuple[str, Node]]) -> None:
    facts = walk.facts
    decorators = facts.source[(node.parent or node).start_byte : node.start_byte].decode(errors="replace")
    decorators = decorators if facts.scope.decorators else ""
    if _NOT_PASSED.search(decorators):
        return
    body, is_keyword_only = facts.open("function", node), bool(_KEYWORD_ONLY.search(decorators))
    for name, statement in fields:
        annotation, value = statement.child_by_field_name("type"), statement.child_by_field_name("right")
        default = facts.text(value) if value else ""
        options = default if _FIELD_CALL.match(default) else ""
        if annotation and facts.text(annotation).endswith("KW_ONLY"):
            is_keyword_only = True
        elif annotation and not _NOT_PASSED.search(options):
            is_optional = bool(_HAS_DEFAULT.search(options) if options else default)
            passing: Passing = "keyword" if is_keyword_only or _KEYWORD_ONLY.search(options) else "position"
            facts.scopes[body].parameters.append(Parameter(name, name, is_optional, passing))
            facts.bind(name, (Name(name),), statement.end_byte, into=body)
    facts.bind("__init__", (), node.start_byte, body=body)
