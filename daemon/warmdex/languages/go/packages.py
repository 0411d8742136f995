"""The name of a module's top package, which its folder does not show: `gin` in `gin.Context`."""

import re
from posixpath import dirname, join

from warmdex.languages.files import Files

_CLAUSE = re.compile(r"^package\s+(\w+)", re.MULTILINE)


def names(path: str, files: Files) -> list[str]:
    return _CLAUSE.findall(files.text(path))[:1] if join(dirname(path), "go.mod") in files.paths else []
