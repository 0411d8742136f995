"""Resolves the `focus` argument of `repo_map` to files and definitions."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from warmdex.errors import WarmdexError
from warmdex.graph.graph import Graph
from warmdex.model.values import Node

_MAX_TERMS = 20


class Focus(NamedTuple):
    nodes: list[Node]
    unmatched: list[str]


def find(graph: Graph, files: list[str], text: str) -> Focus:
    """Match each term as the start or end of a path, then as a definition's name, then as any part of a path."""
    text = text.strip()
    terms = [text] if _match_path(files, text) else re.findall(r"[^\s,]+", text)
    if len(terms) > _MAX_TERMS:
        raise WarmdexError(f"focus has {len(terms)} terms, and takes {_MAX_TERMS}. Name folders, or the main ones.")
    found = {
        term: _match_path(files, term) or _match_name(graph, files, term) or _match_substring(files, term)
        for term in terms
    }
    return Focus([node for nodes in found.values() for node in nodes], [it for it in terms if not found[it]])


def _match_path(files: list[str], term: str) -> list[Node]:
    place = f"/{term.removeprefix('./').strip('/')}/"
    exact = [path for path in files if f"/{path}/".startswith(place)]
    return _file_nodes(exact or (path for path in files if f"/{path}/".endswith(place)))


def _match_name(graph: Graph, files: list[str], term: str) -> list[Node]:
    name = term.removesuffix("()").replace("::", ".")
    return [
        Node(path, definition.qualified_name)
        for path in sorted(set(graph.defining(name.rpartition(".")[2])).intersection(files))
        for definition in graph.documents[path].outline()
        if f".{definition.qualified_name}".endswith(f".{name}")
    ]


def _match_substring(files: list[str], term: str) -> list[Node]:
    return _file_nodes(path for path in files if term.casefold() in path.casefold())


def _file_nodes(paths: Iterable[str]) -> list[Node]:
    return [Node(path, "") for path in paths]
