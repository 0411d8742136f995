"""Notes which files are being edited. Their vectors come first, and their replaced versions are not kept for long."""

import threading

import numpy as np

from warmdex.index.file_table import FileTable
from warmdex.store.store import DocumentKey

_MAX_EDITED = 256
_MAX_EDIT_FILES = 8  # more at a time is taken for a change of branch
_KEPT_DRAFTS = 32


class RecentEdits:
    def __init__(self) -> None:
        self.path_hashes: list[int] = []  # of the latest files to change, oldest first; replaced, never changed
        self._drafts: list[DocumentKey] = []  # versions that one edit brought and the next replaced, oldest first
        self._lock = threading.Lock()

    def record(self, before: FileTable, after: FileTable) -> None:
        gone, new = np.flatnonzero(before.absent_from(after)), np.flatnonzero(after.absent_from(before))
        if max(len(gone), len(new)) <= _MAX_EDIT_FILES:
            replaced = [before.document_at(position).key for position in gone.tolist()]
            with self._lock:
                self._drafts += [key for key in replaced if key.path in self.path_hashes]
        latest = dict.fromkeys(after.document_at(position).key.path for position in new[-_MAX_EDITED:].tolist())
        self.path_hashes = [*(it for it in self.path_hashes if it not in latest), *latest][-_MAX_EDITED:]

    def take_old_drafts(self) -> list[DocumentKey]:
        """Returns and forgets a batch of replaced versions. The latest are kept, as an undo may bring one back."""
        with self._lock:
            if len(self._drafts) < 2 * _KEPT_DRAFTS:
                return []
            old, self._drafts = self._drafts[:-_KEPT_DRAFTS], self._drafts[-_KEPT_DRAFTS:]
            return old
