"""The folders around a path in a workspace, whose root has the empty name."""

from collections.abc import Container, Iterator
from posixpath import dirname


def folders_around(path: str) -> Iterator[str]:
    """Innermost first, down to the root."""
    while path:
        yield (path := dirname(path))


def innermost_of(folders: Container[str], path: str) -> str:
    """The root if none of them is around the path."""
    return next((folder for folder in folders_around(path) if folder in folders), "")
