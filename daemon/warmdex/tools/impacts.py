"""What `impact` and `run_tests` share: from a call to its changes, what they reach, and the tests to run."""

from collections import defaultdict
from typing import NamedTuple

from warmdex.errors import WarmdexError
from warmdex.git import changes as git_changes
from warmdex.git import revisions
from warmdex.graph.graph import Graph
from warmdex.graph.values import Node
from warmdex.impact.analysis import Reach, analyse
from warmdex.impact.changes import Changes, Comparison
from warmdex.index import listing
from warmdex.testing.runner import Selected
from warmdex.tools.call import Call
from warmdex.tools.graphs import WorkTreePaths, query_graph

_MAX_UNSEEN = 5


class Findings(NamedTuple):
    reach: Reach
    tests: dict[str, list[Node]]  # every test, by file
    doubt: str  # why the tests that were reached may not be all; empty if nothing says so

    def selection(self, paths: WorkTreePaths) -> list[Selected]:
        """Nearest first. A file stands for its tests where all of them are wanted."""
        if self.doubt:
            return [Selected(paths.shown(path)) for path in self.tests if paths.is_visible(path)]
        reached = self.reach.tests
        by_file = defaultdict(list)
        for test in sorted(reached, key=lambda it: reached[it].distance):
            by_file[test.path].append(test)
        return [
            Selected(paths.shown(path), test.name.replace(".", "::"))
            for path, own in by_file.items()
            if paths.is_visible(path)
            # Within a file they keep their order, on which some suites rely.
            for test in ([Node(path, "")] if len(own) == len(self.tests[path]) else self.tests[path])
            if not test.name or test in reached
        ]


def is_in_git(call: Call) -> bool:
    location = call.grant.location
    return location.tree is not None and location.tree.root == location.top


def changes_since(call: Call, paths: WorkTreePaths, base: str) -> Changes:
    location = call.workspace.location
    if not location.tree or not is_in_git(call):
        raise WarmdexError(
            f"{location.root} is not in a git repository, so its changes are not known. Name `symbols` or `files`."
        )
    commit = revisions.starting_point(location.tree, base)
    call.files()  # for the barrier
    present = (location.prefix + path for path in listing.files(call.workspace, hidden=True))
    originals = {
        path.removeprefix(location.prefix): original
        for path, original in git_changes.since(location.tree, commit, present).items()
        if path.startswith(location.prefix)
    }

    def may_read(path: str) -> bool:
        try:
            return paths.named(paths.shown(path)) == path
        except WarmdexError:
            return False

    max_bytes = call.settings.index.max_file_bytes
    return Comparison(location.root, call.indexes.contents, max_bytes, may_read, call.check_cancelled).changes(
        originals
    )


def trace(call: Call, paths: WorkTreePaths, changes: Changes) -> Findings:
    def ask(graph: Graph) -> tuple[Reach, dict[str, list[Node]]]:
        reach = analyse(graph, changes)
        return reach, {path: tests for path in reach.suite.files if (tests := reach.suite.tests_in(path))}

    (reach, tests), _ = query_graph(call, ask)
    doubts = [
        f"{paths.shown(path) if paths.is_visible(path) else 'a hidden file'} ({why})"
        for path, why in list(reach.unseen.items())[:_MAX_UNSEEN]
    ]
    doubts += [f"{len(reach.unseen) - _MAX_UNSEEN} more files"] * (len(reach.unseen) > _MAX_UNSEEN)
    doubts += ["what there was no time to analyse"] * (reach.is_cut_short or call.is_partial)
    return Findings(reach, tests, ", ".join(doubts))
