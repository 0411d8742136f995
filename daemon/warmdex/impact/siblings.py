"""Finds other worktrees of the repository that have changed the same definitions, committed or not."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from warmdex.git import revisions
from warmdex.git.worktree import WorkTree
from warmdex.impact.versions import Version, read_source, version_of
from warmdex.sync.contents import Contents

Touched = Callable[[str, Version], Iterable[str]]  # given a path and its version, returns the names to compare


class Overlap(NamedTuple):
    tree: WorkTree
    name: str


class Siblings:
    """Compares files with those of sibling worktrees.

    Cheap checks come first: in most siblings a file equals this tree's copy or the default branch's.
    """

    def __init__(self, tree: WorkTree, contents: Contents, max_bytes: int, deadline: float) -> None:
        self.is_cut_short = False
        self._tree = tree
        self._max_bytes = max_bytes
        self._deadline = deadline
        self._version = cache(partial(version_of, contents))
        self._starts: dict[WorkTree, str] = {}

    def overlaps(self, paths: Collection[str], touched: Touched) -> Iterator[Overlap]:
        """Yield each definition that a sibling has changed too. Paths are relative to the work tree's root."""
        siblings, branches = self._tree.siblings(), self._tree.default_branches()
        wanted = (f"{branch}:{path}" for path in paths for branch in branches)
        defaults = revisions.blobs(self._tree, wanted, self._max_bytes) if siblings else {}
        for path in paths:
            if (mine := self._read(self._tree, path)) is None:
                continue
            known = [mine, *(defaults[it] for branch in branches if (it := f"{branch}:{path}") in defaults)]
            for sibling in siblings:
                if time.monotonic() > self._deadline:
                    self.is_cut_short = True
                    return
                theirs = self._read(sibling, path)
                if theirs is not None and theirs not in known and (theirs or known[1:]):
                    names = [name for name in touched(path, self._version(path, mine)) if name]
                    names = self._differing_names(path, theirs, known, names)
                    if names and (start := self._at_fork_point(sibling, path)) is not None:
                        yield from (
                            Overlap(sibling, name) for name in self._differing_names(path, theirs, [start], names)
                        )

    def _differing_names(self, path: str, theirs: bytes, others: list[bytes], names: list[str]) -> list[str]:
        """Return the names whose text in `theirs` differs from that in every one of `others`."""
        return [
            name
            for name in names
            if all(self._version(path, theirs).get(name) != self._version(path, it).get(name) for it in others)
        ]

    def _at_fork_point(self, sibling: WorkTree, path: str) -> bytes | None:
        """Return the file at the sibling's fork point, so that a sibling that is merely behind shows no change."""
        if sibling not in self._starts:
            self._starts[sibling] = revisions.fork_point(sibling, "HEAD", *revisions.mainlines(self._tree))
        if not (commit := self._starts[sibling]):
            return None
        return next(iter(revisions.blobs(sibling, [f"{commit}:{path}"], self._max_bytes).values()), b"")

    def _read(self, tree: WorkTree, path: str) -> bytes | None:
        data = read_source(tree.root, path, self._max_bytes)
        return None if not data and os.path.exists(f"{tree.git_dir}/info/sparse-checkout") else data
