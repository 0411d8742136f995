"""A worker for what an edit needs of a parser: whether it harms other code or the syntax, and what not to indent."""

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Callable
from contextlib import suppress

from warmdex import workers
from warmdex.languages import registry, syntax
from warmdex.parsing.proof.edit import objection

# Tree-sitter forgives what these parsers do not, such as wrong indentation.
_STRICT: dict[str, Callable[[str], object]] = {"py": ast.parse, "json": json.loads, "toml": tomllib.loads}
_JSON_WITH_COMMENTS = re.compile(r"(?:^|/)(?:[tj]sconfig[^/]*|\.vscode/[^/]*|\.?devcontainer|\.eslintrc)\.json$")
# The project's Python may be newer than the daemon's: type aliases, type parameters, quotes inside an f-string.
_NEWER_PYTHON = re.compile(r"""^\s*type \w|\b(?:def|class) \w+\[|\bf["'].*\{""")
_STRING = re.compile("string(_literal)?$|heredoc(_body)?$|text_block|sigil|nowdoc")
_DOCSTRING_PARENTS = ("expression_statement", "block")


class _NewerSyntaxError(Exception):
    """Only tree-sitter can judge this text."""


def lines_in_strings(path: str, code: str) -> list[int]:
    """The lines, from 0, that begin inside a string, where indentation is data. A docstring's is not."""
    language = registry.language_of(path)
    try:
        pending = [syntax.parse(code.encode(), language).root_node] if language in registry.LANGUAGES else []
    except syntax.TooComplexError:
        return []
    lines: list[int] = []
    while pending:
        node = pending.pop()
        if not _STRING.search(node.type):
            pending += [child for child in node.children if child.end_point.row > child.start_point.row]
        elif not (language == "python" and node.parent and node.parent.type in _DOCSTRING_PARENTS):
            lines += range(node.start_point.row + (node.type != "heredoc_body"), node.end_point.row + 1)
    return lines


def new_fault(path: str, old: str, new: str) -> int:
    """The error's line, or 0."""
    strict = None if _JSON_WITH_COMMENTS.search(path) else _STRICT.get(path.rpartition(".")[2].lower())
    # A file that was already refused may be in a newer dialect, or a looser one.
    with suppress(_NewerSyntaxError):
        if strict and not (old and _strict_fault(strict, old)):
            return _strict_fault(strict, new)
    language = registry.refine(registry.language_of(path), new.encode())
    if language not in registry.LANGUAGES:
        return 0
    before, after = _faults(old, language), _faults(new, language)
    if len(after) <= len(before):
        return 0
    known = {text for _, text in before}
    return next((line for line, text in after if text not in known), after[0][0])


def _strict_fault(parse: Callable[[str], object], text: str) -> int:
    try:
        with warnings.catch_warnings(action="ignore"):
            parse(text)
    except (SyntaxError, ValueError) as error:
        if type(error) is SyntaxError and _NEWER_PYTHON.search(error.text or ""):  # wrong indentation is a subclass
            raise _NewerSyntaxError from error
        named = re.search(r"line (\d+)", str(error))
        return getattr(error, "lineno", 0) or (int(named[1]) if named else text.count("\n") or 1)
    except (RecursionError, MemoryError):
        pass
    return 0


def _faults(text: str, language: str) -> list[tuple[int, str]]:
    """Each one's line, by number and text."""
    try:
        pending = [syntax.parse(text.encode(), language).root_node]
    except syntax.TooComplexError:
        return []
    rows = []
    while pending:
        if (node := pending.pop()).has_error:
            faulty = [child for child in node.children if child.has_error]
            pending += faulty
            rows += [] if faulty else [node.start_point.row]
    lines = text.split("\n")
    return [(row + 1, lines[row]) for row in sorted(rows)]


if __name__ == "__main__":
    checks: dict[str, Callable[..., object]] = {
        "new_fault": new_fault,
        "lines_in_strings": lines_in_strings,
        "objection": objection,
    }
    workers.serve(lambda request: checks[str(request[0])](*request[1:]), list[str | int])
