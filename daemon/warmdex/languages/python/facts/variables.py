"""All that binds a variable: assignments, loops, comprehensions, `as` and patterns."""

from tree_sitter import Node

from warmdex.languages.nodes import assigned_by, parts
from warmdex.languages.python.facts import annotations, definitions, narrowing, strings
from warmdex.languages.python.facts.walk import Visitor, Walk
from warmdex.model.expressions import (
    ANYTHING,
    FOREIGN,
    THIS,
    UNKNOWN,
    Alternatives,
    Call,
    InstanceOf,
    ItemOf,
    ManyOf,
    Member,
    Written,
    apart_from,
    few,
    members,
    named,
    only,
    then,
)
from warmdex.model.facts import NONE, UseKind, item_at

_SEQUENCES = frozenset({"expression_list", "list", "list_pattern", "pattern_list", "tuple", "tuple_pattern"})
_SPLATS = frozenset({"list_splat", "list_splat_pattern"})
_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")


def _assignment(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    facts, field = walk.facts, node.child_by_field_name
    left, annotation, right = field("left"), field("type"), field("right")
    if left is None:
        walk.visit_all(node.named_children)
        return ANYTHING
    if right and (pairs := _paired(left, right)):
        for target, values in [(target, walk.visit(value)) for target, value in pairs]:
            _assign(walk, target, values, node)
        return ANYTHING
    walk.visit(annotation)
    name, mark = facts.text(left), facts.text(annotation).rpartition(".")[2] if annotation else ""
    declared = None
    if annotation and mark not in ("Final", "ClassVar", "TypeAlias"):
        declared = annotations.annotated(walk, annotation)
    if right and (mark == "TypeAlias" or annotations.is_type_expression(walk, right)):
        found = annotations.aliased(walk, right)
    elif right and right.type == "lambda":
        found = definitions.visit_lambda(walk, right, declared or ())
    else:
        found = strings.visit_setting(walk, right) if name.isupper() else walk.visit(right)
    _assign(walk, left, found, node, declared)
    if right and name == "__all__" and not facts.current:
        _note_public(walk, right)
    elif right and name in ("__match_args__", "__slots__") and facts.scope.kind == "type":
        strings.use_names(walk, right, THIS)
    return found


def _paired(left: Node, right: Node) -> list[tuple[Node, Node]]:
    """Each target with its value, in `a, b = x, y`."""
    if left.type not in _SEQUENCES or right.type not in _SEQUENCES:
        return []
    targets, values = parts(left), parts(right)
    if len(targets) != len(values) or any(it.type in _SPLATS for it in (*targets, *values)):
        return []
    return list(zip(targets, values, strict=True))


def _note_public(walk: Walk, names: Node) -> None:
    """Records `__all__`, unless it is computed or added to later."""
    facts, items = walk.facts, parts(names)
    strings.use_names(walk, names, None)
    is_plain = names.type in ("list", "tuple") and all(item.type == "string" for item in items)
    if is_plain and facts.source.count(b"__all__") == 1:
        facts.public = [facts.text(item).strip("'\"") for item in items]


def _augmented_assignment(walk: Walk, node: Node, _: UseKind) -> None:
    walk.facts.write(*assigned_by(node))
    walk.visit_all(node.named_children)
    if walk.facts.source.startswith(b"__all__ ", node.start_byte):
        strings.use_names(walk, node.named_children[-1], None)


def _assign(
    walk: Walk, target: Node | None, assigned: Alternatives, statement: Node, declared: Alternatives | None = None
) -> None:
    facts, frame = walk.facts, walk.frame
    if target is None:
        return
    if target.type == "tuple_pattern" and target.child_count == 3:  # mere parentheses
        _assign(walk, target.named_child(0), assigned, statement)
        return
    if target.type in _SEQUENCES or target.type in _SPLATS:
        is_placed = True  # until a star takes an unknown number
        for index, part in enumerate(parts(target)):
            is_placed = is_placed and part.type not in _SPLATS
            _assign(walk, part, members(assigned, item_at(index)) if is_placed else ANYTHING, statement)
        return
    narrowing.forget(walk, target)
    values = assigned if declared is None else declared
    if target.type != "identifier":
        facts.write(target)
        facts.assign(target, only(assigned))
        field = only(walk.visit(target))
        if isinstance(field, Member) and field.of == frame.receiver:
            _set_field(walk, field, values, statement, is_declared=declared is not None)
    elif keyword := frame.outer_names.get(text := facts.text(target)):
        facts.write(target)
        facts.assign(target, only(assigned))
        facts.use(target, "other")
        if keyword == "global":
            facts.bind(text, values, statement.start_byte, since=statement.end_byte, into=0)
    else:
        if (definition := facts.definition(target)) != NONE:
            definitions.note_override(walk, target)
            if isinstance(written := only(assigned), Written) and facts.scopes[written.scope].definition == NONE:
                facts.scopes[written.scope].definition = definition
        if declared is not None:
            frame.declared[text] = declared
            if facts.scope.kind == "type" and annotations.says_something(declared):
                walk.declared_fields.add((facts.current, text))
        elif definition == NONE and len(values) == 1 and len(earlier := frame.declared.get(text, ())) == 1:
            walk.bind(text, (*values, *earlier), statement, role="first")  # its annotation still holds
            return
        walk.bind(text, values, statement, definition=definition)


def _set_field(walk: Walk, field: Member, values: Alternatives, statement: Node, *, is_declared: bool) -> None:
    """Binds `self.x`. Where it has an annotation, that alone gives its type."""
    facts, key = walk.facts, (walk.frame.owner, field.name)
    if key in walk.declared_fields:
        return
    if is_declared and annotations.says_something(values):
        walk.declared_fields.add(key)
    own, definition = apart_from(field, values), facts.implicit_member(*key)
    facts.bind(field.name, own, statement.start_byte, into=walk.frame.owner, definition=definition, role="field")


def _walrus(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    found = walk.field(node, "value")
    _assign(walk, node.child_by_field_name("name"), found, node)
    return found


def _type_alias(walk: Walk, node: Node, _: UseKind) -> None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    while left and left.named_children:
        left = left.named_children[0]
    _assign(walk, left, annotations.aliased(walk, right) if right else (), node)


def _declaration(walk: Walk, node: Node, _: UseKind) -> None:
    for name in node.named_children:
        if name.type == "identifier":
            walk.frame.outer_names[walk.facts.text(name)] = node.type.partition("_")[0]
            walk.facts.use(name, "other")


def _for(walk: Walk, node: Node, _: UseKind) -> None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    with walk.facts.branch(node):
        for target, items in _loop_targets(left, walk.visit(right)):
            _assign(walk, target, items, right or node)
        walk.visit_all(child for child in node.named_children if child not in (left, right))


def _loop_targets(left: Node | None, found: Alternatives) -> list[tuple[Node | None, Alternatives]]:
    """What a loop assigns to, each with its values."""
    call, targets = only(found), parts(left) if left and left.type in _SEQUENCES else []
    if any(it.type in _SPLATS for it in targets):
        return [(left, ANYTHING)]
    if targets and isinstance(call, Call) and call.arguments and (sources := call.arguments.positional):
        if call.of == named("enumerate") and len(targets) == 2:
            return [(targets[0], (FOREIGN,)), (targets[1], then(sources[:1], ItemOf))]
        if call.of == named("zip") and len(targets) == len(sources):
            return [(target, then((source,), ItemOf)) for target, source in zip(targets, sources, strict=True)]
    if len(targets) == 2 and isinstance(call, Call) and isinstance(call.of, Member) and call.of.name == "items":
        return [(targets[0], ANYTHING), (targets[1], (ItemOf(Call(Member(call.of.of, "values"))),))]
    items = then(found, ItemOf)
    return [(target, members(items, item_at(index))) for index, target in enumerate(targets)] or [(left, items)]


def _comprehension(walk: Walk, node: Node, _: UseKind) -> Alternatives:
    facts, inner = walk.facts, parts(node)
    scope, reading = facts.open("block", node), facts.current  # only the first iterable is read outside
    with narrowing.Assumption(walk, None):
        for clause in [*inner[1:], *inner[:1]]:
            if clause.type != "for_in_clause":
                with facts.inside(scope):
                    walk.visit(clause)
                if clause.type == "if_clause":
                    narrowing.assume(walk, next(iter(parts(clause)), None), is_true=True)
                continue
            left = clause.child_by_field_name("left")
            with facts.inside(reading):
                found = few(it for child in parts(clause) if child != left for it in walk.visit(child))
                for target, items in _loop_targets(left, found):
                    if target and target.type == "identifier":
                        narrowing.forget(walk, target)
                        facts.bind(facts.text(target), items, clause.start_byte, into=scope)
                    else:
                        with facts.inside(scope):
                            _assign(walk, target, ANYTHING, clause)
            reading = scope
    return (FOREIGN,) if node.type == "dictionary_comprehension" else (ManyOf(UNKNOWN),)


def _as_pattern(walk: Walk, node: Node, _: UseKind) -> None:
    walk.visit(node.named_children[0])
    _assign(walk, _as_target(node.named_children[-1]), ANYTHING, node)


def _as_target(target: Node) -> Node:
    return target.named_children[0] if target.type == "as_pattern_target" and target.named_children else target


def _except(walk: Walk, node: Node, _: UseKind) -> None:
    for child in node.named_children:
        if child.type == "as_pattern":
            subject, target = child.named_children[0], child.named_children[-1]
            types = then(walk.visit(subject), ItemOf)  # of a tuple; a class stays as it is
            _assign(walk, _as_target(target), then(types, InstanceOf), child)
        else:
            walk.visit(child)


def _with(walk: Walk, node: Node, _: UseKind) -> None:
    """Its body always runs, so it is no branch."""
    entering = "__aenter__" if walk.facts.source.startswith(b"async", node.start_byte) else "__enter__"
    for child in node.named_children:
        if child.type == "block":
            walk.visit_all(child.named_children)
        elif child.type == "with_clause":
            for item in (value for listed in parts(child) for value in parts(listed)):
                _with_item(walk, item, entering)
        else:
            walk.visit(child)


def _with_item(walk: Walk, item: Node, entering: str) -> None:
    if item.type == "as_pattern":
        entered = then(members(walk.visit(item.named_children[0]), entering), Call)
        _assign(walk, _as_target(item.named_children[-1]), entered, item)
    elif item.type in ("parenthesized_expression", "tuple"):
        for part in parts(item):
            _with_item(walk, part, entering)
    else:
        walk.visit(item)


def _case_pattern(walk: Walk, node: Node, kind: UseKind) -> None:
    facts, receiver = walk.facts, None
    for index, part in enumerate(node.named_children):
        if part.type == "dotted_name" and (part.named_child_count > 1 or node.type == "class_pattern"):
            receiver = None
            for name in part.named_children:
                facts.use(name, "other", receiver)
                receiver = named(facts.text(name), receiver)
        elif part.type != "identifier":
            for keyword in parts(part):
                if receiver and keyword.type == "keyword_pattern":  # as in `case Cart(total=0)`
                    facts.use(keyword.named_children[0], "other", InstanceOf(receiver))
            _case_pattern(walk, part, kind)
        elif index or node.type != "keyword_pattern":
            _assign(walk, part, ANYTHING, part)


VISITORS: dict[str, Visitor] = {
    **dict.fromkeys(_COMPREHENSIONS, _comprehension),
    **dict.fromkeys(("global_statement", "nonlocal_statement"), _declaration),
    "as_pattern": _as_pattern,
    "assignment": _assignment,
    "augmented_assignment": _augmented_assignment,
    "case_pattern": _case_pattern,
    "except_clause": _except,
    "for_statement": _for,
    "named_expression": _walrus,
    "type_alias_statement": _type_alias,
    "with_statement": _with,
}
