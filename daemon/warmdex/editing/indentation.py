"""Re-indents new code to a definition's depth.

The code may arrive already indented, flush left, or with only its first line unindented.
"""

import re
from collections.abc import Callable, Collection

from warmdex.languages.language import Language

_CLOSER = re.compile(r"\s*(?:[)\]}]|end\b)")
_ATTRIBUTE = re.compile(r"@[\w.]+(?:\(.*\))?|#?\[.*\]")
_SPACES_FOR_TAB = "    "


def fitted(
    source: str, indent: str, model: str, language: Language, in_strings: Callable[[str], Collection[int]]
) -> str:
    """Return `source` indented to `indent`, except for its first line, which is left unindented.

    `model` is existing code that shows the file's indentation style. `in_strings` returns the numbers of the lines
    inside string literals, which must not change.
    """
    lines = source.split("\n")
    non_blank = [number for number, line in enumerate(lines) if line.strip()]
    own = indentation_of(lines[non_blank[0]])
    first, *rest = lines[non_blank[0] : non_blank[-1] + 1]
    code = "\n".join([first.removeprefix(own), *rest])
    is_indented = own == indent if own or not indent else _is_already_indented(code, indent, model, language)
    uses_tabs = "\t" in indent or "\n\t" in model
    # At the top level, code changes only if it uses tabs where the definition uses spaces, or the reverse.
    ours, theirs = ("\n\t", "\n  ") if uses_tabs else ("\n  ", "\n\t")
    has_other_style = not indent and ours in model and theirs not in model and theirs in code and ours not in code
    if not rest or (is_indented and not has_other_style):
        return code
    kept = in_strings(code)
    inner = {
        number: line.removeprefix(own) for number, line in enumerate(rest, 1) if line.strip() and number not in kept
    }
    for number, line in zip(inner, _restyled(list(inner.values()), uses_tabs), strict=True):
        rest[number - 1] = indent + line
    return "\n".join([first.removeprefix(own), *rest])


def indentation_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def _restyled(lines: list[str], uses_tabs: bool) -> list[str]:
    """Convert the lines' indentation to tabs, or to spaces."""
    depths = [indentation_of(line) for line in lines]
    if not uses_tabs:
        steps = [depth.replace("\t", _SPACES_FOR_TAB) for depth in depths]
    elif "\t" in "".join(depths):
        return lines
    elif step := min((len(it) for it in depths if len(it) > 1), default=0):
        steps = ["\t" * (len(depth) // step) + " " * (len(depth) % step) for depth in depths]
    else:
        return lines
    return [new + line[len(old) :] for line, old, new in zip(lines, depths, steps, strict=True)]


def _is_already_indented(code: str, indent: str, model: str, language: Language) -> bool:
    """Whether the lines after an unindented first line are already at the definition's depth."""
    if language.indented_header and (header := language.indented_header.search(code)):
        depth = header[1] if header.start() else header[2]
        return depth.startswith(indent) and bool(header.start() or depth != indent)
    first, *rest = code.split("\n")
    # Lines copied from the definition show the depth, unless another line is indented less.
    copied = set(filter(str.strip, model.split("\n")[1:])).intersection(rest)
    if copied and all(line in copied or line.startswith(indent) for line in filter(str.strip, rest)):
        return True
    if _ATTRIBUTE.fullmatch(first) and rest:  # the line after an attribute has the same depth
        return rest[0].startswith(indent)
    last = code.rpartition("\n")[2]
    return last.startswith(indent) and (_CLOSER.match(last) is not None or indentation_of(last) != indent)
