"""One call's surroundings: its session, its workspace, and the barrier between it and the index."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from warmdex.errors import WarmdexError
from warmdex.index.corpus import Document
from warmdex.index.indexes import Indexes
from warmdex.index.view import View
from warmdex.index.workspace import Workspace
from warmdex.text import encoding
from warmdex.tools import access
from warmdex.tools.reply import DEFAULT_TOKENS
from warmdex.tools.session import Hello

Result = TypeVar("Result")
Progress = Callable[[float, float | None, str], None]

_PROGRESS_EVERY_S = 0.25
_REREADS = 2
_MIN_TOKENS = 200


class Call:
    def __init__(self, indexes: Indexes, hello: Hello, roots: Sequence[str], progress: Progress) -> None:
        self.indexes = indexes
        self.hello = hello
        self.settings = indexes.config.current()
        self.progress = progress
        self.cancelled = threading.Event()
        self.named_workspace = ""
        self.notes: list[str] = []
        self.is_partial = False
        self._roots = roots
        self._deadline = time.monotonic() + self.settings.index.wait_seconds
        self._quoted: dict[Document, list[str] | None] = {}

    @cached_property
    def grant(self) -> access.Grant:
        return access.grant(self.hello, self._roots, self.named_workspace, self.settings.access)

    @cached_property
    def workspace(self) -> Workspace:
        return self.indexes.open(self.grant.location)

    @cached_property
    def tokens(self) -> int:
        """The budget for the reply."""
        limit = self.hello.environment.get("MAX_MCP_OUTPUT_TOKENS", "")
        return max(min(int(limit[:9]), DEFAULT_TOKENS), _MIN_TOKENS) if limit.isdecimal() else DEFAULT_TOKENS

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise WarmdexError("The call was cancelled.")

    def query(self, ask: Callable[[View], Result], quoting: Callable[[Result], Iterable[Document]]) -> Result:
        """Ask a view that has every change made before this call, then read the files that the answer will quote.

        If one of them has changed without an event, or since, the index takes that in and the question is put again.
        """
        view, suspects = self.workspace.view, list[str]()
        for _ in range(1 + _REREADS):
            self._catch_up(suspects)
            with view.corpus.lock:
                result = ask(view)
            self._quoted = {document: self._read(document) for document in set(quoting(result))}
            suspects = [view.path_of(document) for document, lines in self._quoted.items() if lines is None]
            if not suspects or self.is_partial:
                break
        if suspects:
            self.notes.append(f"Note: {len(suspects)} of these files are changing; their hits show no code. Ask again.")
        return result

    def lines_of(self, document: Document) -> list[str]:
        """Of a document that `query` has read; none if its file keeps changing."""
        return self._quoted.get(document) or []

    def preface(self) -> list[str]:
        """What a reply must say before its answer."""
        lines = []
        if "grant" in vars(self) and (tree := self.grant.location.tree) and tree.has_siblings():
            lines.append(f"Worktree {tree.root} ({tree.branch()})")
        return lines + self.notes + [f"Note: {problem}" for problem in self.indexes.config.problems()[:3]]

    def _catch_up(self, suspects: list[str]) -> None:
        workspace = self.workspace
        ticket, reported = workspace.barrier.request(suspects), 0
        while not workspace.barrier.wait(ticket, min(_PROGRESS_EVERY_S, self.settings.index.wait_seconds)):
            self.check_cancelled()
            done, total = workspace.progress
            if time.monotonic() > self._deadline:
                self.is_partial = True
                extent = f"{done} of {total} files are done" if total else "the files are still being listed"
                self.notes.append(f"Partial answer: indexing is under way ({extent}). Ask again shortly for the rest.")
                return
            if done > reported:
                reported = done
                self.progress(done, total, "Indexing")

    def _read(self, document: Document) -> list[str] | None:
        data = self.workspace.read(self.workspace.view.path_of(document), document)
        return None if data is None else encoding.split_lines(encoding.readable(data))
