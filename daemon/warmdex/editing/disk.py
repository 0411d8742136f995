"""Writes a file's new contents, keeping its mode, owner, attributes and links."""

import glob
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from warmdex.deadlines import KeyedLock
from warmdex.errors import WarmdexError, shortage
from warmdex.workspace.admission import TEMPORARY_SUFFIX
from warmdex.workspace.location import folded
from warmdex_shim import paths

_locks = KeyedLock()


class ChangedMeanwhileError(Exception):
    """Another program wrote the file after we read it."""


def lock_for(path: str) -> AbstractContextManager[None]:
    """Returns the file's own lock, which is the same for every session and for every name of the file."""
    identity: object = folded(path)
    with suppress(OSError):
        if (status := os.stat(path)).st_nlink > 1:
            identity = (status.st_dev, status.st_ino)
    return _locks.holding(identity, f"another edit of {path}")


def write(path: str, old: bytes | None, new: bytes) -> None:
    """Replace the contents `old` (None for a new file) with `new`. After any error, the file is unchanged."""
    try:
        if old is None:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _replace(path, old, new, None)
            return
        status = os.stat(path)
        # Check explicitly: a rename would replace a read-only file, and root can write to any file.
        if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise WarmdexError(f"{path} is read-only, so it is unchanged. Make it writable first (chmod u+w).")
        if status.st_nlink > 1:
            _overwrite(path, old, new)
            return
        try:
            _replace(path, old, new, status)
        except PermissionError:  # we may not write in the folder, or may not give the new file the old one's owner
            _overwrite(path, old, new)
    except OSError as error:
        step = shortage(error) or "Fix that first."
        raise WarmdexError(f"{path} could not be written ({error.strerror}), and is unchanged. {step}") from error


def stop_writing(timeout: float) -> None:
    """Wait for the edits in progress, and let no others start. Call this before exiting."""
    _locks.close(timeout)


def remove_leftovers() -> None:
    """Delete the temporary files of a daemon that was killed during an edit."""
    for link in glob.glob(f"{glob.escape(paths.store_folder())}/*{TEMPORARY_SUFFIX}"):
        with suppress(OSError):
            if (temporary := os.readlink(link)).endswith(TEMPORARY_SUFFIX):
                os.unlink(temporary)
        with suppress(OSError):
            os.unlink(link)


@contextmanager
def _temporary_beside(path: str) -> Iterator[str]:
    """Yield a unique temporary path beside `path`. A link to it in the store's folder lets a later daemon clean up."""
    name = os.urandom(6).hex() + TEMPORARY_SUFFIX
    temporary, link = f"{os.path.dirname(path)}/.{name}", f"{paths.store_folder()}/{name}"
    with suppress(OSError):
        os.symlink(temporary, link)
    try:
        yield temporary
    finally:
        for leftover in (temporary, link):
            with suppress(OSError):
                os.unlink(leftover)


def _replace(path: str, old: bytes | None, new: bytes, status: os.stat_result | None) -> None:
    with _temporary_beside(path) as temporary:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if status else 0o666)
        with open(descriptor, "wb") as file:
            if status:
                os.fchown(descriptor, status.st_uid, status.st_gid)
                shutil.copystat(path, temporary)
            file.write(new)
            file.flush()
            if status:
                os.fchmod(descriptor, stat.S_IMODE(status.st_mode))  # a write clears setuid
            os.utime(descriptor)
            os.fsync(descriptor)
        _check_unchanged(path, old)
        os.replace(temporary, path)


def _overwrite(path: str, old: bytes, new: bytes) -> None:
    """Write in place, for when a rename would break hard links or is not permitted.

    The file is extended first, so that a full disk fails before any existing byte changes.
    """
    _check_unchanged(path, old)
    descriptor = os.open(path, os.O_WRONLY | os.O_NOFOLLOW)
    try:
        _write_at(descriptor, new[len(old) :], len(old))
        _write_at(descriptor, new[: len(old)], 0)
        os.ftruncate(descriptor, len(new))
        os.fsync(descriptor)
    except OSError:
        os.ftruncate(descriptor, len(old))
        _write_at(descriptor, old, 0)
        raise
    finally:
        os.close(descriptor)


def _write_at(descriptor: int, data: bytes, offset: int) -> None:
    written = 0
    while written < len(data):
        written += os.pwrite(descriptor, data[written:], offset + written)


def _check_unchanged(path: str, old: bytes | None) -> None:
    try:
        with open(path, "rb") as file:
            current = file.read()
    except FileNotFoundError:
        current = None
    if current != old:
        raise ChangedMeanwhileError
