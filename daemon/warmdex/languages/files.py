"""The files of a workspace, as a `packages.py` sees them."""

from collections.abc import Callable, Container
from posixpath import join
from typing import NamedTuple

from warmdex.model.folders import folders_around


class Files(NamedTuple):
    paths: Container[str]
    text: Callable[[str], str]

    def nearest(self, manifest: str, path: str) -> str:
        """The text of the file of this name in the innermost folder around `path` that has one, or ""."""
        places = (join(folder, manifest) for folder in folders_around(path))
        return next((self.text(place) for place in places if place in self.paths), "")
