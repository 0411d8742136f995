"""An upgrade gives the same files new content keys. Their vectors stay, and what lay under the old keys goes."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from warmdex import stamps
from warmdex.store import collect
from warmdex.store.facts import FactStore
from warmdex.store.store import DocumentKey, Store, hash_of, vector_keys

ROOT = "/project"
OLD_FINGERPRINT, NEW_FINGERPRINT = 1, 2
STAMP = 7
OLD = [DocumentKey(path, bytes([1, path]) * 8) for path in range(1, 9)]
NEW = [DocumentKey(path, bytes([2, path]) * 8) for path in range(1, 9)]
DIGESTS = np.array([1 << 20, 2 << 20], np.int64)  # of every file's chunks
VECTORS = {key: b"code" for path, _ in OLD for key in vector_keys(hash_of("model"), path, DIGESTS).tolist()}


@pytest.fixture
def store(tmp_path):
    store = Store(str(tmp_path))
    add(store, OLD)
    save(store, OLD_FINGERPRINT, OLD)
    FactStore(store.database, 1).add(dict.fromkeys(keys(OLD), b"facts"))
    store.add_vectors("model", VECTORS)
    yield store
    store.close()


def keys(documents):
    return [content for _, content in documents]


def add(store, documents):
    store.add_documents(ROOT, documents)
    store.add_contents((key, DIGESTS.tobytes(), bytes(50_000)) for key in keys(documents))


def save(store, fingerprint, documents, **options):
    store.save_files(ROOT, fingerprint, [(*document, STAMP) for document in documents], **options)


def test_old_contents_and_facts_go_and_the_vectors_stay(store):
    store.checkpoint()
    budget = store.database.size() + 20_000
    add(store, NEW)
    save(store, NEW_FINGERPRINT, NEW)
    collect.keep_to_budget(store, budget, (), ())
    assert store.database.size() <= budget
    assert store.contents(keys(OLD + NEW)).keys() == set(keys(NEW))
    assert not FactStore(store.database, 1).known(keys(OLD))
    assert store.vectors(list(VECTORS)) == VECTORS


def test_files_that_the_first_index_has_not_reached_keep_their_vectors(store):
    add(store, NEW[:3])
    save(store, NEW_FINGERPRINT, NEW[:3], is_partial=True)
    collect.keep_to_budget(store, 0, NEW[:3], [ROOT])
    assert store.vectors(list(VECTORS)) == VECTORS
    assert store.contents(keys(OLD)).keys() == set(keys(OLD[3:]))
    assert (*OLD[3], stamps.UNSURE) in store.files(ROOT, NEW_FINGERPRINT).tolist()


def test_files_whose_new_contents_are_not_stored_keep_their_vectors(store):
    store.add_documents(ROOT, NEW)
    save(store, NEW_FINGERPRINT, NEW)
    collect.keep_to_budget(store, 0, NEW, [ROOT])
    assert store.vectors(list(VECTORS)) == VECTORS


def test_a_failure_to_drop_old_versions_costs_no_workspace(store):
    add(store, NEW)
    save(store, NEW_FINGERPRINT, NEW)
    with closing(sqlite3.connect(store.database.path)) as other:
        other.execute("ALTER TABLE documents RENAME added TO mistyped")
    collect.keep_to_budget(store, 0, (), ())
    assert "no such column" in store.database.problem
    assert store.roots() == [ROOT]
    assert store.vectors(list(VECTORS)) == VECTORS
