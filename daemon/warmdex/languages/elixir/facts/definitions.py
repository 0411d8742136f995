"""Modules, functions, structs, tests and quoted code."""

from collections import ChainMap
from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages.elixir.facts.calls import module_of, ordinary_call, use_listed
from warmdex.languages.elixir.facts.expressions import body_of, heads_of, match, sequence
from warmdex.languages.elixir.facts.walk import (
    FIELD,
    QUOTED,
    QUOTED_IMPORTS,
    Handler,
    Unit,
    Walk,
    arguments_of,
    options_of,
    pairs_in,
    sides,
    spelled,
    use_name,
)
from warmdex.languages.elixir.vocabulary import key_of
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import ANYTHING, SUPER, UNKNOWN, Alternatives, Call, InstanceOf, Written
from warmdex.model.facts import NONE, Parameter, sensed

_PUBLIC = ("def", "defdelegate", "defguard", "defmacro", "defn")
_PRIVATE = ("defp", "defguardp", "defmacrop", "defnp")


def _open_unit(walk: Walk, node: Node, name: str, definition: int = NONE) -> Unit:
    facts, outer = walk.facts, walk.context.unit
    with facts.inside(walk.lexical_scope):
        members = facts.open("type", node, definition)
    with facts.inside(members):
        imports = facts.open("block", node)
    with facts.inside(imports):
        functions = facts.open("block", node)
    return Unit(name, members, imports, functions, has_use=outer is not None and outer.has_use)


def _visit_unit(walk: Walk, call: Node, unit: Unit, **changes: object) -> None:
    body = [it for block in of_type(call, "do_block") for it in parts(block)]
    body += [value for key, value in options_of(walk, call).items() if key == "do"]
    with walk.inside(unit.functions, unit=unit, frame=unit.functions, **changes):
        sequence(walk, body)


def _declare_module(walk: Walk, call: Node, full_name: str, definition: int) -> Unit:
    unit = _open_unit(walk, call, full_name, definition)
    if full_name:
        module = InstanceOf(Written(unit.members))
        walk.facts.bind(key_of(full_name), [module], call.start_byte, into=0, definition=definition)
    return unit


def _definition_of(walk: Walk, module: Node) -> int:
    return walk.facts.definition(module, walk.facts.text(module).rpartition(".")[2])


def _module(walk: Walk, call: Node) -> Alternatives:
    if not (heads := heads_of(call)):
        return body_of(walk, call)
    facts, name, outer = walk.facts, heads[0], walk.context.unit
    text, full_name = facts.text(name), walk.full_name(name)
    if name.type != "alias":
        walk.visit(name.child_by_field_name("left") or name)
    elif outer and not text.startswith("Elixir."):  # a nested module is named after the outer one, and gets an alias
        head = text.partition(".")[0]
        full_name, walk.context.aliases[head] = (outer.name and f"{outer.name}.{it}" for it in (text, head))
    _visit_unit(walk, call, _declare_module(walk, call, full_name, _definition_of(walk, name)), function="")
    return ANYTHING


def _implementation(walk: Walk, call: Node) -> Alternatives:
    if not (heads := heads_of(call)):
        return body_of(walk, call)
    protocol, subject = walk.use_module(heads[0], "subclass"), options_of(walk, call).get("for")
    names = [walk.full_name(heads[0]), walk.full_name(subject) if subject else ""]
    walk.visit(subject)
    definition = _definition_of(walk, subject) if subject and subject.type == "alias" else NONE
    unit = _declare_module(walk, call, ".".join(names) if all(names) else "", definition)
    walk.facts.scopes[unit.members].bases.append(protocol)
    _visit_unit(walk, call, unit, function="")
    return ANYTHING


def _quote(walk: Walk, call: Node) -> Alternatives:
    """Quoted code keeps the aliases and imports around it, but calls the functions of the module that it lands in."""
    facts, context, unit = walk.facts, walk.context, _open_unit(walk, call, "")
    for key, value in options_of(walk, call).items():
        if key != "do":
            walk.visit(value)
    if home := context.unit:
        facts.scopes[unit.members].parent = home.imports
        unit.home, unit.label, unit.has_use = home, context.function, True
        at, quoted = call.start_byte, InstanceOf(Written(unit.members))
        facts.bind(sensed(QUOTED, unit.label), [quoted], at, into=home.members)
        facts.bind(sensed(QUOTED_IMPORTS, unit.label), [], at, into=home.members)
    bound = [spelled(walk, key)[0] for key, _ in pairs_in(options_of(walk, call).get("bind_quoted"))]
    variables = ChainMap(dict.fromkeys(bound, "<bound>"))
    _visit_unit(walk, call, unit, function="", variables=variables, unquoted=(facts.current, context))
    return ANYTHING


def _unquote(walk: Walk, call: Node) -> Alternatives:
    inner = walk.context
    scope, walk.context = inner.unquoted or (walk.facts.current, inner)
    with walk.facts.inside(scope):
        for argument in arguments_of(call):
            walk.visit(argument)
    walk.context = inner
    return ANYTHING


