"""A workspace's files at one moment, and all that has been worked out from them. Calls share it without a lock:
whoever adds a result adds the same one.
"""

import gc
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from posixpath import dirname, splitext
from typing import Any

import numpy as np

from warmdex import background
from warmdex.graph.facts_cache import FactsCache
from warmdex.index.corpus import Document
from warmdex.languages.registry import LANGUAGES, language_of, traits_of
from warmdex.lazy import cached_property
from warmdex.sync.indexes import Indexes
from warmdex.sync.workspace import Workspace
from warmdex.text import terms
from warmdex.workspace.roles import has_grammar

ANY_FILE = ""  # in place of a path, for a result that an edit anywhere may change

# Links take about 300 bytes each. While questions come, a long answer is paged from them.
_MAX_BUSY_LINKS = 300_000
_MAX_IDLE_LINKS = 30_000
_IDLE_S = 30
_MAX_MOVED = 20  # each costs a look-up under the corpus's lock


Memo = tuple[Any, tuple[str, ...], int]  # a result, the files that it depends on, and the depth of its computation


@dataclass
class FileResults:
    """What was worked out for one file. It passes to the next snapshot unless a file that it rests on has changed."""

    rests_on: set[str]
    results: dict[Hashable, Any] = field(default_factory=dict)


class GraphCache:
    def __init__(self, workspace: Workspace, library: FactsCache) -> None:
        self.workspace = workspace
        self.facts = library
        self.documents = dict(workspace.view.files)
        self.memos: dict[Hashable, Memo] = {}  # cheap to make again, so any change drops them
        self.by_file: dict[str, FileResults] = {}
        self.links: dict[str, FileResults] = {}  # apart, since only these grow with each new question
        self.link_count = 0  # at most
        self.link_parts: dict[Hashable, Any] = {}
        self.by_layout: dict[Hashable, Any] = {}  # what follows from the paths alone
        self.answers: dict[Hashable, Any] = {}  # about the whole workspace
        self._is_filled = False
        self._recoveries = library.recoveries
        self._idle: background.Task | None = None
        self._numbering = workspace.view.corpus.numbering

    @classmethod
    def current(cls, indexes: Indexes, workspace: Workspace) -> "GraphCache":
        """Hold the corpus's lock."""
        previous: GraphCache | None = workspace.attached.get(cls)
        if previous and previous._idle:
            previous._idle.stop()
        is_valid = previous is not None and previous._recoveries == previous.facts.recoveries
        if previous and is_valid and previous.documents == workspace.view.files:
            previous._numbering = workspace.view.corpus.numbering
            return previous
        snapshot = workspace.attached[cls] = cls(
            workspace, previous.facts if previous else FactsCache(indexes, workspace)
        )
        if previous and is_valid:
            snapshot._inherit(previous)
        return snapshot

    @cached_property
    def sources(self) -> dict[str, Document]:
        """The files that have a grammar, in order."""
        return {path: document for path, document in sorted(self.documents.items()) if _is_source(path, document)}

    def mentioning(self, name: str) -> list[str]:
        """The source files that hold this name, and some that hold only its stem."""
        return self._sources_among(self._with_word(name))

    def others_mentioning(self, name: str) -> list[str]:
        """Likewise, the files that have no grammar."""
        return [path for path in self._with_word(name) if not _is_source(path, self.documents[path])]

    def defining(self, name: str) -> list[str]:
        """The source files that define this name, in any case."""
        with self.workspace.view.corpus.lock:
            return self._sources_among(self._with_term(terms.symbol(name)))

    def rest(self, *, is_answered: bool = True) -> None:
        """After a call. One that was cut short will be made again, and must find its links."""
        if not self._is_filled or self.facts.has_retries_due():
            self.facts.prefetch(self.sources)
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

    def _sources_among(self, paths: list[str]) -> list[str]:
        return [path for path in paths if _is_source(path, self.documents[path])]

    def _with_word(self, name: str) -> list[str]:
        with self.workspace.view.corpus.lock:  # it guards the stemmer too
            term = terms.of_name(name)
            return sorted(self.documents) if term is None else self._with_term(term)

    def _with_term(self, term: int) -> list[str]:
        view, corpus = self.workspace.view, self.workspace.view.corpus
        numbers = np.unique(corpus.column("document")[corpus.postings.find([term]).row]).tolist()
        found = [corpus.documents[number] for number in numbers]
        if corpus.numbering != self._numbering:  # a compaction may have dropped the postings of files edited since
            found += set(self.documents.values()).difference(corpus.documents)
        paths = ((view.path_of(document), document) for document in found)
        return sorted(path for path, it in paths if self.documents.get(path) is it)

    def _inherit(self, previous: "GraphCache") -> None:
        moved = self.documents.keys() ^ previous.documents.keys()
        # A new source or settings file can change what an import means. Prose cannot.
        modules = [path for path in moved if language_of(path) in LANGUAGES or not language_of(path)]
        if len(modules) > _MAX_MOVED or not _are_found_by_name(modules, self.documents.keys() - moved):
            return
        changed = {ANY_FILE, *moved}
        changed.update(path for module in modules for path in self.mentioning(PurePosixPath(module).stem))
        changed.update(
            path for path, document in self.documents.items() if previous.documents.get(path) is not document
        )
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


def _is_source(path: str, document: Document) -> bool:
    return has_grammar(path, document.has_outline)
