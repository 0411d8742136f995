"""Variables, patterns, clauses and structs."""

from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages import templates
from warmdex.languages.elixir.facts.walk import (
    FIELD,
    Handler,
    Walk,
    arguments_of,
    operator_of,
    sides,
    spelled,
    use_name,
    visit_parts,
)
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import ANYTHING, THIS, UNKNOWN, Alternatives, Expression, Name, few, only

_BRANCHES = ("do", "else")
_HOLD_PATTERNS = ("arguments", "binary_operator", "bitstring", "block", "keywords", "list", "pair", "tuple")


def _identifier(walk: Walk, node: Node) -> Alternatives:
    name, unit = walk.facts.text(node), walk.context.unit
    if key := walk.context.variables.get(name):
        return (Name(key),)
    if name == "__MODULE__":
        return (THIS,) if unit and not unit.home else ANYTHING
    use_name(walk, node, "other", UNKNOWN)  # a variable that a macro binds, or an old call without brackets
    return ANYTHING


def match(walk: Walk, pattern: Node, values: Alternatives = ANYTHING) -> Alternatives:
    """Binds a pattern's variables. Returns the values that it matches, or the struct that it names."""
    name = walk.facts.text(pattern) if pattern.type == "identifier" else ""
    if name and not name.startswith("__"):
        walk.declare(pattern, values)
    elif pattern.type == "map":
        struct = _map(walk, pattern, is_pattern=True)
        return values if struct == ANYTHING else struct
    elif both := sides(pattern, "="):
        first, second = sorted(both, key=lambda it: it.type == "identifier")
        return match(walk, second, match(walk, first, values))
    elif both := sides(pattern, "when") or sides(pattern, "\\\\") or sides(pattern, "::"):
        match(walk, both[0], values)
        if operator_of(pattern) != "::":
            walk.visit(both[1])
        else:
            _bit_syntax(walk, both[1])
    elif both := sides(pattern, "in"):
        match(walk, both[0], walk.visit(both[1]))
    elif pattern.type in _HOLD_PATTERNS:
        for item in parts(pattern):
            match(walk, item)
    else:
        walk.visit(pattern)
    return values


def _bit_syntax(walk: Walk, node: Node) -> Alternatives:
    """In `binary-size(n)`, only what stands in brackets is code."""
    if both := sides(node, "-"):
        for side in both:
            _bit_syntax(walk, side)
    elif node.type == "call" and walk.facts.text(node).startswith(("size(", "unit(")):
        for argument in arguments_of(node):
            walk.visit(argument)
    elif node.type != "identifier":
        walk.visit(node)
    return ANYTHING


def _segment(walk: Walk, node: Node) -> Alternatives:
    walk.field(node, "left")
    right = node.child_by_field_name("right")
    return _bit_syntax(walk, right) if right else ANYTHING


def _assignment(walk: Walk, node: Node) -> Alternatives:
    values, pattern = walk.field(node, "right"), node.child_by_field_name("left")
    if pattern is None:
        return values
    return match(walk, pattern, values if operator_of(node) == "=" else ANYTHING)


def _map(walk: Walk, node: Node, *, is_pattern: bool = False) -> Alternatives:
    """A key is a field of the struct that is named or updated. In the pattern of a plain map it may be any struct's."""
    struct: Expression | None = None
    for name in (it for holder in of_type(node, "struct") for it in parts(holder)):
        if is_pattern and name.type == "identifier" and not walk.facts.text(name).startswith("__"):
            match(walk, name)
        else:
            struct = walk.use_module(name, "type")
    items = [it for content in of_type(node, "map_content") for it in parts(content)]
    if items and (update := sides(items[0], "|")):
        updated = only(walk.visit(update[0]))
        struct, items[0] = struct or updated, update[1]
    for item in (it for one in items for it in (parts(one) if one.type == "keywords" else [one])):
        key, value = item.child_by_field_name("key"), item.child_by_field_name("value") or item
        if key and not is_pattern:
            walk.facts.write(key)
        if key and (struct or is_pattern):
            use_name(walk, key, "other", struct or UNKNOWN, FIELD)
        elif key:
            walk.visit(key)
        if not is_pattern:
            walk.visit(value)
        else:
            match(walk, value)
    return (struct or UNKNOWN,)


