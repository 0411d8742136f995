"""Finds the frames of the stack traces in a text: those of Python, JavaScript, Java, Go and Rust."""

import re
from typing import NamedTuple

from warmdex.languages.registry import language_of

_MAX_LINE_LENGTH = 600
_PLACE = r"(?P<path>(?:[A-Za-z]:)?[^\s:()]+(?::[^\s:()\d][^\s:()]*)?\.\w{1,8})(?:\?[^\s:]*)?:(?P<line>\d{1,9})"
_SPACED = r"(?:.* [^\s/\\]*[/\\])?"  # a path's start, up to its last folder with a space in its name
_PYTHON = re.compile(r'File "(?P<path>[^"]+)", line (?P<line>\d{1,9})(?:, in (?P<function>\S+))?')
# Its first and last frames name no function, and the last ends with the exception's class.
_PYTEST = re.compile(r"^(?P<path>\S+\.py):(?P<line>\d{1,9}):(?: in (?P<function>\S+)|(?: [A-Z]\w*)?$)")
_JAVA = re.compile(r"^at (?:\S*/)?(?P<function>[\w.$<>-]+)\((?P<path>[\w$]+\.\w+):(?P<line>\d{1,9})\)")
_JAVASCRIPT = re.compile(rf"^at (?:async |new )?(?P<function>[^\s(]+)(?: \[as [\w$]+\])? \({_SPACED}{_PLACE}")
_VITEST = re.compile(rf"^\u276f (?:(?:new )?(?P<function>[\w$.<>]+) )?{_PLACE}")
_BROWSER = re.compile(r"^(?P<function>[\w$.<*/]*)@\w+://[^/]*(?P<path>[^\s:?]+)[^\s:]*:(?P<line>\d{1,9})")
# In Go's and Rust's traces, the function stands on the line before.
_BARE = re.compile(rf"^(?:at (?:async )?|.* panicked at (?:'.*', )?|(?=\S+\.go:)){_PLACE}")
_PLACE_ALONE = re.compile(rf"{_PLACE}(?::\d+)?")
_GO_FUNCTION = re.compile(r"(\w+)(?:\.func[\d.]+|\[\.\.\.\])?\([^()]*\)$")
_RUST_FUNCTION = re.compile(r"^\d+: .*?::(\w+)(?:::\{\{closure\}\})*(?:::h[0-9a-f]{16})?$")
_JAVA_LAMBDA = re.compile(r"lambda\$(\w+)\$\d+")
_OPENING = re.compile(
    r"Traceback \(most|panic: |fatal error: |goroutine \d|thread '|Exception in thread |={3,} |_{3,} |.* \[ *\d+%\]\n"
)
_ORIGIN = re.compile(r"//[^/()\s]*:\d+(?=/)")


class Frame(NamedTuple):
    path: str  # as the program saw it, with forward slashes
    line: int
    function: str  # without its class or module; empty if it has no name


def frames_in(text: str) -> list[Frame]:
    """The innermost first. A text that is only `path:line` is a trace of one frame."""
    if len(text) <= _MAX_LINE_LENGTH and (found := _PLACE_ALONE.fullmatch(text.strip())):
        return [_frame(found, "")] if language_of(found["path"]) else []  # or it is a host and a port
    inward: list[Frame] = []
    outward: list[Frame] = []
    wrapping: list[Frame] = []  # of the exceptions that Java lists before their cause
    previous = ""
    for whole in text.splitlines():
        line = _ORIGIN.sub("//", whole[:_MAX_LINE_LENGTH].strip(" \t>|"))
        if found := _PYTHON.search(line) or _PYTEST.match(line):
            inward.append(_frame(found, found["function"] or ""))
        elif line.startswith("Caused by: "):
            outward, wrapping = [], outward + wrapping
        elif found := _JAVA.match(line):
            outward.append(_java_frame(found))
        elif found := _JAVASCRIPT.match(line) or _BROWSER.match(line) or _VITEST.match(line):
            outward.append(_frame(found, found["function"] or ""))
        elif found := _BARE.match(line):
            named = _GO_FUNCTION.search(previous) if found["path"].endswith(".go") else _RUST_FUNCTION.match(previous)
            outward.append(_frame(found, named[1] if named else ""))
        previous = line
    return list(dict.fromkeys([*reversed(inward), *outward, *wrapping]))


def opens(text: str) -> bool:
    """Whether a text begins as a runtime's or pytest's own report does."""
    return bool(_OPENING.match(text[:_MAX_LINE_LENGTH]))


def _frame(found: re.Match[str], function: str) -> Frame:
    name = function.rpartition(".")[2]
    return Frame(found["path"].replace("\\", "/"), int(found["line"]), name if name.isidentifier() else "")


def _java_frame(found: re.Match[str]) -> Frame:
    """The package gives the folders."""
    frame = _frame(found, _JAVA_LAMBDA.sub(r"\1", found["function"]))
    return frame._replace(path="/".join([*found["function"].split(".")[:-2], frame.path]))
