"""The two-step search, which begins at a size that no test of the daemon could afford to embed."""

import numpy as np

from warmdex.embedding.local import DEFAULT_MODEL
from warmdex.embedding.provider import normalised
from warmdex.index.vectors import VectorIndex, quantise


def index_of(vectors, rng):
    index, rows = VectorIndex(f"{DEFAULT_MODEL} any version"), rng.permutation(len(vectors))
    index.add(rows, quantise(vectors)[rows])
    return index


def test_a_large_index_finds_the_nearest_through_masks_and_deletions_whatever_its_history():
    rng = np.random.default_rng(1)
    topics = rng.standard_normal((300, 384), np.float32)
    vectors = normalised(topics[rng.integers(300, size=36_000)] + 2 * rng.standard_normal((36_000, 384), np.float32))
    index = index_of(vectors, rng)
    index.keep(alive := rng.random(len(vectors)) < 0.85, np.ones(0, bool))
    vectors, mask = vectors[alive], rng.random(alive.sum()) < 0.8
    own = np.flatnonzero(mask)
    fresh = index_of(vectors[own], rng)
    recalled = 0
    for query in normalised(topics[:20]):
        found = index.nearest(quantise(query), index.selection(mask), 40)
        assert set(found) == set(own[fresh.nearest(quantise(query), fresh.selection(mask[own]), 40)])
        recalled += len(set(found[:10]) & set(own[np.argsort(-(vectors[own] @ query))[:10]]))
    assert recalled >= 0.95 * 200
