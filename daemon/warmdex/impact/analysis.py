"""The walk from the changes to the tests, nearest first.

Every test with a sure chain is taken. Guesses, followed to their end, reach nearly every test of a typical project,
so of the tests that need one, only the likeliest are taken.
"""

import heapq
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from warmdex.graph.graph import Graph
from warmdex.graph.values import Node
from warmdex.impact.changes import Change, Changes
from warmdex.impact.mentions import Mentions
from warmdex.impact.outlines import Outlines
from warmdex.impact.suite import NamingOf, Suite
from warmdex.impact.users import Step, Users
from warmdex.workspace.roles import Role, role_of

# For each changed file, guesses fill the selection up to this share of all tests, or this number if that is more.
_GUESSED_SHARE = 0.3
_MIN_GUESSED = 20
_CANDIDATES_EACH = 2  # how many are sought for each that is taken
_STEP_COST = 0.5


class Trail(NamedTuple):
    """How a node was reached."""

    is_guess: bool
    cost: float
    step: Step
    before: "Trail | None"

    @property
    def distance(self) -> tuple[bool, float]:
        return self.is_guess, self.cost

    def onward(self, step: Step) -> "Trail":
        return Trail(self.is_guess or step.doubt > 0, self.cost + _STEP_COST + step.doubt, step, self)

    def steps(self) -> Iterator[Step]:
        """Back to the change."""
        trail: Trail | None = self
        while trail:
            yield trail.step
            trail = trail.before


@dataclass
class Reach:
    outlines: Outlines
    suite: dict[str, list[Node]]  # every test, by file
    unseen: dict[str, str]  # files whose effect is not known, with the reason
    users: dict[Node, Trail] = field(default_factory=dict)
    tests: dict[Node, Trail] = field(default_factory=dict)
    has_weaker_guesses: bool = False  # whether some tests were passed over
    is_cut_short: bool = False

    @property
    def test_count(self) -> int:
        return sum(map(len, self.suite.values()))


def analyse(graph: Graph, changes: Changes, naming_of: NamingOf) -> Reach:
    by_file = defaultdict(list)
    for change in changes.definitions:
        by_file[change.node.path].append(change)
    walker = _Walker(graph, dict(changes.unseen), naming_of)
    reach = walker.reach
    for path, own in by_file.items():
        document, only_deletes = graph.documents.get(path), all(change.state == "deleted" for change in own)
        if document.unparsed if document else not only_deletes:
            reach.unseen[path] = "not parsed" if document else "not indexed"
        elif not walker.walk(own) and not reach.is_cut_short:
            needs_no_test = role_of(path) == Role.DOCS or (only_deletes and role_of(path) == Role.TEST)
            if not needs_no_test:
                reach.unseen[path] = "no test is seen to reach it"
    return reach


class _Walker:
    def __init__(self, graph: Graph, unseen: dict[str, str], naming_of: NamingOf) -> None:
        outlines = Outlines(graph)
        self._deadline = graph.deadline
        self._suite = suite = Suite(graph, outlines, naming_of)
        self._users = Users(graph, outlines, suite)
        self._mentions = Mentions(graph, outlines, suite)
        self.reach = Reach(outlines, {path: own for path in suite.files if (own := suite.tests_in(path))}, unseen)
        self._quota = max(int(_GUESSED_SHARE * self.reach.test_count), _MIN_GUESSED)

    def walk(self, changes: list[Change]) -> bool:
        """Whether it found a test."""
        tests: dict[Node, Trail] = {}
        for trail in self._nearest_first(changes):
            if trail.is_guess and len(tests) >= _CANDIDATES_EACH * self._quota:
                self.reach.has_weaker_guesses = True
                break
            held = self._suite.tests_at(trail.step.user)
            for test in held:
                tests.setdefault(test, trail)
            if trail.step.line and not held and trail.before and not trail.before.is_guess:
                _keep_nearest(self.reach.users, trail.step.user, trail)
        if not tests:
            return False  # words rank tests, but do not show that any reaches the change
        for change in changes:
            for step in self._mentions.of(change.node):
                _keep_nearest(tests, step.user, _start(change.node).onward(step))
        for test in (chosen := self._choose(tests)):
            _keep_nearest(self.reach.tests, test, tests[test])
        self.reach.has_weaker_guesses |= len(chosen) < len(tests)
        return True

    def _nearest_first(self, changes: list[Change]) -> Iterator[Trail]:
        order, seen = count(), set[Node]()
        starts = {change.node: change for change in changes}
        queue = [((False, 0.0), next(order), _start(node)) for node in starts]
        while queue:
            trail = heapq.heappop(queue)[2]
            if (node := trail.step.user) in seen:
                continue
            seen.add(node)
            yield trail
            if time.monotonic() > self._deadline:
                self.reach.is_cut_short = True
                return
            for step in self._users.of_change(starts[node]) if node in starts else self._users.of(node):
                if step.user not in seen:
                    onward = trail.onward(step)
                    heapq.heappush(queue, (onward.distance, next(order), onward))

    def _choose(self, tests: dict[Node, Trail]) -> list[Node]:
        """Tests of one file tend to fail together, so each further one from a file is worth less."""
        taken: Counter[str] = Counter()
        costs = {}
        for test, trail in sorted(tests.items(), key=lambda it: it[1].distance):
            taken[test.path] += 1
            costs[test] = trail.is_guess, trail.cost + math.log2(taken[test.path])
        sure = sum(not trail.is_guess for trail in tests.values())
        return sorted(tests, key=costs.__getitem__)[: max(sure, self._quota)]


def _start(node: Node) -> Trail:
    return Trail(False, 0, Step(node, ""), None)


def _keep_nearest(trails: dict[Node, Trail], node: Node, trail: Trail) -> None:
    if node not in trails or trail.distance < trails[node].distance:
        trails[node] = trail
