"""Calls, pipes and captures, and the atoms that name a function by a convention. Any other is an uncertain use."""

from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages.elixir.facts.walk import (
    FIELD,
    Handler,
    Walk,
    arguments_of,
    pairs_in,
    sides,
    use_name,
    visit_parts,
)
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import ANYTHING, UNKNOWN, Alternatives, Call, Expression, arguments, bounded, only

# The macros whose first argument names a function of the module, with that function's arity.
_CALLBACKS = {"plug": 2, "setup": 1, "setup_all": 1}
_APPLY = ("apply", "spawn", "spawn_link", "spawn_monitor", "function_exported?")


def _call(walk: Walk, node: Node, piped: Sequence[Expression] = ()) -> Alternatives:
    form = walk.forms.get(_bare_name(walk, node))
    return form(walk, node) if form else ordinary_call(walk, node, piped)


def _bare_name(walk: Walk, call: Node) -> str:
    target = call.child_by_field_name("target") or call
    return walk.facts.text(target) if target.type == "identifier" else ""


def ordinary_call(walk: Walk, node: Node, piped: Sequence[Expression] = ()) -> Alternatives:
    facts, target, given = walk.facts, node.child_by_field_name("target") or node, arguments_of(node)
    name, blocks = _bare_name(walk, node), of_type(node, "do_block")
    # A `do` block is the last keyword of the last argument.
    has_own_block = bool(blocks) and not (given and given[-1].type == "keywords")
    arity = len(piped) + len(given) + has_own_block
    is_field = not arity and not of_type(node, "arguments")
    callee, named_at = _function(walk, target, arity, is_field=is_field)
    values = _arguments(walk, name, given)
    for block in blocks:
        walk.visit(block)
    if has_own_block:
        values.append(UNKNOWN)
    if named_at:
        facts.passes(named_at, arguments([*piped, *values]))
    return (callee if is_field and named_at is None else bounded(Call(callee)),)


def _function(walk: Walk, target: Node, arity: int, *, is_field: bool = False) -> tuple[Expression, Node | None]:
    """What a call runs and the node that names it; or else the field that `cart.total` reads, and no node."""
    if target.type == "identifier":
        return use_name(walk, target, "call", None, arity), target
    left, right = target.child_by_field_name("left"), target.child_by_field_name("right")
    if target.type != "dot" or left is None:
        walk.visit(target)
        return UNKNOWN, None
    receiver = module_of(walk, left)
    if right is None:
        return receiver, None
    if right.type != "identifier":
        walk.visit(right)
        return UNKNOWN, None
    if is_field and not walk.full_name(left) and left.type != "atom":
        return use_name(walk, right, "other", receiver, FIELD, 0), None
    return use_name(walk, right, "call", receiver, arity), right


def module_of(walk: Walk, node: Node) -> Expression:
    """An atom is the name of an Erlang module."""
    return walk.facts.module(walk.facts.text(node)) if node.type == "atom" else only(walk.visit(node))


def _arguments(walk: Walk, name: str, given: list[Node]) -> list[Expression]:
    if name in _APPLY and _use_triple(walk, given):
        return [UNKNOWN] * len(given)
    if name in _CALLBACKS and given and not walk.context.function and given[0].type in ("atom", "list"):
        for item in parts(given[0]) or given[:1]:
            if item.type == "atom":
                use_name(walk, item, "other", None, _CALLBACKS[name])
            else:
                walk.visit(item)
        return [UNKNOWN, *(only(walk.visit(it)) for it in given[1:])]
    return [only(walk.visit(it)) for it in given]


def _use_triple(walk: Walk, nodes: list[Node], *, may_get_more: bool = False) -> bool:
    """Reads `Module, :function, [arguments]`, and says whether the nodes are that. A count may stand for the list."""
    if len(nodes) != 3 or nodes[1].type != "atom" or nodes[2].type not in ("integer", "list"):
        return False
    if not walk.full_name(nodes[0]):
        return False
    module, function, given = nodes
    if given.type == "integer":
        use_name(walk, function, "other", only(walk.visit(module)), walk.facts.text(given))
        return True
    walk.visit(given)
    count, is_open = len(parts(given)), may_get_more or any(sides(it, "|") for it in parts(given))
    use_name(walk, function, "other", only(walk.visit(module)), *range(count, count + (3 if is_open else 1)))
    return True


def _tuple(walk: Walk, node: Node) -> Alternatives:
    """The code that takes `{Module, :function, [arguments]}` often adds arguments of its own."""
    return ANYTHING if _use_triple(walk, parts(node), may_get_more=True) else visit_parts(walk, node)


def use_listed(walk: Walk, node: Node, receiver: Expression | None) -> None:
    """Reads a list of functions such as `[total: 1]`."""
    for key, arity in pairs_in(node):
        use_name(walk, key, "other", receiver, walk.facts.text(arity))


def _pipe(walk: Walk, node: Node) -> Alternatives:
    steps = []
    while both := sides(node, "|>"):
        node = both[0]
        steps.append(both[1])
    values = walk.visit(node) if steps else visit_parts(walk, node)
    for step in reversed(steps):
        is_call = step.type in ("call", "identifier")
        values = _call(walk, step, [only(values)]) if is_call else walk.visit(step)
    return values


def _capture(walk: Walk, node: Node) -> Alternatives:
    """`&total/1` and `&Cart.total/1`."""
    both = next((sides(it, "/") for it in parts(node)), None)
    if not both or both[1].type != "integer" or of_type(both[0], "arguments"):
        return visit_parts(walk, node)
    target, arity = both[0].child_by_field_name("target") or both[0], walk.facts.text(both[1])
    left, right = target.child_by_field_name("left"), target.child_by_field_name("right")
    if target.type == "dot" and left and right:
        return (use_name(walk, right, "other", module_of(walk, left), arity),)
    return (use_name(walk, target, "other", None, arity),)


def _atom(walk: Walk, node: Node) -> Alternatives:
    use_name(walk, node, "other", UNKNOWN)
    return ANYTHING


def _dot(walk: Walk, node: Node) -> Alternatives:
    right = node.child_by_field_name("right")
    return (walk.use_module(node),) if right and right.type == "alias" else visit_parts(walk, node)


HANDLERS: dict[str, Handler] = {
    "atom": _atom,
    "binary_operator |>": _pipe,
    "call": _call,
    "dot": _dot,
    "tuple": _tuple,
    "unary_operator &": _capture,
}
