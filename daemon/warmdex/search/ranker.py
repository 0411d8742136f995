"""Orders the hits: a weighted sum of named signals, less a penalty for each earlier hit in the same file."""

import json
from importlib import resources
from typing import NamedTuple

import numpy as np

from warmdex.index.column import Array
from warmdex.index.view import View
from warmdex.search import signals
from warmdex.search.query import Query
from warmdex.search.signals import Candidates, Meaning

Weights = dict[str, float]

WEIGHTS: dict[str, Weights] = json.loads(resources.files(__package__).joinpath("weights.json").read_bytes())


class Ranked(NamedTuple):
    row: int
    has_words: bool  # if not, it is a guess by meaning
    parts: dict[str, float]  # what each signal added to its score; empty past the reranked rows


class Ranking(NamedTuple):
    hits: list[Ranked]
    total: int


def rank(view: View, query: Query, allowed: Array, meaning: Meaning | None, wanted: range) -> Ranking:
    """One order serves every page: the reranked rows, then all others that have a word of the query."""
    found = signals.gather(view, query, allowed, meaning)
    if not len(found.rows):
        return Ranking([], 0)
    weights = WEIGHTS["hybrid" if "meaning" in found.signals else "words"]
    parts = weigh(found, weights, view.corpus.column("document")[found.rows], exact_first=query.is_symbol)
    order = in_order(parts)
    hits = [
        Ranked(int(row), bool(found.rough[row]), {name: float(values[index]) for name, values in parts.items()})
        for index in order[wanted.start : wanted.stop]
        for row in (found.rows[index],)
    ]
    rest = found.rough
    rest[found.rows] = 0
    if wanted.stop > len(order):
        further = signals.best(view, rest, wanted.stop - len(order))[max(wanted.start - len(order), 0) :]
        hits += [Ranked(row, True, {}) for row in further.tolist()]
    return Ranking(hits, len(order) + int(np.count_nonzero(rest)))


def in_order(parts: dict[str, Array]) -> Array:
    """Candidates stand by path and line, so that is how ties go."""
    return np.argsort(-np.sum(list(parts.values()), axis=0), kind="stable")


def weigh(found: Candidates, weights: Weights, documents: Array, *, exact_first: bool) -> dict[str, Array]:
    parts = {name: weights[name] * values for name, values in found.signals.items()}
    if exact_first:
        # Whoever types a bare name gets its definitions first, whatever the other signals say.
        parts["defines"] = parts["defines"] + 100 * (found.signals["defines"] > 0)
    order = in_order(parts)
    parts["repeat"] = np.empty(len(order))
    parts["repeat"][order] = weights["repeat"] * np.sqrt(signals.earlier_in_group(documents[order]))
    return parts
