"""Access to files and their facts. All reads go through here, so each result knows what it depends on."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np
from msgspec.structs import replace

from warmdex.graph import reads
from warmdex.graph.reads import Read
from warmdex.index.arrays import Array
from warmdex.model.facts import NONE, Facts, Scope
from warmdex.model.packed_map import PackedMap
from warmdex.model.values import Body, Node
from warmdex.text import terms

Result = TypeVar("Result")

_MAX_DEPTH = 40
_MAX_FILES = 300
_MAX_SCOPES = 3000
_MAX_UNHASHED_READS = 30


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


class Files(Protocol):
    """One snapshot. `facts_of` and `text_of` may raise `FileChangedError`."""

    @property
    def paths(self) -> Collection[str]: ...

    def facts_of(self, path: str) -> Facts: ...

    def text_of(self, path: str) -> str: ...

    def mentioning(self, name: str) -> list[str]: ...

    def defining(self, name: str) -> list[str]: ...

    def extending(self, name: str) -> list[str]: ...


@dataclass(slots=True, eq=False)
class _Memo:
    result: Any
    read: tuple[Read, ...]  # among them the memos that it used
    height: int  # the depth of its computation
    hashed: Array | None = None  # the keys of reads that were taken out of `read`

    def hash_reads(self) -> None:
        """Spares each user the work. A Ruby module that a thousand files reopen is read by all of them."""
        self.hashed = _keys_of(it for it in self.read if type(it) is not _Memo)
        self.read = tuple(it for it in self.read if type(it) is _Memo)


def _keys_of(found: Iterable[Read]) -> Array:
    return reads.keys_of(reads.layout(reads.name_of(it)) if callable(it) else it for it in found)


@dataclass
class Memos:
    """The results that all readers of one snapshot share."""

    limit: int
    results: dict[Hashable, _Memo] = field(default_factory=dict)
    layouts: dict[Callable[..., object], Any] = field(default_factory=dict)  # what follows from the paths alone


@dataclass(slots=True)
class _Log:
    read: set[Read]  # by the computation under way


@dataclass(slots=True)
class _LoggedMap:
    """Stands in for a part of a file's facts, so that no module system can read it unnoticed."""

    _packed: PackedMap
    _log: _Log
    _read: Read

    def get(self, key: object) -> bytes:
        self._log.read.add(self._read)
        return self._packed.get(key)

    def items(self) -> list[tuple[str, bytes]]:
        self._log.read.add(self._read)
        return self._packed.items()

    def __iter__(self) -> Iterator[str]:
        self._log.read.add(self._read)
        return iter(self._packed)


@dataclass(slots=True)
class _LoggedPaths(Collection[str]):
    _paths: Collection[str]
    _log: _Log

    def __contains__(self, path: object) -> bool:
        self._log.read.add(reads.presence(path))
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        self._log.read.add(reads.ANY_PATH)
        return iter(self._paths)

    def __len__(self) -> int:
        self._log.read.add(reads.ANY_PATH)
        return len(self._paths)


