"""From changed files to changed definitions."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from warmdex.git import revisions
from warmdex.git.changes import Original
from warmdex.git.worktree import WorkTree
from warmdex.graph.values import Node
from warmdex.impact.versions import TOP_LEVEL, Version, differing, has_grammar, version_of
from warmdex.index.contents import Contents
from warmdex.workspace import admission
from warmdex.workspace.roles import Role, role_of

MAX_FILES = 500

State = Literal["changed", "added", "deleted", "named"]


class Change(NamedTuple):
    node: Node
    state: State


@dataclass
class Changes:
    definitions: list[Change] = field(default_factory=list)
    unseen: dict[str, str] = field(default_factory=dict)  # files whose effect the graph cannot follow, with the reason
    versions: dict[str, Version] = field(default_factory=dict)  # of the changed source files, as they are now

    def add_opaque(self, path: str) -> None:
        """A file without definitions. Prose is taken to change no behaviour, unless it lies among the tests."""
        if has_grammar(path):
            self.unseen[path] = "not indexed"
        elif role_of(path) != Role.DOCS or role_of(f"{os.path.dirname(path)}/x.py") == Role.TEST:
            self.unseen[path] = "data, settings or build file"


class Comparison(NamedTuple):
    root: str
    contents: Contents
    max_bytes: int
    may_read: Callable[[str], bool]
    check_cancelled: Callable[[], None]

    def changes(self, originals: Mapping[str, Original]) -> Changes:
        found = Changes()
        sources = {path: it for path, it in originals.items() if has_grammar(path) and self.may_read(path)}
        before = self._blobs(list(sources.values())[:MAX_FILES])
        for path, original in originals.items():
            self.check_cancelled()
            if path in sources and len(found.versions) >= MAX_FILES:
                found.unseen[path] = f"past the limit of {MAX_FILES} changed files"
            elif path in sources and original.blob in before and (data := self._read(path)) is not None:
                old = version_of(self.contents, path, before[original.blob])
                new = found.versions[path] = version_of(self.contents, path, data)
                is_gone = not os.path.lexists(f"{self.root}/{path}")
                found.definitions += _compare(path, old, new, is_new=not original.blob, is_gone=is_gone)
            else:
                found.add_opaque(path)
        return found

    def _blobs(self, originals: Iterable[Original]) -> dict[str, bytes]:
        by_tree: dict[WorkTree, list[str]] = defaultdict(list)
        for tree, blob in originals:
            by_tree[tree] += [blob] * bool(blob)
        found = {"": b""}
        for tree, blobs in by_tree.items():
            found |= revisions.blobs(tree, blobs, self.max_bytes)
        return found

    def _read(self, path: str) -> bytes | None:
        try:
            return admission.read(f"{self.root}/{path}", self.max_bytes)[0]
        except FileNotFoundError:
            return b""
        except admission.SkippedError:
            return None


def _compare(path: str, old: Version, new: Version, *, is_new: bool, is_gone: bool) -> list[Change]:
    states: dict[str, State] = {
        name: "changed" if not name or (name in old and name in new) else "added" if name in new else "deleted"
        for name in differing(old, new)
    }
    if is_new or is_gone:
        states[TOP_LEVEL] = "added" if is_new else "deleted"
    return [Change(Node(path, name), state) for name, state in states.items()]
