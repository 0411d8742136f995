"""What the user chose with `build_vector_index` and `clear_vector_index`.

It cannot be derived again, so it is a JSON file outside the cache's folder, and no failure deletes or overwrites it.
Workspaces and repositories are named by their hashes, as in the index.
"""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from copy import deepcopy
from pathlib import Path

import msgspec

from warmdex.errors import WarmdexError
from warmdex.store import database
from warmdex.store.store import hash_of

_FIRST_RELEASE_INDEX = "index-v1.sqlite"

log = logging.getLogger(__name__)


class SavedPlan(msgspec.Struct, frozen=True):
    is_cleared: bool = False
    file_patterns: tuple[str, ...] = ()


class _Saved(msgspec.Struct):
    plans: dict[int, SavedPlan] = {}  # by workspace
    models: dict[int, str] = {}  # by provider and repository


class Choices:
    """A change is on disk before it takes effect. One that cannot be saved raises `WarmdexError`."""

    def __init__(self, path: str, store_folder: str) -> None:
        self._path = Path(path)
        self._old_index = Path(store_folder, _FIRST_RELEASE_INDEX)
        self._lock = threading.Lock()
        self._saved: _Saved | None = None
        self._problem = ""
        self._current()  # before damage can be met in the old index, which would take its choices along

    def problem(self) -> str:
        """Returns why the choices cannot be read, or the empty string."""
        return self._problem if self._current() is None else ""

    def plan(self, root: str) -> SavedPlan | None:
        """Returns a workspace's plan, or None while the choices cannot be read."""
        saved = self._current()
        return None if saved is None else saved.plans.get(hash_of(root), SavedPlan())

    def model(self, repository: str, provider: str) -> str:
        """Returns the model that was chosen, or the empty string for the configured one."""
        saved = self._current()
        return "" if saved is None else saved.models.get(_model_key(repository, provider), "")

    def save_plan(self, root: str, plan: SavedPlan) -> None:
        with self._changing() as saved:
            if plan == SavedPlan():
                saved.plans.pop(hash_of(root), None)
            else:
                saved.plans[hash_of(root)] = plan

    def save_model(self, repository: str, provider: str, model: str) -> None:
        with self._changing() as saved:
            if model:
                saved.models[_model_key(repository, provider)] = model
            else:
                saved.models.pop(_model_key(repository, provider), None)

    def _current(self) -> _Saved | None:
        """Returns the choices. While they cannot be read, each call tries again."""
        if self._saved is None:
            with self._lock, suppress(WarmdexError):
                self._saved = self._read()
        return self._saved

    @contextmanager
    def _changing(self) -> Iterator[_Saved]:
        with self._lock:
            before = self._read()  # again, since a daemon with another cache folder may share the file
            yield (after := deepcopy(before))
            try:
                if after != before:
                    self._write(after)
            except OSError as error:
                raise WarmdexError(
                    f"The choice could not be saved in {self._path} ({error.strerror}), so it was not made. "
                    "Free some space or check the folder's permissions, and call again."
                ) from error
            self._saved = after

    def _read(self) -> _Saved:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=_Saved)
        except FileNotFoundError:
            return self._migrate()
        except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._unreadable(self._path, error) from error

    def _migrate(self) -> _Saved:
        """Copy the choices out of the first release's index, which is only read. The new file marks this as done."""
        saved = _Saved() if self._saved is None else self._saved
        if self._saved is None and self._old_index.exists():
            try:
                _read_old_index(self._old_index, saved)
            except database.FAILURES as error:
                if not database.is_corrupt(error):
                    raise self._unreadable(self._old_index, error) from error
                log.error("Choices may be lost, since %s is corrupt: %s", self._old_index, error)
        try:
            self._write(saved)
        except OSError as error:
            log.warning("%s could not be written, so the next start tries again: %s", self._path, error)
        return saved

    def _write(self, saved: _Saved) -> None:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        staged = self._path.with_name(f"{self._path.name}.new")
        try:
            with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                file.write(msgspec.json.format(msgspec.json.encode(saved)) + b"\n")
                file.flush()
                os.fsync(file.fileno())
            staged.replace(self._path)
        finally:
            with suppress(OSError):
                staged.unlink()

    def _unreadable(self, path: Path, error: Exception) -> WarmdexError:
        problem = (
            f"The choices of build_vector_index and clear_vector_index cannot be read from {path} ({error}). "
            "Vectors are not made or used until they can. Repair the file, or delete it to give the choices up."
        )
        if problem != self._problem:
            log.error("%s", problem)
        self._problem = problem
        return WarmdexError(problem)


def _model_key(repository: str, provider: str) -> int:
    return hash_of(f"{provider} {repository}")


def _read_old_index(path: Path, saved: _Saved) -> None:
    """Adds the choices in the index to `saved`, row by row, so that those before any damage are kept."""
    with closing(sqlite3.connect(path, timeout=0)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
            return  # its daemon ended before it made any table
        for key, is_cleared, patterns in connection.execute("SELECT id, cleared, patterns FROM plans"):
            with suppress(ValueError, TypeError):  # the first release ignores a garbled plan too
                saved.plans[key] = SavedPlan(bool(is_cleared), msgspec.json.decode(patterns, type=tuple[str, ...]))
        for key, model in connection.execute("SELECT id, model FROM choices"):
            saved.models[key] = str(model)
