"""Reports a file's facts by the rules of its language's `facts.scm`, in one walk of the tree. `rules` lists them.

The walk does not recurse. It resolves local variables itself: each gets a unique name in the facts, such as `cart/#3`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, cast

from tree_sitter import Node, Query

from warmdex.languages import queries, rules
from warmdex.languages.builder import Builder
from warmdex.languages.file_scopes import EXPORTS, FILE, IMPORTS
from warmdex.languages.rules import Rule, Rules
from warmdex.model import expressions
from warmdex.model.expressions import (
    FOREIGN,
    SUPER,
    THIS,
    UNKNOWN,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Member,
    Name,
    TypeOf,
    Written,
)
from warmdex.model.facts import CONSTRUCTOR, KEYWORD, NONE, Role, UseKind, sensed

# A name is looked up through every scope around it, so the cost of deeper ones would be quadratic.
_MAX_NESTED_SCOPES = 200
_CONSTANTS = {"this": THIS, "super": SUPER, "literal": FOREIGN}
_IMPORT_SCOPES = {None: IMPORTS, "file": FILE, "exports": EXPORTS}


@dataclass(slots=True)
class _Use:
    """A use is reported after the walk, since what follows a name can change its kind."""

    node: Node
    name: str
    kind: UseKind
    receiver: Expression | None
    scope: int
    sense: str = ""


class _Value(NamedTuple):
    expression: Expression
    use: _Use | None = None  # of the name in which it ends
    instance: Expression | None = None  # as a type, what its objects pass for
    result: Expression | None = None  # as a library's method, what it returns


@dataclass(slots=True)
class _Scope:
    """A scope that the walk is in."""

    rule: Rule | None
    number: int  # in the facts; a block shares that of the scope around it
    host: int  # where its unique names and type parameters are bound: never a type, whose heirs would see them
    type: "_Scope | None" = None  # the innermost class or extension, which may be itself
    function: "_Scope | None" = None
    depth: int = 0
    name: str = ""
    locals: list[str] = field(default_factory=list)
    mixins: list[Expression] = field(default_factory=list)
    base: _Use | None = None  # the first
    overrides: list[_Use] = field(default_factory=list)  # they count if it turns out to have bases


_ANYTHING = _Value(UNKNOWN)


def extract(root: Node, facts: Builder) -> None:
    """Applies the `facts.scm` of the file's language."""
    walk(_query(facts.language), root, facts)


def walk(query: Query, root: Node, facts: Builder) -> None:
    """Raises `RecursionError` for scopes that are nested too deeply, as the recursive extractors do."""
    _Walker(facts, Rules(query, root)).walk(root)


@cache
def _query(language: str) -> Query:
    query = queries.load(language, ("facts.scm",))
    rules.check(query)
    return query


