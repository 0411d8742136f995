"""`find_references`."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from warmdex.graph.graph import Graph, Reference
from warmdex.graph.values import Node
from warmdex.text.clipping import clip
from warmdex.tools.call import Call
from warmdex.tools.catalog.find_symbol import SymbolName, not_found
from warmdex.tools.catalog.nodes import ambiguous, look_up, node_of, place_of
from warmdex.tools.definition import MAX_PATH_LENGTH, Offset, Tool
from warmdex.tools.graphs import WorkTreePaths, query_graph
from warmdex.tools.reply import Reply, quoted

_MAX_PAGE = 500  # more would not fit a reply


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
        node = node_of(found.page[0])
        uses, graph = query_graph(
            call,
            lambda graph: [use for use in graph.uses(node) if paths.is_visible(use.path)],
            lambda uses: [use.path for use in uses[page]],
        )
        subject, sure = place_of(paths, found.page[0]), sum(use.is_sure for use in uses)
        if not uses:
            verdict = f"No references to {subject}. Uses by reflection, or from strings and templates, are not seen."
            return not_found(call, verdict, "", found)
        head = f"References to {subject}: {sure} sure, {len(uses) - sure} uncertain."
        return Reply([head], _blocks(call, graph, paths, node, uses[page]), len(uses), self.offset, "references")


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
