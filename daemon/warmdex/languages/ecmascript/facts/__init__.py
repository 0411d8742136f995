"""The extractor for JavaScript, TypeScript and TSX. One walk notes each node's uses and gives its values.

A type and a value may share a name, so a type is bound in a sense of its own (`walk.TYPE`), to something whose
call gives the type's objects: a class, or for an alias a function. So an alias may mention itself.
"""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.ecmascript.facts import annotations, expressions, functions, modules, objects, variables
from warmdex.languages.ecmascript.facts.walk import Walk

_VISITORS = (
    annotations.VISITORS
    | expressions.VISITORS
    | functions.VISITORS
    | modules.VISITORS
    | objects.VISITORS
    | variables.VISITORS
)


def extract(root: Node, facts: Builder) -> None:
    Walk(root, facts, _VISITORS).visit(root)
