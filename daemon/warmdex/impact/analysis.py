"""The walk from the changes to the tests, nearest first."""

import heapq
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from warmdex.graph.graph import Graph
from warmdex.graph.values import Node
from warmdex.impact.changes import Change, Changes
from warmdex.impact.outlines import Outlines
from warmdex.impact.suite import Suite
from warmdex.impact.users import Step, Users
from warmdex.workspace.roles import Role, role_of


class Trail(NamedTuple):
    """How a node was reached."""

    guesses: int
    length: int
    step: Step
    before: "Trail | None"

    @property
    def distance(self) -> tuple[int, int]:
        return self.guesses, self.length

    def steps(self) -> Iterator[Step]:
        """Back to the change."""
        trail: Trail | None = self
        while trail:
            yield trail.step
            trail = trail.before


@dataclass
class Reach:
    outlines: Outlines
    suite: Suite
    unseen: dict[str, str]  # files whose effect is not known, with the reason
    users: dict[Node, Trail] = field(default_factory=dict)
    tests: dict[Node, Trail] = field(default_factory=dict)
    is_cut_short: bool = False


def analyse(graph: Graph, changes: Changes) -> Reach:
    outlines = Outlines(graph)
    reach = Reach(outlines, Suite(graph, outlines), dict(changes.unseen))
    users = Users(graph, outlines, reach.suite)
    by_file: dict[str, list[Change]] = {}
    for change in changes.definitions:
        by_file.setdefault(change.node.path, []).append(change)
    for path, own in by_file.items():
        document = graph.documents.get(path)
        if document.unparsed if document else any(change.state != "deleted" for change in own):
            reach.unseen[path] = "not parsed" if document else "not indexed"
        elif not _walk(graph, users, own, reach) and role_of(path) != Role.DOCS and not reach.is_cut_short:
            reach.unseen[path] = "no test is seen to reach it"
    return reach


def _walk(graph: Graph, users: Users, changes: list[Change], reach: Reach) -> bool:
    """Whether it found a test."""
    order, seen, has_test = count(), set[Node](), False
    starts = {change.node: change for change in changes}
    queue = [((0, 0), next(order), Trail(0, 0, Step(node, ""), None)) for node in starts]
    while queue:
        if time.monotonic() > graph.deadline:
            reach.is_cut_short = True
            break
        trail = heapq.heappop(queue)[2]
        if (node := trail.step.user) in seen:
            continue
        seen.add(node)
        tests = reach.suite.tests_at(node)
        has_test |= bool(tests)
        for test in tests:
            _keep_nearest(reach.tests, test, trail)
        if trail.step.line and not tests:
            _keep_nearest(reach.users, node, trail)
        for step in users.of_change(starts[node]) if node in starts else users.of(node):
            if step.user not in seen:
                onward = Trail(trail.guesses + (not step.is_sure), trail.length + 1, step, trail)
                heapq.heappush(queue, (onward.distance, next(order), onward))
    return has_test


def _keep_nearest(trails: dict[Node, Trail], node: Node, trail: Trail) -> None:
    if node not in trails or trail.distance < trails[node].distance:
        trails[node] = trail