def split_head(head: Node) -> tuple[Node, list[Node], list[Node]]:
    """The name, the parameters and the guards in the head of a function or a type."""
    guards = []
    while both := sides(head, "when"):
        head = both[0]
        guards.append(both[1])
    if head.type == "call":
        return head.child_by_field_name("target") or head, arguments_of(head), guards
    return head, [], guards


def _function(walk: Walk, call: Node) -> Alternatives:
    if not (heads := heads_of(call)):
        return body_of(walk, call)
    facts, unit, (name, parameters, guards) = walk.facts, walk.context.unit, split_head(heads[0])
    macro, text = facts.text(call.child_by_field_name("target") or call), spelled(walk, name)[0]
    body = facts.open("function", call, walk.definition(name))
    required = sum(not sides(it, "\\\\") for it in parameters)
    if text and unit:
        _bind_function(walk, name, range(required, len(parameters) + 1), body, is_public=macro in _PUBLIC)
        if macro in _PUBLIC and facts.scopes[body].definition != NONE:
            use_name(walk, name, "override", None, *range(len(parameters), required - 1, -1))
    signature = unit.signatures.get(sensed(text, str(len(parameters)))) if unit else None
    with walk.inside(body, frame=body, function=text or "<unknown>"):
        if not text:
            walk.visit(name)
        for position, parameter in enumerate(parameters):
            match(walk, parameter, signature.parameters[position] if signature else ANYTHING)
            named = (sides(parameter, "\\\\") or (parameter,))[0]
            key = walk.context.variables.get(facts.text(named), "")
            facts.scope.parameters.append(Parameter(key, is_optional=named != parameter))
        for guard in guards:
            walk.visit(guard)
        results = _delegate(walk, call, name, len(parameters)) if macro == "defdelegate" else body_of(walk, call)
        if signature and signature.result != ANYTHING:
            results = signature.result
        if "macro" not in macro:
            facts.scope.returns += [(it, body, call.end_byte) for it in results]
    return ANYTHING


def _bind_function(walk: Walk, name: Node, arities: Sequence[int], body: int, *, is_public: bool) -> None:
    if unit := walk.context.unit:
        facts, definition = walk.facts, walk.facts.scopes[body].definition
        for key in (sensed(facts.text(name), str(arity)) for arity in arities):
            for scope in (unit.functions, unit.members) if is_public else (unit.functions,):
                facts.bind(key, (), name.start_byte, into=scope, definition=definition, body=body)


def _delegate(walk: Walk, call: Node, name: Node, arity: int) -> Alternatives:
    options = options_of(walk, call)
    module = module_of(walk, options["to"]) if "to" in options else UNKNOWN
    if "as" in options:
        return (Call(use_name(walk, options["as"], "call", module, arity)),)
    return (Call(use_name(walk, name, "call", module, arity)),)


def _super(walk: Walk, call: Node) -> Alternatives:
    given = [walk.visit(it) for it in arguments_of(call)]
    if walk.context.function and (keyword := call.child_by_field_name("target")):
        walk.facts.use(keyword, "call", SUPER, name=walk.context.function, senses=(str(len(given)),))
    return ANYTHING


def _overridable(walk: Walk, call: Node) -> Alternatives:
    for argument in arguments_of(call):
        if pairs_in(argument):
            use_listed(walk, argument, None)
        else:
            walk.visit(argument)
    return ANYTHING


def _struct(walk: Walk, call: Node) -> Alternatives:
    unit = walk.context.unit
    for argument in arguments_of(call):
        pairs = pairs_in(argument)
        items = parts(argument) if argument.type == "list" else [argument]
        for name in [*(it for it in items if it.type == "atom"), *(key for key, _ in pairs)]:
            if unit and (text := spelled(walk, name)[0]):
                key, definition = sensed(text, FIELD), walk.definition(name)
                walk.facts.bind(key, ANYTHING, name.start_byte, into=unit.members, definition=definition, role="field")
        for other in [*(it for it in items if it.type not in ("atom", "keywords")), *(value for _, value in pairs)]:
            walk.visit(other)
    return ANYTHING


def _test(walk: Walk, call: Node) -> Alternatives:
    """Its second argument is the pattern of its context."""
    if walk.context.function or not of_type(call, "do_block"):
        return ordinary_call(walk, call)
    use_name(walk, call.child_by_field_name("target") or call, "call", None, len(heads_of(call)) + 1)
    scope = walk.facts.open("function", call, walk.facts.definition_at(call))
    with walk.inside(scope, frame=scope):
        for position, argument in enumerate(heads_of(call)):
            if position:
                match(walk, argument)
            else:
                walk.visit(argument)
        body_of(walk, call)
    return ANYTHING


FORMS: dict[str, Handler] = {
    **dict.fromkeys(("defmodule", "defprotocol"), _module),
    **dict.fromkeys((*_PUBLIC, *_PRIVATE), _function),
    **dict.fromkeys(("defexception", "defstruct"), _struct),
    **dict.fromkeys(("unquote", "unquote_splicing"), _unquote),
    **dict.fromkeys(("describe", "property", "test"), _test),
    "defimpl": _implementation,
    "defoverridable": _overridable,
    "quote": _quote,
    "super": _super,
}
