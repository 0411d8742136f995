"""One call's access to files and their facts. All reads go through here, so each result knows what it depends on."""

from collections.abc import Callable, Collection, Hashable
from typing import TypeVar

from cachetools import FIFOCache

from warmdex.graph.cache import ANY_FILE, FileResults, GraphCache, Memo
from warmdex.model.facts import NONE, Facts, Scope
from warmdex.model.values import Body, Node
from warmdex.text import encoding

Result = TypeVar("Result")
Part = TypeVar("Part", bound=Hashable)

_MAX_DEPTH = 40
_MAX_MEMOS = 4_000
_MAX_SCOPES = 500
_MAX_FILES_READ = 200  # a result that read more is taken to depend on every file, which takes less memory


class TooDeepError(Exception):
    """A result depends on too long a chain of others."""


class CycleError(TooDeepError):
    """A result depends on itself, or on another that does.

    Unlike a chain that is too long, this is the same however deep the caller is. So it is safe to catch it and cache a
    fallback.
    """


class _CycleFound(Exception):  # noqa: N818
    """Unwinds the computations of a cycle, back to the first of them."""

    def __init__(self, keys: list[Hashable]) -> None:
        self.keys = keys


_CYCLIC = object()  # cached in place of a result


class FileChangedError(Exception):
    """The file in `args` no longer has the content that the snapshot knows."""


class Project:
    def __init__(self, cache: GraphCache) -> None:
        self.paths: Collection[str] = cache.documents
        self._cache = cache
        self._scopes: FIFOCache[tuple[str, int], Scope] = FIFOCache(_MAX_SCOPES)
        self._read: set[str] = set()
        self._in_progress: list[Hashable] = []
        self._deepest = 0

    def facts(self, path: str) -> Facts:
        self._read.add(path)
        if facts := self._cache.facts.get(path, self._cache.documents[path]):
            return facts
        raise FileChangedError(path)

    def scope(self, path: str, number: int) -> Scope:
        self._read.add(path)
        try:
            return self._scopes[path, number]
        except KeyError:
            scope = self._scopes[path, number] = self.facts(path).scope(number)
            return scope

    def bodies(self, node: Node) -> list[Body]:
        """The scopes of a function or a type; one for each overload."""
        if not node.name or node.path not in self.paths:
            return []
        symbols = self.facts(node.path).definitions
        return [Body(node.path, it.body) for it in symbols if it.name == node.name and it.body != NONE]

    def text(self, path: str) -> str:
        """The content of any file in `paths`, such as a build's settings."""
        self._read.add(path)
        if (data := self._cache.workspace.read(path, self._cache.documents[path])) is None:
            raise FileChangedError(path)
        return encoding.readable(data)

    def mentioning(self, name: str) -> list[str]:
        self._read.add(ANY_FILE)
        return self._cache.mentioning(name)

    def defining(self, name: str) -> list[str]:
        self._read.add(ANY_FILE)
        return self._cache.defining(name)

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Returns what `compute` does, cached for the snapshot. Raises `CycleError` for each key of a cycle.

        A cache hit is charged its original depth, so the limit does not depend on what is cached.
        """
        result: Result
        result, read, height = self._cache.memos.get(key) or self._compute(key, compute)
        self._read.update(read)
        self._note_depth(len(self._in_progress) + height)
        if result is _CYCLIC:
            raise CycleError
        return result

    def _compute(self, key: Hashable, compute: Callable[[], object]) -> Memo:
        if key in self._in_progress:
            raise _CycleFound(self._in_progress[self._in_progress.index(key) :])
        depth = len(self._in_progress)
        self._note_depth(depth + 1)
        outer_read, outer_deepest = self._read, self._deepest
        self._in_progress.append(key)
        self._read, self._deepest = set(), depth + 1
        try:
            try:
                result, keys = compute(), [key]
            except _CycleFound as cycle:
                if cycle.keys[0] != key:
                    raise
                result, keys = _CYCLIC, cycle.keys
            if len(self._read) > _MAX_FILES_READ:
                self._read = {ANY_FILE}
            memo = result, tuple(self._read), self._deepest - depth
            memos = self._cache.memos
            if len(memos) > _MAX_MEMOS:
                memos.clear()
            if len(keys) > 1:
                memos.update(dict.fromkeys(keys, memo))
            return memos.setdefault(key, memo)  # another call may have found meanwhile that it is part of a cycle
        finally:
            self._in_progress.pop()
            outer_read.update(self._read)
            self._read, self._deepest = outer_read, max(outer_deepest, self._deepest)

    def keep(self, by_file: dict[str, FileResults], path: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Returns what `compute` says about a file, cached until a file that it read changes. Calls must not nest."""
        kept = by_file.get(path) or by_file.setdefault(path, FileResults({path}))
        if key not in kept.results:
            self._read = set()
            computed = compute()
            kept.rests_on.update(self._read)
            kept.results[key] = computed
        result: Result = kept.results[key]
        return result

    def share(self, value: Part) -> Part:
        """Interns a part of a link, so that equal parts take memory once."""
        shared: Part = self._cache.link_parts.setdefault(value, value)
        return shared

    def of_layout(self, build: Callable[[Collection[str]], Result]) -> Result:
        """Returns what `build` makes of the paths, cached until a file is added or removed."""
        if build not in self._cache.by_layout:
            self._cache.by_layout[build] = build(self.paths)
        result: Result = self._cache.by_layout[build]
        return result

    def _note_depth(self, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise TooDeepError
        self._deepest = max(self._deepest, depth)
