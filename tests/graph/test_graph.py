"""The questions that other tools build on."""

import math
import threading

import pytest

from harness import wait_until
from warmdex.config.layers import Config
from warmdex.errors import WarmdexError
from warmdex.graph import cache
from warmdex.graph.building import build
from warmdex.graph.cache import GraphCache
from warmdex.graph.graph import Graph
from warmdex.model.expressions import FOREIGN, Call, Member, Name, arguments
from warmdex.model.values import Node
from warmdex.sync.indexes import Indexes
from warmdex.workspace.location import locate
from warmdex_shim import paths

SHOP = {
    "shop/__init__.py": "from .cart import Cart\n",
    "shop/base.py": "class Base:\n    def save(self): ...\n",
    "shop/cart.py": "from . import base\nclass Cart(base.Base):\n    def save(self): ...\n",
    "test_cart.py": """
        import pytest
        from shop import Cart, gone

        @pytest.fixture(scope="module")
        def cart(request, *, size=1):
            Cart().save()
            Cart().save()
            gone()
        """,
}
BASE, CART, FIXTURE = Node("shop/base.py", "Base"), Node("shop/cart.py", "Cart"), Node("test_cart.py", "cart")
BASE_SAVE, CART_SAVE = Node("shop/base.py", "Base.save"), Node("shop/cart.py", "Cart.save")


@pytest.fixture
def indexes(tmp_path, monkeypatch):
    monkeypatch.setenv("WARMDEX_HOME", str(tmp_path / "warmdex"))
    monkeypatch.setenv("WARMDEX_EMBEDDINGS", "off")
    (tmp_path / paths.store_folder()).mkdir(parents=True, exist_ok=True)
    indexes = Indexes(Config())
    yield indexes
    indexes.close()


@pytest.fixture
def graph(indexes, tree):
    def current(deadline=math.inf, check_cancelled=lambda: None):
        workspace = indexes.open(locate(str(tree)))
        assert workspace.barrier.wait(workspace.barrier.request(), 60)
        return Graph(GraphCache.of(workspace, workspace.snapshot), deadline, check_cancelled)

    tree.write(SHOP)
    return current


@pytest.fixture
def build_graph(graph, indexes):
    def run():
        graph()
        assert build(indexes.workspaces()[0], lambda: False)

    return run


def test_knows_inheritance_imports_signatures_and_what_is_gone(graph):
    found = graph()
    overrides = [use.user for use in found.uses(BASE_SAVE) if use.kind == "override"]
    assert (overrides, found.bases(CART_SAVE)) == ([CART_SAVE], [BASE_SAVE])
    assert (found.descendants(BASE), found.ancestors(CART)) == ([CART], [BASE])
    assert found.importers("shop/base.py") == ["shop/cart.py"]
    assert found.imports("test_cart.py") == ["shop/__init__.py", "shop/cart.py"]
    [scope] = found.scopes(FIXTURE)
    assert [it.name for it in scope.parameters] == ["request", "size"]
    assert scope.decorators == [Call(Member(Name("pytest"), "fixture"), arguments([], [("scope", FOREIGN)]))]
    assert [(use.line, use.user.name) for use in found.uses_of_undefined("gone", "shop/cart.py")] == [
        (2, ""),
        (8, "cart"),
    ]


def test_a_call_without_time_has_what_is_ready_and_skips_only_the_rest(graph, build_graph, tree):
    tree.write({"loose.py": "thing.save()\n", "remark.py": "# save\n", "late.py": ""})
    uses, importers = graph().uses(CART_SAVE), graph().importers("shop/base.py")
    assert {use.is_sure for use in uses} == {True, False}
    build_graph()
    tree.write({"late.py": "other.save()\n"})
    late = graph(deadline=0)
    assert (late.uses(CART_SAVE), late.importers("shop/base.py")) == (uses, importers)
    assert late.skipped == ["late.py"]


def used_by(graph, path):
    return dict(graph.used_by_each([path]))[path]


def test_what_a_file_uses_is_counted_kept_and_follows_an_edit_to_another_file(graph, build_graph, tree):
    used = used_by(graph(), "test_cart.py")
    assert (used[CART], used[CART_SAVE]) == (3, 2)
    build_graph()
    assert used_by(graph(deadline=0), "test_cart.py") == used
    tree.write({"shop/cart.py": "from . import base\nclass Cart(base.Base): ...\n"})
    used = used_by(graph(), "test_cart.py")
    assert (used[BASE_SAVE], used[CART_SAVE]) == (2, 0)


