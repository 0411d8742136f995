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
from warmdex.workspace.roles import Role, is_among_docs, role_of

# For each changed file, guesses fill the selection up to this share of all tests, within these bounds.
_GUESSED_SHARE = 0.3
_MIN_GUESSED = 20
_MAX_GUESSED = 300
_CANDIDATES_EACH = 2  # how many are sought for each that is taken
_STEP_COST = 0.5
# For each changed file, and not counting tests. A wider walk takes minutes and much memory, to find most of the suite.
_MAX_SURE_USERS = 1000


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
    unseen: dict[str, str]  # files whose effect is not known, with the reason
    counts: dict[str, int]  # of the tests in each test file
    users: dict[Node, Trail] = field(default_factory=dict)
    tests: dict[Node, Trail] = field(default_factory=dict)
    by_file: dict[str, list[Node]] = field(default_factory=dict)  # all the tests of the files that were reached
    has_weaker_guesses: bool = False  # whether some tests were passed over
    is_cut_short: bool = False  # whether sure chains may be missing
    has_unread_changes: bool = False  # whether a changed file has no definitions whose users could be sought

    @property
    def test_count(self) -> int:
        return sum(self.counts.values())


def analyse(graph: Graph, changes: Changes, naming_of: NamingOf) -> Reach:
    outlines = Outlines(graph)
    suite = Suite(graph, outlines, naming_of)
    users, mentions = Users(graph, outlines, suite), Mentions(graph, outlines, suite)
    reach = Reach(outlines, dict(changes.unseen), {path: suite.rough_count(path) for path in suite.files})
    quota = min(max(int(_GUESSED_SHARE * reach.test_count), _MIN_GUESSED), _MAX_GUESSED)
    by_file = defaultdict(list)
    for change in changes.definitions:
        by_file[change.node.path].append(change)
    walks = {}
    for path, own in by_file.items():
        document = graph.documents.get(path)
        if document.unparsed if document else not _only_deletes(own):
            reach.unseen[path] = "not parsed" if document else "not indexed"
        else:
            walks[path] = _Walk(own, users, suite, reach.users, graph.deadline)
    reach.has_unread_changes = bool(reach.unseen)

    # Sure chains have the first claim on the time.
    reach.is_cut_short = not all(walk.follow_sure_chains() for walk in walks.values()) or bool(graph.skipped)
    for path, walk in walks.items():
        if walk.is_too_wide:
            reach.unseen[path] = f"over {_MAX_SURE_USERS} definitions rest on it"
        else:
            reach.has_weaker_guesses |= not walk.follow_guesses(_CANDIDATES_EACH * quota)
        if not walk.tests:  # words rank tests, but do not show that any reaches the change
            needs_none = is_among_docs(path) or (_only_deletes(by_file[path]) and role_of(path) == Role.TEST)
            if not needs_none and not reach.is_cut_short:
                reach.unseen.setdefault(path, "no test is seen to reach it")
            continue
        for change in by_file[path]:
            for step in mentions.of(change.node):
                _keep_nearest(walk.tests, step.user, _start(change.node).onward(step))
        for test in (chosen := _choose(walk.tests, quota)):
            _keep_nearest(reach.tests, test, walk.tests[test])
        reach.has_weaker_guesses |= len(chosen) < len(walk.tests) or bool(graph.skipped)
    reach.by_file = {path: suite.tests_in(path) for path in {test.path for test in reach.tests}}
    reach.counts |= {path: len(own) for path, own in reach.by_file.items()}
    reach.has_weaker_guesses &= len(reach.tests) < reach.test_count
    return reach


class _Walk:
    """From the changes of one file. Each way to follow returns False if time or its quota ran out."""

    def __init__(
        self, changes: list[Change], users: Users, suite: Suite, met: dict[Node, Trail], deadline: float
    ) -> None:
        self.tests: dict[Node, Trail] = {}
        self.is_too_wide = False
        self._user_count = 0
        self._users = users
        self._suite = suite
        self._met = met
        self._deadline = deadline
        self._starts = {change.node: change for change in changes}
        self._seen: set[Node] = set()
        self._queued: dict[Node, Trail] = {}  # only a nearer trail is queued again, or guesses would flood the queue
        self._order = count()
        self._queue = [((False, 0.0), next(self._order), _start(node)) for node in self._starts]

    def follow_sure_chains(self) -> bool:
        while (trail := self._nearest()) and not trail.is_guess:
            if time.monotonic() > self._deadline:
                return False
            if self._user_count > _MAX_SURE_USERS:
                self.is_too_wide = True
                break
            self._visit(trail)
        return True

    def follow_guesses(self, enough: int) -> bool:
        while trail := self._nearest():
            if len(self.tests) >= enough or time.monotonic() > self._deadline:
                return False
            self._visit(trail)
        return True

    def _nearest(self) -> Trail | None:
        while self._queue and self._queue[0][2].step.user in self._seen:
            heapq.heappop(self._queue)
        return self._queue[0][2] if self._queue else None

    def _visit(self, trail: Trail) -> None:
        self._seen.add(node := trail.step.user)
        held = self._suite.tests_at(node)
        self._user_count += bool(trail.before and not held)
        for test in held:
            self.tests.setdefault(test, trail)
        if trail.step.line and not held and trail.before and not trail.before.is_guess:
            _keep_nearest(self._met, node, trail)
        if node in self._starts or (trail.step.how == "member" and trail.before and not trail.before.before):
            for step in self._users.in_unread_files(node):
                _keep_nearest(self._met, step.user, trail.onward(step))
        for step in self._users.of_change(self._starts[node]) if node in self._starts else self._users.of(node):
            if step.user not in self._seen and _keep_nearest(self._queued, step.user, onward := trail.onward(step)):
                heapq.heappush(self._queue, (onward.distance, next(self._order), onward))


def _choose(tests: dict[Node, Trail], quota: int) -> list[Node]:
    """Tests of one file tend to fail together, so each further one from a file is worth less."""
    taken: Counter[str] = Counter()
    costs = {}
    for test, trail in sorted(tests.items(), key=lambda it: it[1].distance):
        taken[test.path] += 1
        costs[test] = trail.is_guess, trail.cost + math.log2(taken[test.path])
    sure = sum(not trail.is_guess for trail in tests.values())
    return sorted(tests, key=costs.__getitem__)[: max(sure, quota)]


def _only_deletes(changes: list[Change]) -> bool:
    return all(change.state == "deleted" for change in changes)


def _start(node: Node) -> Trail:
    return Trail(False, 0, Step(node, ""), None)


def _keep_nearest(trails: dict[Node, Trail], node: Node, trail: Trail) -> bool:
    if is_nearer := node not in trails or trail.distance < trails[node].distance:
        trails[node] = trail
    return is_nearer
