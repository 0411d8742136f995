"""Finds the tests for which pytest runs a fixture, a hook or a `conftest.py`."""

import re
from collections.abc import Iterator

from warmdex.graph.graph import Graph
from warmdex.impact.outlines import Outlines
from warmdex.impact.suite import Suite, has_test_functions, is_fixture
from warmdex.model.values import Node
from warmdex.workspace.roles import Role, role_of

_AUTOUSE = re.compile(r"\bautouse\s*=\s*(?!False\b)\w")
_RENAMED = re.compile(r"""\bname\s*=\s*["'](\w+)""")
_HOOKS = re.compile(r"pytest_\w+|pytestmark|collect_ignore\w*|(set_?up|tear_?down)_?(module|function)?", re.IGNORECASE)


class Fixtures:
    def __init__(self, graph: Graph, outlines: Outlines, suite: Suite) -> None:
        self._graph = graph
        self._outlines = outlines
        self._suite = suite

    def users(self, node: Node) -> list[Node] | None:
        """Return the nodes for which pytest runs this one, or None unless it is a fixture, hook or `conftest.py`."""
        if not has_test_functions(node.path):
            return None
        if not node.name:
            return self._scope_of(node) if _is_conftest(node.path) else None
        if _HOOKS.fullmatch(node.name) and (role_of(node.path) == Role.TEST or node.name.startswith("pytest_")):
            return self._scope_of(node)
        definition = self._outlines.definition(node)
        if not definition or definition.start_line == definition.name_line or not is_fixture(self._graph, node):
            return None
        decorators = "\n".join(
            self._graph.text(node.path).split("\n")[definition.start_line - 1 : definition.name_line - 1]
        )
        if _AUTOUSE.search(decorators):
            return self._scope_of(node)
        return list(
            self._requesters(node.path, found[1] if (found := _RENAMED.search(decorators)) else definition.name)
        )

    def _requesters(self, source: str, name: str) -> Iterator[Node]:
        """Yield the nodes that request a fixture: as a parameter, or as a string, as `usefixtures` does."""
        word, string = re.compile(rf"\b{re.escape(name)}\b"), re.compile(rf"""["']{re.escape(name)}["']""")
        folder = _visible_folder(source)
        for path in self._graph.mentioning(name):
            # A parent's fixture may request one that a subfolder overrides.
            is_above = _is_conftest(path) and folder.startswith(_visible_folder(path))
            if not has_test_functions(path) or not (path.startswith(folder) or is_above):
                continue
            if source in self._suite.files and path != source and source not in self._graph.imports(path):
                continue
            users: dict[Node, None] = {}
            for number, line in enumerate(self._graph.text(path).split("\n"), 1):
                if name in line and word.search(line):
                    user = self._outlines.enclosing(path, number)
                    if user not in users and (string.search(line) or self._has_parameter(user, name)):
                        users[user] = None
            yield from users

    def _has_parameter(self, user: Node, name: str) -> bool:
        return any(it.name == name for scope in self._graph.scopes(user) for it in scope.parameters)

    def _scope_of(self, node: Node) -> list[Node]:
        """Return the class, file or files in which a hook or an autouse fixture applies to every test."""
        if node.name and (node.owner.name or node.path in self._suite.files):
            return [node.owner]
        return [Node(path, "") for path in self._suite.files if path.startswith(_visible_folder(node.path))]


def _is_conftest(path: str) -> bool:
    return path.rpartition("/")[2] == "conftest.py"


def _visible_folder(path: str) -> str:
    """Return the folder in which a file's fixtures are visible.

    Only a `conftest.py` is limited to its own folder. Any other file may be a plugin, or be imported anywhere.
    """
    return path.removesuffix("conftest.py") if _is_conftest(path) else ""
