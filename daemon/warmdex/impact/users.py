"""One step outwards: what may behave differently when a definition does."""

import math
import os
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from warmdex.graph.graph import Graph, Reference
from warmdex.graph.values import Node
from warmdex.impact.changes import Change
from warmdex.impact.fixtures import Fixtures
from warmdex.impact.outlines import Outlines
from warmdex.impact.suite import Suite, is_python
from warmdex.workspace.roles import Role, role_of

_SPECIAL = re.compile(r"__\w+__|constructor")
_COMPUTED_NAME = re.compile(r"""\bgetattr\(\s*(?:self|cls),\s*f?["'](\w+)(?:[{%]|["']\s*\+)""")  # as visitors do
GUESS = 1
_WEAK_GUESS = 4
_MAX_KEPT_STEPS = 50  # every `get` has the same thousands of guesses


class Step(NamedTuple):
    user: Node
    how: str  # a use's kind, or a word for a tie that is no use
    doubt: float = 0  # roughly, how often its chance is halved; none if it is sure
    line: int = 0  # of the use, if there is one


class Users:
    def __init__(self, graph: Graph, outlines: Outlines, suite: Suite) -> None:
        self._graph = graph
        self._outlines = outlines
        self._suite = suite
        self._fixtures = Fixtures(graph, outlines, suite)
        self._computed_prefixes = cache(lambda path: tuple(_COMPUTED_NAME.findall(graph.text(path))))
        self._steps: dict[Node, list[Step]] = {}

    def of(self, node: Node) -> list[Step]:
        if node in self._steps:
            return self._steps[node]
        served = self._fixtures.users(node)
        own = self._of_definition(node, is_served=served is not None) if node.name else self._of_file(node)
        steps = [*(Step(user, "fixture") for user in served or ()), *own]
        if len(steps) <= _MAX_KEPT_STEPS:
            self._steps[node] = steps
        return steps

    def of_change(self, change: Change) -> list[Step]:
        """A type's new shape matters even to those who only name it, and a deletion breaks imports."""
        node = change.node
        if change.state == "deleted":
            return list(self._of_deleted(node))
        steps = list(self.of(node))
        if self._outlines.is_type(node):
            steps += self._along(node, [use for use in self._graph.uses(node) if use.kind == "type"])
        elif self._outlines.is_field(node):  # generated code reads it too, such as a data class's `__eq__`
            steps.append(Step(node.owner, "holds", GUESS))
        if not node.name or self._outlines.is_type(node):
            steps += [Step(member, "member") for member in self._outlines.members(node)]
        return steps

    def in_unread_files(self, node: Node) -> list[Step]:
        """The templates, settings and other files without a grammar that hold its name. No walk goes on from those."""
        return self._along(node, self._graph.mentions(node))

    def _of_definition(self, node: Node, *, is_served: bool) -> Iterator[Step]:
        owner = node.owner
        is_member = self._outlines.is_type(owner)
        if not self._outlines.is_type(node) and self._suite.tests_at(node) and is_python(node.path):
            return  # the runner is its only caller
        is_product = role_of(node.path) not in (Role.TEST, Role.EXAMPLE)
        uses = [
            use
            for use in self._graph.uses(node)
            if use.kind not in ("import", "type", "override")
            and (use.is_sure or is_product or self._may_know(use.path, node))
        ]
        yield from self._along(node, uses)
        is_used = is_served or any(use.user != node and use.is_sure for use in uses)
        if owner.name and not is_member:
            yield Step(owner, "holds")
        elif is_member and (not is_used or self._is_called_unseen(node)):
            yield Step(owner, "holds", GUESS if _SPECIAL.fullmatch(node.plain_name) or not uses else _WEAK_GUESS)
        elif not is_member and not is_used and is_product:
            yield Step(owner, "holds", _WEAK_GUESS)

    def _may_know(self, path: str, node: Node) -> bool:
        """Of a definition in a test or an example. A product meets it only as a callback, by way of its holder."""
        if role_of(path) == Role.SOURCE:
            return False
        is_imported_by_name = is_python(node.path) and not node.owner.name
        return not is_imported_by_name or path == node.path or node.path in self._graph.imports(path)

    def _along(self, node: Node, uses: list[Reference]) -> list[Step]:
        """A use by name alone is the less likely to mean this definition, the more files define that name."""
        rivals = 0 if all(use.is_sure for use in uses) else len(self._graph.defining(node.plain_name))
        doubt = GUESS + math.log2(rivals or 1)
        return [Step(use.user, use.kind, 0 if use.is_sure else doubt, use.line) for use in uses]

    def _is_called_unseen(self, member: Node) -> bool:
        """By the language, by a computed name, or by a library's class that its own derives from."""
        if _SPECIAL.fullmatch(member.plain_name):
            return member.plain_name != "__init__"
        owner = member.owner
        lineage = [owner, *self._graph.ancestors(owner)]
        known = {it.plain_name for it in lineage}
        bases = (base for it in lineage for scope in self._graph.scopes(it) for base in scope.bases)
        if any(base.rpartition(".")[2] not in known for base in bases):
            return True
        return any(member.plain_name.startswith(self._computed_prefixes(it.path)) for it in lineage)

    def _of_file(self, file: Node) -> Iterator[Step]:
        """Its top-level code runs for whoever imports it, and a package's for whoever imports a part."""
        importers = self._graph.importers(file.path)
        yield from (Step(Node(path, ""), "import") for path in importers)
        if os.path.basename(file.path) == "__init__.py":
            folder = file.path.removesuffix("__init__.py")
            yield from (Step(Node(path, ""), "package") for path in self._graph.sources if path.startswith(folder))
        elif not importers:  # its language may need no import, or have none that the graph follows
            yield from (Step(member, "member", GUESS) for member in self._outlines.members(file))

    def _of_deleted(self, node: Node) -> Iterator[Step]:
        owner = node.owner
        if node.name:
            yield from self._along(node, self._graph.uses_of_undefined(node.plain_name, node.path))
            # An inherited member may have taken its place. Among tests, it may have been a fixture or a hook.
            is_test_code = role_of(node.path) == Role.TEST
            if not node.plain_name.lower().startswith("test") if is_test_code else self._outlines.is_type(owner):
                yield Step(owner, "held", GUESS)
            return
        folder, name = os.path.split(os.path.splitext(node.path)[0])
        module = os.path.basename(folder) if name in ("__init__", "index", "mod") else name
        imports = re.compile(rf"\b(import|from|require|use|mod|include)\b.*\b{re.escape(module)}\b")
        for path in self._graph.mentioning(module):
            numbers = (
                number
                for number, line in enumerate(self._graph.text(path).split("\n"), 1)
                if imports.search(line[:500])
            )
            if number := next(numbers, 0):
                yield Step(Node(path, ""), "import", GUESS, number)
        yield from (Step(user, "fixture") for user in self._fixtures.users(node) or ())
