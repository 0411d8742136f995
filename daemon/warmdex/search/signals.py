"""Picks the rows worth a close look, and measures each by the named signals that the ranker weighs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from warmdex.embedding.provider import Vectors
from warmdex.index.column import Array
from warmdex.index.vectors import NO_SLOT, VectorIndex
from warmdex.index.view import View
from warmdex.parsing.content import CALLABLE_KINDS, KINDS, TYPE_KINDS
from warmdex.search.lexical import Lexical
from warmdex.search.query import Query
from warmdex.workspace.roles import Role

_SHORTLIST = 500
_BY_WORDS = 120
_PER_FILE = 5
_BY_MEANING = 40
_MIN_COSINE = 0.3  # below this, a row that shares no word with the query is no hit
_ROUGH_ROLE_FACTOR = np.array([0, 1, 0.8, 0.7, 0.7, 0.65, 0.65, 0.5])
_IS_TYPE = np.isin(np.arange(256), [KINDS.index(kind) for kind in KINDS if kind in TYPE_KINDS])
_IS_CALLABLE = np.isin(np.arange(256), [KINDS.index(kind) for kind in KINDS if kind in CALLABLE_KINDS])


class Meaning(NamedTuple):
    vectors: VectorIndex
    query: Vectors


@dataclass
class Candidates:
    rows: Array
    signals: dict[str, Array]  # each parallel to `rows`
    rough: Array  # by row of the corpus; above zero where it has a word of the query


def gather(view: View, query: Query, allowed: Array, meaning: Meaning | None) -> Candidates:
    lexical = Lexical(view, query)
    document_of = view.corpus.column("document")
    rough = _rough_scores(view, lexical, allowed)
    shortlist = best(view, rough, _SHORTLIST)
    is_spread = (earlier_in_group(document_of[shortlist]) < _PER_FILE) | (lexical.defines[shortlist] > 0)
    rows = shortlist[is_spread][:_BY_WORDS]
    if meaning:
        rows = np.concatenate([rows, _near_in_meaning(view, meaning, allowed, rough, rows)])
    if not len(rows):
        return Candidates(rows, {}, rough)
    rows = rows[np.argsort(view.positions(rows))]
    signals = _word_signals(view, lexical, rows) | _structure_signals(view, lexical, rows)
    strong = np.bincount(document_of[shortlist], _scaled(rough[shortlist]) ** 4, len(view.corpus.documents))
    signals["file_support"] = _scaled(np.log1p(strong[document_of[rows]]))
    if meaning:
        signals |= _meaning_signals(view, meaning, rows, rough[rows])
    return Candidates(rows, signals, rough)


def best(view: View, scores: Array, count: int) -> Array:
    """The rows with the highest scores above zero, in order. Ties go by path and line."""
    rows = np.flatnonzero(scores)
    if len(rows) > count:
        values = scores[rows]
        rows = rows[values >= np.partition(values, -count)[-count]]
    return rows[np.lexsort((view.positions(rows), -scores[rows]))][:count]


def earlier_in_group(groups: Array) -> Array:
    """For each element, how many equal ones come before it."""
    order = np.argsort(groups, kind="stable")
    counts = np.empty(len(groups), np.int64)
    counts[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return counts


def _rough_scores(view: View, lexical: Lexical, allowed: Array) -> Array:
    is_hit = (lexical.words > 0) | (lexical.defines > 0)
    is_hit[lexical.named_rows] = True
    rows = np.flatnonzero(is_hit & allowed)
    documents = view.corpus.column("document")[rows]
    of_file = 0.6 * _scaled(lexical.file_words) + 0.8 * lexical.file_name + 0.3 * lexical.folder
    of_row = _scaled(lexical.words[rows]) + 0.6 * lexical.name[rows] + 2 * lexical.defines[rows]
    rough = np.zeros(len(allowed))
    rough[rows] = (of_row + of_file[documents] + 1e-9) * _ROUGH_ROLE_FACTOR[view.roles()[documents]]
    return rough


def _near_in_meaning(view: View, meaning: Meaning, allowed: Array, rough: Array, taken: Array) -> Array:
    index = meaning.vectors
    if allowed is view.mask():
        selection = view.derive(("selection", index, index.version), lambda: index.selection(allowed))
    else:
        selection = index.selection(allowed)
    rows = np.setdiff1d(index.nearest(meaning.query, selection, _BY_MEANING), taken)
    if not len(rows):
        return rows
    cosines = index.cosines(meaning.query, index.slots(len(allowed))[rows])
    return np.asarray(rows[(rough[rows] > 0) | (cosines >= _MIN_COSINE)])


def _word_signals(view: View, lexical: Lexical, rows: Array) -> dict[str, Array]:
    corpus = view.corpus
    documents = corpus.column("document")[rows]
    return {
        "words": _scaled(lexical.words[rows]),
        "coverage": lexical.coverage[rows],
        "name": lexical.name[rows],
        "name_share": lexical.name_terms[rows] / np.maximum(corpus.column("name_length")[rows], 1),
        "defines": lexical.defines[rows],
        "file_words": _scaled(lexical.file_words[documents]),
        "file_name": lexical.file_name[documents],
        "file_name_share": lexical.file_name_terms[documents]
        / np.maximum(corpus.column("file_name_length")[documents], 1),
        "folder": lexical.folder[documents],
    }


def _structure_signals(view: View, lexical: Lexical, rows: Array) -> dict[str, Array]:
    corpus = view.corpus
    documents, kinds = corpus.column("document")[rows], corpus.column("kind")[rows]
    roles = view.roles()[documents]
    return {
        "type": _IS_TYPE[kinds] & corpus.column("is_head")[rows],
        "function": _IS_CALLABLE[kinds],
        "size": np.log1p(corpus.column("length")[rows].astype(np.float64)) / 5,
        "file_size": np.log1p(lexical.document_lengths[documents]) / 10,
        "test": roles == Role.TEST,
        "docs": roles == Role.DOCS,
        "not_source": (roles != Role.SOURCE) & (roles != Role.TEST) & (roles != Role.DOCS),
    }


def _meaning_signals(view: View, meaning: Meaning, rows: Array, rough: Array) -> dict[str, Array]:
    slots = meaning.vectors.slots(view.corpus.row_count)[rows]
    known = slots != NO_SLOT
    if not known.any():
        return {}
    measured = {
        "meaning": meaning.vectors.cosines(meaning.query, slots[known]),
        "file_meaning": meaning.vectors.document_cosines(meaning.query, view.corpus.column("document")[rows[known]]),
    }
    return {name: _with_estimates(values, known, rough) for name, values in measured.items()}


def _with_estimates(values: Array, known: Array, rough: Array) -> Array:
    """A row that has no vector yet gets the value of those whose words match as well, so it is not ranked down."""
    filled = np.empty(len(known))
    filled[known] = values
    if not known.all():
        by_words = np.argsort(-rough[known], kind="stable")
        running_mean = np.cumsum(values[by_words]) / np.arange(1, len(values) + 1)
        filled[~known] = np.interp(-rough[~known], -rough[known][by_words], running_mean)
    return filled


def _scaled(values: Array) -> Array:
    return np.asarray(values / max(values.max(initial=0), 1e-9))
