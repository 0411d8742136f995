"""Puts new bytes in a file's place, keeping its mode, owner, attributes and links."""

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
    """Another program wrote the file between our reading it and our replacing it."""


def lock_for(path: str) -> AbstractContextManager[None]:
    """Returns the file's own lock, which is the same for every session and for every name of the file."""
    identity: object = folded(path)
    with suppress(OSError):
        if (status := os.stat(path)).st_nlink > 1:
            identity = (status.st_dev, status.st_ino)
    return _locks.holding(identity, f"another edit of {path}")


def write(path: str, old: bytes | None, new: bytes) -> None:
    """`old` is None for a file that does not exist yet. After any error, the file is as it was."""
    try:
        if old is None:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _replace(path, old, new, None)
            return
        status = os.stat(path)
        # A rename would succeed over a read-only file, and root may write any.
        if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise WarmdexError(f"{path} is read-only, so it is unchanged. Make it writable first (chmod u+w).")
        if status.st_nlink > 1:
            _overwrite(path, old, new)
            return
        try:
            _replace(path, old, new, status)
        except PermissionError:  # the folder is not ours to write in, or the file not ours to give away
            _overwrite(path, old, new)
    except OSError as error:
        step = shortage(error) or "Fix that first."
        raise WarmdexError(f"{path} could not be written ({error.strerror}), and is unchanged. {step}") from error


def stop_writing(timeout: float) -> None:
    """Before an exit: lets the edits under way finish, and none begin."""
    _locks.close(timeout)


def remove_leftovers() -> None:
    """The temporary files of a daemon that was killed in mid-edit."""
    for note in glob.glob(f"{glob.escape(paths.store_folder())}/*{TEMPORARY_SUFFIX}"):
        with suppress(OSError):
            if (temporary := os.readlink(note)).endswith(TEMPORARY_SUFFIX):
                os.unlink(temporary)
        with suppress(OSError):
            os.unlink(note)


@contextmanager
def _temporary_beside(path: str) -> Iterator[str]:
    """A name that no other daemon uses. While it is in use, a link in the store's folder points to it."""
    name = os.urandom(6).hex() + TEMPORARY_SUFFIX
    temporary, note = f"{os.path.dirname(path)}/.{name}", f"{paths.store_folder()}/{name}"
    with suppress(OSError):
        os.symlink(temporary, note)
    try:
        yield temporary
    finally:
        for leftover in (temporary, note):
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
    """In place, where a rename would part the file from its other names. Space is claimed before a byte changes."""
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
