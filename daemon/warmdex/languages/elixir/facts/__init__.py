"""Elixir's facts. Every declaration is written as a call, so a query could not say them.

walk         the state of a walk, and the names of modules
expressions  variables, patterns, clauses and structs
calls        calls, pipes and captures, and the atoms that name a function
definitions  modules, functions and quoted code
directives   `alias`, `import`, `require` and `use`
attributes   module attributes, among them types and specifications
"""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.elixir.facts import attributes, calls, definitions, directives, expressions
from warmdex.languages.elixir.facts.walk import Walk

_HANDLERS = expressions.HANDLERS | calls.HANDLERS | attributes.HANDLERS
_FORMS = expressions.FORMS | definitions.FORMS | directives.FORMS


def extract(root: Node, facts: Builder) -> None:
    walk = Walk(facts, _HANDLERS, _FORMS)
    with walk.block(root):
        walk.visit(root)
