"""Saves a workspace for the next start, and loads what the last one saved."""

from collections.abc import Callable, Hashable

from warmdex.index.snapshot import Snapshot
from warmdex.sync.ingest import Ingest
from warmdex.sync.publisher import Shared
from warmdex.sync.segment_folder import Manifest
from warmdex.workspace.location import Location


class Saver:
    """A version is any value that changes whenever the workspace has something new to save."""

    def __init__(self, location: Location, shared: Shared) -> None:
        self.manifest_version: Hashable = None  # the version whose manifest is on disk
        self._listed: Hashable = None  # the version whose list of files is in the store
        self._location = location
        self._store, self._folder, self._vectors = shared.store, shared.folder, shared.vectors

    def load(self, fingerprint: int) -> Manifest | None:
        # A store that has lost the workspace has lost its contents too, and only a full ingest brings them back.
        if not self._store.has_workspace(self._location.root):
            return None
        return self._folder.load(self._location, fingerprint)

    def save_list(self, version: Hashable, snapshot: Snapshot, ingest: Ingest, *, is_partial: bool) -> None:
        """Lists the files in the store. That keeps their data there, and records when the workspace was last used."""
        if version == self._listed:
            return
        root = self._location.root
        if not self._store.has_workspace(root):
            self._folder.delete_manifest(root)  # or `load` would trust it from now on
        records = ingest.stamps.records_of(snapshot.files, forget_others=not is_partial)
        self._store.save_files(root, ingest.fingerprint, records, is_partial=is_partial)
        self._listed = version

    def save_index(self, version: Hashable, snapshot: Snapshot, manifest: Callable[[], Manifest | None]) -> None:
        """Saves the segments and their vectors, and the manifest if there can be one."""
        if version != self.manifest_version or not self._folder.has(self._location, snapshot.segments):
            # A manifest would keep the next start from storing again what the store has lost.
            if self._store.database.has_lost_data or (current := manifest()) is None:
                self._folder.save_segments(snapshot.segments)
            elif self._folder.save(self._location, current):
                self.manifest_version = version
        self._vectors.save(snapshot.segments)
