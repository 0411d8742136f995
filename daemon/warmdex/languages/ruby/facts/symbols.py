"""Symbols that name a method by a convention of Ruby or Rails. Any other symbol is an uncertain use."""

import re

from tree_sitter import Node

from warmdex.languages.language import words
from warmdex.languages.nodes import parts
from warmdex.languages.ruby.facts.methods import spelled, use_method
from warmdex.languages.ruby.facts.walk import CLASS, Handler, Walk, visit_parts
from warmdex.model.expressions import THIS, UNKNOWN, Alternatives, Expression, InstanceOf

SYMBOLS = ("bare_symbol", "delimited_symbol", "simple_symbol")

# Their first argument names a method of the receiver.
_SENDS = words("__send__ must_be public_send send try try! wont_be")
_ASKS = words("enum_for method must_respond_to public_method respond_to? to_enum")
# Their first argument names a method of the receiver's instances.
_ASKS_CLASS = words("instance_method method_defined? private_method_defined? public_instance_method")
# In a class's body, all their arguments name its methods, and so do some of their options.
_DECLARATION = re.compile(
    r"(skip_|prepend_|append_)?(before|after|around)_\w+|validates?(_\w+_of)?|helper_method|rescue_from|setup|teardown"
    r"|private|protected|public|module_function|remove_method|undef_method|ruby2_keywords"
)
_CLASS_DECLARATIONS = words("private_class_method public_class_method")
_OPTIONS = words("except if only unless with")


def use_conventional(walk: Walk, call: Node, name: str, receiver: Expression | None) -> frozenset[int]:
    """Records the arguments that name a method, and returns the ids of their nodes."""
    arguments = parts(call.child_by_field_name("arguments"))
    if name in _SENDS | _ASKS | _ASKS_CLASS and arguments and _is_name(walk, arguments[0]):
        if name in _ASKS_CLASS:
            receiver = InstanceOf(receiver or walk.self_value)
        use_method(walk, arguments[0], "call" if name in _SENDS else "other", receiver)
        return frozenset({arguments[0].id})
    context = walk.context
    if receiver or context.method or context.self_is not in ("class", "either"):
        return frozenset()
    if name not in _CLASS_DECLARATIONS and not _DECLARATION.fullmatch(name):
        return frozenset()
    owner = CLASS if context.defines_static or name in _CLASS_DECLARATIONS else THIS
    used = set()
    for argument in arguments:
        if key := argument.child_by_field_name("key"):
            value = argument.child_by_field_name("value")
            if value is None or spelled(walk, key)[0] not in _OPTIONS:
                continue
        else:
            value = argument
        symbols = parts(value) if value.type in ("array", "symbol_array") else [value]
        if all(it.type in SYMBOLS and spelled(walk, it)[0] for it in symbols):
            used.add(value.id)
            for symbol in symbols:
                use_method(walk, symbol, "other", owner)
    return frozenset(used)


def _is_name(walk: Walk, node: Node) -> bool:
    return node.type in (*SYMBOLS, "string") and bool(spelled(walk, node)[0])


def _symbol(walk: Walk, node: Node) -> Alternatives:
    use_method(walk, node, "other", UNKNOWN)
    visit_parts(walk, node)
    return walk.literal("Symbol")


HANDLERS: dict[str, Handler] = dict.fromkeys(SYMBOLS, _symbol)
