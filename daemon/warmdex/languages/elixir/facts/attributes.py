"""Module attributes, among them types and specifications."""

from tree_sitter import Node

from warmdex.languages.elixir.facts.calls import module_of, use_listed
from warmdex.languages.elixir.facts.definitions import split_head
from warmdex.languages.elixir.facts.walk import (
    ATTRIBUTE,
    CALLBACKS,
    FIELD,
    TYPE,
    Handler,
    Signature,
    Unit,
    Walk,
    arguments_of,
    pairs_in,
    sides,
    spelled,
    use_name,
    visit_parts,
)
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import (
    ANYTHING,
    THIS,
    UNKNOWN,
    Alternatives,
    Expression,
    InstanceOf,
    Member,
    Written,
    few,
)
from warmdex.model.facts import NONE, Parameter, sensed


def _attribute(walk: Walk, node: Node) -> Alternatives:
    operand, unit = node.child_by_field_name("operand"), walk.context.unit
    name = operand and (operand.child_by_field_name("target") or operand)
    if operand is None or name is None:
        return visit_parts(walk, node)
    given = arguments_of(operand)
    if name.type != "identifier":
        return walk.visit(operand)
    if not given:
        return (use_name(walk, name, "other", None, ATTRIBUTE),)
    if unit is None or len(given) > 1:
        return visit_parts(walk, of_type(operand, "arguments")[0])
    text, value = walk.facts.text(name), given[0]
    if text in ("opaque", "type", "typep"):
        _type_definition(walk, unit, value)
    elif text in ("callback", "macrocallback", "spec"):
        _specification(walk, unit, value, is_callback=text != "spec")
    elif text == "behaviour":
        walk.facts.scopes[unit.members].bases.append(Member(walk.use_module(value, "subclass"), CALLBACKS))
    elif text == "optional_callbacks" and pairs_in(value):
        use_listed(walk, value, Member(THIS, CALLBACKS))
    elif text == "enforce_keys" and value.type == "list":
        for field in parts(value):
            use_name(walk, field, "other", THIS, FIELD)
    elif text in ("compile", "dialyzer") and value.type == "tuple":
        for part in parts(value):
            use_listed(walk, part, None)
    else:
        key, values, at = sensed(text, ATTRIBUTE), walk.visit(value), node.start_byte
        walk.facts.bind(key, values, at, into=unit.functions, definition=walk.definition(name))
    return ANYTHING


def _type_definition(walk: Walk, unit: Unit, node: Node) -> None:
    head, meaning = sides(node, "::") or (node, None)
    name, parameters, _ = split_head(head)
    values = _type(walk, meaning, {walk.facts.text(it) for it in parameters}) if meaning else ANYTHING
    for scope in (unit.functions, unit.members):
        key = sensed(walk.facts.text(name), TYPE)
        walk.facts.bind(key, values, node.start_byte, into=scope, definition=walk.definition(name))


def _specification(walk: Walk, unit: Unit, node: Node, *, is_callback: bool) -> None:
    facts, (node, constraints) = walk.facts, sides(node, "when") or (node, None)
    variables = {spelled(walk, key)[0] for key, _ in pairs_in(constraints)}
    for _, bound in pairs_in(constraints):
        _type(walk, bound, variables)
    head, result = sides(node, "::") or (node, None)
    name, parameters, _ = split_head(head)
    types = [_type(walk, it, variables) for it in parameters]
    signature = Signature(types, _type(walk, result, variables) if result else ANYTHING)
    key = sensed(facts.text(name), str(len(parameters)))
    if not is_callback:
        use_name(walk, name, "other", None, len(parameters))
        # With several specifications, none alone says what a clause takes.
        unit.signatures[key] = Signature([ANYTHING] * len(types), ANYTHING) if key in unit.signatures else signature
    elif (definition := walk.definition(name)) != NONE:
        body = facts.open("function", node, definition)
        facts.scopes[body].parameters += [Parameter("")] * len(parameters)
        facts.scopes[body].returns += [(it, facts.current, node.start_byte) for it in signature.result]
        if unit.callbacks == NONE:  # they lie apart, since the module's own functions are not overridden
            unit.callbacks = facts.open("type", node)
            facts.bind(CALLBACKS, [InstanceOf(Written(unit.callbacks))], node.start_byte, into=unit.members)
        facts.bind(key, (), name.start_byte, into=unit.callbacks, definition=definition, body=body)


def _type(walk: Walk, node: Node, variables: set[str]) -> Alternatives:
    """Records the uses in a type, and returns the structs that it allows."""
    if both := sides(node, "::"):
        return _type(walk, both[1], variables)
    if both := sides(node, "|"):
        return few([it for side in both for it in _type(walk, side, variables)])
    target = node.child_by_field_name("target") or node
    if target.type == "identifier" and walk.facts.text(target) in ("__MODULE__", "unquote", "unquote_splicing"):
        walk.visit(node)
        return ANYTHING
    found: Expression = UNKNOWN
    left, right = target.child_by_field_name("left"), target.child_by_field_name("right")
    if target.type == "identifier" and walk.facts.text(target) not in variables:
        found = use_name(walk, target, "type", None, TYPE)
    elif node.type == "call" and left and right:
        found = use_name(walk, right, "type", module_of(walk, left), TYPE)
    elif node.type in ("alias", "dot"):
        walk.use_module(node, "type")
        return ANYTHING
    for name in (it for holder in of_type(node, "struct") for it in parts(holder)):
        found = walk.use_module(name, "type")
        for key, _ in (it for content in of_type(node, "map_content") for it in pairs_in(content)):
            use_name(walk, key, "other", found, FIELD)
    for part in parts(node):
        if part != target and part.type != "struct":
            _type(walk, part, variables)
    return () if node.type == "nil" else (found,)


HANDLERS: dict[str, Handler] = {"unary_operator @": _attribute}
