"""Reads a TOML file of settings. A bad setting is reported and left at its default; the rest still apply."""

import difflib
import os
import re
import stat
import tomllib
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args, get_origin

import msgspec

from warmdex import stamps
from warmdex.errors import WarmdexError, shortage
from warmdex.text import encoding

Schema = TypeVar("Schema", bound=msgspec.Struct)

_MAX_BAD_LINES = 10
_MAX_BYTES = 1024 * 1024
_BAD_HEADER = re.compile(r"(?=.*[][])[\s[]*(\w+)[]\s]*(?:#.*)?")
_SETTING_OR_HEADER = re.compile(r"\s*(?:[\w.-]+\s*=|\[\s*\w+\s*\])")


class Loaded(NamedTuple, Generic[Schema]):
    values: Schema
    problems: list[str]


class SettingsFile(Generic[Schema]):
    """A file whose tables are the fields of `schema`. It is read again whenever it has changed."""

    def __init__(self, path: str, schema: type[Schema]) -> None:
        self.path = path
        self._schema = schema
        self._cached: tuple[stamps.Watched, Loaded[Schema]] | None = None

    def current(self) -> Loaded[Schema]:
        if self._cached is None or self._cached[0].changed():
            self._cached = (stamps.Watched(self.path), self._load())
        return self._cached[1]

    def _load(self) -> Loaded[Schema]:
        problems: list[str] = []
        try:
            tables = _readable_part(self._read(), problems)
        except (FileNotFoundError, NotADirectoryError):
            tables = {}
        except (OSError, ValueError, RecursionError) as error:
            if reason := shortage(error):  # the defaults would lift the file's restrictions until it next changes
                raise WarmdexError(reason) from error
            return Loaded(self._schema(), [f"{self.path} is not used: {error}. Correct the file."])
        valid = _valid_part(tables, self._schema, "", problems)
        return Loaded(
            msgspec.convert(valid, self._schema, strict=False), [f"{self.path}: {problem}" for problem in problems]
        )

    def _read(self) -> str:
        status = os.stat(self.path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_BYTES:
            raise ValueError("it is not a regular file of at most 1 MiB")
        with open(self.path, "rb") as file:
            return encoding.readable(file.read())


def _readable_part(text: str, problems: list[str]) -> dict[str, Any]:
    """A typo must not lift the restrictions on the other lines, so only the lines at fault are left out."""
    lines = text.split("\n")
    while True:
        try:
            return _merged(tomllib.loads("\n".join(lines)))
        except tomllib.TOMLDecodeError as error:
            named = re.search(r"at line (\d+)", str(error))
            number = int(named[1]) if named else len("\n".join(lines).rstrip().split("\n"))
            if len(problems) >= _MAX_BAD_LINES or not lines[number - 1].strip():
                raise
            # A list or string that is never closed fails only at the next setting, which is not at fault.
            is_past_it = not named or _SETTING_OR_HEADER.match(lines[number - 1])
            if is_past_it and (unclosed := _unclosed_before(lines, number)):
                problems.append(f"line {unclosed.start + 1} is not used: its value is never closed. Correct it.")
                lines[unclosed.start : unclosed.stop] = [""] * len(unclosed)
                continue
            # Without its header, a table's settings would pass for those of the table above.
            header = _BAD_HEADER.fullmatch(lines[number - 1])
            fate = f"is read as [{header[1]}]" if header else "is not used"
            problems.append(f"line {number} {fate}: {error}. Correct it.")
            lines[number - 1] = f'["{header[1]}@{number}"]' if header else ""


def _unclosed_before(lines: list[str], number: int) -> range | None:
    """The lines, from 0, of the setting whose value is still open where line `number` begins."""
    if _is_toml(lines[: number - 1]):
        return None
    starts = [index for index, line in enumerate(lines) if _SETTING_OR_HEADER.match(line)]
    settings = [range(start, stop) for start, stop in pairwise([*starts, len(lines)]) if start < number - 1]
    return next((it for it in reversed(settings) if not _is_toml(lines[it.start : it.stop])), None)


def _is_toml(lines: list[str]) -> bool:
    try:
        tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError:
        return False
    return True


def _merged(tables: dict[str, Any]) -> dict[str, Any]:
    """Joins `name@line` to `name`. Of a setting that stands twice, the first counts."""
    merged: dict[str, Any] = {}
    for key, value in tables.items():
        earlier = merged.setdefault(name := key.partition("@")[0], value)
        if isinstance(earlier, dict) and isinstance(value, dict):
            merged[name] = earlier | {key: it for key, it in value.items() if key not in earlier}
    return merged


def _step(kind: object) -> str:
    return f"Use one of: {', '.join(get_args(kind))}." if get_origin(kind) is Literal else "Correct it."


def _valid_part(
    table: dict[str, Any], schema: type[msgspec.Struct], prefix: str, problems: list[str]
) -> dict[str, Any]:
    types = {field.name: field.type for field in msgspec.structs.fields(schema)}
    valid = {}
    for key, value in table.items():
        if key not in types:
            problems.append(f"`{prefix}{key}` is not a setting here. {_nearest(key, types)}")
        elif isinstance(value, dict) and hasattr(types[key], "__struct_fields__"):
            valid[key] = _valid_part(value, types[key], f"{prefix}{key}.", problems)
        else:
            try:
                msgspec.convert(value, types[key], strict=False)
                valid[key] = value
            except msgspec.ValidationError as error:
                problems.append(f"`{prefix}{key}` keeps its default: {error}. {_step(types[key])}")
    return valid


def _nearest(key: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(key, known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
