"""Classes and modules: those that a keyword opens, and those that a call makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.ruby.facts.constants import base, declare_constant, path_of
from warmdex.languages.ruby.facts.methods import bind_method, definition_of, mark_override, spelled
from warmdex.languages.ruby.facts.walk import ATTRIBUTE, CLASS, Handler, Walk
from warmdex.model.expressions import ANYTHING, THIS, Alternatives, InstanceOf, Member, Written, only
from warmdex.model.facts import NONE, STATIC, Parameter, sensed

_FACTORIES = frozenset({("Class", "new"), ("Module", "new"), ("Struct", "new"), ("Data", "define")})


@contextmanager
def in_class(walk: Walk, scope: int, node: Node, *, sees_locals: bool, **changes: Any) -> Iterator[None]:
    """Enters a class's body. Its locals get a scope of their own, since they are no members."""
    with walk.facts.inside(scope):
        body = walk.facts.open("block", node)
    changes = {"owner": scope, "self_is": "class", "defines_static": False, "is_group": False, "method": ""} | changes
    with walk.inside(body, sees_locals=sees_locals, **changes):
        yield


@contextmanager
def in_class_of(walk: Walk, node: Node, target: Node, *, sees_locals: bool, **changes: Any) -> Iterator[None]:
    """Enters the code that adds methods to `target`: a class if it is a constant, and otherwise one object."""
    values, is_class = walk.visit(target), bool(path_of(walk, target))
    scope = walk.facts.open("extension" if is_class else "type", node)
    if is_class:
        walk.facts.scopes[scope].bases.append(only(values))
    else:
        changes["defines_static"] = False
        walk.widen(target, InstanceOf(Written(scope)))
    with in_class(walk, scope, node, sees_locals=sees_locals, **changes):
        yield


def _class(walk: Walk, node: Node) -> Alternatives:
    facts, name = walk.facts, node.child_by_field_name("name")
    if name is None:
        return walk.field(node, "body")
    scope = facts.open("type", node, facts.definition(name.child_by_field_name("name") or name))
    declare_constant(walk, name, body=scope, founds=node.child_by_field_name("superclass") is not None)
    for superclass in parts(node.child_by_field_name("superclass")):
        _inherit(walk, scope, superclass, path_of(walk, name))
    nesting = (*walk.context.nesting, path_of(walk, name) or "<unknown>")
    with in_class(walk, scope, node, sees_locals=False, nesting=nesting, namespace=scope, function=NONE):
        for part in node.named_children:
            if part not in (name, node.child_by_field_name("superclass")):
                walk.visit(part)
    return ANYTHING


def _inherit(walk: Walk, scope: int, superclass: Node, own_path: str) -> None:
    context = walk.context
    if is_factory(walk, superclass):
        _fill(walk, scope, superclass)
        return
    if path_of(walk, superclass) == own_path:  # in `class Error < Error`, the inner one does not exist yet
        walk.context = replace(context, nesting=context.nesting[:-1])
    walk.facts.scopes[scope].bases.append(base(walk, superclass))
    walk.context = context


def _singleton_class(walk: Walk, node: Node) -> Alternatives:
    target = node.child_by_field_name("value")
    if target is None or is_own_class(walk, target):
        entered = walk.inside(walk.facts.open("block", node), sees_locals=False, defines_static=True)
    else:
        entered = in_class_of(walk, node, target, sees_locals=False, defines_static=True)
    with entered:
        return walk.field(node, "body")


def is_own_class(walk: Walk, node: Node) -> bool:
    return node.type == "self" and walk.context.self_is in ("class", "either")


def is_factory(walk: Walk, node: Node) -> bool:
    """Whether this is a call such as `Struct.new`."""
    method = node.child_by_field_name("method") if node.type == "call" else None
    factory = path_of(walk, node.child_by_field_name("receiver")).removeprefix("::")
    return method is not None and (factory, walk.facts.text(method)) in _FACTORIES


def made_class(walk: Walk, call: Node, constant: Node | None = None) -> Alternatives:
    facts = walk.facts
    definition = facts.definition(constant.child_by_field_name("name") or constant) if constant else NONE
    scope = facts.open("type", call, definition)
    if constant:
        declare_constant(walk, constant, body=scope)
    _fill(walk, scope, call)
    return (Written(scope),)


def _fill(walk: Walk, scope: int, call: Node) -> None:
    walk.field(call, "receiver")
    has_fields = not path_of(walk, call.child_by_field_name("receiver")).endswith("Class")
    fields = []
    for argument in parts(call.child_by_field_name("arguments")):
        if not has_fields:
            walk.facts.scopes[scope].bases.append(base(walk, argument))
        elif argument.type == "simple_symbol":
            fields.append(argument)
        else:
            walk.visit(argument)
    with in_class(walk, scope, call, sees_locals=True):
        for field in fields:
            add_attribute(walk, field, ("", "="))
            walk.facts.bind(f"@{spelled(walk, field)[0]}", ANYTHING, field.start_byte, into=scope, role="field")
        if block := call.child_by_field_name("block"):
            walk.field(block, "body")


def add_attribute(walk: Walk, node: Node, suffixes: tuple[str, ...]) -> None:
    """Adds a reader for the suffix "", and a writer for "=". Both stand for the instance variable."""
    facts, name, at = walk.facts, spelled(walk, node)[0], node.start_byte
    is_static, definition = walk.context.defines_static, definition_of(walk, node)
    for suffix in suffixes:
        body = facts.open("function", node)
        if suffix:
            facts.scopes[body].parameters.append(Parameter("value"))
        else:
            facts.scopes[body].returns.append((Member(CLASS if is_static else THIS, f"@{name}"), body, at))
            mark_override(walk, node, definition, is_static=is_static)
        bind_method(walk, name + suffix, at, is_static=is_static, body=body, definition=definition)
    key, sense = sensed(name, ATTRIBUTE), STATIC if is_static else ""
    facts.bind(sensed(key, sense), (), at, into=walk.context.owner, definition=definition, role="field")
    if "=" in suffixes:  # anyone may store anything
        facts.bind(sensed(f"@{name}", sense), ANYTHING, at, into=walk.context.owner, role="field")


HANDLERS: dict[str, Handler] = {"class": _class, "module": _class, "singleton_class": _singleton_class}
