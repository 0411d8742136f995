"""The name of a file's npm package, with and without its scope."""

import re

from warmdex.languages.files import Files

_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')


def names(path: str, files: Files) -> list[str]:
    found = _NAME.findall(files.nearest("package.json", path))[:1]
    return found + [name.rpartition("/")[2] for name in found]
