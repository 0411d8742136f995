"""What the folders of segments and of links share: files of `Arrays`, each stamped with the version that wrote it."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from warmdex.index.arrays import Arrays, DamagedError
from warmdex.workspace.location import Location

log = logging.getLogger(__name__)


def load(how: Callable[[str], Arrays], path: Path, version: str) -> Arrays | None:
    """Returns None for a file that is missing, unreadable, damaged or from another version."""
    try:
        saved = how(str(path))
    except FileNotFoundError:
        return None
    except (OSError, DamagedError) as error:
        log.warning("%s is not used: %s", path, error)
        return None
    return saved if saved.meta.get("version") == version else None


def collect(folder: Path, pattern: str, version: str, in_use: Iterable[str] = ()) -> None:
    """Deletes all but this version's files that match `pattern`, the segments that they name, and those in use.

    Raises `OSError`, and deletes nothing, if one of those files cannot be opened just now.
    """
    kept = set(in_use)
    for path in folder.glob(pattern):
        with suppress(DamagedError, FileNotFoundError):
            if (meta := Arrays.map(str(path)).meta).get("version") == version:
                kept.update([path.stem, *meta.get("segments", ())])
    for path in folder.glob("*"):
        if path.stem not in kept:
            delete(path)


def size(folder: Path) -> int:
    total = 0
    for path in folder.glob("*"):
        with suppress(OSError):
            total += path.stat().st_size
    return total


def name_for(location: Location, suffix: str) -> str:
    """The name of a workspace's own file. It starts with its repository's hash, so that worktrees find each other's."""
    return f"{folder_hash(location.repository)}-{folder_hash(location.root)}{suffix}"


def folder_hash(folder: str) -> str:
    return xxh3_64_hexdigest(os.fsencode(folder))


def delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
