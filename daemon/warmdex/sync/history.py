"""A workspace's recent commits, searchable by the words of their messages. They are read in the background."""

import logging
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from warmdex import background, stamps
from warmdex.errors import shortage
from warmdex.git import log
from warmdex.git.command import GitError
from warmdex.git.worktree import WorkTree
from warmdex.index.column import Array
from warmdex.index.postings import Postings
from warmdex.text import terms

_MAX_COMMITS = 4000
_MAX_FILES = 30  # a commit that changes more is a sweep, not a topic
_MESSAGE_LENGTH = 200  # the rest is mostly detail and trailers

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Commit:
    postings: bytes
    paths: tuple[str, ...]


class Commits:
    """A row of `postings` is a position in `members`."""

    def __init__(self, members: Sequence[Commit] = ()) -> None:
        self.members = members
        self.postings = Postings()
        self.postings.append((1, np.frombuffer(commit.postings, np.uint64)) for commit in members)
        self.lengths: Array = np.array([len(commit.postings) // 8 for commit in members])


# Worktrees and branches have most of their commits in common, and each is read once.
_commits: WeakValueDictionary[tuple[str, str], Commit] = WeakValueDictionary()
_lists: WeakValueDictionary[tuple[str, str, int], Commits] = WeakValueDictionary()


class History:
    def __init__(self, tree: WorkTree | None) -> None:
        self._tree = tree
        self._commits = Commits()
        self._head: stamps.Watched | None = None  # the files that name the checked-out commit, as of `_commits`
        self._reader = background.Task(f"Reading the history of {tree.root if tree else ''}", self._read)
        self._reading_since = 0.0

    @property
    def problem(self) -> str:
        return self._reader.problem

    def refresh(self) -> None:
        """Starts to read in the background, if the checked-out commit has changed."""
        if self._is_outdated():
            if self._reader.is_idle:
                self._reading_since = time.monotonic()
            self._reader.retry_now()

    def current(self, patience: float, timeout: float) -> Commits | None:
        """Returns the commits, or None if reading them has failed or takes over `timeout`.

        `patience` is a second limit. It counts from the start of the reading, so that calls do not each wait in vain.
        """
        self.refresh()
        is_read = self._reader.wait(min(timeout, self._reading_since + patience - time.monotonic()))
        return self._commits if is_read or not self._is_outdated() else None

    def close(self) -> None:
        self._reader.stop()

    def _is_outdated(self) -> bool:
        return self._tree is not None and (self._head is None or self._head.changed())

    def _read(self) -> None:
        if self._tree is None or not self._is_outdated():
            return
        head = stamps.Watched(*log.head_files(self._tree))
        try:
            self._commits = _commits_of(self._tree)
        except (GitError, OSError) as error:
            if shortage(error):
                raise
            logger.warning("Ranking without git history: %s", error)  # a retry would fail in the same way
            self._commits = Commits()
        self._head = head


def _commits_of(tree: WorkTree) -> Commits:
    if not (ids := log.recent(tree, _MAX_COMMITS)):
        return Commits()
    if known := _lists.get(key := (tree.common_dir, ids[0], len(ids))):
        return known
    members = {name: commit for name in ids if (commit := _commits.get((tree.common_dir, name)))}
    for name, change in log.changes(tree, [name for name in ids if name not in members]).items():
        _commits[tree.common_dir, name] = members[name] = _commit(change)
    _lists[key] = commits = Commits([members[name] for name in ids if name in members])
    return commits


def _commit(change: log.Change) -> Commit:
    if len(change.paths) > _MAX_FILES:
        return Commit(b"", ())
    postings = np.array([term | 1 for term in terms.of_text(change.message[:_MESSAGE_LENGTH])], np.uint64)
    return Commit(postings.tobytes(), tuple(map(sys.intern, change.paths)))
