"""Shows a notebook as the text of its cells, each under a line such as `# %% cell 2: python, id a1`.

Each line keeps the number that it has in the JSON, with blank lines in place of outputs and metadata, so a location is
right in any editor too. Only where the JSON has a whole cell on one line do the lines run ahead of it.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import Any, NamedTuple

from warmdex.errors import WarmdexError

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\n\r]*")
# One character of a string, as JSON writes it.
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")
_LINE = re.compile(r".*\n|.+")


class _Value(NamedTuple):
    """A value in the JSON, with the offsets at which it is written."""

    value: Any
    start: int
    end: int


class _Cell(NamedTuple):
    start: int  # of its text in the view
    text: str
    strings: list[_Value]  # those that the text is joined from
    is_list: bool


def read(text: str) -> "Notebook | None":
    """The view of a notebook, or None if it is malformed."""
    try:
        return Notebook(text)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


class Notebook:
    def __init__(self, stored: str) -> None:
        self._stored = stored
        self._cells: list[_Cell] = []
        self.parts: list[range] = []
        self.hidden: list[range] = []
        whole = json.loads(stored)
        metadata = whole.get("metadata") or {}
        kernel = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
        cells = self._fields(self._skip(0))["cells"]
        pieces: list[str] = []
        length = lines = counted_to = 0
        stored_line = 1
        for number, cell in enumerate(self._items(cells), 1):
            source = self._fields(cell.start)["source"]
            strings = [source] if isinstance(source.value, str) else list(self._items(source))
            first = strings[0].start if strings else source.start
            stored_line, counted_to = stored_line + stored.count("\n", counted_to, first), first
            blank = max(stored_line - 2 - lines, 0)
            heading = "\n" * blank + _heading(number, cell.value, kernel or "python")
            text = _showable("".join(it.value for it in strings))
            body = text if text.endswith("\n") or not text else text + "\n"
            self._cells.append(_Cell(length + len(heading), text, strings, isinstance(source.value, list)))
            self.hidden.append(range(lines + 1, lines + blank + 1))
            self.parts.append(range(lines + blank + 2, lines + blank + 2 + body.count("\n")))
            pieces += [heading, body]
            length, lines = length + len(heading) + len(body), self.parts[-1].stop - 1
        self.text = "".join(pieces) or _heading(0, {"cell_type": "code"}, kernel or "python")

    def stored_splice(self, start: int, end: int, new: str) -> tuple[int, int, str]:
        index = bisect_right(self._cells, start, key=lambda it: it.start) - 1
        cell = self._cells[index] if index >= 0 else _Cell(0, "", [], False)
        cell_end = cell.start + len(cell.text)
        if start <= cell_end < end and not self.text[cell_end:end].strip():  # these line breaks are only shown
            end, new = cell_end, new.removesuffix("\n")
        if not cell.strings or end > cell_end:
            raise WarmdexError(
                "An edit of a notebook must lie within the text of one cell. To add or remove a cell, or to fill an "
                "empty one, edit the JSON that read_file shows."
            )
        first, last = self._stored_offset(cell, start - cell.start), self._stored_offset(cell, end - cell.start)
        lines = _LINE.findall(new)
        if new.endswith("\n") and end < cell_end:
            lines.append("")
        written = (json.dumps(line, ensure_ascii=self._stored.isascii())[1:-1] for line in lines)
        return first, last, self._between_lines(cell).join(written)

    def _stored_offset(self, cell: _Cell, offset: int) -> int:
        starts = [0, *accumulate(len(it.value) for it in cell.strings[:-1])]
        index = bisect_right(starts, offset) - 1
        string = cell.strings[index]
        characters = _CHARACTER.finditer(self._stored, string.start + 1, string.end - 1)
        found = next(islice(characters, offset - starts[index], None), None)
        return found.start() if found else string.end - 1

    def _between_lines(self, cell: _Cell) -> str:
        """What ends one of a cell's strings and starts the next, in the file's layout."""
        if not cell.is_list:
            return ""
        start = cell.strings[0].start
        return f'",{self._stored[self._stored.rindex("[", 0, start) + 1 : start]}"'

    def _fields(self, start: int) -> dict[str, _Value]:
        if self._stored[start] != "{":
            raise TypeError("not an object")
        values = list(self._inside(start))
        return {key.value: value for key, value in zip(values[::2], values[1::2], strict=True)}

    def _items(self, array: _Value) -> Iterator[_Value]:
        if not isinstance(array.value, list):
            raise TypeError("not an array")
        return self._inside(array.start)

    def _inside(self, start: int) -> Iterator[_Value]:
        """The items of an array, or the keys and values of an object. The JSON is known to be valid."""
        position = self._skip(start + 1)
        while self._stored[position] not in "]}":
            value, end = _DECODER.raw_decode(self._stored, position)
            yield _Value(value, position, end)
            position = self._skip(end)
            if self._stored[position] in ",:":
                position = self._skip(position + 1)

    def _skip(self, position: int) -> int:
        space = _SPACE.match(self._stored, position)
        return space.end() if space else position


def _heading(number: int, cell: dict[str, Any], kernel: str) -> str:
    kind = kernel.lower() if cell["cell_type"] == "code" else cell["cell_type"]
    heading = f"# %% cell {number}: {kind}" + (f", id {cell['id']}" if "id" in cell else "")
    return _showable(" ".join(heading.split())) + "\n"


def _showable(text: str) -> str:
    """Replaces what no other text of a file holds, and keeps each character's offset."""
    return text.replace("\r", " ").encode(errors="replace").decode()
