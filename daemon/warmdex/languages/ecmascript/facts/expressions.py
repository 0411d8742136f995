"""Names, members, calls, operators and JSX."""

from tree_sitter import Node

from warmdex.languages.ecmascript.facts import annotations, modules, narrowing
from warmdex.languages.ecmascript.facts.walk import TYPE, Site, Visitor, Walk, parameters, type_key
from warmdex.languages.nodes import parts
from warmdex.model.expressions import (
    ANYTHING,
    FOREIGN,
    UNKNOWN,
    Alternatives,
    Call,
    ItemOf,
    ManyOf,
    SuperOf,
    few,
    members,
    named,
    then,
)
from warmdex.model.facts import DEFAULT, NONE, Parameter, item_at


def _identifier(walk: Walk, node: Node, site: Site) -> Alternatives:
    name = walk.name_of(node)
    if name == "exports" and walk.declaring(name) == NONE:
        return (walk.own_module(),)
    if name == "arguments" and walk.frame.scope:
        taken = walk.facts.scopes[walk.frame.scope].parameters
        if not taken or taken[-1].passing != "rest":
            taken.append(Parameter("<arguments>", passing="rest"))
    walk.facts.use(node, site.kind, alias=site.alias)
    return walk.narrowed.get(name) or (named(name),)


def _member(walk: Walk, node: Node, site: Site) -> Alternatives:
    if modules.is_whole_export(walk, node):
        return (walk.own_module(),)
    if misread := _misread_cast(walk, node):
        return misread
    owner, member = node.child_by_field_name("object"), node.child_by_field_name("property")
    receivers, name = walk.visit(owner), walk.name_of(member)
    if not member or not name:
        return ANYTHING
    if name == "prototype":
        return then(receivers, Call)
    if site.kind == "type" and modules.is_loaded(walk, owner):
        walk.facts.use(member, "type", receivers[0], senses=(TYPE, ""))
        return then(members(receivers, type_key(name)), Call)
    if name == "default" and modules.is_module(walk, owner):
        name = DEFAULT
    walk.use_member(member, receivers, site, name=name)
    return members(receivers, name)


def _misread_cast(walk: Walk, node: Node) -> Alternatives:
    """Visits `x as a.b.C`, which the grammar reads as `(x as a.b).C`. Returns nothing for any other node."""
    names: list[Node] = []
    while node.type == "member_expression":
        node, name = parts(node)[0], parts(node)[-1]
        names.insert(0, name)
    if node.type not in ("as_expression", "satisfies_expression") or parts(node)[-1].type != "nested_type_identifier":
        return ()
    declared = annotations.named_type(walk, [*annotations.name_nodes(parts(node)[-1]), *names], "type")
    found = walk.visit(parts(node)[0], Site(expected=declared))
    return declared if node.type == "as_expression" else found or ANYTHING


def _subscript(walk: Walk, node: Node, site: Site) -> Alternatives:
    receivers, index = walk.field(node, "object"), node.child_by_field_name("index")
    if index and index.type == "string" and (name := walk.name_of(index)):
        walk.use_member(index, receivers, site)
        return members(receivers, name)
    if index and index.type == "number":
        return members(receivers, item_at(walk.facts.text(index)))
    walk.visit(index)
    return then(receivers, ItemOf)


def _super(walk: Walk, node: Node, site: Site) -> Alternatives:
    inherited = then(walk.frame.this, SuperOf)
    if site.kind != "call":
        return inherited
    walk.use_member(node, inherited, site, name="constructor")
    return members(inherited, "constructor")


def _binary(walk: Walk, node: Node, site: Site) -> Alternatives:
    operator = node.child_by_field_name("operator")
    if operator is None or operator.type not in ("&&", "||", "??"):
        walk.visit_all(node.named_children)
        return (FOREIGN,)
    left = walk.field(node, "left")
    with narrowing.assuming(walk, node.child_by_field_name("left") if operator.type == "&&" else None):
        right = walk.field(node, "right", Site(expected=site.expected))
    return right if operator.type == "&&" else few([*left, *right])


