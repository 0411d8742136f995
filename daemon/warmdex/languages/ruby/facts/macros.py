"""The calls that declare something, such as `include` and `attr_reader`."""

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.ruby.facts import classes, libraries
from warmdex.languages.ruby.facts.constants import CONSTANTS, base, lexical, path_of
from warmdex.languages.ruby.facts.functions import visit_function
from warmdex.languages.ruby.facts.methods import bind_method, definition_of, mark_override, spelled, use_method
from warmdex.languages.ruby.facts.symbols import SYMBOLS
from warmdex.languages.ruby.facts.walk import Handler, Macro, Walk
from warmdex.languages.ruby.vocabulary import (
    ANYWHERE,
    CONSTANT,
    PREPENDED,
    REQUIRE,
    REQUIRE_RELATIVE,
    Lookup,
)
from warmdex.model.expressions import (
    ANYTHING,
    THIS,
    Alternatives,
    InstanceOf,
    Member,
    Written,
)
from warmdex.model.facts import STATIC_MIXIN, UseKind

_ACCESSORS = {"attr": ("",), "attr_reader": ("",), "attr_writer": ("=",), "attr_accessor": ("", "=")}


def declare(walk: Walk, call: Node, method: Node) -> bool:
    """Reads a call if it is a declaration, and says whether it was."""
    name, context = walk.facts.text(method), walk.context
    arguments = parts(call.child_by_field_name("arguments"))
    if target := call.child_by_field_name("receiver"):
        for module in filter(None, (path_of(walk, it) for it in arguments if name == "extend")):
            if context.method == "included":  # as in `base.extend ClassMethods`
                _extend_includers(walk, call, module)
            else:
                walk.widen(target, InstanceOf(lexical(walk, module)))
        return False
    is_in_body = context.self_is in ("class", "either") and not context.method
    macro = _ANYWHERE.get(name) or (_IN_CLASS.get(name) if is_in_body else None)
    if macro is None or not macro(walk, call, name, arguments):
        return False
    use_method(walk, method, "call", None)
    return True


def _require(walk: Walk, call: Node, name: str, arguments: list[Node]) -> bool:
    if not arguments or arguments[-1].type != "string" or not (path := spelled(walk, arguments[-1])[0]):
        return False
    walk.facts.module(f"{REQUIRE_RELATIVE if name == REQUIRE_RELATIVE else REQUIRE} {path}")
    _name_constants(walk, call, name, arguments[:-1])
    return True


def _name_constants(walk: Walk, _call: Node, name: str, arguments: list[Node]) -> bool:
    for argument in arguments:
        constant, offset = spelled(walk, argument)
        if argument.type in SYMBOLS and constant.isidentifier():
            receiver = walk.facts.module(Lookup(ANYWHERE, walk.context.nesting, constant).specifier)
            kind: UseKind = "import" if name == "autoload" else "other"
            walk.facts.use(argument, kind, receiver, name=constant, offset=offset, senses=(CONSTANT,))
        else:
            walk.visit(argument)
    return True


def _mix_in(walk: Walk, call: Node, name: str, arguments: list[Node]) -> bool:
    facts, owner = walk.facts, walk.context.owner
    if not arguments or any(it.type not in (*CONSTANTS, "self") for it in arguments):
        return False
    modules = [Written(owner) if it.type == "self" else base(walk, it) for it in arguments]
    if name == "extend" or walk.context.defines_static:
        facts.bind(STATIC_MIXIN, modules, call.start_byte, into=owner)
    elif name == "prepend":
        facts.bind(PREPENDED, modules, call.start_byte, into=owner)
    else:
        start = int(facts.scopes[owner].kind == "extension")  # after the class that it extends
        facts.scopes[owner].bases[start:start] = modules
    if any(path_of(walk, it).endswith("ActiveSupport::Concern") for it in arguments):
        _extend_includers(walk, call, "ClassMethods")
    return True


