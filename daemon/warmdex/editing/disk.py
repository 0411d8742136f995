"""Puts new bytes in a file's place, keeping its mode, owner, attributes and links."""

import os
import shutil
import stat
import threading
import zlib
from contextlib import suppress

from warmdex.errors import WarmdexError
from warmdex.workspace.admission import TEMPORARY_SUFFIX

_locks = [threading.Lock() for _ in range(64)]


class ChangedMeanwhileError(Exception):
    """Another program wrote the file between our reading it and our replacing it."""


def lock_for(path: str) -> threading.Lock:
    """The same for every session, and for every name of the file."""
    identity: object = path.casefold()
    with suppress(OSError):
        if (status := os.stat(path)).st_nlink > 1:
            identity = (status.st_dev, status.st_ino)
    return _locks[hash(identity) % len(_locks)]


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
        raise WarmdexError(
            f"{path} could not be written ({error.strerror}), and is unchanged. Fix that first."
        ) from error


def _replace(path: str, old: bytes | None, new: bytes, status: os.stat_result | None) -> None:
    # One name for each file, so that crashes cannot pile them up.
    temporary = f"{os.path.dirname(path)}/.{zlib.crc32(os.fsencode(path)):08x}{TEMPORARY_SUFFIX}"
    with suppress(FileNotFoundError):
        os.unlink(temporary)
    try:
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
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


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
