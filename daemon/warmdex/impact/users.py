"""One step outwards: what may behave differently when a definition does."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from warmdex.graph.graph import Graph, Reference
from warmdex.graph.values import Node
from warmdex.impact.changes import Change
from warmdex.impact.fixtures import Fixtures
from warmdex.impact.outlines import Outlines, owner_of
from warmdex.impact.suite import Suite, is_python
from warmdex.workspace.roles import Role, role_of

_SPECIAL = re.compile(r"__\w+__|constructor")


class Step(NamedTuple):
    user: Node
    how: str  # a use's kind, or a word for a tie that is no use
    is_sure: bool = True
    line: int = 0  # of the use, if there is one


class Users:
    def __init__(self, graph: Graph, outlines: Outlines, suite: Suite) -> None:
        self._graph = graph
        self._outlines = outlines
        self._suite = suite
        self._fixtures = Fixtures(graph, outlines, suite)
        self._steps: dict[Node, list[Step]] = {}

    def of(self, node: Node) -> list[Step]:
        if node not in self._steps:
            served = self._fixtures.users(node)
            own = self._of_definition(node, is_served=served is not None) if node.name else self._of_file(node)
            self._steps[node] = [*(Step(user, "fixture") for user in served or ()), *own]
        return self._steps[node]

    def of_change(self, change: Change) -> list[Step]:
        """A type's new shape matters even to those who only name it, and a deletion breaks imports."""
        node = change.node
        if change.state == "deleted":
            return list(self._of_deleted(node))
        steps = list(self.of(node))
        if self._outlines.is_type(node):
            steps += [_step(use) for use in self._graph.uses(node) if use.kind == "type"]
        if not node.name or self._outlines.is_type(node):
            steps += [Step(member, "member") for member in self._outlines.members(node)]
        return steps

    def _of_definition(self, node: Node, *, is_served: bool) -> Iterator[Step]:
        owner = owner_of(node)
        is_member = self._outlines.is_type(owner)
        if not self._outlines.is_type(node) and self._suite.tests_at(node) and is_python(node.path):
            return  # the runner is its only caller
        uses = [use for use in self._graph.uses(node) if use.kind not in ("import", "type", "override")]
        yield from map(_step, uses)
        is_used = is_served or any(use.user != node for use in uses)
        is_source = role_of(node.path) != Role.TEST
        if owner.name and not is_member:
            yield Step(owner, "holds")
        elif (not is_used and (is_member or is_source)) or (is_member and self._is_called_unseen(node)):
            yield Step(owner, "holds", is_sure=False)

    def _is_called_unseen(self, member: Node) -> bool:
        """By the language, or by a library's class that its own derives from."""
        if _SPECIAL.fullmatch(member.plain_name):
            return member.plain_name != "__init__"
        owner = owner_of(member)
        lineage = [owner, *self._graph.ancestors(owner)]
        known = {it.plain_name for it in lineage}
        bases = (base for it in lineage for scope in self._graph.scopes(it) for base in scope.bases)
        return any(base.rpartition(".")[2] not in known for base in bases)

    def _of_file(self, file: Node) -> Iterator[Step]:
        """Its top-level code runs for whoever imports it, and a package's for whoever imports a part."""
        importers = self._graph.importers(file.path)
        yield from (Step(Node(path, ""), "import") for path in importers)
        if os.path.basename(file.path) == "__init__.py":
            folder = file.path.removesuffix("__init__.py")
            yield from (Step(Node(path, ""), "package") for path in self._graph.sources if path.startswith(folder))
        elif not importers:  # its language may need no import, or have none that the graph follows
            yield from (Step(member, "member", is_sure=False) for member in self._outlines.members(file))

    def _of_deleted(self, node: Node) -> Iterator[Step]:
        owner = owner_of(node)
        if node.name:
            yield from map(_step, self._graph.uses_of_undefined(node.plain_name, node.path))
            if self._outlines.is_type(owner) and not node.plain_name.startswith("test"):
                yield Step(owner, "held", is_sure=False)  # an inherited member may have taken its place
            elif is_python(node.path) and role_of(node.path) == Role.TEST:
                yield from (Step(it, "fixture", False) for it in self._fixtures.requesters(node.path, node.plain_name))
            return
        folder, name = os.path.split(os.path.splitext(node.path)[0])
        module = os.path.basename(folder) if name in ("__init__", "index", "mod") else name
        imports = re.compile(rf"\b(import|from|require|use|mod|include)\b.*\b{re.escape(module)}\b")
        for path in self._graph.mentioning(module):
            numbers = (number for number, line in enumerate(self._graph.lines(path), 1) if imports.search(line[:500]))
            if number := next(numbers, 0):
                yield Step(Node(path, ""), "import", False, number)
        yield from (Step(user, "fixture") for user in self._fixtures.users(node) or ())


def _step(use: Reference) -> Step:
    return Step(use.user, use.kind, use.is_sure, use.line)
