"""What other layers rely on in a snapshot: it never changes, worktrees share its segments, and it can be overlaid."""

import gc
import math
from contextlib import closing

import pytest

from harness.probes import module
from warmdex.config.layers import Config
from warmdex.graph.cache import GraphCache
from warmdex.graph.graph import Graph
from warmdex.index.segment import Document
from warmdex.model.values import Node
from warmdex.search import query, ranker, symbols
from warmdex.search.candidates import Candidates
from warmdex.sync.history import Commits
from warmdex.sync.indexes import Indexes
from warmdex.workspace.location import locate
from warmdex_shim import paths

FILES = {
    "cart.py": "def total():\n    return 1\n",
    "checkout.py": "from cart import total\n\ndef pay():\n    return total()\n",
    "invoice.py": "from cart import total\n\ndef bill():\n    return total()\n",
}


@pytest.fixture
def indexes(tmp_path, monkeypatch):
    monkeypatch.setenv("WARMDEX_HOME", str(tmp_path / "warmdex"))
    monkeypatch.setenv("WARMDEX_EMBEDDINGS", "off")
    paths.make_private(paths.store_folder())
    with closing(Indexes(Config())) as indexes:
        yield indexes


def current(indexes, tree):
    workspace = indexes.open(locate(str(tree)))
    assert workspace.barrier.wait(workspace.barrier.request(), 60)
    return workspace


def search(snapshot, text):
    found = Candidates(snapshot, query.parse(text), snapshot.mask)
    hits = ranker.rank(found, Commits(), lambda: None, range(20), explain=True).hits
    return [(snapshot.document(int(snapshot.document_of[hit.row])).path, hit.parts) for hit in hits]


def users(workspace, snapshot):
    graph = Graph(GraphCache.of(workspace, snapshot), math.inf, lambda: None)
    found = sorted({use.path for use in graph.uses(Node("cart.py", "total"))})
    assert not graph.gaps
    return found


def test_an_overlay_answers_as_if_its_files_were_written_and_changes_nothing(indexes, tree):
    workspace = current(indexes, tree.write(FILES))
    published = workspace.snapshot
    before = search(published, "total refund"), users(workspace, published)
    cache, parsed = workspace.graph_cache, indexes.contents.parsed
    refund = "import cart\n\ndef refund():\n    return -cart.total()\n"
    changes = {"refund.py": refund, "checkout.py": "def pay():\n    return 0\n"}
    overlay = workspace.overlay(published, {path: it.encode() for path, it in changes.items()} | {"invoice.py": None})

    assert list(overlay.files) == ["cart.py", "checkout.py", "refund.py"]
    [found] = symbols.find(workspace, overlay, "refund", overlay.mask, lambda _: True)
    assert workspace.read(found.path, found.document) == refund.encode()
    overlaid = search(overlay, "total refund"), users(workspace, overlay)
    assert overlaid[1] == ["refund.py"]
    assert (workspace.snapshot, workspace.graph_cache, indexes.contents.parsed) == (published, cache, parsed)
    assert (search(published, "total refund"), users(workspace, published)) == before
    assert not indexes.store.contents([found.document.key.content])

    (tree.write(changes) / "invoice.py").unlink()
    written = current(indexes, tree).snapshot
    assert (search(written, "total refund"), users(workspace, written)) == overlaid


def test_a_snapshot_answers_the_same_after_its_files_have_changed_and_its_segment_is_deleted(indexes, tree):
    workspace = current(indexes, tree.write(FILES))
    indexes.save()
    old, size = workspace.snapshot, indexes.folder.size()
    expected, [segment] = search(old, "total pay"), old.segments
    for turn in range(12):
        current(indexes, tree.write({path: text.replace("total", f"sum{turn:02}") for path, text in FILES.items()}))
        indexes.save()
    assert segment.arrays.path
    assert indexes.folder.size() < 2 * size
    assert search(old, "total pay") == expected
    assert [it.name for it in old.files["cart.py"].outline()] == ["total"]


def test_worktrees_share_segments_and_a_save_in_one_leaves_the_other_alone(indexes, tree, tmp_path):
    main = current(indexes, tree.commit(FILES | {"bulk.py": module("bulk", steps=2100)}))
    indexes.save()
    other = current(indexes, sibling := tree.add_worktree(tmp_path / "other", "other"))
    assert other.snapshot.segments == main.snapshot.segments
    snapshot, expected = main.snapshot, users(main, main.snapshot)
    cache = main.graph_cache
    for turn in range(20):
        current(indexes, sibling.write({f"new{turn}.py": "import cart\ncart.total()\n"}))
    indexes.save()
    assert len(users(other, other.snapshot)) == len(expected) + 20
    assert set(snapshot.segments) < set(other.snapshot.segments)
    assert len(other.snapshot.segments) <= 4
    assert current(indexes, tree).snapshot is snapshot
    assert GraphCache.of(main, snapshot) is cache


def test_a_restart_makes_no_object_for_a_file_that_nobody_asks_about(indexes, tree):
    current(indexes, tree.write({f"lib/m{number}.py": f"def f{number}x(): pass\n" for number in range(300)}))
    indexes.close()
    with closing(Indexes(Config())) as restarted:
        snapshot = current(restarted, tree).snapshot
        assert search(snapshot, "f7x")[0][0] == "lib/m7.py"
        assert all(segment.arrays.path for segment in snapshot.segments)
        assert sum(isinstance(it, Document) and it.path.startswith("lib/m") for it in gc.get_objects()) < 150