def _ternary(walk: Walk, node: Node, site: Site) -> Alternatives:
    walk.field(node, "condition")
    with narrowing.assuming(walk, node.child_by_field_name("condition")):
        chosen = walk.visit_all(parts(node)[1:2], Site(expected=site.expected))
    return few([*chosen, *walk.visit_all(parts(node)[2:], Site(expected=site.expected))])


def _if(walk: Walk, node: Node, _: Site) -> None:
    condition, consequence = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
    for part in parts(node):
        with narrowing.assuming(walk, condition if part == consequence else None):
            walk.visit(part)


def _cast(walk: Walk, node: Node, site: Site) -> Alternatives:
    """Visits `x as T`, `x as const` or `x satisfies T`."""
    value, *annotation = parts(node)
    declared = walk.visit_all(annotation)
    found = walk.visit(value, site._replace(expected=declared or site.expected))
    return declared if annotation and node.type == "as_expression" else found


def _assertion(walk: Walk, node: Node, _: Site) -> Alternatives:
    """Visits `<T>x`."""
    declared = walk.visit_all(parts(parts(node)[0]))
    walk.visit_all(parts(node)[1:], Site(expected=declared))
    return declared


def _array(walk: Walk, node: Node, site: Site) -> Alternatives:
    items = walk.visit_all(node.named_children, Site(expected=then(site.expected, ItemOf)))
    return then(few([*items, UNKNOWN]), ManyOf)  # more may be added


def _operand(walk: Walk, node: Node, site: Site) -> Alternatives:
    """Visits a node that has the value of its first part, such as `x!` or `await x`."""
    found = walk.visit_all(parts(node)[:1], site)
    walk.visit_all(parts(node)[1:])
    return found


def _element(walk: Walk, node: Node, _: Site) -> None:
    """Visits a JSX tag. Unless it is built in, its attributes are members of the component's first parameter."""
    tag = node.child_by_field_name("name")
    is_component = tag and (tag.type == "member_expression" or not walk.facts.text(tag)[:1].islower())
    components = walk.visit(tag, Site("call")) if is_component else ()
    walk.field(node, "type_arguments")
    properties = parameters(components, 0)
    for attribute in node.children_by_field_name("attribute"):
        if attribute.type != "jsx_attribute":
            walk.visit(attribute)
            continue
        key, *value = parts(attribute)
        name = walk.name_of(key)
        found = walk.visit_all(value, Site(expected=members(properties, name) if name else ()))
        if name and properties:
            walk.set_member(key, properties, found)


def _decorator(walk: Walk, node: Node, _: Site) -> Alternatives:
    return walk.visit_all(node.named_children, Site("call"))


_TRANSPARENT = (
    "await_expression",
    "instantiation_expression",
    "jsx_expression",
    "non_null_expression",
    "parenthesized_expression",
)

VISITORS: dict[str, Visitor] = {
    **dict.fromkeys(_TRANSPARENT, _operand),
    **dict.fromkeys(annotations.LITERALS, lambda _walk, node, _: annotations.LITERALS[node.type]),
    **dict.fromkeys(("jsx_closing_element", "null", "undefined"), lambda *_: ()),
    "array": _array,
    "as_expression": _cast,
    "binary_expression": _binary,
    "decorator": _decorator,
    "identifier": _identifier,
    "if_statement": _if,
    "jsx_opening_element": _element,
    "jsx_self_closing_element": _element,
    "member_expression": _member,
    "nested_identifier": _member,
    "private_property_identifier": lambda walk, node, _: walk.use_member(node, ANYTHING),
    "satisfies_expression": _cast,
    "shorthand_property_identifier": _identifier,
    "subscript_expression": _subscript,
    "super": _super,
    "ternary_expression": _ternary,
    "this": lambda walk, *_: walk.frame.this,
    "type_assertion": _assertion,
}
