"""The members that Lombok's annotations make. A use of one that is made for a field is a use of that field."""

import re
from typing import NamedTuple

from tree_sitter import Node

from warmdex.languages.jvm_names import METHOD, PROPERTY, accessor, getter_of, setter_of
from warmdex.languages.jvm_walker import BOOLEAN, JvmWalker
from warmdex.languages.nodes import of_type
from warmdex.model.expressions import THIS, UNKNOWN, Expression, InstanceOf, Written
from warmdex.model.facts import CONSTRUCTOR, sensed

_FLUENT = re.compile(r"\bfluent\s*=\s*true")
_CONSTRUCTING = {"AllArgsConstructor", "NoArgsConstructor", "RequiredArgsConstructor", "Builder"}


class Field(NamedTuple):
    name: Node
    value: Expression
    declaration: Node


def generate(walker: JvmWalker, type_: Node, fields: list[Field]) -> None:
    """Adds to the current scope, which is that of the type, once its written members are in it."""
    facts, of_class = walker.facts, _annotations(walker, type_)
    own = [it for it in fields if not _has(it.declaration, "static")]
    for field in fields:
        inherited = {} if _has(field.declaration, "static") else of_class
        _accessors(walker, field, inherited | _annotations(walker, field.declaration))
    if not _CONSTRUCTING.isdisjoint(of_class):
        facts.bind(CONSTRUCTOR, [UNKNOWN], 0)
    if "Builder" in of_class or "SuperBuilder" in of_class:
        owner, builder = facts.current, walker.open("type", type_)
        with facts.inside(builder):
            for field in own:
                walker.bind(field.name, [METHOD], body=walker.function_type(field.name, [field.value], THIS).scope)
            walker.implicit_method(type_, "build", InstanceOf(Written(owner)))
        for name in ("builder", "toBuilder"):
            if sensed(name, METHOD) not in facts.scope.names:
                walker.implicit_method(type_, name, InstanceOf(Written(builder)))


def _accessors(walker: JvmWalker, field: Field, annotations: dict[str, str]) -> None:
    def asks_for(annotation: str, *implying: str) -> bool:
        if annotation in annotations:
            return "NONE" not in annotations[annotation]
        return any(it in annotations for it in implying)

    def add(method: str, result: Expression, *parameters: Expression) -> None:
        written = walker.facts.scope.names.get(sensed(method, METHOD), ())
        if all(len(walker.facts.scopes[it.body].parameters) != len(parameters) for it in written):
            body = walker.function_type(field.name, parameters, result).scope
            walker.bind(field.name, [METHOD], body=body, known_as=method)

    name = walker.facts.text(field.name)
    getter, setter = accessor("get", name), accessor("set", name)
    if _FLUENT.search(annotations.get("Accessors", "")):
        getter = setter = name
    elif field.value == BOOLEAN:
        getter, setter = name if getter_of(name) == name else accessor("is", name), setter_of(name)
    if asks_for("Getter", "Data", "Value"):
        add(getter, field.value)
        if sensed(name, PROPERTY) not in walker.facts.scope.names:
            walker.bind(field.name, [PROPERTY], field.value)
    if asks_for("Setter", "Data") and not _has(field.declaration, "final"):
        add(setter, THIS, field.value)  # it returns nothing, unless it is chained
    if asks_for("With"):
        add(accessor("with", name), THIS, field.value)


def _annotations(walker: JvmWalker, node: Node) -> dict[str, str]:
    """The text of each annotation, by its plain name."""
    found = (it for one in of_type(node, "modifiers") for it in of_type(one, "annotation", "marker_annotation"))
    texts = [walker.facts.text(it) for it in found]
    named = {text.partition("(")[0].strip("@ ").rpartition(".")[2]: text for text in texts}
    if node.type == "field_declaration":
        named.pop("Value", None)  # Spring's
    return named


def _has(declaration: Node, modifier: str) -> bool:
    return any(of_type(it, modifier) for it in of_type(declaration, "modifiers"))