def sequence(walk: Walk, nodes: Sequence[Node]) -> Alternatives:
    """Gives the value of the last expression, or that of any clause."""
    last: Alternatives = ()
    others: list[Expression] = []
    for node in nodes:
        if node.type == "stab_clause":
            others += _clause(walk, node)
        elif node.type.endswith("_block"):
            values = _block(walk, node)
            others += () if node.type == "after_block" else values
        else:
            last = walk.visit(node)
    return few([*last, *others])


def _clause(walk: Walk, node: Node) -> Alternatives:
    with walk.block(node):
        if pattern := node.child_by_field_name("left"):
            match(walk, pattern)
        return walk.field(node, "right")


def _block(walk: Walk, node: Node) -> Alternatives:
    with walk.block(node):
        return sequence(walk, parts(node))


def body_of(walk: Walk, call: Node) -> Alternatives:
    """Visits a macro's `do` block and its last keywords, and gives the value of any branch."""
    values: list[Expression] = []
    for pair in (it for last in arguments_of(call)[-1:] if last.type == "keywords" for it in parts(last)):
        key = pair.child_by_field_name("key")
        with walk.block(pair):
            found = walk.field(pair, "value")
        values += found if key and spelled(walk, key)[0] in _BRANCHES else ()
    for block in of_type(call, "do_block"):
        values += _block(walk, block)
    return few(values)


def heads_of(call: Node) -> list[Node]:
    """A macro's arguments before its keywords."""
    return [it for it in arguments_of(call) if it.type != "keywords"]


def _control(walk: Walk, call: Node) -> Alternatives:
    for head in heads_of(call):
        walk.visit(head)
    return body_of(walk, call)


def _with(walk: Walk, call: Node) -> Alternatives:
    """What does not match is its value too."""
    with walk.block(call):
        return few([*_control(walk, call), UNKNOWN])


def _for(walk: Walk, call: Node) -> Alternatives:
    _with(walk, call)
    return ANYTHING


def _cond(walk: Walk, call: Node) -> Alternatives:
    """Its clauses have conditions, not patterns."""
    values: list[Expression] = []
    for clause in (it for block in of_type(call, "do_block") for it in parts(block)):
        values += _block(walk, clause)
    for argument in arguments_of(call):
        walk.visit(argument)
    return few(values)


def _matching(walk: Walk, call: Node) -> Alternatives:
    """A macro whose first argument is a pattern."""
    for position, argument in enumerate(arguments_of(call)):
        if position:
            walk.visit(argument)
        else:
            match(walk, argument)
    return ANYTHING


def _sigil(walk: Walk, node: Node) -> Alternatives:
    is_template = any(walk.facts.text(it) in ("E", "H", "L") for it in of_type(node, "sigil_name"))
    for content in of_type(node, "quoted_content") if is_template else ():
        text = walk.facts.source[content.start_byte : content.end_byte]
        line, counted_to = content.start_point[0] + 1, 0
        for start, end in templates.heex_code(text):
            line, counted_to = line + text.count(b"\n", counted_to, start), start
            walk.facts.use_words_between(content.start_byte + start, content.start_byte + end, line)
    return visit_parts(walk, node)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("block", "body"), lambda walk, node: sequence(walk, parts(node))),
    "alias": lambda walk, node: (walk.use_module(node),),
    "binary_operator =": _assignment,
    "binary_operator <-": _assignment,
    "binary_operator ::": _segment,
    "binary_operator ||": lambda walk, node: few([*walk.field(node, "left"), *walk.field(node, "right")]),
    "do_block": _block,
    "identifier": _identifier,
    "map": _map,
    "nil": lambda _walk, _node: (),
    "sigil": _sigil,
    "stab_clause": _clause,
}
FORMS: dict[str, Handler] = {
    **dict.fromkeys(("case", "if", "receive", "try", "unless"), _control),
    **dict.fromkeys(("assert_receive", "assert_received", "match?", "refute_receive", "refute_received"), _matching),
    "cond": _cond,
    "for": _for,
    "with": _with,
}
