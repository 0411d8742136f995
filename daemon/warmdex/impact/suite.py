"""Which definitions and files are tests. In Python each function is one; elsewhere, each file."""

import re
from collections.abc import Callable
from functools import cached_property

from warmdex.graph.graph import Graph
from warmdex.graph.values import Node
from warmdex.impact.outlines import Outlines, owner_of
from warmdex.parsing.content import CALLABLE_KINDS
from warmdex.parsing.languages import language_of
from warmdex.workspace.roles import Role, role_of

_TEST_NAME = re.compile(r"(^|/)tests?[^/]*$|([._-](tests?|spec)|[a-z0-9](Tests?|Spec|IT))\.\w+$")
_PYTHON_TEST_NAME = re.compile(r"(^|/)(test_[^/]*|tests?|[^/]*_test)\.py$")
_SUPPORT = re.compile(r"(^|/)_*(fixtures?|testdata|mocks|support|helpers?|utils?|common|setup)_*[/.]")
_RUST_MODULES = ("test", "tests")


class Suite:
    """A test is a `Node`. An inherited one is named after the class that runs it, where nothing defines it."""

    def __init__(self, graph: Graph, outlines: Outlines, is_run: Callable[[str], bool]) -> None:
        self._is_run = is_run
        self._graph = graph
        self._outlines = outlines
        self._by_file: dict[str, list[Node]] = {}

    @cached_property
    def files(self) -> dict[str, None]:
        return dict.fromkeys(path for path in self._graph.sources if self._holds_tests(path) and self._is_run(path))

    def tests_in(self, path: str) -> list[Node]:
        if path not in self._by_file:
            file = Node(path, "")
            self._by_file[path] = [] if path not in self.files else self._inside(file) if is_python(path) else [file]
        return self._by_file[path]

    def tests_at(self, node: Node) -> list[Node]:
        """The tests that this definition or file is, or holds."""
        if not is_python(node.path):
            is_inline = language_of(node.path) == "rust" and role_of(node.path) != Role.TEST
            return [] if is_inline and not _is_in_test_module(node) else self.tests_in(node.path)
        if role_of(node.path) != Role.TEST:
            return []
        if not node.name or self._outlines.is_type(node):
            return [test for test in self.tests_in(node.path) if not node.name or test.name.startswith(f"{node.name}.")]
        if not node.plain_name.startswith("test"):
            return []
        owner = owner_of(node)
        heirs = self._graph.descendants(owner) if self._outlines.is_type(owner) else []
        named = [node, *(Node(heir.path, f"{heir.name}.{node.plain_name}") for heir in heirs)]
        return [test for test in named if test in self.tests_in(test.path)]

    def _holds_tests(self, path: str) -> bool:
        language = language_of(path)
        if language == "python":
            return bool(_PYTHON_TEST_NAME.search(path)) or (
                role_of(path) == Role.TEST and path.rpartition("/")[2].startswith("test")
            )
        if language == "go":
            return path.endswith("_test.go")
        if role_of(path) != Role.TEST:
            return language == "rust" and any(name in self._outlines.of(path) for name in _RUST_MODULES)
        return bool(_TEST_NAME.search(path)) or not _SUPPORT.search(path)

    def _inside(self, owner: Node) -> list[Node]:
        found = []
        for source in (owner, *self._graph.ancestors(owner)) if owner.name else (owner,):
            for member in self._outlines.members(source):
                if self._is_test_function(member):
                    found.append(Node(owner.path, f"{owner.name}.{member.plain_name}".lstrip(".")))
                elif source == owner and self._outlines.is_type(member) and self._is_test_class(member):
                    found += self._inside(member)
        return list(dict.fromkeys(found))

    def _is_test_function(self, node: Node) -> bool:
        definition = self._outlines.definition(node)
        if not definition or definition.kind not in CALLABLE_KINDS or not definition.name.startswith("test"):
            return False
        return definition.start_line == definition.name_line or not is_fixture(self._graph, node)

    def _is_test_class(self, node: Node) -> bool:
        """A runner refuses the id of any other class's method, such as a mixin's."""
        if node.plain_name.startswith("Test") and f"{node.name}.__init__" not in self._outlines.of(node.path):
            return True
        lineage = (node, *self._graph.ancestors(node))
        return any("TestCase" in base for it in lineage for scope in self._graph.scopes(it) for base in scope.bases)


def is_python(path: str) -> bool:
    return language_of(path) == "python"


def is_fixture(graph: Graph, node: Node) -> bool:
    return any("fixture." in f"{decorator}." for scope in graph.scopes(node) for decorator in scope.decorators)


def _is_in_test_module(node: Node) -> bool:
    return not node.name or node.name.partition(".")[0] in _RUST_MODULES
