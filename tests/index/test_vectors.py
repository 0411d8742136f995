"""The two-step search, which begins at a size that no test of the daemon could afford to embed."""

import sys

import numpy as np
import pytest

from harness.vectors import index_of
from warmdex.embedding.local import DEFAULT_MODEL
from warmdex.embedding.provider import normalised
from warmdex.index.vectors import NO_SLOT, SegmentVectors, quantise

MODEL = f"{DEFAULT_MODEL} any version"


@pytest.mark.parametrize("has_faiss", [True, False])
def test_a_large_index_finds_the_nearest_through_a_mask_however_it_is_divided(monkeypatch, has_faiss):
    if not has_faiss:
        monkeypatch.setitem(sys.modules, "faiss", None)
    rng = np.random.default_rng(1)
    topics = rng.standard_normal((300, 384), np.float32)
    vectors = normalised(topics[rng.integers(300, size=36_000)] + 2 * rng.standard_normal((36_000, 384), np.float32))
    index, mask = index_of(MODEL, vectors, rng), rng.random(len(vectors)) < 0.68
    own = np.flatnonzero(mask)
    fresh = index_of(MODEL, vectors[own], rng, rows_per_segment=60_000)
    recalled = 0
    for query in normalised(topics[:20]):
        found = index.nearest(quantise(query), mask, 40)
        assert set(found) == set(own[fresh.nearest(quantise(query), mask[own], 40)])
        recalled += len(set(found[:10]) & set(own[np.argsort(-(vectors[own] @ query))[:10]]))
    assert recalled >= 0.95 * 200


def test_adding_vectors_leaves_earlier_ones_as_their_readers_saw_them():
    codes, first_rows = np.random.default_rng(1).integers(-99, 99, (40, 8), np.int8), np.array([0, 40])
    versions = [SegmentVectors.empty(MODEL, first_rows)]
    for row in range(39):
        versions.append(versions[-1].with_added(np.array([row]), codes[[row]], first_rows))
    for earlier in versions:  # two that start from the same one must not write to the same place
        assert (earlier.with_added(np.array([39]), codes[[39]], first_rows).codes[-1] == codes[39]).all()
    for count, version in enumerate(versions[1:], 1):
        assert (version.codes == codes[:count]).all()
        assert (version.slots != NO_SLOT).sum() == count
