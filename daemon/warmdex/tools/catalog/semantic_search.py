"""`semantic_search`."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from warmdex.embedding.provider import Vectors
from warmdex.errors import WarmdexError
from warmdex.index.corpus import Document
from warmdex.index.embedder import Job, coverage
from warmdex.index.view import View
from warmdex.search import excerpts, filters, query, ranker
from warmdex.search.excerpts import Line
from warmdex.search.query import Query
from warmdex.search.signals import Meaning
from warmdex.tools import reply
from warmdex.tools.call import Call
from warmdex.tools.definition import FilePattern, Offset, Tool
from warmdex.tools.meaning import of_query
from warmdex.tools.reply import Reply, quoted
from warmdex.tools.scope import nothing_found

MAX_QUERY_LENGTH = 200_000

_MAX_PAGE = 200  # more would not fit in a reply
_LINES_BY_RANK = (6, 4, 4, 3, 3)
_LINES_FURTHER_DOWN = 2


class _Hit(NamedTuple):
    ranked: ranker.Ranked
    path: str
    document: Document
    start: int
    end: int
    definition: int


class _Found(NamedTuple):
    hits: list[_Hit]
    total: int
    notes: list[str]


class SemanticSearch(Tool, kw_only=True, frozen=True):
    """Find where something is implemented, from a description, a name, an error message or a bug report.
    Prefer this to grep when you don't know the exact text: it ranks definitions by words and meaning, and is
    always current.
    """

    tool_name = "semantic_search"
    is_core = True

    query: Annotated[str, Meta(max_length=MAX_QUERY_LENGTH)]
    max_results: Annotated[int, Meta(ge=1)] = 10
    file_pattern: FilePattern = ""
    category: Literal["implementation", "test", "docs"] | None = None
    filter_type: Literal["class", "function", "method", "class_header", "context"] | None = None
    explain: Annotated[bool, Meta(description="Show each hit's score")] = False
    offset: Offset = 0
    api_key: Annotated[str, Meta(description="Rarely needed")] = ""

    def run(self, call: Call) -> Reply:
        if not self.query.strip():
            raise WarmdexError("query is required, and is empty. Describe the code that you are looking for.")
        asked = query.parse(self.query)
        job, vector, problem = of_query(call, asked.text if asked.weights else "", self.api_key)
        found = call.query(
            lambda view: self._search(call, view, asked, job, vector),
            lambda found: [hit.document for hit in found.hits],
        )
        call.notes += [*found.notes, *problem]
        if not found.total:
            return nothing_found(call, "No relevant code found for this query.", self.file_pattern)
        if found.hits and not any(hit.ranked.has_words for hit in found.hits):
            call.notes.append("Note: none of these has a word of the query; they are guesses by meaning.")
        head = [f"Semantic Search Results for: {quoted(self.query)}", f"Found {found.total} relevant code sections"]
        return Reply(head, self._blocks(call, asked, found.hits), found.total, self.offset)

    def _search(self, call: Call, view: View, asked: Query, job: Job | None, vector: Vectors | None) -> _Found:
        meaning, notes = None, []
        if job and vector is not None:
            meaning = Meaning(view.corpus.vectors_of(job.model.identity), vector)
            done, total, _ = coverage(job)
            if done < 0.95 * total:
                notes.append(f"Note: {done} of {total} chunks have vectors; the rest are found by their words.")
        allowed = filters.narrow(view, call.rows(view, self.file_pattern), self.category, self.filter_type)
        wanted = range(self.offset, self.offset + min(self.max_results, call.settings.search.max_results, _MAX_PAGE))
        ranking = ranker.rank(view, asked, allowed, meaning, wanted)
        hits, corpus = [], view.corpus
        for ranked in ranking.hits:
            number, *place = (int(corpus.column(it)[ranked.row]) for it in ("document", "start", "end", "definition"))
            hits.append(_Hit(ranked, view.path_of(corpus.documents[number]), corpus.documents[number], *place))
        return _Found(hits, ranking.total, notes)

    def _blocks(self, call: Call, asked: Query, hits: list[_Hit]) -> Iterator[str]:
        outline_of = cache(Document.outline)
        for rank, hit in enumerate(hits, self.offset):
            definition = outline_of(hit.document)[hit.definition] if hit.definition >= 0 else None
            text = call.lines_of(hit.document)[hit.start - 1 : hit.end]
            count = _LINES_BY_RANK[rank] if rank < len(_LINES_BY_RANK) else _LINES_FURTHER_DOWN
            lines = [Line(*line) for line in enumerate(text, hit.start)]
            shown = excerpts.choose(lines, definition.name_line if definition else None, asked, count)
            start = hit.start
            if definition and hit.start < definition.start_line <= hit.end:
                start = definition.start_line  # the comments above it are searched, but are no part of it
            block = [reply.location(hit.path, start, hit.end, definition), *reply.dedented(list(shown))]
            yield "\n".join([*block, _explanation(hit.ranked)] if self.explain else block)


def _explanation(ranked: ranker.Ranked) -> str:
    if not ranked.parts:
        return "  score: by words alone, below the reranked hits"
    parts = sorted(ranked.parts.items(), key=lambda part: -abs(part[1]))
    listed = ", ".join(f"{name} {value:+.2f}" for name, value in parts if abs(value) >= 0.005)
    return f"  score {sum(ranked.parts.values()):.2f}: {listed}"
