"""One workspace's part of a corpus: a mask over its rows, and statistics taken over that mask alone."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from warmdex.index.column import Array, Column
from warmdex.index.corpus import Corpus, Document
from warmdex.index.integrity import whole_or_exit
from warmdex.workspace.roles import Role, role_of

Derived = TypeVar("Derived")

_MAX_DERIVED = 32


class View:
    """Hold the corpus's lock for any use."""

    def __init__(self, corpus: Corpus, prefix: str) -> None:
        self.corpus = corpus
        self.files: dict[str, Document] = {}
        self._prefix = prefix
        self._role_by_path: dict[str, Role] = {}
        self._roles = Column(np.int8)
        self._numbering = corpus.numbering
        self._derived: dict[Hashable, Any] = {}
        self._derived_at = (0, 0, 0)

    @whole_or_exit()
    def apply(self, changes: Mapping[str, Document | None]) -> None:
        """Takes over the caller's hold on each document."""
        roles = self.roles()
        for path, document in changes.items():
            if previous := self.files.pop(path, None):
                roles[previous.number] = 0
                self.corpus.release(previous)
            role = self._role_by_path.pop(path, None)
            if document:
                self.files[path] = document
                roles[document.number] = self._role_by_path[path] = role or role_of(path)
            if previous is not document:
                self._derived.clear()

    def path_of(self, document: Document) -> str:
        return document.path[len(self._prefix) :]

    def roles(self) -> Array:
        """By document; zero for those of other workspaces."""
        if self._numbering != self.corpus.numbering:
            self._numbering, self._roles = self.corpus.numbering, Column(np.int8)
            numbers = [self.files[path].number for path in self._role_by_path]
            self._roles.grow_to(len(self.corpus.documents))[numbers] = list(self._role_by_path.values())
        return self._roles.grow_to(len(self.corpus.documents))

    def row_roles(self) -> Array:
        return self.derive("row roles", lambda: self._by_row(self.roles()))

    def mask(self) -> Array:
        """By row: whether it is this workspace's."""
        return self.derive("mask", lambda: self._by_row(self.roles() > 0))

    def mask_of(self, paths: Iterable[str]) -> Array:
        return self._by_row(self.documents_of(paths))

    def documents_of(self, paths: Iterable[str]) -> Array:
        """By document: whether it is at one of these paths."""
        chosen = np.zeros(len(self.corpus.documents), bool)
        chosen[[document.number for path in paths if (document := self.files.get(path))]] = True
        return chosen

    def derive(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """Computes once for as long as the workspace's files and the corpus's rows stay the same."""
        state = (self.corpus.numbering, self.corpus.row_count, len(self.corpus.documents))
        if state != self._derived_at or len(self._derived) > _MAX_DERIVED:
            self._derived_at = state
            self._derived.clear()
        if key not in self._derived:
            self._derived[key] = compute()
        found: Derived = self._derived[key]
        return found

    def _by_row(self, by_document: Array) -> Array:
        return np.repeat(by_document, self.corpus.column("file_rows"))
