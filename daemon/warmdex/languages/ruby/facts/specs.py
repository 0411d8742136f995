"""The blocks of RSpec and Minitest. A group of examples is a class that inherits from the group around it."""

from tree_sitter import Node

from warmdex.languages.language import words
from warmdex.languages.nodes import parts
from warmdex.languages.ruby.facts import classes
from warmdex.languages.ruby.facts.constants import path_of
from warmdex.languages.ruby.facts.macros import define_by_block
from warmdex.languages.ruby.facts.methods import bind_method, use_method
from warmdex.languages.ruby.facts.walk import Walk
from warmdex.model.expressions import UNKNOWN, Expression, Written, only

_GROUPS = words("context describe feature shared_context shared_examples shared_examples_for")
_EXAMPLES = words("after around before example it scenario setup specify teardown test")
_HELPERS = words("let let! subject subject!")


def declare(walk: Walk, call: Node, method: Node) -> bool:
    """Reads a call if it is one of these blocks, and says whether it was."""
    name, block, context = walk.facts.text(method), call.child_by_field_name("block"), walk.context
    target, arguments = call.child_by_field_name("receiver"), parts(call.child_by_field_name("arguments"))
    if block is None or context.method or (target and path_of(walk, target).removeprefix("::") != "RSpec"):
        return False
    if name not in _GROUPS and not (name in _EXAMPLES | _HELPERS and context.self_is in ("class", "either")):
        return False
    use_method(walk, method, "call", only(walk.visit(target)) if target else None)
    symbol = arguments.pop(0) if name in _HELPERS and arguments and arguments[0].type == "simple_symbol" else None
    values = [only(walk.visit(it)) for it in arguments]
    if name in _GROUPS:
        _group(walk, call, block, values[0] if arguments and path_of(walk, arguments[0]) else UNKNOWN)
        return True
    body = define_by_block(walk, symbol, block, is_static=False)
    if name in _EXAMPLES:
        walk.facts.scopes[body].definition = walk.facts.definition_at(call)
    elif name.startswith("subject"):
        bind_method(walk, "subject", call.start_byte, is_static=False, value=Written(body))
    return True


def _group(walk: Walk, call: Node, block: Node, described: Expression) -> None:
    facts, outer = walk.facts, walk.context.owner
    scope = facts.open("type", call, facts.definition_at(call))
    if walk.context.is_group or facts.scopes[outer].bases:  # Minitest has groups inside a test class too
        facts.scopes[scope].bases.append(Written(outer))
    with classes.in_class(walk, scope, block, sees_locals=True, is_group=True):
        if described is not UNKNOWN:
            body = facts.open("function", block)
            facts.scopes[body].returns.append((described, body, block.start_byte))
            bind_method(walk, "described_class", call.start_byte, is_static=False, body=body)
        for parameter in parts(block.child_by_field_name("parameters")):
            walk.declare(parameter.child_by_field_name("name") or parameter, [UNKNOWN], parameter.end_byte)
        walk.field(block, "body")
