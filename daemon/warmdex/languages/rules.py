"""The captures of `facts.scm`, and how its matches become the rules that `query_walker` applies.

Each pattern has one *rule* capture, which says what its node is. Its other captures are that rule's *parts*, and
`(#set! NAME VALUE)` gives it *options*. Matches with the same rule on the same node are merged, so each optional part
can have a pattern of its own. Captures that start with `_` are for predicates.

Scopes. One lasts from its node to the end of its last part; the part @until only extends it.

    @class            a type with members. Part: @name. Option `own_constructors`: it inherits none
    @extension        adds members to the type in its part @type. Part: @name
    @function         parts: @name, and @type for its declared result. Without a name it is a closure, or the
                      type of one. Option `implicit`: the name of its parameter if it declares none, such as "it"
    @property         a function that is called by being named
    @constructor      a function that returns an instance. Named as its class, it is what a call of the class runs
    @block            the locals declared in it end with it

Bindings capture a name. Its value comes from the first part that has one: @type (an instance of it), @value, or @items
(an item of it).

    @variable         a field, a global or a type alias: it is in the outline, and visible throughout its scope
    @local            visible after its last part. Option `rebinds`: it adds an alternative to a visible namesake
    @parameter        a local that the function takes. Without a @type, a closure's is what the call around it passes.
                      Parts: @default, which makes it optional, and @label, the keyword under which callers pass it.
                      Options: `keyword`, if they may pass it under its own name; `passing`, as in `Parameter`;
                      `required`, if it is not optional despite a @default
    @type_parameter   of the class, extension or function around it. Its parts @type are its bounds

A function or variable in a class with bases overrides their namesakes, unless it has the option `static`.

Expressions. Where several of these rules capture one node, the first pattern in the file wins. The *receiver* is the
part @receiver, or else the named node that ended just before this one. So `a.b(c)` takes the same rules whether a
grammar nests it or lists its suffixes side by side.

    @reference        a name in scope, unless another rule has it as its name. Option `kind`: that of the use
    @member           a name in the receiver. Options: `kind`; `yields` and `returns`, with the value "item" or
                      "items", for the members by which a library's collection gives its contents; `keyword`, for a
                      parameter that sets this field, so that an argument of its name is a use of the field
    @this, @super     option `constructs`: it calls a constructor of that class
    @literal          a value or a type that no workspace defines. Option `plain`: the type's name, to tell overloads
                      apart; without a value, that is the node's text
    @call             calls the receiver with its parts @argument, in each of which a part @keyword may name it. A part
                      @spread makes their number unknown. Options `each` and `pair`: a library's method that passes
                      the receiver's items to a closure, as its first or as its first two parameters
    @index            an item of the receiver
    @wrapper          stands for the last node in it, or if there is none, for the receiver: brackets, `await`
    @suffix           stands for the receiver: a cascade, the `?` of a nullable type
    @cast             an instance of the last node in it
    @generic          gives the receiver the type arguments in its parts @argument
    @collection       type arguments, whose last is the type of the items: `List<Cart>`
    @pointer          type arguments, for whose last the type passes: `Future<Cart>`
    @either           any of its parts @value
    @ignore           a name that is no use, such as a label

The option `receiver` or `value`, set to "this", stands in for that part. The option `sense` on a name's rule puts the
name in a namespace of its own.

Marks say what an expression is for.

    @base, @mixin     a base of the class around. Mixins are searched before bases, the last first
    @return           a result of the function around, if that declares no type
    @write            it is assigned to. Part: @value

Modules.

    @package          the name that the file declares for its package
    @import           parts: @module (several are alternatives; quotes are dropped), and @prefix for a name of the
                      module itself, or else @name for each name taken, with @alias if it is renamed. With neither
                      it takes every name but its parts @hidden. Option `into`: "file" to count the names as the
                      file's own, or "exports" to pass them on without seeing them. Option `form`: a word to put
                      before the module, for the language's `ModuleSystem`
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from tree_sitter import Node, Query

from warmdex.languages import queries
from warmdex.languages.language import words

SCOPES = words("class extension function property constructor block")
BINDINGS = words("variable local parameter type_parameter")
EXPRESSIONS = words(
    "reference member this super literal call index wrapper suffix cast generic collection pointer either ignore"
)
MARKS = words("base mixin return write")
_RULES = SCOPES | BINDINGS | EXPRESSIONS | MARKS | {"package", "import"}
_NAME_PARTS = words("name alias prefix hidden keyword label")
_PARTS = _NAME_PARTS | words("type value items receiver argument module until default spread")
_OPTIONS = words(
    "own_constructors rebinds static kind yields returns constructs keyword receiver value sense into form passing "
    "implicit plain each pair required"
)


@dataclass(slots=True, eq=False)
class Rule:
    kind: str
    node: Node
    pattern: int  # the first that matched
    options: dict[str, str | None]
    parts: dict[str, dict[int, Node]] = field(default_factory=dict)  # each part's nodes, by their id

    def has(self, part: str) -> bool:
        return part in self.parts or part in self.options

    def all(self, part: str) -> list[Node]:
        """The nodes of a part, in the order of the source."""
        return sorted(self.parts[part].values(), key=attrgetter("start_byte")) if part in self.parts else []

    def one(self, part: str) -> Node | None:
        return next(iter(self.all(part)), None)

    def last_node(self) -> Node:
        """The node, among its own and its parts, that a walk of the tree leaves last."""
        nodes = [self.node, *(node for part in self.parts.values() for node in part.values() if node.is_named)]
        return max(nodes, key=lambda node: (node.end_byte, -node.start_byte, node.descendant_count))


class Rules:
    """The rules of one file, by the id of the node at which they apply."""

    def __init__(self, query: Query, root: Node) -> None:
        self.expressions: dict[int, Rule] = {}
        self.marks: defaultdict[int, list[Rule]] = defaultdict(list)
        self.opening: defaultdict[int, list[Rule]] = defaultdict(list)  # scopes that start there
        self.closing: defaultdict[int, list[Rule]] = defaultdict(list)  # scopes that end there
        self.statements: defaultdict[int, list[Rule]] = defaultdict(list)  # bindings and imports that end there
        self.names: set[int] = set()  # nodes that give a name rather than use one
        for rule in sorted(_merged(query, root), key=attrgetter("pattern")):
            self._add(rule)
        self.ends = {*self.marks, *self.closing, *self.statements}

    def _add(self, rule: Rule) -> None:
        if rule.kind in EXPRESSIONS:
            self.expressions.setdefault(rule.node.id, rule)
        elif rule.kind in MARKS:
            self.marks[rule.last_node().id].append(rule)
        elif rule.kind in SCOPES:
            self.opening[rule.node.id].append(rule)
            self.closing[rule.last_node().id].append(rule)
        else:
            self.statements[rule.last_node().id].append(rule)
        if rule.kind in BINDINGS:
            self.names.add(rule.node.id)
        for part, nodes in rule.parts.items():
            if part in _NAME_PARTS:
                self.names.update(nodes)


def check(query: Query) -> None:
    """Raises `ValueError` for a misspelt capture or option, which would otherwise do nothing."""
    captures = {query.capture_name(index) for index in range(query.capture_count)}
    options = {name for index in range(query.pattern_count) for name in query.pattern_settings(index)}
    unknown = [f"@{name}" for name in captures - _RULES - _PARTS if not name.startswith("_")]
    unknown += options - _OPTIONS
    if unknown:
        raise ValueError(f"facts.scm uses {', '.join(sorted(unknown))}. See {__name__} for what it may use.")


def _merged(query: Query, root: Node) -> Iterable[Rule]:
    options = [query.pattern_settings(index) for index in range(query.pattern_count)]
    rules: dict[tuple[str, int], Rule] = {}
    for pattern, captures in queries.matches(query, root):
        for kind in _RULES.intersection(captures):
            for node in captures[kind]:
                if (rule := rules.get((kind, node.id))) is None:
                    rule = rules[kind, node.id] = Rule(kind, node, pattern, options[pattern])
                elif pattern < rule.pattern:
                    rule.pattern, rule.options = pattern, rule.options | options[pattern]
                else:
                    rule.options = options[pattern] | rule.options
                for part, nodes in captures.items():
                    if part in _PARTS:
                        rule.parts.setdefault(part, {}).update((it.id, it) for it in nodes)
    return rules.values()