class Project:
    """For one thread: a call, or a batch of files that are resolved together."""

    def __init__(self, files: Files, memos: Memos) -> None:
        self.memos = memos
        self._files = files
        self._log = _Log(set())
        self.paths: Collection[str] = _LoggedPaths(files.paths, self._log)
        self._facts: dict[str, tuple[Facts, Facts]] = {}  # with the stand-ins, and as they are
        self._scopes: dict[tuple[str, int], Scope] = {}
        self._bodies: dict[str, dict[str, list[Body]]] = {}
        self._in_progress: list[Hashable] = []
        self._deepest = 0

    def facts(self, path: str) -> Facts:
        self._log.read.add(path)  # as `reads.header`, without the call
        return (self._facts.get(path) or self._load(path))[0]

    def scope(self, path: str, number: int) -> Scope:
        key, read = (path, number), self._log.read
        read.add(path)
        read.add(key)  # as `reads.scope`
        if (scope := self._scopes.get(key)) is None:
            if len(self._scopes) > _MAX_SCOPES:
                self._scopes.clear()
            scope = self._scopes[key] = (self._facts.get(path) or self._load(path))[1].scope(number)
        return scope

    def bodies(self, node: Node) -> list[Body]:
        """The scopes of a function or a type; one for each overload."""
        if not node.name or node.path not in self.paths:
            return []
        facts = self.facts(node.path)
        if (by_name := self._bodies.get(node.path)) is None:
            by_name = self._bodies[node.path] = {}
            for symbol in facts.definitions:
                if symbol.body != NONE:
                    by_name.setdefault(symbol.name, []).append(Body(node.path, symbol.body))
        return list(by_name.get(node.name, ()))

    def text(self, path: str) -> str:
        """The content of any file in `paths`, such as a build's settings."""
        self._log.read.add(reads.content(path))
        return self._files.text_of(path)

    def mentioning(self, name: str) -> list[str]:
        term = terms.of_name(name)
        self._log.read.update((reads.ANY_TERM, reads.ANY_EDIT if term is None else reads.term(term)))
        return self._files.mentioning(name)

    def defining(self, name: str) -> list[str]:
        self._log.read.update((reads.ANY_TERM, reads.term(terms.symbol(name))))
        return self._files.defining(name)

    def extending(self, name: str) -> list[str]:
        paths = self._files.extending(name)
        self._log.read.update((reads.ANY_EXTENSION, reads.extension(name), *map(reads.header, paths)))
        return paths

    def of_layout(self, build: Callable[[Collection[str]], Result]) -> Result:
        """Returns what `build` makes of the paths, cached until a file is added or removed."""
        self._log.read.add(build)  # `take_reads` names it
        layouts = self.memos.layouts
        if build not in layouts:
            layouts[build] = build(self._files.paths)
        result: Result = layouts[build]
        return result

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Returns what `compute` does, cached for the snapshot. Raises `CycleError` for each key of a cycle.

        A cache hit is charged its original depth, so the limit does not depend on what is cached.
        """
        memo = self.memos.results.get(key) or self._compute(key, compute)
        self._log.read.add(memo)
        if (depth := len(self._in_progress) + memo.height) > self._deepest:
            if depth > _MAX_DEPTH:
                raise TooDeepError
            self._deepest = depth
        result: Result = memo.result
        if result is _CYCLIC:
            raise CycleError
        return result

    def take_reads(self) -> Array:
        """Returns the keys of all that was read since the last call, also for the cached results that were used."""
        found, self._log.read = self._log.read, set()
        pending, hashed = [it for it in found if type(it) is _Memo], []
        for memo in pending:
            if len(memo.read) > _MAX_UNHASHED_READS and memo.hashed is None:
                memo.hash_reads()
            if memo.hashed is not None:
                hashed.append(memo.hashed)
            for read in memo.read:
                if read not in found:
                    found.add(read)
                    if type(read) is _Memo:
                        pending.append(read)
        found.difference_update(pending)
        return np.unique(np.concatenate([_keys_of(found), *hashed]))

    def unload(self) -> None:
        """Frees what it has decoded. A resolver's parts refer to each other, so it outlasts its call."""
        self._log.read.clear()
        self._facts, self._scopes, self._bodies = {}, {}, {}

    def _load(self, path: str) -> tuple[Facts, Facts]:
        facts = self._files.facts_of(path)
        parts = (it for it in facts.__struct_fields__ if isinstance(getattr(facts, it), PackedMap))
        logged = replace(facts, **{it: _LoggedMap(getattr(facts, it), self._log, reads.content(path)) for it in parts})
        if len(self._facts) > _MAX_FILES:
            self._facts.clear()
            self._bodies.clear()
        self._facts[path] = logged, facts
        return logged, facts

    def _compute(self, key: Hashable, compute: Callable[[], object]) -> _Memo:
        in_progress, log = self._in_progress, self._log
        if key in in_progress:
            raise _CycleFound(in_progress[in_progress.index(key) :])
        depth = len(in_progress)
        if depth >= _MAX_DEPTH:
            raise TooDeepError
        outer_read, outer_deepest = log.read, self._deepest
        in_progress.append(key)
        log.read, self._deepest = set(), depth + 1
        try:
            try:
                result, keys = compute(), [key]
            except _CycleFound as cycle:
                if cycle.keys[0] != key:
                    raise
                result, keys = _CYCLIC, cycle.keys
            memo = _Memo(result, tuple(log.read), self._deepest - depth)
            results = self.memos.results
            if len(results) > self.memos.limit:
                results.clear()
            if len(keys) > 1:
                results.update(dict.fromkeys(keys, memo))
            return results.setdefault(key, memo)  # another call may have found meanwhile that it is part of a cycle
        except BaseException:
            outer_read.update(log.read)  # there is no memo to hold them
            raise
        finally:
            in_progress.pop()
            log.read, self._deepest = outer_read, max(outer_deepest, self._deepest)
