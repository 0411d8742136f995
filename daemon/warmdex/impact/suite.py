"""Decides which definitions and files are tests. By its language, a test is a function or a whole file."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import NamedTuple

from warmdex.graph.graph import Graph
from warmdex.impact.outlines import Outlines
from warmdex.languages.registry import traits_of
from warmdex.lazy import cached_property
from warmdex.model.expressions import names_in
from warmdex.model.values import Node
from warmdex.parsing.content import CALLABLE_KINDS
from warmdex.workspace.roles import Role, role_of

_TEST_NAME = re.compile(r"((^|[/._-])(tests?|spec)|[a-z0-9](Tests?|Spec|IT))\.\w+$")
_SUPPORT = re.compile(r"(^|/)_*(fixtures?|testdata|mocks|support)_*/")


class TestNaming(NamedTuple):
    """pytest's naming settings: globs for files, prefixes or globs for the rest. Empty means the default."""

    files: Sequence[str] = ()
    classes: Sequence[str] = ()
    functions: Sequence[str] = ()


NamingOf = Callable[[str], TestNaming | None]  # given a path; None if the project's settings exclude it from testing


class Suite:
    """A project's tests, as nodes. An inherited test is named after the subclass that runs it."""

    def __init__(self, graph: Graph, outlines: Outlines, naming_of: NamingOf) -> None:
        self._naming_of = cache(naming_of)
        self._graph = graph
        self._outlines = outlines
        # Not a bound method, whose reference cycle would keep every outline alive until the next full collection.
        self._is_test_case = cache(partial(_derives_from_test_case, graph))
        self._by_file: dict[str, dict[Node, None]] = {}

    @cached_property
    def files(self) -> dict[str, None]:
        return dict.fromkeys(path for path in self._graph.sources if self._holds_tests(path))

    def tests_in(self, path: str) -> list[Node]:
        return list(self._tests_in(path))

    def rough_count(self, path: str) -> int:
        """Count a file's tests from its outline, missing inherited ones. `tests_in` is too slow for a whole suite."""
        if not has_test_functions(path):
            return 1
        patterns, outline = [*self._naming(Node(path, "")).functions, "test"], self._outlines.of(path)
        return sum(
            it.kind in CALLABLE_KINDS
            and _matches(it.name, patterns)
            and (not it.container or self._outlines.is_type(Node(path, it.container)))
            for it in outline.values()
        )

    def tests_at(self, node: Node) -> list[Node]:
        """Return the tests that this definition or file is, or contains."""
        if not has_test_functions(node.path):
            return [] if _is_beside_inline_tests(node) else self.tests_in(node.path)
        if role_of(node.path) != Role.TEST and node.path not in self.files:
            return []
        if not node.name or self._outlines.is_type(node):
            return [test for test in self.tests_in(node.path) if not node.name or test.name.startswith(f"{node.name}.")]
        if not _matches(node.plain_name, [*self._naming(node).functions, "test"]):
            return []
        owner = node.owner
        subclasses = self._graph.descendants(owner) if self._outlines.is_type(owner) else []
        named = [node, *(Node(subclass.path, f"{subclass.name}.{node.plain_name}") for subclass in subclasses)]
        return [test for test in named if test in self._tests_in(test.path)]

    def _tests_in(self, path: str) -> dict[Node, None]:
        if path not in self._by_file:
            file = Node(path, "")
            tests = [] if path not in self.files else self._inside(file) if has_test_functions(path) else [file]
            self._by_file[path] = dict.fromkeys(tests)
        return self._by_file[path]

    def _naming(self, node: Node) -> TestNaming:
        return self._naming_of(node.path) or TestNaming()

    def _holds_tests(self, path: str) -> bool:
        conventions, name = traits_of(path).tests, path.rpartition("/")[2]
        if (naming := self._naming_of(path)) is None:
            return False
        if conventions.are_functions and naming.files:
            return any(
                fnmatchcase(f"/{path}", f"*/{it}") if "/" in it else fnmatchcase(name, it) for it in naming.files
            )
        if conventions.are_functions and name.startswith("test") and role_of(path) == Role.TEST:
            return True
        if conventions.file_pattern:
            is_named = bool(conventions.file_pattern.search(path))
            return is_named and (conventions.are_functions or self._graph.matches(path, conventions.marker))
        if role_of(path) != Role.TEST:
            return any(module in self._outlines.of(path) for module in conventions.inline_modules)
        if _TEST_NAME.search(path):  # it may inherit all its tests
            return True
        return not _SUPPORT.search(path) and self._graph.matches(path, conventions.marker)

    def _inside(self, owner: Node) -> list[Node]:
        found = []
        is_unittest = bool(owner.name) and self._is_test_case(owner)
        patterns = (not is_unittest and self._naming(owner).functions) or ["test"]
        for source in (owner, *self._graph.ancestors(owner)) if owner.name else (owner,):
            for member in self._outlines.members(source):
                if _matches(member.plain_name, patterns) and self._is_plain_function(member):
                    found.append(Node(owner.path, f"{owner.name}.{member.plain_name}".lstrip(".")))
                elif source == owner and self._outlines.is_type(member) and self._is_test_class(member):
                    found += self._inside(member)
        return found

    def _is_plain_function(self, node: Node) -> bool:
        definition = self._outlines.definition(node)
        if not definition or definition.kind not in CALLABLE_KINDS:
            return False
        return definition.start_line == definition.name_line or not is_fixture(self._graph, node)

    def _is_test_class(self, node: Node) -> bool:
        """Whether a runner collects this class. It rejects the id of a method of any other class, such as a mixin."""
        is_named = _matches(node.plain_name, self._naming(node).classes or ["Test"])
        return (is_named and f"{node.name}.__init__" not in self._outlines.of(node.path)) or self._is_test_case(node)


def _derives_from_test_case(graph: Graph, node: Node) -> bool:
    lineage = (node, *graph.ancestors(node))
    bases = (base for it in lineage for scope in graph.scopes(it) for base in scope.bases)
    return any("TestCase" in name for base in bases for name in names_in(base))


def has_test_functions(path: str) -> bool:
    return traits_of(path).tests.are_functions


def is_fixture(graph: Graph, node: Node) -> bool:
    decorators = (decorator for scope in graph.scopes(node) for decorator in scope.decorators)
    return any(name.endswith("fixture") for decorator in decorators for name in names_in(decorator))


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return name.startswith(tuple(patterns)) or any(fnmatchcase(name, it) for it in patterns if not it.isidentifier())


def _is_beside_inline_tests(node: Node) -> bool:
    """Whether it is production code in a file that may also hold a module of tests."""
    modules = traits_of(node.path).tests.inline_modules
    if not modules or not node.name or role_of(node.path) == Role.TEST:
        return False
    return node.name.partition(".")[0] not in modules
