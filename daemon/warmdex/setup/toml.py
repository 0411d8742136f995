"""Puts one table into TOML, or takes it out, and leaves the rest of the text as it was.

tomlkit alone would take the next table's comment along with a removed one, and a new table after a dotted key would
swallow the keys that follow. So whole sections are spliced first, and every result is checked by parsing it.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import tomlkit


def put(text: str, keys: Sequence[str], table: Any) -> str:
    """Return the text with the table at `keys` replaced, or removed if `table` is None.

    Raises `ValueError` if that cannot be done without changing something else.
    """
    wanted = tomllib.loads(text)
    _set(wanted, keys, table)
    for attempt in _attempts(text, keys, table):
        with suppress(ValueError):
            if _without_empty(tomllib.loads(attempt), keys[0]) == _without_empty(wanted, keys[0]):
                return attempt
    raise ValueError(f"`{'.'.join(keys)}` is written in a form that warmdex cannot edit")


def _attempts(text: str, keys: Sequence[str], table: Any) -> Iterator[str]:
    newline = "\r\n" if "\r\n" in text else "\n"
    # A section runs from the table's header, or a subtable's, to its last line that is not a comment.
    header = rf"[ \t]*\[{re.escape('.'.join(keys))}(?:\..*)?\].*"
    section = rf"^(?:\r?\n)?{header}(?:(?:\n[ \t]*(?:#.*|\r)?)*\n[ \t]*[^\s#\[].*)*\n?"
    rest = re.sub(section, "", text, flags=re.MULTILINE)
    if table is not None:
        nested = reduce(lambda inner, key: {key: inner}, reversed(keys), table)
        if rest:
            rest += newline
        rest += tomlkit.dumps(nested).replace("\n", newline)
    yield rest.rstrip("\r\n") if text and not text.endswith("\n") else rest
    _set(document := tomlkit.parse(text), keys, table)
    yield document.as_string()


def _set(data: Any, keys: Sequence[str], value: Any) -> None:
    for key in keys[:-1]:
        data = data.setdefault(key, {})
    if value is None:
        del data[keys[-1]]
    else:
        data[keys[-1]] = value


def _without_empty(data: dict[str, Any], key: str) -> dict[str, Any]:
    """Drop the table at `key` if it is empty: an implicit parent table disappears with its last subtable."""
    return {name: value for name, value in data.items() if name != key or value != {}}
