"""Loads a language's tree-sitter queries, and runs them in time that is proportional to the tree."""

from collections.abc import Iterator
from functools import cache

from tree_sitter import Node, Query, QueryCursor

from warmdex.languages.registry import LANGUAGES
from warmdex.languages.syntax import grammar

# A query's time grows with the square of the depth, so a deeper tree is queried in layers of this many levels.
_LAYER_DEPTH = 200

Match = tuple[int, dict[str, list[Node]]]  # the index of a pattern, and its captures


@cache
def load(language: str, files: tuple[str, ...]) -> Query:
    """Compiles these files of the language's folder as one query."""
    folder = LANGUAGES[language].path
    return Query(grammar(language), "\n".join((folder / name).read_text("utf-8") for name in files))


def matches(query: Query, root: Node) -> Iterator[Match]:
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(_LAYER_DEPTH - 1)
    pending = [root]
    while pending:
        layer = pending.pop()
        pending += _next_layer(layer)
        yield from cursor.matches(layer)


def _next_layer(root: Node) -> list[Node]:
    """The nodes that lie `_LAYER_DEPTH` levels below the root."""
    level = [root]
    for remaining in range(_LAYER_DEPTH, 0, -1):
        level = [child for node in level if node.descendant_count > remaining for child in node.named_children]
        if not level:
            break
    return level
