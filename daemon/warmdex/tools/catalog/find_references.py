"""`find_references`."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from msgspec import Meta

from warmdex.graph.graph import Graph
from warmdex.graph.references import Reference
from warmdex.model.values import Node
from warmdex.text.clipping import clip
from warmdex.tools import gaps
from warmdex.tools.base import MAX_PATH_LENGTH, Offset, Tool
from warmdex.tools.call import Call
from warmdex.tools.catalog.find_symbol import SymbolName
from warmdex.tools.catalog.nodes import ambiguous, look_up, node_of, place_of, undefined
from warmdex.tools.empty_results import nothing_found
from warmdex.tools.graphs import WorkTreePaths, query_graph
from warmdex.tools.reply import Reply, marked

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
            return undefined(call, paths, name, self.file_path, found)
        page = slice(self.offset, self.offset + min(self.max_results, _MAX_PAGE))
        if len(found.page) > 1:
            return ambiguous(paths, name, found, page, "its file_path")
        node, subject = node_of(found.page[0]), place_of(paths, found.page[0])
        (uses, remarks), graph = query_graph(
            call, lambda graph: _find(graph, paths, node), lambda found: [use.path for use in found.uses[page]], paths
        )
        paths.report_left_out([node.plain_name])
        if not uses:
            verdict = f"No references to {subject}. Uses by reflection, or from strings in code, are not seen."
            inconclusive = f"Inconclusive: {subject} has no use in the files that could be analysed."
            answer = nothing_found(call, verdict, inconclusive=inconclusive)
            answer.head[1:1] = remarks
            return answer
        sure = sum(use.is_sure for use in uses)
        head = [f"References to {subject}: {sure} sure, {len(uses) - sure} uncertain.", *remarks]
        return Reply(head, _blocks(call, graph, paths, node, uses[page]), len(uses), self.offset, "references")


class _Found(NamedTuple):
    uses: list[Reference]
    remarks: list[str]  # about files that contain the name but are not listed


def _find(graph: Graph, paths: WorkTreePaths, node: Node) -> _Found:
    uses = [use for use in graph.uses(node) + graph.mentions(node) if paths.is_visible(use.path)]
    unlisted = {"prose or data": graph.prose_mentioning(node.plain_name)}
    if not uses:
        unlisted["other languages"] = graph.other_languages_mentioning(node)
    remarks = []
    for what, files in unlisted.items():
        if visible := [paths.shown(path) for path in files if paths.is_visible(path)]:
            remarks.append(f"The name is also in {len(visible)} file(s) of {what}: {gaps.listed(visible)}")
    return _Found(uses, remarks)


def _blocks(call: Call, graph: Graph, paths: WorkTreePaths, node: Node, uses: list[Reference]) -> Iterator[str]:
    was_sure = True
    for use in uses:
        document, lines = graph.documents[use.path], []
        if was_sure and not use.is_sure:
            lines.append("Uncertain (the name matches, but these may mean something else):")
        was_sure = use.is_sure
        place = f"{paths.shown(use.path)}:{use.line} {use.kind}"
        if use.user.name:
            place += f" in {use.user.name[:200]}"
        lines.append(marked(place, document))
        for code in call.lines_of(document)[use.line - 1 : use.line]:
            lines.append(f"  {clip(code.strip(), code.strip().find(node.plain_name))}")
        yield "\n".join(lines)
