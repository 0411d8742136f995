"""The names by which code refers to a file's crate."""

import re

from warmdex.languages.files import Files

_CRATE_NAME = re.compile(r"""^\[(?:package|lib)\][^\n]*\n(?:(?!\[).*\n)*?name\s*=\s*["']([\w-]+)""", re.MULTILINE)


def names(path: str, files: Files) -> list[str]:
    crates = _CRATE_NAME.findall(files.nearest("Cargo.toml", path))
    return ["crate", *(name.replace("-", "_") for name in crates)]
