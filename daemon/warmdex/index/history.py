"""A workspace's recent commits, searchable by the words of their messages. They are read aside, and kept in memory."""

import logging
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from warmdex import stamps
from warmdex.errors import WarmdexError
from warmdex.git import log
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
        """Starts to read at once, beside the first indexing."""
        self._tree = tree
        self._commits = Commits()
        self._head: stamps.Watched | None = None
        self._lock = threading.Lock()
        self._reader: threading.Thread | None = None
        self._reading_since = 0.0
        self._refresh()

    def current(self, patience: float) -> Commits | None:
        """Nothing if a reading takes longer than `patience`, counted from its start: calls do not each wait in vain."""
        for _ in range(2):  # one that was under way may have begun before the latest commit
            if not (reader := self._refresh()):
                break
            reader.join(self._reading_since + patience - time.monotonic())
            if reader.is_alive():
                return None
        return self._commits

    def _refresh(self) -> threading.Thread | None:
        """Starts to read if the checked-out commit is another. Returns the thread that is reading, if any."""
        with self._lock:
            if self._tree and self._reader is None and (self._head is None or self._head.changed()):
                head = stamps.Watched(*log.head_files(self._tree))
                reader = threading.Thread(target=self._read, args=[self._tree], name="history", daemon=True)
                reader.start()
                self._head, self._reader, self._reading_since = head, reader, time.monotonic()
            return self._reader

    def _read(self, tree: WorkTree) -> None:
        try:
            self._commits = _commits_of(tree)
        except (WarmdexError, OSError) as error:
            logger.warning("Ranking without git history: %s", error)
            self._commits = Commits()
        finally:
            with self._lock:
                self._reader = None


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
