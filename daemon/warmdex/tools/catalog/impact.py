"""`impact`, and the plain list of test ids that `warmdex impact --tests` prints."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Annotated

from msgspec import Meta

from warmdex.errors import WarmdexError
from warmdex.impact.analysis import Chain, Reach
from warmdex.impact.changes import MAX_FILES, Change, Changes
from warmdex.impact.versions import Version
from warmdex.languages.registry import traits_of
from warmdex.model.values import Node
from warmdex.testing.runner import Selected
from warmdex.tools import change_analysis, parallel_work, reply
from warmdex.tools.base import MAX_PATH_LENGTH, Offset, Tool
from warmdex.tools.call import Call
from warmdex.tools.catalog.nodes import ambiguous, look_up, node_of, undefined
from warmdex.tools.change_analysis import Findings
from warmdex.tools.graphs import WorkTreePaths
from warmdex.tools.reply import Reply, quoted
from warmdex.workspace.roles import has_grammar

_Names = Annotated[tuple[Annotated[str, Meta(max_length=MAX_PATH_LENGTH)], ...], Meta(max_length=500)]

_PAGE = 80
_SHOWN_BEFORE_TESTS = 20  # how many changes and users come before the tests, so that all three are on the first page
_MAX_CHAIN = 8
_SIBLINGS_DEADLINE_S = 5


class Impact(Tool, kw_only=True, frozen=True):
    """What a change reaches: the changed definitions, their users and the tests to run. Prefer this to guessing what
    may break. By default, the uncommitted changes.
    """

    tool_name = "impact"
    is_core = True

    symbols: _Names = ()
    files: _Names = ()
    base: Annotated[str, Meta(max_length=500, description="A git revision")] = ""
    offset: Offset = 0

    def run(self, call: Call) -> Reply:
        paths = WorkTreePaths(call)
        is_named = bool(self.symbols or self.files)
        changes = (
            change_analysis.changes_since(call, paths, self.base.strip()) if self.base or not is_named else Changes()
        )
        if refusal := self._add_named(call, paths, changes):
            return refusal
        if not changes.definitions and not changes.untraced:
            since = quoted(self.base) if self.base else "the last commit"
            verdict = "These files hold no code." if is_named else f"No code has changed since {since}."
            return Reply([f"{verdict} Name other `symbols` or `files`, or an earlier `base`."], found=False)
        return self.present(call, paths, changes, change_analysis.trace(call, paths, changes))

    def present(self, call: Call, paths: WorkTreePaths, changes: Changes, findings: Findings) -> Reply:
        reach = findings.reach
        changed = [partial(_change, paths, reach, it) for it in changes.definitions]
        users = [partial(_user, paths, it) for _, it in _nearest_first(paths, reach.users)]
        tests = [partial(_test, paths, reach, *it) for it in _nearest_first(paths, reach.tests)]
        total = reach.test_count
        if users or (call.is_complete and not reach.has_unanalysed_files):
            head = [f"{len(changed)} definition(s) reach {len(users)} user(s) and {len(tests)} of {total} test(s)."]
        else:
            head = [f"{len(changed)} definition(s) reach {len(tests)} of {total} test(s). Their users are not known."]
        if findings.uncertainty:
            head.append(f"Cannot see the effect of: {findings.uncertainty}. Any test may be affected.")
        elif reach.has_omitted_guesses:
            head.append(change_analysis.GUESSES_LEFT_OUT)
        head += _parallel_work(call, changes)
        sections = {
            "Definitions:": changed[:_SHOWN_BEFORE_TESTS],
            "Users, nearest first (? marks a step that is not sure):": users[:_SHOWN_BEFORE_TESTS],
            "Tests, nearest first:": tests,
            "More definitions:": changed[_SHOWN_BEFORE_TESTS:],
            "More users:": users[_SHOWN_BEFORE_TESTS:],
        }
        count = sum(map(len, sections.values()))
        return Reply(head, _page(sections, self.offset), count, self.offset, "entries")

    def _add_named(self, call: Call, paths: WorkTreePaths, changes: Changes) -> Reply | None:
        """Add the `symbols` and `files` arguments to `changes`. Returns a reply if a name is unknown or ambiguous."""
        nodes = []
        for given in self.symbols:
            found = look_up(call, paths, given, "")
            if not found.page:
                return undefined(call, paths, given, "", found)
            if len(found.page) > 1:
                answer = ambiguous(paths, given, found, slice(self.offset, self.offset + _PAGE), "as path:name")
                answer.found = False
                return answer
            nodes.append(node_of(found.page[0]))
        for path in [path for given in self.files for path in _expand_to_files(call, paths, given)]:
            if has_grammar(path):
                nodes.append(Node(path, ""))
            else:
                changes.add_untraced(path)
        known = {change.node for change in changes.definitions}
        changes.definitions += [Change(node, "named") for node in dict.fromkeys(nodes) if node not in known]
        return None


class ImpactTests(Impact, kw_only=True, frozen=True):
    """Lists test ids for the CLI, each after a tab. The list is never cut, since a pipe cannot ask for the rest."""

    tool_name = "impact --tests"

    def present(self, call: Call, paths: WorkTreePaths, changes: Changes, findings: Findings) -> Reply:
        call.tokens = sys.maxsize
        ids = [f"\t{it}" for it in dict.fromkeys(map(_id, findings.selection(paths)))]
        head = []
        if findings.uncertainty:
            head.append(f"Listing every test file. Cannot see the effect of: {findings.uncertainty}.")
        elif findings.reach.has_omitted_guesses:
            head.append(change_analysis.GUESSES_LEFT_OUT)
        return Reply([*head, *ids], found=bool(ids))


def _id(test: Selected) -> str:
    """Return the argument that makes a test runner run this test.

    For Go that is the package's folder: given a file, Go would compile it without the rest of its package. The folder
    starts with `./`, or Go would take it for an import path.
    """
    if not traits_of(test.path).tests.run_by_folder:
        return str(test.as_argument())
    folder = os.path.dirname(test.path) or "."
    return folder if folder.partition("/")[0] in (".", "..") else f"./{folder}"


def _expand_to_files(call: Call, paths: WorkTreePaths, given: str) -> list[str]:
    path = paths.named(given)
    if os.path.isfile(f"{call.workspace.location.root}/{path}"):
        return [path]
    inside = [it for it in call.files() if path == "." or it.startswith(f"{path}/")]
    if not inside:
        raise WarmdexError(f"File not found: {given}. Name files or folders that exist, relative to the workspace.")
    if len(inside) > MAX_FILES:
        raise WarmdexError(f"{given} holds {len(inside)} files, and the limit is {MAX_FILES}. Name a smaller folder.")
    return inside


def _parallel_work(call: Call, changes: Changes) -> list[str]:
    by_file = defaultdict(list)
    for change in changes.definitions:
        by_file[call.workspace.location.prefix + change.node.path].append(change)

    def touched(path: str, version: Version) -> Iterable[str]:
        is_whole = any(state == "named" and not node.name for node, state in by_file[path])
        return version if is_whole else [change.node.name for change in by_file[path]]

    return parallel_work.notice(call, by_file, touched, _SIBLINGS_DEADLINE_S)


def _nearest_first(paths: WorkTreePaths, chains: Mapping[Node, Chain]) -> list[tuple[Node, Chain]]:
    visible = ((node, chain) for node, chain in chains.items() if paths.is_visible(node.path))
    return sorted(visible, key=lambda it: (it[1].distance, it[0].path, it[1].step.line, it[0].name))


def _page(sections: Mapping[str, list[partial[str]]], offset: int) -> Iterator[str]:
    entries: list[tuple[str, Callable[[], str]]] = [(title, it) for title, own in sections.items() for it in own]
    shown = ""
    for title, write in entries[offset : offset + _PAGE]:
        yield write() if title == shown else f"{title}\n{write()}"
        shown = title


def _change(paths: WorkTreePaths, reach: Reach, change: Change) -> str:
    node, state = change
    path = paths.shown(node.path)
    if definition := reach.outlines.definition(node):
        place = reply.location(path, definition.start_line, definition.end_line, definition)
    else:
        place = f"{path} {node.name[:200] or ('top-level code' if state == 'changed' else 'file')}"
    return place if state == "named" else f"{place} ({state})"


def _user(paths: WorkTreePaths, chain: Chain) -> str:
    user, kind, _, line = chain.step
    inside = f" in {user.name[:200]}" if user.name else ""
    return f"{paths.shown(user.path)}:{line} {kind}{inside}\n{_chain(paths, chain)}"


def _test(paths: WorkTreePaths, reach: Reach, test: Node, chain: Chain) -> str:
    definition = reach.outlines.definition(test)
    line = definition.name_line if definition else chain.step.line if chain.step.user.path == test.path else 0
    return f"{paths.shown(test.path)}:{line or 1} test {test.name[:200]}".rstrip() + f"\n{_chain(paths, chain)}"


def _chain(paths: WorkTreePaths, chain: Chain) -> str:
    parts = []
    for user, kind, penalty, line in chain.steps():
        name = (user.name[:200] or paths.shown(user.path)) if paths.is_visible(user.path) else "(hidden)"
        label = "" if line else f"-{kind}"
        arrow = "-?>" if penalty > 0 else "->"
        parts.append(f"{name} {label}{arrow}" if kind else name)
    if len(parts) > _MAX_CHAIN:
        parts[_MAX_CHAIN // 2 : -_MAX_CHAIN // 2] = [f"({len(parts) - _MAX_CHAIN} more) ->"]
    return "  " + (" ".join(parts) if chain.previous else "is itself among the definitions")
