"""A Rust file's `mod` and `use` items. Its imports are written as:

mod a/b      the file of `mod b;`, which stands in the inline module `a`
path x.rs    the file that a `#[path]` attribute names
inline 3     an inline module, by its scope
self 3       one around the importing code; 0 is the file
super 2      the module so many levels above the file
crate        the root of the file's crate
extern x     another crate
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.rust.vocabulary import MACRO, MOD, PUBLIC_GLOBS
from warmdex.model.expressions import UNKNOWN, Expression, Name, dotted, head_of, named, names_in
from warmdex.model.facts import NONE, sensed

_PATH_ATTRIBUTE = re.compile(r'#\[\s*(cfg_attr\b.*,\s*)?path\s*=\s*"([^"]+)"', re.DOTALL)
_KEYWORDS = ("crate", "self", "super")
_MAX_EARLIER_GLOBS = 32  # each such glob keeps a copy of them


class _Import(NamedTuple):
    """One leaf of a `use` tree."""

    path: list[Node]
    name: str  # what it binds, or `*`
    scope: int
    around: tuple[int, ...]  # the scopes of the modules around it
    is_extern: bool
    is_public: bool


class ModuleTree:
    def __init__(self, facts: Builder) -> None:
        self._facts = facts
        self._around: tuple[int, ...] = (0,)
        self._folder = ""
        self._imports: list[_Import] = []

    @contextmanager
    def inline(self, name: Node) -> Iterator[None]:
        facts, outer = self._facts, (self._around, self._folder)
        scope = facts.open("module", name)
        facts.scopes[scope].parent = NONE  # a module does not see the names of its parent
        self._bind(name, f"inline {scope}")
        self._around, self._folder = (*self._around, scope), f"{self._folder}{facts.text(name)}/"
        with facts.inside(scope):
            yield
        self._around, self._folder = outer

    def declare(self, item: Node, name: Node) -> None:
        before, specifier = item.prev_named_sibling, f"mod {self._folder}{self._facts.text(name)}"
        while before and (before.type == "attribute_item" or before.is_extra):
            path = _PATH_ATTRIBUTE.match(self._facts.text(before))
            if path and path[1]:  # one of the module's variants
                self._bind(name, f"path {self._folder}{path[2]}")
            elif path:
                specifier = f"path {self._folder}{path[2]}"
            before = before.prev_named_sibling
        self._bind(name, specifier)

    def _bind(self, name: Node, specifier: str) -> None:
        facts = self._facts
        facts.bind(sensed(facts.text(name), MOD), [facts.module(specifier)], 0, definition=facts.definition(name))

    def keyword(self, path: list[str], around: tuple[int, ...] = ()) -> Expression | None:
        """The module that a path of nothing but keywords means, or else None."""
        if not path or any(step not in _KEYWORDS for step in path):
            return None
        around, up = around or self._around, path.count("super")
        if "crate" in path:
            return self._facts.module("crate")
        return self._facts.module(f"self {around[-1 - up]}" if up < len(around) else f"super {up - len(around) + 1}")

    def note_import(self, item: Node) -> None:
        is_extern = item.type == "extern_crate_declaration"
        is_public = bool(of_type(item, "visibility_modifier"))
        for path, name in self._leaves(item if is_extern else item.child_by_field_name("argument"), []):
            self._imports.append(_Import(path, name, self._facts.current, self._around, is_extern, is_public))

    def _leaves(self, node: Node | None, prefix: list[Node]) -> Iterator[tuple[list[Node], str]]:
        if node is None:
            return
        text, field = self._facts.text, node.child_by_field_name
        if node.type == "use_list":
            for part in parts(node):
                yield from self._leaves(part, prefix)
        elif node.type == "scoped_use_list":
            yield from self._leaves(field("list"), prefix + _steps(field("path")))
        elif node.type == "use_wildcard":
            yield prefix + _steps(next(iter(parts(node)), None)), "*"
        else:
            is_plain = node.type not in ("use_as_clause", "extern_crate_declaration")
            path = prefix + _steps(node if is_plain else field("path") or field("name"))
            path = path[:-1] if path[1:] and path[-1].type == "self" else path
            if path:
                yield path, text(field("alias") or path[-1])

    def bind_imports(self) -> None:
        """Binds all imports. It runs last, since any name in scope can hide a crate at the start of a path."""
        facts = self._facts
        renamed = {(it.scope, it.name) for it in self._imports if it.path and it.name != facts.text(it.path[0])}
        sources = [self._start(it, renamed) for it in self._imports]
        # Globs that start with a bare name come last, since another glob may bring that name in.
        for leaf, (source, rest) in sorted(zip(self._imports, sources, strict=True), key=lambda it: not it[1][0]):
            with facts.inside(leaf.scope):
                self._bind_import(leaf, source, rest)

    def _start(self, leaf: _Import, imported: set[tuple[int, str]]) -> tuple[Expression | None, list[Node]]:
        """The module at which the path starts, None for the scope itself, and the steps from there."""
        facts, texts = self._facts, [self._facts.text(it) for it in leaf.path]
        count = next((index for index, text in enumerate(texts) if text not in _KEYWORDS), len(texts))
        if count or not texts:
            return self.keyword(texts[:count], leaf.around) or UNKNOWN, leaf.path[count:]
        scope, keys = leaf.scope, [sensed(texts[0], sense) for sense in ((MOD,) if texts[1:] else (MOD, MACRO, ""))]
        while scope != NONE and not leaf.is_extern:
            names = facts.scopes[scope].names
            if (scope, texts[0]) in imported or any(
                key in names for key in (keys if texts[0].islower() else texts[:1])
            ):
                return None, leaf.path
            scope = facts.scopes[scope].parent
        if texts[0][:1].isupper() and not leaf.is_extern:  # a type, which a glob must have brought in
            return None, leaf.path
        return facts.module(f"extern {texts[0]}"), leaf.path[1:]

    def _bind_import(self, leaf: _Import, source: Expression | None, steps: list[Node]) -> None:
        facts = self._facts
        for step in steps if leaf.name == "*" else steps[:-1]:
            text = facts.text(step)
            sense = MOD if text.islower() else ""
            facts.use(step, "import", source, senses=(sense,))
            source = named(sensed(text, sense), source)
        if leaf.name == "*":
            self._bind_glob(leaf, source or UNKNOWN)
        elif not steps:
            facts.bind(sensed(leaf.name, MOD), [source or UNKNOWN], 0, role="alias")
        else:
            text = facts.text(steps[-1])
            senses = ("", MOD, MACRO) if text.islower() else ("",)
            facts.use(steps[-1], "import", source, alias="" if leaf.name in (text, "_") else leaf.name, senses=senses)
            for sense in senses if source or leaf.name != text else ():
                key = sensed(leaf.name, sense)
                # In `use send::send`, the module that the path goes through cannot be what it imports.
                # A function and an import of one name, though, are `cfg` variants.
                is_taken = sense and any(it.role != "alias" for it in facts.scope.names.get(key, ()))
                if not is_taken and Name(key) != head_of(source or UNKNOWN):
                    facts.bind(key, [named(sensed(text, sense), source)], 0, role="alias")

    def _bind_glob(self, leaf: _Import, source: Expression) -> None:
        facts = self._facts
        facts.scope.stars.append(self._without_cycle(leaf, source))
        if leaf.is_public and leaf.path:
            facts.bind(PUBLIC_GLOBS, (), 0, body=(shown := facts.open("block", leaf.path[0])))
            own = self.keyword(["self"], leaf.around)
            from_outside = dotted(names_in(source), own) if isinstance(head_of(source), Name) else None
            facts.scopes[shown].stars.append(from_outside or source)

    def _without_cycle(self, leaf: _Import, source: Expression) -> Expression:
        """A glob's first name must not be looked for in that same glob, so it gets a scope with the earlier ones."""
        facts, head = self._facts, head_of(source)
        if not isinstance(head, Name) or head.name in facts.scope.names:
            return source
        earlier = [it for it in facts.scope.stars[:_MAX_EARLIER_GLOBS] if not isinstance(head_of(it), Name)]
        with facts.inside(facts.open("block", leaf.path[0])) as scope:
            scope.parent, scope.stars = facts.scopes[leaf.scope].parent, earlier
            name = f"<glob {facts.current}>"
            facts.bind(name, [source], 0, into=leaf.scope, role="alias")
        return Name(name)


def _steps(path: Node | None) -> list[Node]:
    if path is None:
        return []
    return [step for part in parts(path) for step in _steps(part)] if path.type == "scoped_identifier" else [path]
