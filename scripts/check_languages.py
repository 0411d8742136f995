"""Fails if code outside `languages/` tells languages apart by name or by suffix, rather than by a trait.

Usage: check_languages.py [PACKAGE], where PACKAGE defaults to this checkout's `daemon/warmdex`.
"""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from warmdex.languages.registry import LANGUAGES, PROSE

EXEMPT = (
    "languages/",
    "testing/",  # runners are about tools, which take certain files and run certain programs
    "workspace/admission.py",  # which names may hold secrets is a policy, and must not widen when a language is added
)

_NAMES = {*LANGUAGES, *PROSE, *(language.family for language in LANGUAGES.values())}
_SUFFIXES = {suffix for language in LANGUAGES.values() for suffix in language.suffixes}
_SUFFIX_IN_REGEX = re.compile(r"(?<!\w)\\\.(?:\((?:\?:)?([^()]*)\)|(\w+))")  # `\.py` or `\.(js|ts)`
_TEXT_TESTS = ("endswith", "removesuffix", "startswith")


def violations(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """The line and text of each string by which the code tells a language."""
    for node in ast.walk(tree):
        yield from ((line, text) for line, text in _strings(_compared(node)) if text in _NAMES)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _TEXT_TESTS:
            yield from ((line, text) for line, text in _strings(node.args) if _is_ending(text))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and _is_suffix(node.value):
            yield node.lineno, node.value


def _compared(node: ast.AST) -> list[ast.expr | None]:
    """The expressions that this node compares, looks up or lists."""
    match node:
        case ast.Compare():
            return [node.left, *node.comparators]
        case ast.MatchValue():
            return [node.value]
        case ast.Dict():
            return list(node.keys)
        case ast.Assign(value=ast.Constant() | ast.Tuple() | ast.List() | ast.Set()):
            return [node.value]
        case ast.Call(func=ast.Name(id="frozenset" | "set" | "family_of")):
            return list(node.args)
        case ast.Subscript(value=ast.Name(id="LANGUAGES")):
            return [node.slice]
    return []


def _strings(nodes: Iterable[ast.expr | None]) -> Iterator[tuple[int, str]]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.lineno, node.value
        elif isinstance(node, ast.Tuple | ast.List | ast.Set):
            yield from _strings(node.elts)


def _is_suffix(text: str) -> bool:
    """Whether a string is a language's suffix or a regex with it."""
    in_regex = (f".{it}" for group, word in _SUFFIX_IN_REGEX.findall(text) for it in (word, *group.split("|")))
    return not _SUFFIXES.isdisjoint([text, *in_regex])


def _is_ending(text: str) -> bool:
    """Whether a string is like `_test.go`. A whole name, such as `conftest.py`, belongs to a tool."""
    return not text[:1].isalnum() and text.endswith(tuple(_SUFFIXES))


def main(package: Path) -> int:
    found = [
        f"{path}:{line}: {text!r} singles out a language. Give `Language` a trait, and ask `traits_of(path)` for it."
        for path in sorted(package.rglob("*.py"))
        if not path.relative_to(package).as_posix().startswith(EXEMPT)
        for line, text in sorted(set(violations(ast.parse(path.read_bytes()))))
    ]
    print("\n".join(found) or "Only languages/ tells languages apart.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "daemon/warmdex"))