def test_a_new_or_deleted_module_redoes_only_the_files_that_may_mean_it(graph, build_graph, tree):
    build_graph()
    used, gone = used_by(graph(), "test_cart.py"), Node("shop/gone.py", "")
    tree.write({"shop/unrelated.py": "def other(): ...\n"})
    assert used_by(graph(deadline=0), "test_cart.py") == used
    tree.write({"shop/gone.py": "value = 1\n"})
    assert gone in used_by(graph(), "test_cart.py")
    build_graph()
    (tree / "shop/gone.py").unlink()
    assert gone not in used_by(graph(), "test_cart.py")


@pytest.mark.parametrize("limits", [{"_MAX_BUSY_LINKS": 1}, {"_MAX_IDLE_LINKS": 1, "_IDLE_S": 0.01}])
def test_too_many_links_are_let_go_and_the_map_is_kept(graph, indexes, monkeypatch, limits):
    def links():
        return graph().links("test_cart.py", "save")

    kept, uses, used = links(), graph().uses(CART_SAVE), used_by(graph(), "test_cart.py")
    current = indexes.workspaces()[0].graph_cache
    current.rest()
    assert links() is kept
    for name, value in limits.items():
        monkeypatch.setattr(cache, name, value)
    if "_MAX_BUSY_LINKS" in limits:
        current.rest(is_answered=False)
        assert links() is kept
    current.rest()
    wait_until(lambda: not current.links)
    assert (links() is kept, graph().uses(CART_SAVE)) == (False, uses)
    assert used_by(graph(), "test_cart.py") is used


def test_a_question_puts_off_the_letting_go_after_calls_that_overlapped(graph, indexes, monkeypatch):
    monkeypatch.setattr(cache, "_MAX_IDLE_LINKS", 1)
    monkeypatch.setattr(cache, "_IDLE_S", 1000)
    graph().uses(CART_SAVE)
    for _ in range(2):
        indexes.workspaces()[0].graph_cache.rest()
    graph()
    wait_until(lambda: not any(isinstance(it, threading.Timer) for it in threading.enumerate()))


def test_a_late_cancelled_or_overtaken_question_leaves_no_wrong_answer_behind(graph, tree):
    def cancel():
        raise WarmdexError("cancelled")

    late = graph(deadline=0)
    assert (late.uses(CART_SAVE), "test_cart.py" in late.skipped) == ([], True)
    with pytest.raises(WarmdexError):
        graph(check_cancelled=cancel).uses(CART_SAVE)
    overtaken = graph()
    tree.write({"test_cart.py": "changed = True\n"})
    assert (overtaken.uses(CART_SAVE), overtaken.changed) == ([], ["test_cart.py"])
    tree.write(SHOP)
    assert len(graph().uses(CART_SAVE)) == 2


def test_facts_that_another_call_has_just_loaded_are_not_taken_for_a_changed_file(graph, indexes):
    class Overtaken(dict):
        """Misses once, as if the other call had filled the entry in just after the look-up."""

        has_missed = False

        def get(self, key):
            found, self.has_missed = super().get(key) if self.has_missed else None, True
            return found

    names = graph().names_used("test_cart.py")
    library = indexes.workspaces()[0].graph_cache.facts
    library._loaded = Overtaken(library._loaded)
    later = graph()
    assert (later.names_used("test_cart.py"), list(later.changed)) == (names, [])


def test_a_work_tree_that_is_open_only_for_its_graph_gets_no_vectors(indexes, tree):
    location = locate(str(tree))
    assert not indexes.open(location, vectors=False).wants_vectors
    assert indexes.open(location).wants_vectors
    assert indexes.open(location, vectors=False).wants_vectors


def test_a_link_tells_overloads_apart_and_has_the_span_of_its_name(graph, tree):
    code = "class Box { void put() {} void put(int a) {} void fill() { put(1); put(); } }\n"
    tree.write({"Box.java": code})
    with_one, with_none = graph().links("Box.java", "put")
    assert with_one.targets == with_none.targets == (Node("Box.java", "Box.put"),)
    assert [target.definition for link in (with_none, with_one) for target in link.overloads] == [1, 2]
    assert (with_one.span.start, with_one.span.end) == (code.index("put(1)"), code.index("(1)"))
