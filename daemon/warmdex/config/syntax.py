"""Finds line numbers and remedies for error messages about a TOML file. It never determines a setting's value."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

Key = tuple[str, ...]  # such as ("access", "read_only")

_QUOTE_TEXT = 'Write true and false in lower case, and put text in straight quotes, as in ["secret"].'
_KEEP_ONE = "The setting or table stands twice; keep one."
_BACKSLASH = "Write / in paths, or put text that has a backslash in single quotes."
_CLOSE_TEXT = "Close the quotes that open on or above that line."
# Keyed by the start of tomllib's message.
_REMEDIES = {
    "Invalid value": _QUOTE_TEXT,
    "Cannot overwrite": _KEEP_ONE,
    "Cannot declare": _KEEP_ONE,
    "Unescaped": _BACKSLASH,
    "Invalid hex": _BACKSLASH,
    "Unclosed array": "Close the list that opens on or above that line with ], and put commas between its items.",
    "Unterminated string": _CLOSE_TEXT,
    "Illegal character '\\n'": _CLOSE_TEXT,
}
_GENERAL_REMEDY = "Write each line as `[table]`, `key = value` or `# comment`."


def explain(error: Exception, text: str) -> str:
    """Describe a parse error, with its line number and a remedy. The line is not quoted: it may hold an API key."""
    if not isinstance(error, tomllib.TOMLDecodeError):
        return "a value is too long or nested too deeply. Remove it."
    last_line = text.rstrip().count("\n") + 1
    message = str(error).replace("(at end of document)", f"(at line {last_line}, the end of the file)")
    if invisible := _invisible_character_at(message, text):
        return f"{message}. Delete the invisible character U+{ord(invisible):04X} there, or type a plain space."
    remedy = next((remedy for start, remedy in _REMEDIES.items() if message.startswith(start)), _GENERAL_REMEDY)
    return f"{message}. {remedy}"


def _invisible_character_at(message: str, text: str) -> str:
    """Return the character at an error's position if it is invisible, like a no-break space in pasted text."""
    if not (position := re.search(r"\(at line (\d+), column (\d+)\)$", message)):
        return ""
    line, column = int(position[1]), int(position[2])
    character = text.split("\n")[line - 1][column - 1 : column]
    return "" if character.isprintable() else character


def key_lines(text: str) -> dict[Key, int]:
    """The line on which each table and key of a valid file first appears. tomllib reports no positions."""
    lines: dict[Key, int] = {}
    table: Key = ()
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("["):
            key = table = _declared_key(line) or table
        elif "=" in line:
            key = table + _declared_key(f"{line.partition('=')[0]}= 0")
        else:
            continue
        for length in range(1, len(key) + 1):
            lines.setdefault(key[:length], number)
    return lines


def line_of(key: Key, lines: Mapping[Key, int]) -> int | None:
    """The line of a key, or of the inline table that holds it."""
    return next((lines[key[:length]] for length in range(len(key), 0, -1) if key[:length] in lines), None)


def _declared_key(statement: str) -> Key:
    """The key of one header or assignment. It is empty for a comment, or a line from the middle of a value."""
    try:
        value: Any = tomllib.loads(statement)
    except (ValueError, RecursionError):
        return ()
    key: Key = ()
    while isinstance(value, dict) and value:
        name, value = next(iter(value.items()))
        key += (name,)
    return key
