"""The extractor for JavaScript, TypeScript and TSX. One walk notes each node's uses and gives its values.

A type and a value may share a name, so types are bound in a sense of their own, `walk.TYPE`. Calling what a type's name
is bound to gives the type's instances. For a class that is the class, and for an alias it is a function that returns
them, which lets an alias refer to itself.
"""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.ecmascript.facts import annotations, calls, expressions, functions, modules, objects, variables
from warmdex.languages.ecmascript.facts.walk import Walk

VISITORS = (
    annotations.VISITORS
    | calls.VISITORS
    | expressions.VISITORS
    | functions.VISITORS
    | modules.VISITORS
    | objects.VISITORS
    | variables.VISITORS
)


def extract(root: Node, facts: Builder) -> None:
    Walk(root, facts, VISITORS).visit(root)
