"""Ruby's facts. Most of what Ruby declares is written as a call, so a query could not say them.

From the bottom up:

    walk                the state of a walk, and the nodes that only pass values on
    methods, constants  how each is used and bound
    classes, functions  classes and modules; methods, blocks and parameters
    variables           locals, instance variables and assignments
    symbols             the symbols that name a method by a convention
    libraries, macros   the calls that declare something: Rails' `delegate`, Ruby's own `include`
    specs               the blocks of RSpec and Minitest
    calls               all other calls, with their arguments and blocks
"""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import of_type
from warmdex.languages.ruby.facts import calls, classes, constants, functions, macros, symbols, variables
from warmdex.languages.ruby.facts.walk import HANDLERS, Walk

_HANDLERS = HANDLERS | {
    node_type: handler
    for module in (calls, classes, constants, functions, macros, symbols, variables)
    for node_type, handler in module.HANDLERS.items()
}


def extract(root: Node, facts: Builder) -> None:
    Walk(facts, _HANDLERS, _global_methods(root, facts)).visit(root)


def _global_methods(root: Node, facts: Builder) -> set[str]:
    """The names of the methods that the file defines at its top level, and nowhere else."""

    def names(methods: list[Node]) -> set[str]:
        return {facts.text(name) for it in methods if (name := it.child_by_field_name("name"))}

    found = names(of_type(root, "method"))
    pending = [it for it in root.named_children if it.type != "method"] if found else []
    while pending:
        node = pending.pop()
        if node.type in ("method", "singleton_method"):
            found -= names([node])
        else:
            pending += node.named_children
    return found
