"""One call's reading of a snapshot. All reading goes through here, so each result knows the files that it rests on."""

from collections.abc import Callable, Collection, Hashable
from typing import TypeVar

from warmdex.graph.snapshot import ANY_FILE, FileResults, Snapshot
from warmdex.parsing.facts.model import Facts, Scope
from warmdex.text import encoding

Result = TypeVar("Result")
Part = TypeVar("Part", bound=Hashable)

_MAX_DEPTH = 40
_MAX_MEMOS = 4_000
_MAX_SCOPES = 500


class TooDeepError(Exception):
    """A result rests on too long a chain of others, as it does in any cycle."""


class FileChangedError(Exception):
    """The file in `args` no longer has the content that the snapshot knows."""


class Project:
    def __init__(self, snapshot: Snapshot) -> None:
        self.paths: Collection[str] = snapshot.documents.keys()
        self._snapshot = snapshot
        self._scopes: dict[tuple[str, int], Scope] = {}
        self._read: set[str] = set()
        self._depth = self._deepest = 0

    def facts(self, path: str) -> Facts:
        self._read.add(path)
        if facts := self._snapshot.library.get(path, self._snapshot.documents[path]):
            return facts
        raise FileChangedError(path)

    def scope(self, path: str, number: int) -> Scope:
        self._read.add(path)
        if (scope := self._scopes.get((path, number))) is None:
            if len(self._scopes) > _MAX_SCOPES:
                self._scopes.clear()
            scope = self._scopes[path, number] = self.facts(path).scope(number)
        return scope

    def text(self, path: str) -> str:
        """Of any file in `paths`, such as a build's settings."""
        self._read.add(path)
        if (data := self._snapshot.workspace.read(path, self._snapshot.documents[path])) is None:
            raise FileChangedError(path)
        return encoding.readable(data)

    def mentioning(self, name: str) -> list[str]:
        self._read.add(ANY_FILE)
        return self._snapshot.mentioning(name)

    def defining(self, name: str) -> list[str]:
        self._read.add(ANY_FILE)
        return self._snapshot.defining(name)

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Computes once a snapshot. A memo counts as deep as its making was, so it fails just where that would."""
        memos = self._snapshot.memos
        result: Result
        if memo := memos.get(key):
            result, read, height = memo
            self._read.update(read)
            self._reach(self._depth + height)
            return result
        self._reach(self._depth + 1)
        outer_read, outer_deepest = self._read, self._deepest
        self._depth += 1
        self._read, self._deepest = set(), self._depth
        try:
            result = compute()
            if len(memos) > _MAX_MEMOS:
                memos.clear()
            memos[key] = result, tuple(self._read), self._deepest - self._depth + 1
            return result
        finally:
            self._depth -= 1
            outer_read.update(self._read)
            self._read, self._deepest = outer_read, max(outer_deepest, self._deepest)

    def keep(self, by_file: dict[str, FileResults], path: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        """A result about one file, kept until a file that it rests on changes. These do not nest."""
        kept = by_file.get(path) or by_file.setdefault(path, FileResults({path}))
        if key not in kept.results:
            self._read = set()
            computed = compute()
            kept.rests_on.update(self._read)
            kept.results[key] = computed
        result: Result = kept.results[key]
        return result

    def share(self, value: Part) -> Part:
        """One copy of it for all links."""
        shared: Part = self._snapshot.link_parts.setdefault(value, value)
        return shared

    def of_layout(self, build: Callable[[Collection[str]], Result]) -> Result:
        """What `build` makes of the paths, kept until a file is added or removed."""
        if build not in self._snapshot.by_layout:
            self._snapshot.by_layout[build] = build(self.paths)
        result: Result = self._snapshot.by_layout[build]
        return result

    def _reach(self, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise TooDeepError
        self._deepest = max(self._deepest, depth)
