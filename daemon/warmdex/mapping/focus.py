"""Which files and definitions a caller's words mean."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from warmdex.errors import WarmdexError
from warmdex.graph.graph import Graph
from warmdex.graph.values import Node

_MAX_TERMS = 20


class Focus(NamedTuple):
    nodes: list[Node]
    unmatched: list[str]


def find(graph: Graph, files: list[str], text: str) -> Focus:
    """Each term is a path or its end, else a definition's name, else a part of a path."""
    text = text.strip()
    terms = [text] if _at(files, text) else re.findall(r"[^\s,]+", text)
    if len(terms) > _MAX_TERMS:
        raise WarmdexError(f"focus has {len(terms)} terms, and takes {_MAX_TERMS}. Name folders, or the main ones.")
    found = {term: _at(files, term) or _named(graph, files, term) or _like(files, term) for term in terms}
    return Focus([node for nodes in found.values() for node in nodes], [it for it in terms if not found[it]])


def _at(files: list[str], term: str) -> list[Node]:
    place = f"/{term.removeprefix('./').strip('/')}/"
    exact = [path for path in files if f"/{path}/".startswith(place)]
    return _whole(exact or (path for path in files if f"/{path}/".endswith(place)))


def _named(graph: Graph, files: list[str], term: str) -> list[Node]:
    name = term.removesuffix("()").replace("::", ".")
    return [
        Node(path, definition.qualified_name)
        for path in sorted(set(graph.defining(name.rpartition(".")[2])).intersection(files))
        for definition in graph.documents[path].outline()
        if f".{definition.qualified_name}".endswith(f".{name}")
    ]


def _like(files: list[str], term: str) -> list[Node]:
    return _whole(path for path in files if term.casefold() in path.casefold())


def _whole(paths: Iterable[str]) -> list[Node]:
    return [Node(path, "") for path in paths]
