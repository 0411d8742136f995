"""The Python in a notebook's view: its code cells, without IPython's magics and shell commands."""

import re

from warmdex.languages.regions import Embedded
from warmdex.languages.syntax import UnparsableError
from warmdex.model.span import Span

_HEADING = re.compile(rb"^# %% cell \d+: ([^,\n]*).*\n", re.MULTILINE)
_PYTHON = re.compile(rb"i?python\d?")
_FOREIGN_CELL = re.compile(rb"\s*%%(?!(?:capture|debug|prun|python\d?|time|timeit)\b)")
# Each group is something that is not Python. Strings and comments are matched so that nothing in them is.
_MAGIC = re.compile(
    rb"""^[ \t]*+(%(?:time|timeit|prun|memit)[ \t]+(?:-[a-z][ \t]*\d*[ \t]+)*)"""  # a statement follows
    rb"|^[ \t]*+((?:%%?[a-z]|![^=\n]|\?)(?:.*\\\n)*.*)"
    rb"|^[ \t]*+\w++(?:[ \t]*+,[ \t]*+\w++)*+([ \t]*+=[ \t]*+(?:%[a-z]|!).*)"
    rb"|^[ \t]*+[\w.]+(\?\??)[ \t]*$"
    rb"""|\#.*|\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'""",
    re.MULTILINE,
)
# By group, what stands in for it so that the line keeps its indentation.
_FILLERS = {1: b"0;", 2: b"0"}


def find(source: bytes, _language: str) -> Embedded:
    if source and not source.lstrip().startswith(b"# %% cell "):
        raise UnparsableError("it is not a well-formed notebook")
    headings = list(_HEADING.finditer(source))
    regions, fillers = [], []
    for heading, end in zip(headings, [*(it.start() for it in headings[1:]), len(source)], strict=False):
        start = heading.end()
        if heading[1] in (b"markdown", b"raw") or _FOREIGN_CELL.match(source, start, end):
            continue
        if not _PYTHON.fullmatch(heading[1]):
            raise UnparsableError("its cells are not in Python")
        for found in _MAGIC.finditer(source, start, end):
            if found.lastindex:
                regions.append(Span(start, found.start(found.lastindex)))
                start = found.end(found.lastindex)
                if found.lastindex in _FILLERS:
                    fillers.append((found.start(found.lastindex), _FILLERS[found.lastindex]))
        regions.append(Span(start, end))
    return Embedded("python", regions, fillers)
