"""Blocks, variables, patterns and assignments, with the members that JavaScript makes by assigning them."""

from tree_sitter import Node

from warmdex.languages.ecmascript.facts import modules
from warmdex.languages.ecmascript.facts.walk import Site, Visitor, Walk, body, instance, scope_of
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import (
    ANYTHING,
    UNKNOWN,
    Alternatives,
    ItemOf,
    ManyOf,
    Member,
    Name,
    apart_from,
    bare_name,
    few,
    members,
    only,
    then,
)
from warmdex.model.facts import NONE, item_at

_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def declare(walk: Walk, pattern: Node | None, values: Alternatives, into: int | None = None) -> None:
    if pattern is None:
        return
    field = pattern.child_by_field_name
    if pattern.type in _NAMES:
        walk.narrowed.pop(walk.name_of(pattern), None)
        walk.define(pattern, values, into=into)
    elif pattern.type in ("assignment_pattern", "object_assignment_pattern"):
        declare(walk, field("left"), few([*values, *walk.field(pattern, "right")]), into)
    elif pattern.type == "object_pattern":
        for part in parts(pattern):
            key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
            if name := walk.name_of(key):
                walk.use_member(key, values)
            elif key.type == "computed_property_name":
                walk.visit(key)
            declare(walk, part.child_by_field_name("value") or part, members(values, name) if name else values, into)
    elif pattern.type == "array_pattern":
        index = 0
        for part in pattern.children:
            index += part.type == ","
            if part.type == "rest_pattern":
                declare(walk, part, then(then(values, ItemOf), ManyOf), into)
            elif part.is_named and part.type != "comment":
                declare(walk, part, members(values, item_at(index)), into)
    elif pattern.type == "rest_pattern":
        for part in parts(pattern):
            declare(walk, part, values, into)
    else:
        walk.visit(pattern)


def _declaration(walk: Walk, node: Node, _: Site) -> None:
    into = walk.frame.scope if node.type == "variable_declaration" else walk.facts.current
    for declarator in parts(node):
        name, annotation, value = map(declarator.child_by_field_name, ("name", "type", "value"))
        if name is None:
            walk.visit(declarator)
        elif annotation:
            declared = walk.visit(annotation)
            walk.adopt(name, walk.visit(value, Site(expected=declared)))
            declare(walk, name, declared, into)
        elif not (value and modules.bind_loaded(walk, name, value, into)):
            found = walk.visit(value) if value else ()
            declare(walk, name, found, into)
            variable = into, walk.name_of(name)
            walk.inferred.add(variable)
            if (number := scope_of(found)) != NONE and walk.facts.scopes[number].kind == "type":
                walk.members[variable] = number


def _assignment(walk: Walk, node: Node, site: Site) -> Alternatives:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None or value is None:
        return ANYTHING
    if (exported := modules.assign_export(walk, target, value)) is not None:
        return exported
    if target.type == "member_expression":
        return _assign_member(walk, target, value)
    name = walk.name_of(target)
    if not name:
        walk.visit(target)
        return walk.visit(value)
    found, scope = walk.visit(value, site._replace(expected=())), walk.declaring(name)
    walk.narrowed.pop(name, None)
    if walk.adopt(target, found) == NONE:
        walk.facts.assign(target, only(found))
        walk.visit(target)
    elif scope == NONE:
        walk.inferred.add((scope := 0, name))
    if (scope, name) in walk.inferred:
        # A local's value is left unknown, since `saved = current; …; current = saved` would make a cycle.
        kept = [
            UNKNOWN if not scope and walk.declaring(bare_name(it)) > 0 else it for it in apart_from(Name(name), found)
        ]
        walk.define(target, kept, into=scope)
    return found


def _assign_member(walk: Walk, target: Node, value: Node) -> Alternatives:
    facts, owner, member = walk.facts, target.child_by_field_name("object"), target.child_by_field_name("property")
    if owner is None or member is None or not (name := walk.name_of(member)):
        return walk.visit_all([target, value])
    is_definition, receivers = facts.definition(member) != NONE, walk.visit(owner)
    holder = scope_of(receivers) if owner.type == "this" else _members_of(walk, owner, may_make=is_definition)
    this = receivers if holder == NONE else instance(holder)
    found = walk.visit(value, Site(expected=members(receivers, name) if holder == NONE else (), this=this))
    if not is_definition or holder == NONE:
        walk.set_member(member, receivers, found)
    if holder == NONE:
        walk.adopt(member, found)
    elif is_definition:
        walk.define(member, found, into=holder)
    elif facts.language == "javascript":  # TypeScript declares its fields
        own = apart_from(Member(receivers[0], name), found)
        definition = facts.implicit_member(holder, name)
        facts.bind(name, own, target.start_byte, into=holder, definition=definition, role="field")
    return found


def _members_of(walk: Walk, owner: Node, *, may_make: bool) -> int:
    """The scope for what is assigned to `x.…` or `x.prototype.…`, or `NONE`."""
    is_prototype = walk.name_of(owner.child_by_field_name("property")) == "prototype"
    name = walk.name_of(owner.child_by_field_name("object") if is_prototype else owner)
    facts, scope = walk.facts, walk.declaring(name)
    is_variable = scope != NONE and all(it.name != name for it in facts.scopes[scope].parameters)
    if may_make and is_variable and (scope, name) not in walk.members:
        number = walk.members[scope, name] = facts.open("type", owner, facts.scopes[scope].names[name][0].definition)
        is_class = is_prototype or name[:1].isupper()
        facts.bind(name, body(number) if is_class else instance(number), owner.start_byte, into=scope)
    return walk.members.get((scope, name), NONE)


def _block(walk: Walk, node: Node, _: Site) -> None:
    children = node.named_children
    with walk.block(node, is_needed=any(child.type.endswith(("declaration", "case", "default")) for child in children)):
        walk.visit_all(children)


def _for_each(walk: Walk, node: Node, _: Site) -> None:
    items = walk.field(node, "right")
    with walk.block(node):
        if kind := node.child_by_field_name("kind"):
            values = then(items, ItemOf) if of_type(node, "of") else ANYTHING
            declare(walk, node.child_by_field_name("left"), values, walk.frame.scope if kind.type == "var" else None)
        else:
            walk.field(node, "left")
        walk.field(node, "body")


def _catch(walk: Walk, node: Node, _: Site) -> None:
    with walk.block(node):
        declare(walk, node.child_by_field_name("parameter"), walk.field(node, "type"))
        walk.field(node, "body")


VISITORS: dict[str, Visitor] = {
    **dict.fromkeys(("for_statement", "statement_block", "switch_body"), _block),
    **dict.fromkeys(("lexical_declaration", "using_declaration", "variable_declaration"), _declaration),
    "assignment_expression": _assignment,
    "catch_clause": _catch,
    "for_in_statement": _for_each,
    "shorthand_property_identifier_pattern": lambda walk, node, _: walk.facts.use(node, "other"),
}
