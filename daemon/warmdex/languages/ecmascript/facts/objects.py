"""Everything with members: classes, interfaces, object literals and their types, enums and namespaces.

A member cannot be used as a bare name, so none is visited directly in the scope that binds it.
"""

from tree_sitter import Node

from warmdex.languages.ecmascript.facts.annotations import specialised
from warmdex.languages.ecmascript.facts.functions import function
from warmdex.languages.ecmascript.facts.walk import Frame, Site, Visitor, Walk, body, instance, type_key
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import ANYTHING, FOREIGN, SUPER, UNKNOWN, Alternatives, Expression, Name, members
from warmdex.model.facts import CALL, ITEM, NONE

_METHODS = ("abstract_method_signature", "method_definition", "method_signature")
_FIELDS = ("field_definition", "property_signature", "public_field_definition")


def _class(walk: Walk, node: Node, _: Site) -> Alternatives:
    """Visits a class or an interface. Its scope lies in a block that holds its type parameters."""
    facts, name = walk.facts, node.child_by_field_name("name")
    outer = facts.current
    walk.visit_all(node.children_by_field_name("decorator"))
    with walk.block(node):
        number = facts.open("type", node)
        if name:
            into = facts.current if node.type == "class" else outer
            walk.define(name, body(number), key=type_key(facts.text(name)), into=into)
            if node.type != "interface_declaration":
                walk.define(name, body(number), into=into)
                walk.members[into, facts.text(name)] = number
        with walk.type_parameters(node, number):
            for clause in parts(node):
                if clause.type in ("class_heritage", "extends_type_clause"):
                    facts.scopes[number].bases += _bases(walk, clause)
            _class_body(walk, node, number)
    return body(number)


def _class_body(walk: Walk, node: Node, number: int) -> None:
    outer, walk.enclosing_class = walk.enclosing_class, number
    with walk.type_body(node, number), walk.within(walk.frame._replace(this=instance(number))):
        for member in parts(node.child_by_field_name("body")):
            _member(walk, member, number)
    walk.enclosing_class = outer


def _bases(walk: Walk, clause: Node) -> list[Expression]:
    found: list[Expression] = []
    for part in parts(clause):
        if part.type in ("extends_clause", "implements_clause"):
            found += _bases(walk, part)
        elif part.type == "type_arguments":
            found[-1:] = specialised(walk, found[-1:], part)
        else:
            found += walk.visit(part, Site("subclass"))
    return found


def _member(walk: Walk, node: Node, owner: int, expected: Alternatives = ()) -> None:
    facts, field = walk.facts, node.child_by_field_name
    this = body(owner) if of_type(node, "static") else instance(owner)
    if node.type in ("call_signature", "construct_signature"):
        facts.bind(CALL, body(function(walk, node, this)), node.start_byte, into=owner)
        return
    if node.type == "index_signature":
        with walk.block(node):
            values = [walk.visit(part) for part in parts(node) if part.type != "identifier"]
            facts.bind(ITEM, values[-1] if values else ANYTHING, node.start_byte, into=owner)
        return
    key = field("name") or field("property")
    if key is None or node.type not in (*_METHODS, *_FIELDS):
        with walk.within(walk.frame._replace(this=this)):
            walk.visit(node)
        return
    walk.visit_all(node.children_by_field_name("decorator"))
    name = _key(walk, key)
    if name and name != "constructor" and facts.scopes[owner].bases and facts.definition(key) != NONE:
        with facts.inside(owner):
            facts.use(key, "override", SUPER, name=name)
    if name and of_type(node, "?"):
        facts.scopes[owner].optional.append(name)
    if node.type in _FIELDS:
        declared = walk.field(node, "type") if field("type") else ()
        with walk.within(walk.frame._replace(this=this)):
            found = walk.field(node, "value", Site(expected=declared, this=this)) if field("value") else ()
        walk.adopt(key, found)
        walk.define(key, declared or found, into=owner)
        return
    number = function(walk, node, this, members(expected, name) if name else (), owner=owner)
    definition = walk.adopt(key, body(number))
    if name and of_type(node, "get"):
        facts.bind(name, (), node.start_byte, into=owner, definition=definition, body=number, role="property")
    elif of_type(node, "set"):
        walk.define(key, (), into=owner)
    else:
        walk.define_function(key, node, number, owner)


def _key(walk: Walk, key: Node) -> str:
    if key.type == "computed_property_name":
        walk.visit(key)
    return walk.name_of(key)


def _object_type(walk: Walk, node: Node, _: Site) -> Alternatives:
    number, objects = walk.anonymous_type(node)
    with walk.type_body(node, number):
        for member in parts(node):
            _member(walk, member, number)
    return objects


def _object(walk: Walk, node: Node, site: Site) -> Alternatives:
    """Visits an object literal. Its keys use the members of its expected type, and its methods override them."""
    facts = walk.facts
    number = facts.open("type", node)
    scope, this = facts.scopes[number], instance(number)
    scope.bases = [it for it in site.expected if it != UNKNOWN]
    for member in parts(node):
        if member.type == "spread_element":
            scope.bases[:0] = walk.visit_all(parts(member))
        elif member.type in ("pair", "shorthand_property_identifier"):
            key, value = member.child_by_field_name("key") or member, member.child_by_field_name("value") or member
            name = _key(walk, key)
            is_alias = key == value or bool(site.alias and value.type == "identifier")
            alias = name if is_alias and key != value else ""
            found = walk.visit(value, Site("other", members(site.expected, name) if name else (), alias, this))
            if name and facts.definition(key) != NONE and key != value:
                with facts.inside(number):
                    facts.use(key, "override", SUPER, name=name)
            elif name and site.expected:
                walk.set_member(key, site.expected, found)
            walk.define(key, found, into=number, role="alias" if is_alias else "value")
        else:
            _member(walk, member, number, site.expected)
    return this


def _enum(walk: Walk, node: Node, _: Site) -> None:
    number = _define_namespace(walk, node)
    with walk.block(node):
        for member in parts(node.child_by_field_name("body")):
            walk.field(member, "value")
            name = member.child_by_field_name("name") or member
            walk.define(name, (FOREIGN,))
            for key in (walk.name_of(name), type_key(walk.name_of(name))):
                walk.define(name, (FOREIGN,), key=key, into=number)


def _namespace(walk: Walk, node: Node, _: Site) -> None:
    facts = walk.facts
    number = _define_namespace(walk, node)
    with walk.block(node), walk.within(Frame(facts.current, ANYTHING)):
        walk.visit_all(parts(node.child_by_field_name("body")))
        for key in facts.scope.names:
            facts.bind(key, (Name(key),), node.start_byte, into=number, role="alias")


def _define_namespace(walk: Walk, node: Node) -> int:
    """Defines a namespace or an enum, and returns the scope of its members. `namespace A.B` defines both."""
    names, name = [], node.child_by_field_name("name")
    while name and (last := name.child_by_field_name("property")):
        names.append(last)
        name = name.child_by_field_name("object")
    number = walk.facts.current
    for part in [name, *reversed(names)]:
        outer, number = number, walk.facts.open("type", node)
        if part and part.type != "string":
            walk.define(part, instance(number), into=outer)
            walk.define(part, body(number), key=type_key(walk.facts.text(part)), into=outer)
    return number


VISITORS: dict[str, Visitor] = {
    **dict.fromkeys(("abstract_class_declaration", "class", "class_declaration", "interface_declaration"), _class),
    **dict.fromkeys(("internal_module", "module"), _namespace),
    "enum_declaration": _enum,
    "object": _object,
    "object_type": _object_type,
}
