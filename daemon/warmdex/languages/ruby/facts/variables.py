"""Locals, instance variables and assignments."""

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.ruby.facts import classes
from warmdex.languages.ruby.facts.constants import CONSTANTS, declare_constant, use_constant
from warmdex.languages.ruby.facts.methods import use_method, use_writer
from warmdex.languages.ruby.facts.walk import ATTRIBUTE, CLASS, LOCAL, Handler, Walk
from warmdex.model.expressions import (
    ANYTHING,
    THIS,
    UNKNOWN,
    Alternatives,
    Arguments,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    Member,
    Name,
    apart_from,
    few,
    only,
    then,
)
from warmdex.model.facts import STATIC, sensed

_SHARED = "shared"  # the sense of a class variable, whose definition is named without its `@@`
_LISTS = ("destructured_left_assignment", "left_assignment_list", "rest_assignment")


def read_name(walk: Walk, node: Node) -> Alternatives:
    """A bare name is a local if one has been assigned before, and otherwise a call."""
    name = walk.facts.text(node)
    if name in walk.context.variables:
        return (Name(sensed(name, LOCAL)),)
    if name == "module_function":
        walk.exporting.add(walk.context.owner)
    walk.facts.passes(node, Arguments())
    method = use_method(walk, node, "call", None)
    if name == "new" and walk.context.self_is == "class":
        walk.facts.use(node, "call", THIS, name="initialize")
        return (THIS,)
    return (Call(method),)


def _instance_variable(walk: Walk, node: Node) -> Alternatives:
    facts, name, receiver = walk.facts, walk.facts.text(node), walk.self_value
    facts.use(node, "other", receiver)
    if _key(sensed(name[1:], ATTRIBUTE), receiver) in facts.scopes[walk.context.owner].names:
        facts.use(node, "other", receiver, name=name[1:], offset=1, senses=(ATTRIBUTE,))
    return (Member(receiver, name),)


def _class_variable(walk: Walk, node: Node) -> Alternatives:
    name = walk.facts.text(node)[2:]
    walk.facts.use(node, "other", THIS, name=name, offset=2, senses=(_SHARED,))
    return (Member(THIS, sensed(name, _SHARED)),)


def _global_variable(walk: Walk, node: Node) -> Alternatives:
    if not walk.facts.is_definition(node):
        walk.facts.use(node, "other")
    return (Name(walk.facts.text(node)),)


def _key(name: str, receiver: Expression) -> str:
    return sensed(name, STATIC) if receiver == CLASS else name


def _assignment(walk: Walk, node: Node) -> Alternatives:
    target, source = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None:
        return walk.visit(source)
    if target.type in CONSTANTS and source and classes.is_factory(walk, source):
        return classes.made_class(walk, source, target)
    values = walk.visit(source)
    assign(walk, target, values, node.end_byte)
    return values


def _operator_assignment(walk: Walk, node: Node) -> Alternatives:
    target, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
    values = walk.field(node, "right")
    if target is None or operator is None:
        return ANYTHING
    if operator.type not in ("||=", "&&="):
        values = ANYTHING
    with walk.facts.branch(node):
        earlier = assign(walk, target, values, node.end_byte)
    if target.type == "call" and (method := target.child_by_field_name("method")) and earlier:
        getter = earlier[0]
        walk.facts.use(method, "other", getter.of if isinstance(getter, Member) else UNKNOWN)
        earlier = (Call(getter),)
    return few([*earlier, *values])


def assign(walk: Walk, target: Node, values: Alternatives, end: int) -> Alternatives:
    """Binds or writes a target, and returns what reads it."""
    facts, name, at = walk.facts, walk.facts.text(target), target.start_byte
    if target.type == "identifier":
        scope = walk.context.variables.get(name, facts.current)
        if scope == facts.current:
            walk.declare(target, values, end)
        else:
            facts.bind(sensed(name, LOCAL), values, at, since=end, into=scope)
        return (Name(sensed(name, LOCAL)),)
    if target.type in _LISTS:
        for part in parts(target):
            assign(walk, part, ANYTHING, end)
        return ANYTHING
    if target.type in CONSTANTS:
        declare_constant(walk, target, values)
        return ()
    if target.type == "call" and (method := target.child_by_field_name("method")):
        receiver = only(walk.field(target, "receiver"))
        use_writer(walk, method, receiver)
        return (Member(receiver, facts.text(method)),)
    if target.type.endswith("_variable"):
        facts.write(target)
        _bind_variable(walk, target, values)
    return walk.visit(target)


def _bind_variable(walk: Walk, target: Node, values: Alternatives) -> None:
    facts, name, at, owner = walk.facts, walk.facts.text(target), target.start_byte, walk.context.owner
    if target.type == "global_variable":
        if facts.is_definition(target):
            facts.bind(name, values, at, into=0, definition=facts.definition(target))
    elif target.type == "class_variable":
        definition = facts.definition(target, name[2:])
        facts.bind(sensed(name[2:], _SHARED), values, at, into=owner, definition=definition, role="field")
    elif (receiver := walk.self_value) is not UNKNOWN:
        values, definition = apart_from(Member(receiver, name), values), facts.implicit_member(owner, name)
        facts.bind(_key(name, receiver), values, at, into=owner, definition=definition, role="field")


def _for(walk: Walk, node: Node) -> Alternatives:
    source = node.child_by_field_name("value")
    items = [it for part in parts(source) for it in then(walk.visit(part), ItemOf)]
    if (pattern := node.child_by_field_name("pattern")) and source:
        assign(walk, pattern, items, source.end_byte)
    walk.branch(node.child_by_field_name("body"))
    return ANYTHING


def _rescue(walk: Walk, node: Node) -> Alternatives:
    caught = [it for part in parts(node.child_by_field_name("exceptions")) for it in then(walk.visit(part), InstanceOf)]
    for target in parts(node.child_by_field_name("variable")):
        assign(walk, target, few(caught) or ANYTHING, target.end_byte)
    return walk.field(node, "body")


def _match(walk: Walk, node: Node) -> Alternatives:
    walk.field(node, "value")
    if pattern := node.child_by_field_name("pattern"):
        _pattern(walk, pattern)
    walk.field(node, "guard")
    return walk.field(node, "body")


def _pattern(walk: Walk, node: Node) -> Alternatives:
    """Binds the names of a pattern, and returns what it matches."""
    key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
    if node.type in CONSTANTS:
        return (InstanceOf(use_constant(walk, node)),)
    if node.type == "identifier":
        assign(walk, node, ANYTHING, node.end_byte)
    elif node.type == "as_pattern" and value and (name := node.child_by_field_name("name")):
        assign(walk, name, _pattern(walk, value), node.end_byte)
    elif node.type == "keyword_pattern" and key and not value:
        walk.declare(key, ANYTHING, node.end_byte)
    elif node.type.endswith(("_pattern", "_parameter")) and "reference" not in node.type:
        for part in parts(node):
            _pattern(walk, part)
    else:
        walk.visit(node)
    return ANYTHING


HANDLERS: dict[str, Handler] = {
    "identifier": read_name,
    "instance_variable": _instance_variable,
    "class_variable": _class_variable,
    "global_variable": _global_variable,
    "assignment": _assignment,
    "operator_assignment": _operator_assignment,
    "for": _for,
    "rescue": _rescue,
    **dict.fromkeys(("in_clause", "match_pattern", "test_pattern"), _match),
}
