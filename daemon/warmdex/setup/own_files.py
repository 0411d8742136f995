"""Reads and writes warmdex's own files (as opposed to a client's), which only the user may read."""

import os
from contextlib import suppress

from warmdex.editing import disk


def read(path: str) -> bytes | None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read()
    return None


def write(path: str, content: bytes) -> None:
    if (old := read(path)) != content:
        umask = os.umask(0o077)
        try:
            disk.write(os.path.realpath(path), old, content)
        finally:
            os.umask(umask)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
