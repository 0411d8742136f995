"""The calls by which Rails and Forwardable declare methods."""

from tree_sitter import Node

from warmdex.languages.ruby.facts.methods import bind_method, definition_of, spelled, use_method
from warmdex.languages.ruby.facts.symbols import SYMBOLS
from warmdex.languages.ruby.facts.walk import CLASS, Macro, Walk
from warmdex.languages.ruby.vocabulary import ANYWHERE, CONSTANT, Lookup
from warmdex.model.expressions import UNKNOWN, Call, Expression, InstanceOf, Member, only
from warmdex.model.facts import Parameter, Role, sensed

_OTHER_CLASS = frozenset({"polymorphic", "source"})  # with these options, an association's name does not tell its class
_CLASS_ATTRIBUTES = {
    "class_attribute": ("", "="),
    **{f"{prefix}attr_accessor": ("", "=") for prefix in "cm"},
    **{f"{prefix}attr_reader": ("",) for prefix in "cm"},
    **{f"{prefix}attr_writer": ("=",) for prefix in "cm"},
}


def _options(walk: Walk, arguments: list[Node]) -> dict[str, Node]:
    pairs = ((it.child_by_field_name("key"), it.child_by_field_name("value")) for it in arguments)
    return {spelled(walk, key)[0]: value for key, value in pairs if key and value}


def _add_accessor(walk: Walk, symbol: Node, suffix: str, result: Expression, *, is_static: bool) -> None:
    facts, at = walk.facts, symbol.start_byte
    body, name = facts.open("function", symbol), spelled(walk, symbol)[0] + suffix
    facts.scopes[body].returns.append((result, body, at))
    if suffix:
        facts.scopes[body].parameters.append(Parameter("value"))
    bind_method(walk, name, at, is_static=is_static, body=body, definition=definition_of(walk, symbol))


def _class_attributes(walk: Walk, _call: Node, name: str, arguments: list[Node]) -> bool:
    """Both the class and its instances get the accessors. The call is still read for its options and its block."""
    for symbol in (it for it in arguments if it.type == "simple_symbol"):
        for suffix in _CLASS_ATTRIBUTES[name]:
            for is_static in (False, True):
                _add_accessor(walk, symbol, suffix, UNKNOWN, is_static=is_static)
    return False


def _association(walk: Walk, _call: Node, name: str, arguments: list[Node]) -> bool:
    """`belongs_to :line_item` gives a `LineItem`, unless an option names another class."""
    if not arguments or arguments[0].type != "simple_symbol":
        return False
    options = _options(walk, arguments)
    path = spelled(walk, arguments[0])[0].title().replace("_", "")
    if "class_name" in options:
        path = spelled(walk, options["class_name"])[0]
    result: Expression = UNKNOWN
    if name in ("belongs_to", "has_one") and path.replace("::", "").isidentifier() and not _OTHER_CLASS & set(options):
        lookup = Lookup(ANYWHERE, walk.context.nesting, path)
        result = InstanceOf(Member(walk.facts.module(lookup.specifier), sensed(lookup.name, CONSTANT)))
    for suffix in ("", "="):
        _add_accessor(walk, arguments[0], suffix, result, is_static=False)
    return False


def _scope(walk: Walk, _call: Node, _name: str, arguments: list[Node]) -> bool:
    """`scope :paid, -> { ... }` gives the class a method that runs the lambda."""
    if [it.type for it in arguments] != ["simple_symbol", "lambda"]:
        return False
    symbol, body = arguments[0], only(walk.visit(arguments[1]))
    name, definition = spelled(walk, symbol)[0], definition_of(walk, symbol)
    bind_method(walk, name, symbol.start_byte, is_static=True, value=body, definition=definition)
    return True


def _delegate(walk: Walk, _call: Node, _name: str, arguments: list[Node]) -> bool:
    """Rails' `delegate :total, to: :cart`."""
    if "to" not in (options := _options(walk, arguments)):
        return False
    target = _delegate_target(walk, options["to"])
    for argument in arguments:
        if argument.type in SYMBOLS:
            _forward(walk, argument, target, "" if "prefix" in options else spelled(walk, argument)[0])
        elif argument.child_by_field_name("value") != options["to"]:
            walk.visit(argument)
    return True


def _def_delegators(walk: Walk, _call: Node, name: str, arguments: list[Node]) -> bool:
    """Forwardable's `def_delegators :@cart, :total, :size`, and `def_delegator :@cart, :total, :sum`."""
    if len(arguments) < 2 or any(it.type not in SYMBOLS for it in arguments[1:]):
        return False
    target = _delegate_target(walk, arguments[0])
    if name == "def_delegator":
        _forward(walk, arguments[1], target, spelled(walk, arguments[-1])[0])
    else:
        for argument in arguments[1:]:
            _forward(walk, argument, target, spelled(walk, argument)[0])
    return True


def _delegate_target(walk: Walk, node: Node) -> Expression:
    name = spelled(walk, node)[0]
    if node.type not in (*SYMBOLS, "string"):
        return only(walk.visit(node))
    if name == "class":
        return CLASS
    if not name.lstrip("@").isidentifier():
        return UNKNOWN
    member = use_method(walk, node, "other", walk.method_owner)
    return member if name.startswith("@") else Call(member)


def _forward(walk: Walk, symbol: Node, target: Expression, own_name: str) -> None:
    """A call of a delegated method counts as one of the method that it reaches."""
    method, is_static = use_method(walk, symbol, "other", target), walk.context.defines_static
    if own_name:
        role: Role = "alias" if own_name == spelled(walk, symbol)[0] else "value"
        bind_method(walk, own_name, symbol.start_byte, is_static=is_static, value=method, role=role)


MACROS: dict[str, Macro] = {
    **dict.fromkeys(_CLASS_ATTRIBUTES, _class_attributes),
    **dict.fromkeys(("belongs_to", "has_and_belongs_to_many", "has_many", "has_one"), _association),
    **dict.fromkeys(("def_delegator", "def_delegators"), _def_delegators),
    "delegate": _delegate,
    "scope": _scope,
}
