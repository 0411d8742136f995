"""All that the graph has worked out from one snapshot.

Calls share it without a lock: whoever adds a result adds the same one.
"""

import gc
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import compress
from pathlib import PurePosixPath
from posixpath import dirname, splitext
from typing import Any

from warmdex import background
from warmdex.index.snapshot import Snapshot
from warmdex.languages.registry import LANGUAGES, language_of, traits_of
from warmdex.lazy import cached_property
from warmdex.sync.workspace import Workspace
from warmdex.text import terms
from warmdex.workspace.roles import has_grammar

ANY_FILE = ""  # in place of a path, for a result that an edit anywhere may change

# Links take about 300 bytes each. While questions come, a long answer is paged from them.
_MAX_BUSY_LINKS = 300_000
_MAX_IDLE_LINKS = 30_000
_IDLE_S = 30
_MAX_MOVED = 20  # each costs a look-up in the index


Memo = tuple[Any, tuple[str, ...], int]  # a result, the files that it depends on, and the depth of its computation


@dataclass
class FileResults:
    """What was worked out for one file. It passes to the next snapshot unless a file that it rests on has changed."""

    rests_on: set[str]
    results: dict[Hashable, Any] = field(default_factory=dict)


class GraphCache:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self.workspace = workspace
        self.snapshot = snapshot
        self.facts = workspace.facts
        self.documents = snapshot.files
        self.memos: dict[Hashable, Memo] = {}  # cheap to make again, so any change drops them
        self.by_file: dict[str, FileResults] = {}
        self.links: dict[str, FileResults] = {}  # apart, since only these grow with each new question
        self.link_count = 0  # at most
        self.link_parts: dict[Hashable, Any] = {}
        self.by_layout: dict[Hashable, Any] = {}  # what follows from the paths alone
        self.answers: dict[Hashable, Any] = {}  # about the whole workspace
        self._is_filled = False
        self._recoveries = self.facts.recoveries
        self._idle: background.Task | None = None

    @classmethod
    def of(cls, workspace: Workspace, snapshot: Snapshot) -> "GraphCache":
        """Returns the cache for a snapshot, published or not. It starts with what still holds of the latest one."""
        latest = workspace.graph_cache if isinstance(workspace.graph_cache, cls) else None
        is_valid = latest is not None and latest._recoveries == workspace.facts.recoveries
        is_newest = not snapshot.is_overlay and (latest is None or latest.snapshot.generation <= snapshot.generation)
        if latest and is_newest and latest._idle:
            latest._idle.stop()
        if latest and is_valid and latest.snapshot is snapshot:
            return latest
        cache = cls(workspace, snapshot)
        if latest and is_valid:
            cache._inherit(latest)
        if is_newest:
            workspace.graph_cache = cache
        return cache

    @cached_property
    def sources(self) -> dict[str, None]:
        """The paths of the files that have a grammar, in order."""
        files = self.documents
        return dict.fromkeys(compress(files.paths, map(has_grammar, files.paths, files.have_outlines())))

    def mentioning(self, name: str) -> list[str]:
        """Returns the source files that hold this name, and some that hold only its stem."""
        return [path for path in self._with_word(name) if path in self.sources]

    def others_mentioning(self, name: str) -> list[str]:
        """Returns the same for the files that have no grammar."""
        return [path for path in self._with_word(name) if path not in self.sources]

    def defining(self, name: str) -> list[str]:
        """Returns the source files that define this name, in any letter case."""
        return [path for path in self.snapshot.paths_with(terms.symbol(name)) if path in self.sources]

    def rest(self, *, is_answered: bool = True) -> None:
        """Prefetches facts and frees links, after a call. One that was cut short is made again, and needs its links."""
        if not self.snapshot.is_overlay and (not self._is_filled or self.facts.has_retries_due()):
            self.facts.prefetch(self.documents, self.sources)
            self._is_filled = True
        if is_answered and self.link_count > _MAX_BUSY_LINKS:
            self._drop_links()
        elif self.link_count > _MAX_IDLE_LINKS:
            timer = background.Task(f"Freeing links in {self.workspace.location.root}", self._drop_links)
            earlier, self._idle = self._idle, timer
            if earlier:  # of a call that overlapped this one
                earlier.stop()
            timer.wake(after=_IDLE_S)

    def _drop_links(self) -> None:
        self.links, self.link_parts, self.answers, self.link_count = {}, {}, {}, 0
        gc.collect()  # it empties Python's free lists, whose few objects would each hold on to a megabyte

    def _with_word(self, name: str) -> list[str]:
        term = terms.of_name(name)
        return self.documents.paths if term is None else self.snapshot.paths_with(term)

    def _inherit(self, previous: "GraphCache") -> None:
        """Takes over the results that rest on no changed file."""
        now, before = self.documents, previous.documents
        changed = now.changed_since(before)
        if not changed:  # its segments were merged
            self.sources, self.memos, self.answers = previous.sources, previous.memos, previous.answers
            self.by_layout, self.by_file = previous.by_layout, previous.by_file
            self.links, self.link_parts, self.link_count = previous.links, previous.link_parts, previous.link_count
            return
        moved = {path for path in changed if (path in now) != (path in before)}
        if not moved and all(now[path].has_outline == before[path].has_outline for path in changed):
            self.sources = previous.sources
        # A new source or settings file can change what an import means. Prose cannot.
        modules = [path for path in moved if language_of(path) in LANGUAGES or not language_of(path)]
        if len(modules) > _MAX_MOVED or not _are_found_by_name(modules, (path for path in now if path not in moved)):
            return
        changed.add(ANY_FILE)
        changed.update(path for module in modules for path in self.mentioning(PurePosixPath(module).stem))
        self.by_layout = {} if modules else previous.by_layout
        self.by_file = _untouched(previous.by_file, changed)
        self.links, self.link_count = _untouched(previous.links, changed), previous.link_count


def _untouched(by_file: dict[str, FileResults], changed: set[str]) -> dict[str, FileResults]:
    return {
        path: FileResults(set(kept.rests_on), results)
        for path, kept in by_file.copy().items()
        # Copied first, since an older call may still be adding to both.
        for results in [kept.results.copy()]
        if changed.isdisjoint(kept.rests_on)
    }


def _are_found_by_name(moved: list[str], unmoved: Iterable[str]) -> bool:
    """Whether these matter only to files that name them, as plain Python modules do beside others."""
    if not all((pattern := traits_of(path).plain_module) and pattern.search(path) for path in moved):
        return False
    neighbours = {(dirname(path), splitext(path)[1]) for path in unmoved} if moved else set()
    return all((dirname(path), splitext(path)[1]) in neighbours for path in moved)
