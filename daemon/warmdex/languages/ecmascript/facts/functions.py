"""Functions, their signatures and their results."""

from tree_sitter import Node

from warmdex.languages.ecmascript.facts import variables
from warmdex.languages.ecmascript.facts.walk import Frame, Site, Visitor, Walk, body, parameters
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import ANYTHING, THIS, Alternatives, Call, Name
from warmdex.model.facts import NONE, Parameter, Passing

_MODIFIERS = ("accessibility_modifier", "override_modifier", "readonly")


def function(walk: Walk, node: Node, this: Alternatives, expected: Alternatives = (), *, owner: int = NONE) -> int:
    """Visits a function and returns its scope. A constructor's parameters may declare members of `owner`."""
    facts, field = walk.facts, node.child_by_field_name
    number = facts.open("function", node)
    declared = parts(field("parameters")) or node.children_by_field_name("parameter")
    if declared and (first := declared[0].child_by_field_name("pattern")) and first.type == "this":
        this = walk.field(declared.pop(0), "type")
    scope = facts.scopes[number]
    for index, parameter in enumerate(declared):
        # The expected type is evaluated outside the function, so that its parameters cannot shadow a name in it.
        scope.parameters.append(_reported(walk, parameter, index))
        if not parameter.child_by_field_name("type"):
            given = parameters(expected, index) if scope.parameters[-1].passing != "rest" else ()
            facts.bind(scope.parameters[-1].name, given or ANYTHING, node.start_byte, into=number)
        walk.narrowed.pop(scope.parameters[-1].name, None)
    with facts.inside(number), walk.within(Frame(number, this)), walk.type_parameters(node, number):
        for reported, parameter in zip(scope.parameters, declared, strict=False):
            _parameter(walk, parameter, reported.name, owner)
        if annotation := field("return_type") or field("type"):
            walk.frame = Frame(number, this, walk.visit(annotation) or ANYTHING)
            scope.returns = [(it, number, node.start_byte) for it in walk.frame.result]
        if (code := field("body")) and code.type == "statement_block":
            walk.visit_all(code.named_children)
        elif code:
            _result(walk, code)
        if not annotation and of_type(node, "*"):
            scope.returns = []
    return number


def _reported(walk: Walk, node: Node, index: int) -> Parameter:
    pattern = _pattern_of(node)
    is_optional = node.type in ("assignment_pattern", "optional_parameter") or bool(node.child_by_field_name("value"))
    passing: Passing = "rest" if pattern.type == "rest_pattern" else "position"
    return Parameter(walk.name_of(pattern) or f"<{index}>", "", is_optional, passing)


def _pattern_of(parameter: Node) -> Node:
    return parameter.child_by_field_name("pattern") or parameter.child_by_field_name("left") or parameter


def _parameter(walk: Walk, node: Node, name: str, owner: int) -> None:
    facts, pattern = walk.facts, _pattern_of(node)
    walk.visit_all(node.children_by_field_name("decorator"))
    if annotation := node.child_by_field_name("type"):
        facts.bind(name, walk.visit(annotation), node.start_byte)
    if default := node.child_by_field_name("value") or node.child_by_field_name("right"):
        found = walk.visit(default, Site(expected=(Name(name),)))
        if not annotation:
            facts.bind(name, found, node.start_byte)
    if pattern.type != "identifier":
        variables.declare(walk, pattern, (Name(name),))
    elif owner != NONE and of_type(node, *_MODIFIERS):
        facts.bind(name, (Name(name),), pattern.start_byte, into=owner, definition=facts.implicit_member(owner, name))


def _result(walk: Walk, node: Node) -> None:
    facts, frame = walk.facts, walk.frame
    found = walk.visit(node, Site(expected=frame.result))
    if not frame.result:
        found = (THIS,) if node.type == "this" and found != ANYTHING else found
        facts.scopes[frame.scope].returns += [(it, facts.current, node.start_byte) for it in found]


def _return(walk: Walk, node: Node, _: Site) -> None:
    for value in parts(node):
        _result(walk, value)


def _declaration(walk: Walk, node: Node, _: Site) -> None:
    """Visits a function declaration. One with a capital is taken for a constructor, with `this` as its instance."""
    name = walk.name_of(node.child_by_field_name("name"))
    number = function(walk, node, (Call(Name(name)),) if name[:1].isupper() else ANYTHING)
    for it in node.children_by_field_name("name"):
        walk.define_function(it, node, number)


def _expression(walk: Walk, node: Node, site: Site) -> Alternatives:
    number = function(walk, node, walk.frame.this if node.type == "arrow_function" else site.this, site.expected)
    for name in node.children_by_field_name("name"):
        if walk.name_of(name) not in walk.facts.scopes[number].names:
            walk.define(name, body(number), into=number)
    return body(number)


_EXPRESSIONS = ("arrow_function", "constructor_type", "function_expression", "function_type", "generator_function")

VISITORS: dict[str, Visitor] = {
    **dict.fromkeys(_EXPRESSIONS, _expression),
    **dict.fromkeys(("function_declaration", "function_signature", "generator_function_declaration"), _declaration),
    "return_statement": _return,
}