class _Walker:
    def __init__(self, facts: Builder, found: Rules) -> None:
        self._facts = facts
        self._rules = found
        self._values: dict[int, _Value] = {}  # by the id of the node
        self._uses: list[_Use] = []
        self._locals: defaultdict[str, list[str]] = defaultdict(list)  # the unique names, the innermost last
        self._count = 0
        self._scopes = [_Scope(None, FILE, FILE)]
        self._open: set[Rule | None] = set()

    def walk(self, root: Node) -> None:
        facts, found = self._facts, self._rules
        facts.exports = facts.open("module", root)
        facts.open("module", root)
        facts.current = FILE
        last: _Value | None = None  # of the node that ended last
        # For each node that the walk is in: its remaining children, and the value of the node that ended before it.
        path: list[tuple[Node, Iterator[Node], _Value | None]] = [(root, iter(root.named_children), None)]
        while path:
            if (child := next(path[-1][1], None)) is not None:
                for rule in found.opening.get(child.id, ()):
                    self._open_scope(rule)
                path.append((child, iter(child.named_children), last))
                continue
            node, _, before = path.pop()
            key = node.id
            if expression := found.expressions.get(key):
                last = self._evaluate(expression, before, last, is_misplaced=bool(path) and path[-1][0].is_error)
            else:
                last = before if node.is_extra and not node.is_error else None  # a comment interrupts nothing
            if key in found.ends:
                last = self._leave(key, last)
            elif last:
                self._values[key] = last
        for use in self._uses:
            facts.current = use.scope
            facts.use(use.node, use.kind, use.receiver, name=use.name, senses=(use.sense,) if use.sense else ())

    def _leave(self, node: int, value: _Value | None) -> _Value | None:
        """Applies the rules that end with this node, and returns its value."""
        found = self._rules
        for rule in reversed(found.closing.get(node, ())):
            if rule.kind == "function" and rule.node.id == node and rule is self._scopes[-1].rule:
                closure = Written(self._scopes[-1].number)
                value = _Value(closure, instance=closure)
        if value:
            self._values[node] = value
        for rule in found.marks.get(node, ()):
            self._mark(rule, value or _ANYTHING)
        for rule in found.closing.get(node, ()):
            while rule in self._open:
                self._close_scope()
        for rule in found.statements.get(node, ()):
            if rule.kind == "import":
                self._import(rule)
            elif rule.kind == "package":
                self._facts.package = "".join(self._facts.text(rule.node).split())
            else:
                self._bind(rule)
        return value

    # Scopes

    def _open_scope(self, rule: Rule) -> None:
        facts, outer, name = self._facts, self._scopes[-1], rule.one("name")
        scope = _Scope(rule, outer.number, outer.host, outer.type, outer.function, outer.depth)
        if rule.kind != "block":
            scope.depth += 1
            if scope.depth > _MAX_NESTED_SCOPES:
                raise RecursionError
            definition = facts.definition(name) if name else NONE
            if rule.kind in ("class", "extension"):
                scope.host = facts.current = facts.open("block", rule.node)
                scope.number = facts.open("type" if rule.kind == "class" else "extension", rule.node, definition)
                scope.type, scope.function, scope.name = scope, None, facts.text(name) if name else ""
            else:
                scope.host = scope.number = facts.open("function", rule.node, definition)
                scope.function = scope
            facts.current = outer.number
            if name:
                self._define(rule, name, UNKNOWN, outer, body=scope.number)
        self._scopes.append(scope)
        self._open.add(rule)
        facts.current = scope.number

    def _close_scope(self) -> None:
        facts, scope = self._facts, self._scopes.pop()
        rule, reported = cast(Rule, scope.rule), facts.scope
        self._open.remove(rule)
        for name in scope.locals:
            self._locals[name].pop()
        declared = self._part(rule, "type")
        if scope.type is scope:
            reported.bases[:0] = reversed(scope.mixins)
            if rule.kind == "extension":
                reported.bases.insert(0, declared.expression if declared else UNKNOWN)
            elif reported.bases:
                self._uses += scope.overrides
            if "own_constructors" in rule.options and CONSTRUCTOR not in reported.names:
                facts.bind(CONSTRUCTOR, [UNKNOWN], 0)
        elif scope.function is scope and (declared or rule.kind == "constructor"):
            reported.returns = [(_instance(declared) if declared else THIS, scope.number, reported.start)]
        facts.current = self._scopes[-1].number

    # Bindings

    def _bind(self, rule: Rule) -> None:
        facts, scope, name = self._facts, self._scopes[-1], self._key(rule, rule.node)
        if declared := self._part(rule, "type"):
            value = _instance(declared)
        elif given := self._part(rule, "value"):
            value = given.expression
        else:
            value = _item((self._part(rule, "items") or _ANYTHING).expression)
        if rule.kind == "variable":
            self._define(rule, rule.node, value, scope.type or self._scopes[0])
        elif rule.kind == "type_parameter":
            facts.bind(name, [UNKNOWN if value is UNKNOWN else TypeOf(value)], 0, into=scope.host)
        elif "rebinds" in rule.options and self._locals[name]:
            facts.bind(self._locals[name][-1], [value], 0, into=scope.host)
        else:
            unique = self._unique([value], name)
            self._declare(scope, name, unique)
            if rule.kind == "parameter":
                facts.scope.parameters.append(unique)

    def _define(self, rule: Rule, node: Node, value: Expression, owner: _Scope, body: int = NONE) -> None:
        """Binds a name that the outline may have."""
        facts, name = self._facts, self._key(rule, node)
        is_member = owner.type is owner
        if rule.kind == "constructor" and facts.text(node) == owner.name:
            name = CONSTRUCTOR
        role: Role = "property" if rule.kind == "property" else "value"
        definition = facts.definition(node)
        facts.bind(name, [value], node.start_byte, into=owner.number, definition=definition, body=body, role=role)
        if is_member and rule.kind in ("function", "property", "variable") and "static" not in rule.options:
            owner.overrides.append(_Use(node, facts.text(node), "override", SUPER, owner.number, _sense(rule)))
        if not is_member and self._locals.get(name):
            self._declare(owner, name, name)  # a local function hides a variable of its name

    def _declare(self, scope: _Scope, name: str, unique: str) -> None:
        self._locals[name].append(unique)
        scope.locals.append(name)

    def _unique(self, values: Iterable[Expression], name: str = "") -> str:
        """Binds the alternatives to a name that nothing else has, and returns it."""
        self._count += 1
        unique = sensed(name, f"#{self._count}")
        self._facts.bind(unique, values, 0, into=self._scopes[-1].host)
        return unique

    def _key(self, rule: Rule, node: Node) -> str:
        return sensed(self._facts.text(node), _sense(rule))

    def _import(self, rule: Rule) -> None:
        facts, prefix, alias = self._facts, rule.one("prefix"), rule.one("alias")
        into, form = _IMPORT_SCOPES[rule.options.get("into")], rule.options.get("form")
        scope, renamed = facts.scopes[into], facts.text(alias) if alias else ""
        for written in rule.all("module"):
            specifier = facts.text(written).strip("\"'")
            module = facts.module(f"{form} {specifier}" if form else specifier)
            for name in (*rule.all("name"), *rule.all("hidden")):
                facts.use(name, "import", module, alias=renamed)
            if prefix:
                facts.bind(facts.text(prefix), [module], 0, into=into, role="alias")
            elif rule.one("name"):
                for taken in map(facts.text, rule.all("name")):
                    facts.bind(renamed or taken, [Member(module, taken)], 0, into=into, role="alias")
            else:
                for hidden in map(facts.text, rule.all("hidden")):
                    scope.hidden.setdefault(hidden, []).append(len(scope.stars))
                scope.stars.append(module)

    # Expressions

    def _evaluate(self, rule: Rule, before: _Value | None, last: _Value | None, *, is_misplaced: bool) -> _Value | None:
        """`last` is the value of the node's last child, or `before` if it has none."""
        kind = rule.kind
        if kind == "wrapper":
            return last
        if kind == "reference":
            if rule.node.id in self._rules.names:
                return None
            # Where the parser gave up, a name may as well be a member.
            return self._reference(rule, UNKNOWN if is_misplaced else None)
        if kind in _CONSTANTS:
            if "constructs" in rule.options:
                self._construct(rule)
                return _Value(Member(_CONSTANTS[kind], CONSTRUCTOR))
            return _Value(_CONSTANTS[kind])
        if kind == "either":
            return self._either(self._value(node).expression for node in rule.all("value"))
        if kind == "cast":
            return _Value(_instance(last or _ANYTHING))
        receiver = (self._part(rule, "receiver") if rule.has("receiver") else before) or _ANYTHING
        if kind == "member":
            return self._member(rule, receiver.expression)
        if kind == "call":
            return self._call(rule, receiver)
        if kind == "index":
            return _Value(_item(receiver.expression))
        if kind == "generic":
            arguments = [_instance(self._value(node)) for node in rule.all("argument")]
            return receiver._replace(expression=expressions.applied(receiver.expression, arguments))
        if kind in ("collection", "pointer"):
            held = _instance(last or _ANYTHING)
            return receiver._replace(instance=_many(held) if kind == "collection" else held)
        return receiver if kind == "suffix" else None

    def _reference(self, rule: Rule, receiver: Expression | None) -> _Value:
        text, sense = self._facts.text(rule.node), _sense(rule)
        name = sensed(text, sense)
        visible = self._locals.get(name)
        if receiver is None and visible and visible[-1] != name:
            return _Value(Name(visible[-1]))
        kind = cast(UseKind, rule.options.get("kind") or "other")
        self._uses.append(use := _Use(rule.node, text, kind, receiver, self._facts.current, sense))
        if receiver is not None and not _can_extend(receiver):
            return _Value(UNKNOWN, use)
        return _Value(expressions.named(name, receiver), use)

    def _member(self, rule: Rule, receiver: Expression) -> _Value:
        member = self._reference(rule, receiver)
        if "keyword" in rule.options:
            self._facts.bind(sensed(self._facts.text(rule.node), KEYWORD), [member.expression], 0, role="alias")
        contents = rule.options.get("yields") or rule.options.get("returns")
        if not contents or member.expression is UNKNOWN:
            return member
        held = _item(receiver) if contents == "item" else _many(_item(receiver))
        if "returns" in rule.options:
            return member._replace(result=held)
        return self._either([member.expression, held])._replace(use=member.use)

    def _call(self, rule: Rule, callee: _Value) -> _Value:
        facts = self._facts
        if callee.use:
            callee.use.kind = "call"
        if not _can_extend(callee.expression):
            return _ANYTHING
        for node in rule.all("keyword"):
            facts.write(node)
            self._uses.append(_Use(node, facts.text(node), "other", callee.expression, facts.current, KEYWORD))
        result = expressions.call(callee.expression, [self._value(node).expression for node in rule.all("argument")])
        return self._either([result, callee.result]) if callee.result else _Value(result)

    def _construct(self, rule: Rule) -> None:
        """Records `this(...)` or `super(...)` as a call of the class that it stands for."""
        if owner := self._scopes[-1].type:
            if rule.kind == "this":
                self._uses.append(_Use(rule.node, owner.name, "call", None, owner.host))
            elif owner.base:
                self._uses.append(_Use(rule.node, owner.base.name, "call", owner.base.receiver, owner.host))

    def _mark(self, rule: Rule, value: _Value) -> None:
        facts, scope = self._facts, self._scopes[-1]
        if rule.kind == "write":
            facts.write(rule.node)
        elif rule.kind == "return":
            if scope.function:
                facts.scopes[scope.function.number].returns.append((value.expression, scope.number, rule.node.end_byte))
        elif scope.type:
            if value.use:
                value.use.kind = "subclass"
            if rule.kind == "mixin":
                scope.type.mixins.append(_instance(value))
            else:
                facts.scopes[scope.type.number].bases.append(_instance(value))
                scope.type.base = scope.type.base or value.use

    def _either(self, values: Iterable[Expression]) -> _Value:
        return _Value(Name(self._unique(expressions.few(values))))

    def _value(self, node: Node) -> _Value:
        return self._values.get(node.id, _ANYTHING)

    def _part(self, rule: Rule, part: str) -> _Value | None:
        """None if the part is absent, or is no expression, as the `final` in place of a type is not."""
        if rule.options.get(part) == "this":
            return _Value(THIS)
        return next((self._values[node.id] for node in reversed(rule.all(part)) if node.id in self._values), None)


def _sense(rule: Rule) -> str:
    return rule.options.get("sense") or ""


def _can_extend(expression: Expression) -> bool:
    return expression is not UNKNOWN and not expressions.is_too_long(expression)


def _instance(type_: _Value) -> Expression:
    if type_.instance is not None:
        return type_.instance
    return InstanceOf(type_.expression) if _can_extend(type_.expression) else UNKNOWN


def _item(collection: Expression) -> Expression:
    return ItemOf(collection) if _can_extend(collection) else UNKNOWN


def _many(item: Expression) -> Expression:
    return ManyOf(item) if _can_extend(item) else UNKNOWN
