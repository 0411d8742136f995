"""`repo_map`."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from warmdex.graph.graph import Graph
from warmdex.mapping import dependencies, diagrams, focus, modules, ranking
from warmdex.mapping.dependencies import Dependencies
from warmdex.mapping.ranking import Ranking
from warmdex.mapping.signatures import signature
from warmdex.text.plurals import plural
from warmdex.tools import map_scope
from warmdex.tools.base import MAX_PATH_LENGTH, Offset, Tool
from warmdex.tools.call import Call
from warmdex.tools.graphs import query_graph
from warmdex.tools.nearest_paths import did_you_mean
from warmdex.tools.reply import Reply, estimate_tokens, numbered, quoted

_MAX_FILES_FOR_OUTSIDE_USES = 2000  # in a larger workspace, uses from outside `directory` are ignored, for speed
_FILES_AROUND_FOCUS = 40
_MIN_FILE_TOKENS = 20
_FRAME_TOKENS = 150  # for the lines before and after the files


class _Map(NamedTuple):
    head: list[str]
    ranking: Ranking = Ranking([], {}, {})
    diagram: str = ""


class RepoMap(Tool, kw_only=True, frozen=True):
    """Show the most important files and their signatures, ranked by how the code uses them, within a token budget.
    Use it first in a repository or folder that you do not know, or with `focus` to see what surrounds a task.
    """

    tool_name = "repo_map"

    directory: Annotated[str, Meta(max_length=MAX_PATH_LENGTH, description="Only this folder")] = ""
    focus: Annotated[str, Meta(max_length=2000, description="Files, folders or symbols, separated by commas")] = ""
    max_tokens: Annotated[int, Meta(ge=200)] = 2000
    format: Annotated[Literal["text", "mermaid", "plantuml"], Meta(description="Or a diagram of modules")] = "text"
    offset: Offset = 0

    def run(self, call: Call) -> Reply:
        prefix = map_scope.folder_prefix(call, self.directory)
        call.tokens = min(call.tokens, self.max_tokens)
        page = slice(self.offset, self.offset + call.tokens // _MIN_FILE_TOKENS)
        (head, ranked, diagram), graph = query_graph(
            call, lambda graph: self._map(call, graph, prefix), lambda found: found.ranking.files[page]
        )
        if diagram:
            return Reply([diagram])
        blocks = _blocks(call, graph, ranked, page)
        return Reply(head, blocks, len(ranked.files), self.offset, "files", found=bool(ranked.files))

    def _map(self, call: Call, graph: Graph, prefix: str) -> _Map:
        where = quoted(prefix) if prefix else "the workspace"
        sources = map_scope.visible_sources(call, graph)
        inside = [path for path in sources if path.startswith(prefix)]
        if not inside:
            return _Map([f"No source files in {where}. list_files shows what is there."])
        nodes, unmatched = focus.find(graph, sources, self.focus.replace(f"{call.grant.location.root}/", ""))
        head = [f"No file or definition matches the focus {quoted(', '.join(unmatched))}."] if unmatched else []
        if unmatched and (near := did_you_mean(call, unmatched[0], folders=True)):
            head.append(near.rstrip())
        if unmatched and not nodes:
            return _Map([*head, "Find a name with semantic_search, or leave out `focus`."])
        focused = dependencies.worth_mapping([node.path for node in nodes])
        shown = {*dependencies.worth_mapping(inside), *(path for path in focused if path.startswith(prefix))}
        around = dependencies.worth_mapping(sources)
        files = sorted(shown.union(focused, around if len(around) <= _MAX_FILES_FOR_OUTSIDE_USES else ()))
        found = dependencies.gather(graph, files)
        ranked = ranking.rank(found, nodes)
        ranked = ranked._replace(files=[path for path in ranked.files if path in shown])
        if self.format != "text":
            drawn = found._replace(files=sorted(ranked.files[:_FILES_AROUND_FOCUS] if nodes else shown))
            return _Map([], diagram=self._diagram(call, graph, drawn, head))
        order = f"nearest to {quoted(self.focus)}" if nodes else "most central"
        omitted_count = len(inside) - len(shown)
        omitted = f" ({omitted_count} of tests, examples and the like left out)" if omitted_count > 0 else ""
        head += [f"Map of {where}: {len(shown)} source files{omitted}, {order} first.", *map_scope.guess_warning(found)]
        return _Map(head, ranked)

    def _diagram(self, call: Call, graph: Graph, drawn: Dependencies, remarks: list[str]) -> str:
        """Draw the largest diagram that fits. It includes its own warnings, as it will be viewed without the reply."""
        if call.is_partial or graph.skipped:
            remarks = [*remarks, "Partial: some files are not analysed yet."]
        limit = modules.MAX_MODULES
        while True:
            found = modules.find(graph, drawn, limit)
            diagram = diagrams.FORMATS[self.format](found, remarks)
            if (tokens := estimate_tokens(diagram)) <= call.tokens or len(found.modules) == 1:
                return diagram
            limit = max(len(found.modules) * call.tokens // tokens, 1)


def _blocks(call: Call, graph: Graph, ranked: Ranking, page: slice) -> Iterator[str]:
    for place, path in enumerate(ranked.files[page], page.start):
        document, users = graph.documents[path], ranked.users.get(path, 0)
        title = f"{path} (used by {plural(users, 'file')})" if users else path
        # Earlier files get more room. A small budget goes to more files rather than more lines of each.
        room = min(max(call.tokens // (7 + place), 70), call.tokens - _FRAME_TOKENS) - estimate_tokens(title)
        outline, code, lines = document.outline(), call.lines_of(document), {}
        for definition in ranking.top_definitions(outline, ranked.scores.get(path, {})) if code else ():
            indent = "  " if definition.parent >= 0 else ""
            line = numbered(definition.name_line, indent + signature(code, definition))
            if (room := room - estimate_tokens(line)) < 0:
                break
            lines[definition.name_line] = line
        yield "\n".join([title, *(lines[number] for number in sorted(lines))])
