"""`alias`, `import`, `require` and `use`."""

from tree_sitter import Node

from warmdex.languages.elixir.facts.expressions import heads_of
from warmdex.languages.elixir.facts.walk import (
    ALIAS,
    QUOTED,
    QUOTED_IMPORTS,
    Handler,
    Walk,
    arguments_of,
    options_of,
    pairs_in,
    spelled,
    use_name,
)
from warmdex.languages.nodes import parts
from warmdex.model.expressions import ANYTHING, UNKNOWN, Alternatives, Expression, Member
from warmdex.model.facts import sensed


def _modules(walk: Walk, call: Node, alias: str = "") -> list[tuple[str, Expression]]:
    """The full name and the value of each module that a directive names, as in `Shop.{Cart, Order}`."""
    found: list[tuple[str, Expression]] = []
    for head in heads_of(call)[:1]:
        left, right = head.child_by_field_name("left"), head.child_by_field_name("right")
        if head.type == "dot" and left and right and right.type == "tuple":
            outer = walk.full_name(left) or "<unknown>"
            if walk.facts.text(left).partition(".")[0] in walk.context.aliases:  # otherwise it is only a prefix
                walk.visit(left)
            for item in parts(right):
                found.append((f"{outer}.{walk.facts.text(item)}", walk.use_module(item, "import", within=outer)))
        else:
            found.append((walk.full_name(head), walk.use_module(head, "import", alias=alias)))
    return found


def _alias(walk: Walk, call: Node) -> Alternatives:
    facts, renamed = walk.facts, options_of(walk, call).get("as")
    alias, is_alias = facts.text(renamed) if renamed else "", facts.text(call).startswith("alias")
    for full_name, module in _modules(walk, call, alias):
        if alias:
            at, scope = call.start_byte, walk.lexical_scope
            facts.bind(sensed(alias, ALIAS), [module], at, since=call.end_byte, into=scope, role="alias")
        if name := alias or (full_name.rpartition(".")[2] if is_alias else ""):
            walk.context.aliases[name] = full_name
    return ANYTHING


def _import(walk: Walk, call: Node) -> Alternatives:
    facts, options, scope = walk.facts, options_of(walk, call), walk.lexical_scope
    for _, module in _modules(walk, call):
        _pass_on(walk, call, module)
        only, stars = options.get("only"), facts.scopes[scope].stars
        for name, arity in pairs_in(only):
            function = use_name(walk, name, "import", module, facts.text(arity))
            key = sensed(spelled(walk, name)[0], facts.text(arity))
            facts.bind(key, [function], call.start_byte, into=scope, role="alias")
        for name, arity in pairs_in(options.get("except")):
            use_name(walk, name, "import", module, facts.text(arity))
            key = sensed(spelled(walk, name)[0], facts.text(arity))
            facts.scopes[scope].hidden.setdefault(key, []).append(len(stars))
        if only is None or only.type != "list":
            stars.append(module)
    return ANYTHING


def _use(walk: Walk, call: Node) -> Alternatives:
    """Takes in what `__using__` quotes. As in Phoenix, `use Web, :controller` adds what `controller` quotes."""
    modules, unit, given = _modules(walk, call), walk.context.unit, arguments_of(call)[1:]
    labels = ["__using__", *(spelled(walk, it)[0] for it in given if it.type == "atom")]
    for argument in given:
        walk.visit(argument)
    if unit is None:
        return ANYTHING
    unit.has_use = True
    for _, module in modules:
        if module is UNKNOWN:
            continue
        walk.facts.use(call, "call", module, name="__using__", senses=("1",))
        for label in labels:
            quoted, imports = (Member(module, sensed(it, label)) for it in (QUOTED, QUOTED_IMPORTS))
            walk.facts.scopes[unit.members].bases.append(quoted)
            walk.facts.scopes[unit.imports].stars += [quoted, imports]
            _pass_on(walk, call, imports)
    return ANYTHING


def _pass_on(walk: Walk, call: Node, imported: Expression) -> None:
    """What quoted code imports, the modules that use it import too."""
    if (unit := walk.context.unit) and unit.home and not walk.context.function:
        walk.facts.bind(sensed(QUOTED_IMPORTS, unit.label), [imported], call.start_byte, into=unit.home.members)


FORMS: dict[str, Handler] = {"alias": _alias, "require": _alias, "import": _import, "use": _use}
