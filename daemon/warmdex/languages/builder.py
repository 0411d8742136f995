"""Collects a file's facts as an extractor reports them, and ties them to the file's outline."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from warmdex.model.facts import (
    END,
    MODULE,
    NONE,
    Binding,
    Expression,
    Facts,
    PackedMap,
    Role,
    Scope,
    ScopeKind,
    Use,
    UseKind,
    plain,
    sensed,
)
from warmdex.model.outline import Definition


class Builder:
    def __init__(self, source: bytes, language: str, outline: Sequence[Definition]) -> None:
        self.source = source
        self.scopes = [Scope("module", NONE, 0)]
        self.current = 0
        self.exports = 0
        self.public: list[str] | None = None
        self.package = ""
        self.language = language
        self._outline = outline
        self._starts = [definition.start_byte for definition in outline]
        self._by_name_line = {(found.name, found.name_line): index for index, found in enumerate(outline)}
        self._branch_end = END
        self._imports: dict[str, int] = {}
        self._uses: defaultdict[str, list[Use]] = defaultdict(list)

    @property
    def scope(self) -> Scope:
        return self.scopes[self.current]

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def definition(self, name: Node) -> int:
        """The index in the outline of what this name defines, or `NONE`."""
        return self._by_name_line.get((self.text(name), name.start_point[0] + 1), NONE)

    def module(self, specifier: str) -> Expression:
        """Notes an import. The result stands for the module."""
        return f"{MODULE}{self._imports.setdefault(specifier, len(self._imports))}"

    def open(self, kind: ScopeKind, node: Node, definition: int = NONE) -> int:
        """A new scope in the current one."""
        self.scopes.append(Scope(kind, self.current, node.start_byte, definition))
        return len(self.scopes) - 1

    @contextmanager
    def inside(self, scope: int) -> Iterator[Scope]:
        outer = self.current, self._branch_end
        self.current, self._branch_end = scope, END
        yield self.scope
        self.current, self._branch_end = outer

    @contextmanager
    def branch(self, node: Node) -> Iterator[None]:
        """Code that may not run: after it, what it binds stands beside the earlier bindings."""
        outer, self._branch_end = self._branch_end, node.end_byte
        yield
        self._branch_end = outer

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
    ) -> None:
        """The values are read in the current scope. Without `since`, the name is visible throughout its scope."""
        until = self._branch_end if into is None and since else 0
        binding = Binding(tuple(values), self.current, at, since, until, definition, body, role)
        self.scopes[self.current if into is None else into].names.setdefault(name, []).append(binding)

    def use(
        self,
        node: Node,
        kind: UseKind,
        receiver: Expression = "",
        *,
        name: str = "",
        alias: str = "",
        senses: tuple[str, ...] = (),
    ) -> None:
        """`name` is for a use that is not the whole of its node's text."""
        name, at = name or self.text(node), node.start_byte
        if name.split() == [name]:  # a parser that recovers from an error makes up empty names
            use = Use(node.start_point[0] + 1, at, kind, self.current, self._around(at), receiver, alias, senses)
            self._uses[name].append(use)

    def finish(self, unparsed: str = "") -> Facts:
        bodies = {scope.definition: number for number, scope in enumerate(self.scopes)}
        kept = {name: [use for use in uses if not self._is_local(name, use)] for name, uses in self._uses.items()}
        extensions: dict[str, list[int]] = {}
        for number, scope in enumerate(self.scopes):
            if scope.kind == "extension":
                extensions.setdefault(plain(scope.bases[0].rpartition(".")[2]), []).append(number)
        return Facts(
            language=self.language,
            definitions=[definition.qualified_name for definition in self._outline],
            bodies=[bodies.get(index, NONE) for index in range(len(self._outline))],
            scopes=PackedMap.of(enumerate(self.scopes)),
            uses=PackedMap.of((name, uses) for name, uses in kept.items() if uses),
            imports=list(self._imports),
            imported_names=[name for name, uses in kept.items() if any(use.kind == "import" for use in uses)],
            extensions=extensions,
            exports=self.exports,
            public=self.public,
            package=self.package,
            unparsed=unparsed,
        )

    def _around(self, position: int) -> int:
        index = bisect_right(self._starts, position) - 1
        while index != NONE and self._outline[index].end_byte <= position:
            index = self._outline[index].parent
        return index

    def _is_local(self, name: str, use: Use) -> bool:
        scope = self.scopes[use.scope]
        while not use.receiver and scope.kind in ("function", "block"):
            if bindings := scope.names.get(sensed(name, use.senses[0]) if use.senses else name):
                return all(binding.definition == NONE and binding.role != "alias" for binding in bindings)
            scope = self.scopes[scope.parent]
        return False
