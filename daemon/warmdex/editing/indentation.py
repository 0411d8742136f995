"""Fits new code to a definition's depth. It may come as it was read, flush left, or copied from its first word on."""

import re
from collections.abc import Callable, Collection

from warmdex.languages.language import Language

_CLOSER = re.compile(r"\s*(?:[)\]}]|end\b)")
_ATTRIBUTE = re.compile(r"@[\w.]+(?:\(.*\))?|#?\[.*\]")
_SPACES_FOR_TAB = "    "


def fitted(
    source: str, indent: str, model: str, language: Language, in_strings: Callable[[str], Collection[int]]
) -> str:
    """Without its first line's indentation. `model` shows how the file indents; `in_strings` finds lines to keep."""
    lines = source.split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    own = indentation_of(lines[filled[0]])
    first, *rest = lines[filled[0] : filled[-1] + 1]
    code = "\n".join([first.removeprefix(own), *rest])
    is_placed = own == indent if own or not indent else _is_already_deep(code, indent, model, language)
    uses_tabs = "\t" in indent or "\n\t" in model
    # At the top level, only code in the other style than the definition's own needs a change.
    ours, theirs = ("\n\t", "\n  ") if uses_tabs else ("\n  ", "\n\t")
    is_foreign = not indent and ours in model and theirs not in model and theirs in code and ours not in code
    if not rest or (is_placed and not is_foreign):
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
    depths = [indentation_of(line) for line in lines]
    if not uses_tabs:
        steps = [depth.replace("\t", _SPACES_FOR_TAB) for depth in depths]
    elif step := 0 if "\t" in "".join(depths) else min((len(it) for it in depths if len(it) > 1), default=0):
        steps = ["\t" * (len(depth) // step) + " " * (len(depth) % step) for depth in depths]
    else:
        return lines
    return [new + line[len(old) :] for line, old, new in zip(lines, depths, steps, strict=True)]


def _is_already_deep(code: str, indent: str, model: str, language: Language) -> bool:
    if language.indented_header and (header := language.indented_header.search(code)):
        depth = header[1] if header.start() else header[2]
        return depth.startswith(indent) and bool(header.start() or depth != indent)
    first, *rest = code.split("\n")
    # Lines that were copied from the definition show the depth, unless another line stands further left.
    copied = set(filter(str.strip, model.split("\n")[1:])).intersection(rest)
    if copied and all(line in copied or line.startswith(indent) for line in filter(str.strip, rest)):
        return True
    if _ATTRIBUTE.fullmatch(first) and rest:  # what follows it is at its depth
        return rest[0].startswith(indent)
    last = code.rpartition("\n")[2]
    return last.startswith(indent) and (_CLOSER.match(last) is not None or indentation_of(last) != indent)
