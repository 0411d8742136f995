"""The extractor for Python. One walk notes each node's uses and gives its values."""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.python.facts import annotations, calls, definitions, expressions, statements, variables
from warmdex.languages.python.facts.walk import Walk

_VISITORS = (
    annotations.VISITORS
    | calls.VISITORS
    | definitions.VISITORS
    | expressions.VISITORS
    | statements.VISITORS
    | variables.VISITORS
)


def extract(root: Node, facts: Builder) -> None:
    Walk(facts, _VISITORS).visit(root)
