"""Reports a file's facts by the rules of its language's `facts.scm`, in one walk of the tree. `rules` lists them.

The walk does not recurse. It resolves local variables itself: each gets a unique name in the facts, such as `cart/#3`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, cast

from msgspec.structs import replace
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
    Arguments,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Member,
    Name,
    ParameterOf,
    Plain,
    TypeVariable,
    Written,
)
from warmdex.model.facts import CONSTRUCTOR, KEYWORD, NONE, Parameter, Passing, Role, UseKind, sensed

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
    is_implied: bool = False  # whether the node is not the name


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
    implicit: str = ""  # the unique name of the parameter that it has without declaring one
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
            self._mark(rule, self._value(rule.node))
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
        if implicit := rule.options.get("implicit"):
            scope.implicit = self._unique([UNKNOWN], implicit)
            self._declare(scope, implicit, scope.implicit)

    def _close_scope(self) -> None:
        facts, scope = self._facts, self._scopes.pop()
        rule, reported = cast(Rule, scope.rule), facts.scope
        self._open.remove(rule)
        for name in scope.locals:
            self._locals[name].pop()
        declared = self._part(rule, "type")
        if scope.implicit:
            reported.parameters.append(Parameter(scope.implicit))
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
            bounds = tuple(_instance(self._value(node)) for node in rule.all("type"))
            variable = TypeVariable(rule.node.start_byte, bounds)
            facts.bind(name, [variable], 0, into=scope.host)
            facts.scope.type_parameters.append(variable)
        elif "rebinds" in rule.options and self._locals[name]:
            facts.bind(self._locals[name][-1], [value], 0, into=scope.host)
        else:
            if rule.kind == "parameter" and scope.implicit:
                self._locals[scope.locals.pop(0)].pop()
                scope.implicit = ""
            unique = self._unique([value], name)
            self._declare(scope, name, unique)
            if rule.kind == "parameter":
                facts.scope.parameters.append(self._parameter(rule, unique))

    def _parameter(self, rule: Rule, unique: str) -> Parameter:
        label = rule.one("label") or (rule.node if "keyword" in rule.options else None)
        passing = cast(Passing, rule.options.get("passing") or "position")
        is_optional = rule.has("default") and "required" not in rule.options
        return Parameter(unique, self._facts.text(label) if label else "", is_optional, passing)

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
        if "plain" in rule.options:
            plain = Plain(rule.options["plain"] or self._facts.text(rule.node))
            return _Value(plain, instance=plain)
        if kind in _CONSTANTS:
            if "constructs" in rule.options:
                return _Value(Member(_CONSTANTS[kind], CONSTRUCTOR), self._construct(rule))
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
        arguments = self._arguments(rule)
        passed = None if rule.has("spread") else arguments
        if callee.use:
            callee.use.kind = "call"
            if passed:
                facts.passes(callee.use.node, passed, is_implied=callee.use.is_implied)
        if not _can_extend(callee.expression):
            return _ANYTHING
        self._type_closures(rule, callee.expression, arguments, passed)
        for node in rule.all("keyword"):
            facts.write(node)
            self._uses.append(_Use(node, facts.text(node), "other", callee.expression, facts.current, KEYWORD))
        result = Call(callee.expression, passed)
        return self._either([result, callee.result]) if callee.result else _Value(result)

    def _arguments(self, rule: Rule) -> Arguments:
        positional, named, keywords = [], [], rule.all("keyword")
        for node in rule.all("argument"):
            value = self._value(node).expression
            if keywords and keywords[0].start_byte < node.end_byte:
                named.append((self._facts.text(keywords.pop(0)), value))
            else:
                positional.append(value)
        return expressions.arguments(positional, [*named, *((self._facts.text(it), UNKNOWN) for it in keywords)])

    def _type_closures(self, rule: Rule, callee: Expression, arguments: Arguments, passed: Arguments | None) -> None:
        """Binds the untyped parameters of closures among the arguments to what the callee passes them."""
        receiver = expressions.split(callee)[0]
        items = 2 if "pair" in rule.options else 1 if "each" in rule.options else 0
        places: list[tuple[int | str, Expression]] = [*enumerate(arguments.positional), *arguments.keywords]
        for place, closure in places:
            if not isinstance(closure, Written):
                continue
            scope = self._facts.scopes[closure.scope]
            for index, parameter in enumerate(scope.parameters):
                bindings = scope.names.get(parameter.name)
                if bindings and bindings[0].values == (UNKNOWN,):
                    given: list[Expression] = [ParameterOf(ParameterOf(callee, place, passed), index)]
                    if receiver and index < items:
                        given.append(_item(receiver))
                    values = tuple(map(expressions.bounded, given))
                    bindings[0] = replace(bindings[0], values=values, scope=self._facts.current)

    def _construct(self, rule: Rule) -> _Use | None:
        """Records `this(...)` or `super(...)` as a call of the class that it stands for."""
        owner = self._scopes[-1].type
        if owner and rule.kind == "this":
            use = _Use(rule.node, owner.name, "call", None, owner.host, is_implied=True)
        elif owner and owner.base:
            use = _Use(rule.node, owner.base.name, "call", owner.base.receiver, owner.host, is_implied=True)
        else:
            return None
        self._uses.append(use)
        return use

    def _mark(self, rule: Rule, value: _Value) -> None:
        facts, scope = self._facts, self._scopes[-1]
        if rule.kind == "write":
            facts.write(rule.node)
            if assigned := self._part(rule, "value"):
                facts.assign(rule.node, assigned.expression)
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
