"""Measures each candidate by the named signals that the ranker and `explore` weigh. `subjects` has some more.

    words, file_words      BM25 of the chunk, and of its whole file
    coverage               the share of the query that the chunk contains; rare words count for more
    name_share             how much of the definition's name is in the query
    file_support           the file has several strong chunks
    file_size              the length of the file
    history                commits whose messages resemble the query changed this file
    meaning                cosine to the chunk's vector
    message                the share of a string literal's word pairs that the query has, or the reverse
    literal, route         the chunk has the query letter for letter; it handles the route that the query names
    test, docs, aside      penalties for tests; for docs; for examples, vendored code, settings and data

Only for a short query, since a long text shares a word with nearly every name:

    name                   how much of the query is in the definition's name
    defines                it defines a name that the query writes as code; a name with many definitions counts less
    whole_file_name        the query has every word of the file's name
    file_meaning           cosine to the mean vector of the file

Only for a long text, which is an issue or a trace:

    title_...              `words`, `file_words`, `coverage`, `name_share` and `history`, for the title or the error
    frame                  a stack frame points here
    mentioned              the text names this file with its folder, as a path or a module
    type                   the chunk is the head of a type, which a long text seldom means
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from warmdex.index.arrays import Array, distinct
from warmdex.parsing.content import KINDS, TYPE_KINDS
from warmdex.search import clues
from warmdex.search.candidates import Candidates
from warmdex.search.commit_messages import commit_message_scores
from warmdex.search.lexical import Lexical
from warmdex.search.meaning import LazyVectorQuery, VectorQuery
from warmdex.search.query import Query
from warmdex.search.scores import scaled
from warmdex.sync.history import Commits
from warmdex.text import terms, words
from warmdex.workspace.roles import Role

Signals = dict[str, Array]  # each parallel to the candidates' rows

_IS_TYPE = np.isin(np.arange(256), [KINDS.index(kind) for kind in KINDS if kind in TYPE_KINDS])
_IS_TEST, _IS_DOCS = np.arange(256) == Role.TEST, np.arange(256) == Role.DOCS
_IS_ASIDE = ~np.isin(np.arange(256), [Role.SOURCE, Role.TEST, Role.DOCS])
_MIN_ABBREVIATION = 3


def measure(found: Candidates, commits: Commits, vector_query: LazyVectorQuery, *, of_bulk: bool = True) -> Signals:
    """Without `of_bulk`, it leaves out `file_words` and `file_size`."""
    snapshot, query, rows = found.snapshot, found.query, found.rows
    numbers = distinct(found.documents)
    paths, of_row = snapshot.repository_paths(numbers), numbers.searchsorted(found.documents)
    signals = _of_words(found, found.lexical, of_bulk=of_bulk)
    signals["file_support"] = scaled(np.log1p(found.support[found.documents]))
    if of_bulk:
        signals["file_size"] = np.log1p(snapshot.column("file_length")[found.documents]) / 10
    signals |= _of_roles(found)
    signals["history"] = commit_message_scores(commits, query, paths)[of_row]
    signals["message"] = found.message.at(rows)
    if len(found.route.rows):
        signals["route"] = found.route.at(rows)
    if len(found.literal.rows):
        signals["literal"] = found.literal.at(rows)
    if query.title and found.of_title:
        signals |= {f"title_{name}": values for name, values in _of_words(found, found.of_title, of_bulk=True).items()}
        signals["type"] = _IS_TYPE[found.chunks["kind"]] & found.chunks["is_head"]
        signals["title_history"] = commit_message_scores(commits, query.title, paths)[of_row]
        signals["mentioned"] = clues.mentioned(query.text, paths)[of_row]
        signals["frame"] = np.array([spot.nearness if (spot := found.spots.get(row)) else 0 for row in rows.tolist()])
    else:  # a long text has some word of nearly every name
        signals["name"] = found.lexical.name.at(rows)
        signals["defines"] = found.lexical.defines.at(rows)
        signals["whole_file_name"] = _are_named(query, paths)[of_row]
    if meaning := vector_query():
        signals |= of_meaning(found, meaning)
    return signals


def of_meaning(found: Candidates, meaning: VectorQuery) -> Signals:
    return meaning.signals(found.rows, found.rough.at(found.rows), by_file=not found.query.title)


def _of_words(found: Candidates, lexical: Lexical, *, of_bulk: bool) -> Signals:
    rows = found.rows
    signals = {
        "words": scaled(lexical.words.at(rows)),
        "coverage": found.coverage if lexical is found.lexical else lexical.coverage.at(rows),
        "name_share": lexical.name.counts().at(rows) / np.maximum(found.chunks["name_length"], 1),
    }
    if of_bulk:
        signals["file_words"] = scaled(lexical.file_words[found.documents])
    return signals


def _of_roles(found: Candidates) -> Signals:
    signals = {"test": _IS_TEST.take(found.roles), "docs": _IS_DOCS.take(found.roles)}
    if not (asked := found.query.asks_for):
        return signals | {"aside": _IS_ASIDE.take(found.roles)}
    # The roles change places: what was asked for is not penalised, and the rest mildly.
    is_asked = np.any([signals[role] for role in asked], axis=0)
    return {role: values & ~is_asked for role, values in signals.items()} | {"aside": ~is_asked}


def _are_named(query: Query, paths: list[str]) -> Array:
    """Whether the query has each word of a file's name, which may be cut short (`conn`) or joined (`threadpool`)."""
    asked = query.words
    starts = {word[:end] for word in asked for end in range(_MIN_ABBREVIATION, len(word))}
    joined = ["".join(pair) for pair in pairwise(asked)]
    known = {*starts, *query.terms, *(term for it in joined for term in terms.of_query_token(it))}
    return np.array([not any(map(known.isdisjoint, name)) for name in map(_name_words, paths)])


@lru_cache(4096)
def _name_words(path: str) -> list[tuple[str, int]]:
    """Returns the words of a file's name, each with its term."""
    return [(word, terms.of_query_token(word)[0]) for word in words.words(terms.file_title(path))] or [("", 0)]
