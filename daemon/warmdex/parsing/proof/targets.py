"""Finds what a statement assigns to. The outline names only some of that: in `a.b = c = 1` it has just `c`."""

import re

from tree_sitter import Node

from warmdex.parsing.proof.tokens import Source

# The nodes that lead from a statement to its own assignments. Bodies, parameters and arguments are not among them.
_STATEMENT_PART = re.compile(
    r"assignment|(?:declaration|declarator|declaration_command|field_definition|_spec|pair)$"
    r"|^(?:expression_statement|export_statement|expression_list|sequence_expression|parenthesized_\w+)$"
)
_OPERATOR = re.compile(r"(?:[-+*/%|&^]|\|\||&&|\?\?|:)?=")
_TARGET_FIELDS = ("left", "name", "declarator", "property")
_TARGET_LISTS = (
    "variable_list",
    "left_assignment_list",
    "pattern_list",
    "tuple_pattern",
    "list_pattern",
    "array_pattern",
)
_WORD = re.compile(r"[\w$#]+")


def assignment_targets(source: Source, start: int, end: int) -> list[str]:
    """Returns the targets of the statements in a range, in order and without white space. `_` is left out."""
    targets: list[Node] = []
    pending = [source.parsed.root]
    while pending:
        node = pending.pop()
        reaches_outside = node.start_byte < start or end < node.end_byte
        if not (reaches_outside or node.byte_range == (start, end) or _STATEMENT_PART.search(node.type)):
            continue
        if not reaches_outside and any(_OPERATOR.fullmatch(child.type) for child in node.children):
            targets += _targets_of(node)
        pending += [
            child for child in reversed(node.named_children) if child.start_byte < end and start < child.end_byte
        ]
    texts = ("".join(source.data[it.start_byte : it.end_byte].decode(errors="replace").split()) for it in targets)
    return [text for text in texts if text != "_"]


def other_targets(targets: list[str], name: str) -> list[str]:
    """Returns the targets apart from the one that the definition called `name` stands for."""
    if len(targets) < 2:
        return []  # a lone target is the definition's own, as in `module.exports = function name() {}`
    own = name if name in targets else next((it for it in targets if name in _WORD.findall(it)), None)
    return [target for target in targets if target != own]


def _targets_of(assignment: Node) -> list[Node]:
    left = assignment.children[0]
    if left.type not in _TARGET_LISTS:
        left = next(filter(None, map(assignment.child_by_field_name, _TARGET_FIELDS)), left)
    parts = left.named_children if left.type in _TARGET_LISTS else [left]
    return [part for part in parts if not part.is_extra]
