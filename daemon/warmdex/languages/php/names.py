"""What the name of a class, a function or a constant means where it stands. PHP settles that from the file alone."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.php.vocabulary import NAMESPACE
from warmdex.model.expressions import THIS, UNKNOWN, Expression, Member, Name, TypeOf, Written
from warmdex.model.facts import NONE, UseKind, sensed


@dataclass
class Class:
    """The class, interface, trait or enum that the walk is in."""

    scope: int
    name: str  # empty for an anonymous one
    parent: Expression = UNKNOWN
    has_bases: bool = False
    typed: set[str] = field(default_factory=set)  # the properties that it declares with a type
    untyped: set[str] = field(default_factory=set)
    assigned: list[tuple[str, Expression, int]] = field(default_factory=list)  # to `$this->NAME`, each with its scope


class Names:
    def __init__(self, facts: Builder, root: Node) -> None:
        self._facts = facts
        self._root = root
        self._namespace = ""
        self._holders: dict[str, int] = {}
        self._imports: dict[str, str] = {}  # the full name of each class or namespace that `use` brings in
        self.scope = 0  # where the names of this part of the file are bound
        self.templates: ChainMap[str, Expression] = ChainMap()
        self.owner: Class | None = None
        self.enter("")

    def enter(self, namespace: str) -> None:
        """Starts a part of the file, with no imports."""
        facts = self._facts
        facts.current = 0
        facts.current = self.scope = facts.open("module", self._root)
        facts.package = facts.package or namespace.replace("\\", ".")
        self._namespace, self._imports = namespace, {}

    @contextmanager
    def inside(self, scope: int, owner: Class | None) -> Iterator[None]:
        outer = self.owner, self.templates
        self.owner, self.templates = owner, self.templates.new_child()
        with self._facts.inside(scope):
            yield
        self.owner, self.templates = outer

    def define(
        self, name: Node, sense: str, value: Expression = UNKNOWN, *, body: int = NONE, is_global: bool = False
    ) -> None:
        """However deep it stands, a class, function or constant belongs to the namespace."""
        facts, namespace = self._facts, "" if is_global else self._namespace
        if namespace not in self._holders:
            with facts.inside(0):
                holder = self._holders[namespace] = facts.open("module", self._root)
                facts.bind(sensed(namespace, NAMESPACE), [], 0, body=holder)
        key, definition = sensed(facts.text(name), sense), facts.definition(name)
        facts.bind(key, [value], name.start_byte, into=self._holders[namespace], definition=definition, body=body)

    def bring_in(self, node: Node, prefix: str, sense: str, alias: str) -> None:
        """Applies one clause of `use`."""
        facts, written = self._facts, self._facts.text(node)
        full_name, name = f"{prefix}\\{written}".lstrip("\\"), written.rpartition("\\")[2]
        module = facts.module(sensed(full_name, sense))
        offset = node.end_byte - node.start_byte - len(name.encode())
        facts.use(node, "import", module, name=name, offset=offset, alias=alias, senses=(sense,) if sense else ())
        facts.bind(sensed(alias or name, sense), [Member(module, sensed(name, sense))], 0, role="alias")
        if not sense:
            self._imports[alias or name] = full_name

    def refer(
        self, node: Node, kind: UseKind, sense: str = "", *, written: str = "", offset: int = 0, is_full: bool = False
    ) -> Expression:
        """Reports the use of a name, and returns its value. It is the node, or is `written` at an offset in that."""
        facts, written = self._facts, written or self._facts.text(node)
        if not sense and (relative := self._relative(written)):
            return relative
        name = written.rpartition("\\")[2]
        if written.split() != [written] or not name:
            return UNKNOWN
        key, receiver = sensed(name, sense), None
        if is_full or name != written:
            receiver = facts.module(sensed(written.lstrip("\\") if is_full else self._in_full(written), sense))
        elif key not in facts.scopes[self.scope].names:
            # A function or a constant that the namespace lacks is the global one.
            tried = [f"{self._namespace}\\{key}".lstrip("\\"), *([key] if sense and self._namespace else [])]
            with facts.inside(self.scope):
                facts.bind(key, [Member(facts.module(" ".join(tried)), key)], 0, role="alias")
        offset += len(written.encode()) - len(name.encode())
        facts.use(node, kind, receiver, name=name, offset=offset, senses=(sense,) if sense else ())
        return Member(receiver, key) if receiver else Name(key)

    def imply(self, keyword: Node, name: str) -> None:
        """Reports `new self` as a call of the class of this name, which the namespace has."""
        self._facts.use(keyword, "call", self._facts.module(self._in_full(f"namespace\\{name}")), name=name)

    def _relative(self, written: str) -> Expression | None:
        keyword = written.lower()
        if keyword not in ("self", "static", "parent"):
            return self.templates.get(written)
        if self.owner is None:
            return UNKNOWN
        return {"self": Written(self.owner.scope), "static": TypeOf(THIS), "parent": self.owner.parent}[keyword]

    def _in_full(self, qualified: str) -> str:
        first, _, rest = qualified.partition("\\")
        if not first:
            return rest
        if first in self._imports:
            return f"{self._imports[first]}\\{rest}"
        return f"{self._namespace}\\{rest if first == 'namespace' else qualified}".lstrip("\\")
