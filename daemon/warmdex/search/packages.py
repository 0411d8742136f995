"""The names of the package that a file belongs to, where its path does not spell them: `gin` in `gin.Context`."""

import re
from functools import cache
from pathlib import PurePosixPath

from warmdex.languages.registry import language_of
from warmdex.sync.workspace import Workspace
from warmdex.text import encoding

_GO_CLAUSE = re.compile(r"^package\s+(\w+)", re.MULTILINE)
_CRATE_NAME = re.compile(r"""^\[(?:package|lib)\][^\n]*\n(?:(?!\[).*\n)*?name\s*=\s*["']([\w-]+)""", re.MULTILINE)
_NPM_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')


class Packages:
    """Hold the corpus's lock. Only manifests and a Go module's top files are read, so that it is soon let go."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files = workspace.view.files
        self._text = cache(self._read)

    def of(self, path: str) -> list[str]:
        match language_of(path):
            case "go" if str(PurePosixPath(path).with_name("go.mod")) in self._files:
                return _GO_CLAUSE.findall(self._text(path))[:1]
            case "rust":
                crates = _CRATE_NAME.findall(self._nearest("Cargo.toml", path))
                return ["crate", *(name.replace("-", "_") for name in crates)]
            case "javascript" | "typescript" | "tsx":
                names = _NPM_NAME.findall(self._nearest("package.json", path))[:1]
                return names + [name.rpartition("/")[2] for name in names]
        return []

    def _nearest(self, manifest: str, path: str) -> str:
        places = (str(folder / manifest) for folder in PurePosixPath(path).parents)
        return next((self._text(place) for place in places if place in self._files), "")

    def _read(self, path: str) -> str:
        return encoding.readable(self._workspace.read(path, self._files[path]) or b"")
