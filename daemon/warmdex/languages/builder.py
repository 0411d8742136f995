"""Collects a file's facts as an extractor reports them, and ties them to the file's outline."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from msgspec.structs import replace
from tree_sitter import Node

from warmdex.languages.regions import Code
from warmdex.lazy import cached_property
from warmdex.model.expressions import (
    UNKNOWN,
    Arguments,
    Expression,
    Imported,
    Member,
    Name,
    Written,
    bounded,
    last_name,
    short,
)
from warmdex.model.facts import (
    END,
    MAX_ASSIGNMENTS,
    NONE,
    Binding,
    Facts,
    Role,
    Scope,
    ScopeKind,
    Symbol,
    Use,
    UseKind,
    limited,
    plain,
    sensed,
)
from warmdex.model.outline import Definition
from warmdex.model.packed_map import PackedMap
from warmdex.model.span import Span

_WORD = re.compile(rb"\b[A-Za-z_]\w*")
_MAY_BE_FUNCTIONS = frozenset({Name, Member, Written})


class _Inside:
    """Makes a scope the current one for a `with` block. A generator would take three times as long."""

    __slots__ = ("_facts", "_outer", "_scope")

    def __init__(self, facts: "Builder", scope: int) -> None:
        self._facts, self._scope, self._outer = facts, scope, (facts.current, facts.branch_end)

    def __enter__(self) -> Scope:
        facts = self._facts
        facts.current, facts.branch_end = self._scope, END
        return facts.scopes[self._scope]

    def __exit__(self, *_: object) -> None:
        self._facts.current, self._facts.branch_end = self._outer


class Builder:
    def __init__(self, code: Code, outline: Sequence[Definition], blanked: Sequence[Span] = ()) -> None:
        self.source = code.source
        self.blanked = blanked  # the text that the parser was not shown
        self.scopes = [Scope("module", NONE, 0)]
        self.current = 0
        self.branch_end = END
        self.exports = 0
        self.public: list[str] | None = None
        self.package = ""
        self.language = code.language
        self.host = code.host
        self._regions = code.regions
        self._outline = outline
        self._implicit = {(it.parent, it.name): index for index, it in enumerate(outline) if it.is_implicit}
        outline = outline[: len(outline) - len(self._implicit)]
        self._starts = [definition.start_byte for definition in outline]
        self._by_name_line = {(found.name, found.name_line): index for index, found in enumerate(outline)}
        self._by_name_byte = {(found.name, found.name_byte): index for index, found in enumerate(outline)}
        self._written_ends: set[int] = set()
        self._arguments: dict[int, Arguments] = {}  # by the end of the callee
        self._assigned: dict[int, Expression] = {}  # by the end of the target
        self._are_local: dict[int, bool] = {}  # by the identity of a name's bindings, which may be thousands
        self._imports: dict[str, int] = {}
        self._uses: defaultdict[str, list[Use]] = defaultdict(list)

    @property
    def scope(self) -> Scope:
        return self.scopes[self.current]

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def definition(self, name: Node, text: str = "") -> int:
        """The index in the outline of what this name defines, or else of a namesake on its line, or `NONE`.

        `text` is the name where the node holds more, such as a symbol's colon.
        """
        text = text or self.text(name)
        namesake = self._by_name_line.get((text, name.start_point[0] + 1), NONE)
        return self._by_name_byte.get((text, name.start_byte), namesake)

    def definition_at(self, node: Node) -> int:
        """The index in the outline of the definition that starts with this node, such as a test's block, or `NONE`."""
        index = self._user(node.start_byte)
        return index if index != NONE and self._outline[index].start_byte == node.start_byte else NONE

    def definition_named(self, name: str, start: int) -> int:
        """The index in the outline of the definition whose name starts just here, or `NONE`."""
        return self._by_name_byte.get((name, start), NONE)

    def is_definition(self, name: Node) -> bool:
        """Whether this very node is the name of a definition."""
        return (self.text(name), name.start_byte) in self._by_name_byte

    def implicit_member(self, scope: int, name: str) -> int:
        """The definition of a type's member that only its methods declare, or `NONE`."""
        return self._implicit.get((self.scopes[scope].definition, name), NONE)

    def module(self, specifier: str) -> Imported:
        """Records an import, and returns the expression for its module."""
        return Imported(self._imports.setdefault(specifier, len(self._imports)))

    def open(self, kind: ScopeKind, node: Node, definition: int = NONE) -> int:
        """Adds a scope inside the current one, and returns its number."""
        self.scopes.append(Scope(kind, self.current, node.start_byte, definition))
        return len(self.scopes) - 1

    def inside(self, scope: int) -> _Inside:
        return _Inside(self, scope)

    @contextmanager
    def branch(self, node: Node) -> Iterator[None]:
        """Marks code that may not run. After it, its bindings are alternatives to the earlier ones."""
        outer, self.branch_end = self.branch_end, node.end_byte
        yield
        self.branch_end = outer

    def bind(
        self,
        name: str,
        values: Iterable[Expression],
        at: int,
        *,
        since: int = 0,
        into: int | None = None,
        definition: int = NONE,
        body: int = NONE,
        role: Role = "value",
        is_private: bool = False,
    ) -> None:
        """Binds a name to values that are evaluated in the current scope. Without `since`, it is hoisted."""
        until = self.branch_end if into is None and since else NONE
        values = tuple(map(bounded, values))
        binding = Binding(values, self.current, at, since, until, definition, body, role, is_private)
        self.scopes[self.current if into is None else into].names.setdefault(name, []).append(binding)

    def write(self, *targets: Node) -> None:
        """Marks the names in which these nodes end as written to. Call it before their uses are reported."""
        for target in targets:
            self._written_ends.add(target.end_byte)

    def passes(self, callee: Node, arguments: Arguments, *, is_implied: bool = False) -> None:
        """Records the arguments of the call whose name ends where this node does, before or after its use.

        For a name that is only implied, pass the node of its use, and `is_implied`.
        """
        self._arguments[callee.start_byte if is_implied else callee.end_byte] = arguments

    def assign(self, target: Node, value: Expression) -> None:
        """Records what is written to the name in which this node ends. Only a value that may be a function matters."""
        if type(value) in _MAY_BE_FUNCTIONS:
            self._assigned[target.end_byte] = short(value)

    def use(
        self,
        node: Node,
        kind: UseKind,
        receiver: Expression | None = None,
        *,
        name: str = "",
        offset: int | None = None,
        alias: str = "",
        senses: tuple[str, ...] = (),
    ) -> None:
        """Records a use of the name that is the node's text, or else of `name`.

        `offset` says where in the node `name` starts. Without it, `name` stands in quotes or is only implied.
        """
        start, end = node.byte_range
        line, is_write = node.start_point[0] + 1, end in self._written_ends
        text = self.source[start:end].decode("utf-8", "replace")
        if offset is not None:
            line += self.source.count(b"\n", start, start + offset)
            start += offset
            end = start + len(name.encode())
            if offset and kind != "override" and (name, start) in self._by_name_byte:  # as in `attr_reader :name`
                return
        elif name and name != text:
            start, end = (start + 1, end - 1) if text[1:-1] == name else (start, start)
        receiver = receiver and bounded(receiver)
        use = Use(line, start, end - start, kind, self.current, self._user(start), receiver, senses, is_write, alias)
        self._uses[name or text].append(use)

    def use_token(
        self, node: Node, text: str, kind: UseKind, receiver: Expression | None = None, senses: tuple[str, ...] = ()
    ) -> None:
        """A quicker `use`, for a caller that has the node's text and a receiver that is not too long."""
        start, end = node.byte_range
        line, is_write = node.start_point[0] + 1, end in self._written_ends
        use = Use(line, start, end - start, kind, self.current, self._user(start), receiver, senses, is_write)
        self._uses[text].append(use)

    def use_at(
        self, name: str, start: int, kind: UseKind, receiver: Expression | None = None, *, senses: tuple[str, ...] = ()
    ) -> None:
        """Records a use of a name that has no node, by its position."""
        if self.definition_named(name, start) == NONE:
            line, user = self.line_at(start), self._user(start)
            self._uses[name].append(Use(line, start, len(name.encode()), kind, self.current, user, receiver, senses))

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.source.split(b"\n")[:-1]])]

    def use_words(self, node: Node) -> None:
        """Records each word in a node's own text, outside its named children, as a use of something unknown."""
        line, counted_to = node.start_point[0] + 1, node.start_byte
        edges = [node.start_byte, *(edge for child in node.named_children for edge in child.byte_range), node.end_byte]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            line, counted_to = line + self.source.count(b"\n", counted_to, start), start
            self.use_words_between(start, end, line)

    def use_words_between(self, start: int, end: int, line: int) -> None:
        """Likewise for a range of the source, which starts on this line."""
        for word in _WORD.finditer(self.source, start, end):
            name, at = word[0].decode(errors="replace"), word.start()
            line, start = line + self.source.count(b"\n", start, at), at
            if (name, line) not in self._by_name_line:
                self._uses[name].append(Use(line, at, len(word[0]), "other", 0, self._user(at), UNKNOWN))

    def finish(self, unparsed: str = "") -> Facts:
        for scope in self.scopes:
            _limit_expressions(scope)
            _limit_bindings(scope)
        bodies = {scope.definition: number for number, scope in enumerate(self.scopes)}
        kept = self._finished_uses()
        names_by_user = defaultdict(list)
        for position, uses in enumerate(kept.values()):
            for user in {use.user for use in uses}:
                names_by_user[user].append(position)
        extensions: dict[str, list[int]] = {}
        for number, scope in enumerate(self.scopes):
            if scope.kind == "extension":
                extensions.setdefault(plain(last_name(scope.bases[0])), []).append(number)
        return Facts(
            language=self.language,
            regions=self._regions,
            definitions=[_symbol(found, bodies.get(index, NONE)) for index, found in enumerate(self._outline)],
            scopes=PackedMap.of(enumerate(self.scopes)),
            uses=PackedMap.of(kept.items()),
            names_by_user=PackedMap.of(names_by_user.items()),
            imports=list(self._imports),
            imported_names=list({name: 0 for name, uses in kept.items() for use in uses if use.kind == "import"}),
            extensions=extensions,
            exports=self.exports,
            public=self.public,
            package=self.package,
            unparsed=unparsed,
        )

    def _finished_uses(self) -> dict[str, list[Use]]:
        """Leaves out those of local variables, and adds what was recorded of calls and writes."""
        functions = [it for it in self.scopes if it.kind in ("function", "block")]
        maybe_local = set(map(plain, set[str]().union(*[it.names for it in functions])))
        finished, arguments, assigned = {}, self._arguments, self._assigned
        for name, reported in self._uses.items():
            if name.split() != [name]:  # a parser that recovers from an error makes up empty names
                continue
            uses = reported
            if plain(name) in maybe_local:
                uses = [use for use in reported if use.receiver or not self._is_local(name, use)]
            for index, use in enumerate(uses):
                if use.kind == "call" and (end := use.start + use.length) in arguments:
                    uses[index] = replace(use, arguments=arguments[end])
                elif use.is_write and (end := use.start + use.length) in assigned:
                    uses[index] = replace(use, assigned=assigned[end])
            if uses:
                finished[name] = uses
        return finished

    def _user(self, position: int) -> int:
        """The innermost definition around a position."""
        index = bisect_right(self._starts, position) - 1
        while index != NONE and self._outline[index].end_byte <= position:
            index = self._outline[index].parent
        return index

    def _is_local(self, name: str, use: Use) -> bool:
        """Whether a use means a local variable. Those are left out, since nothing can ask about them."""
        scope = self.scopes[use.scope]
        while not use.receiver and scope.kind in ("function", "block"):
            if bindings := scope.names.get(sensed(name, use.senses[0]) if use.senses else name):
                if id(bindings) not in self._are_local:
                    self._are_local[id(bindings)] = all(it.definition == NONE and it.role != "alias" for it in bindings)
                return self._are_local[id(bindings)]
            scope = self.scopes[scope.parent]
        return False


def _limit_expressions(scope: Scope) -> None:
    """Applies the limit on steps to the lists that extractors fill in themselves."""
    if scope.returns:
        scope.returns = [(bounded(value), number, at) for value, number, at in scope.returns]
    for expressions in (scope.decorators, scope.bases, scope.stars, scope.type_parameters):
        if expressions:
            expressions[:] = map(bounded, expressions)


def _limit_bindings(scope: Scope) -> None:
    for bindings in scope.names.values():
        if len(bindings) > MAX_ASSIGNMENTS:
            bindings[:] = limited(bindings)


def _symbol(definition: Definition, body: int) -> Symbol:
    name, is_title = definition.qualified_name, definition.kind == "test"
    if definition.name_byte < 0:
        return Symbol(name, body, definition.start_byte, 0, is_title)
    return Symbol(name, body, definition.name_byte, len(definition.name.encode()), is_title)