def _extend_includers(walk: Walk, call: Node, module: str) -> None:
    """A class is taken to inherit the static methods of its mixins, so it is enough to give them to the mixin."""
    walk.facts.bind(STATIC_MIXIN, [lexical(walk, module)], call.start_byte, into=walk.context.owner)


def _class_methods(walk: Walk, call: Node, _name: str, _arguments: list[Node]) -> bool:
    if (block := call.child_by_field_name("block")) is None:
        return False
    with walk.inside(walk.facts.open("block", block), defines_static=True):
        walk.field(block, "body")
    return True


def _attributes(walk: Walk, _call: Node, name: str, arguments: list[Node]) -> bool:
    for argument in arguments:
        if argument.type == "simple_symbol":
            classes.add_attribute(walk, argument, _ACCESSORS[name])
        else:
            walk.visit(argument)
    return True


def _alias_method(walk: Walk, _call: Node, _name: str, arguments: list[Node]) -> bool:
    if len(arguments) != 2 or any(it.type not in (*SYMBOLS, "string") for it in arguments):
        return False
    _add_alias(walk, *arguments)
    return True


def _alias(walk: Walk, node: Node) -> Alternatives:
    new, old = node.child_by_field_name("name"), node.child_by_field_name("alias")
    if new and old:
        _add_alias(walk, new, old)
    return ANYTHING


def _add_alias(walk: Walk, new: Node, old: Node) -> None:
    is_static, definition = walk.context.defines_static, definition_of(walk, new)
    method = use_method(walk, old, "other", walk.method_owner if walk.context.owner else None)
    if name := spelled(walk, new)[0]:
        bind_method(walk, name, new.start_byte, is_static=is_static, value=method, definition=definition)
        mark_override(walk, new, definition, is_static=is_static)


def _define_method(walk: Walk, call: Node, name: str, arguments: list[Node]) -> bool:
    if len(arguments) != 1 or (block := call.child_by_field_name("block")) is None:
        return False
    is_static = walk.context.defines_static or name == "define_singleton_method"
    symbol = arguments[0] if arguments[0].type == "simple_symbol" else None
    if symbol is None:
        walk.visit(arguments[0])
    define_by_block(walk, symbol, block, is_static=is_static)
    return True


def define_by_block(walk: Walk, symbol: Node | None, block: Node, *, is_static: bool) -> int:
    """Returns the method's scope."""
    body, name = walk.facts.open("function", block), ""
    if symbol:
        name, definition = spelled(walk, symbol)[0], definition_of(walk, symbol)
        walk.facts.scopes[body].definition = definition
        bind_method(walk, name, symbol.start_byte, is_static=is_static, body=body, definition=definition)
        mark_override(walk, symbol, definition, is_static=is_static)
    visit_function(walk, block, body, self_is="class" if is_static else "instance", method=name, is_static=is_static)
    return body


def _module_function(walk: Walk, _call: Node, _name: str, arguments: list[Node]) -> bool:
    for argument in arguments:
        if name := spelled(walk, argument.child_by_field_name("name") or argument)[0]:
            bind_method(walk, name, argument.start_byte, is_static=True, value=Member(THIS, name), role="alias")
    return False


_ANYWHERE: dict[str, Macro] = dict.fromkeys(("autoload", "load", "require", "require_relative"), _require)
_IN_CLASS: dict[str, Macro] = {
    **dict.fromkeys(("extend", "include", "prepend"), _mix_in),
    **dict.fromkeys(_ACCESSORS, _attributes),
    **dict.fromkeys(("define_method", "define_singleton_method"), _define_method),
    **dict.fromkeys(("deprecate_constant", "private_constant", "public_constant"), _name_constants),
    "alias_method": _alias_method,
    "class_methods": _class_methods,
    "module_function": _module_function,
    **libraries.MACROS,
}
HANDLERS: dict[str, Handler] = {"alias": _alias}
