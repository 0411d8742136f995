"""`find_references`."""

import re
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from warmdex.errors import WarmdexError
from warmdex.graph.graph import Graph, Reference
from warmdex.graph.values import Node
from warmdex.index.view import View
from warmdex.search import symbols
from warmdex.search.symbols import Symbol
from warmdex.text.clipping import clip
from warmdex.tools import reply
from warmdex.tools.call import Call
from warmdex.tools.catalog.find_symbol import Lookup, SymbolName, not_found
from warmdex.tools.definition import MAX_PATH_LENGTH, Offset, Tool
from warmdex.tools.graphs import WorkTreePaths, query_graph
from warmdex.tools.reply import Reply, quoted

_MAX_PAGE = 500  # more would not fit a reply
_PLACED = re.compile(r"([^:]+):([^:].*)")


class FindReferences(Tool, kw_only=True, frozen=True):
    """List the uses of a definition: calls, imports, subclasses, overrides. Prefer this to grep for "who calls X": it
    follows imports and types, skips comments and namesakes, and marks what is uncertain.
    """

    tool_name = "find_references"
    is_core = True

    symbol: SymbolName
    file_path: Annotated[str, Meta(max_length=MAX_PATH_LENGTH, description="Of the definition, if ambiguous")] = ""
    max_results: Annotated[int, Meta(ge=1)] = 50
    offset: Offset = 0

    def run(self, call: Call) -> Reply:
        name, paths = self.symbol, WorkTreePaths(call)
        found = look_up(call, paths, name, self.file_path)
        if not found.page:
            where = f" in {quoted(self.file_path)}" if self.file_path else ""
            return not_found(call, f"Symbol {quoted(name)} not found{where}.", "", found)
        page = slice(self.offset, self.offset + min(self.max_results, _MAX_PAGE))
        if len(found.page) > 1:
            return ambiguous(paths, name, found, page, "its file_path")
        node = Node(found.page[0].path, found.page[0].definition.qualified_name)
        uses, graph = query_graph(
            call,
            lambda graph: [use for use in graph.uses(node) if paths.is_visible(use.path)],
            lambda uses: [use.path for use in uses[page]],
        )
        subject, sure = _place(paths, found.page[0]), sum(use.is_sure for use in uses)
        if not uses:
            verdict = f"No references to {subject}. Uses by reflection, or from strings and templates, are not seen."
            return not_found(call, verdict, "", found)
        head = f"References to {subject}: {sure} sure, {len(uses) - sure} uncertain."
        return Reply([head], _blocks(call, graph, paths, node, uses[page]), len(uses), self.offset, "references")


def look_up(call: Call, paths: WorkTreePaths, name: str, file_path: str) -> Lookup:
    """One symbol for each node of the graph that the name may mean. It may come as `path:name`."""
    if not file_path and (placed := _PLACED.fullmatch(name.strip())):
        file_path, name = placed.groups()
    if not (name := name.strip().removesuffix("()")):
        raise WarmdexError("The symbol's name is empty. Give the name of a definition, such as Cart.total.")
    file = paths.named(file_path) if file_path else ""

    def ask(view: View) -> Lookup:
        allowed = view.mask_of([file]) if file else view.mask()
        found = [it for it in symbols.find(call.workspace, name, allowed, lambda _: True) if paths.is_visible(it.path)]
        # Within its file, a full name is the only way to tell a function from a method of the same name.
        exact = [it for it in found if it.definition.qualified_name == name and (file or "." in name)]
        nodes: dict[tuple[str, str], Symbol] = {}
        for symbol in exact or found:
            nodes.setdefault((symbol.path, symbol.definition.qualified_name), symbol)
        near = [] if found else symbols.suggest(view, name, allowed & call.rows(view, ""))
        return Lookup(list(nodes.values()), len(nodes), reply.suggesting(near))

    return call.query(ask)


def ambiguous(paths: WorkTreePaths, name: str, found: Lookup, page: slice, other_way: str) -> Reply:
    head = f"{quoted(name)} is ambiguous. Call again with one of these dotted names, or {other_way}:"
    return Reply([head], [_place(paths, it) for it in found.page[page]], found.total, page.start, "definitions")


def _place(paths: WorkTreePaths, symbol: Symbol) -> str:
    definition = symbol.definition
    return reply.location(paths.shown(symbol.path), definition.start_line, definition.end_line, definition)


def _blocks(call: Call, graph: Graph, paths: WorkTreePaths, node: Node, uses: list[Reference]) -> Iterator[str]:
    was_sure = True
    for use in uses:
        lines = ["Uncertain (the name matches, but these may mean something else):"] * (was_sure and not use.is_sure)
        was_sure = use.is_sure
        lines.append(
            f"{paths.shown(use.path)}:{use.line} {use.kind}" + f" in {use.user.name[:200]}" * bool(use.user.name)
        )
        for code in call.lines_of(graph.documents[use.path])[use.line - 1 : use.line]:
            lines.append(f"  {clip(code.strip(), code.strip().find(node.plain_name))}")
        yield "\n".join(lines)
