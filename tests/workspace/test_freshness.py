"""Nothing here waits between a change and the call that must see it."""

import mmap
import os
import shutil

import pytest

from harness import Hit, Tree
from harness.probes import WORDS, assert_like_new, indexed, module

CODE = module("invoice")


def test_two_sessions_see_every_edit_at_once(watched, tree):
    def cart(turn):
        return "# padding\n" * 20 * turn + f"def total():\n    return {turn}\n\n\ndef fn_{turn}x():\n    pass\n"

    tree.commit({"cart.py": cart(0), "extra0.py": "def extra_0x(): pass\n"})
    sessions = [watched.session(tree), watched.session(tree)]
    for turn in range(1, 101):
        tree.write({"cart.py": cart(turn), f"extra{turn}.py": f"def extra_{turn}x(): pass\n"})
        (tree / f"extra{turn - 1}.py").unlink()
        sessions.reverse()
        for session in sessions:
            # First a question that quotes no file, since quoting one would reveal a missed change.
            assert session.symbol(f"extra_{turn}x").paths == [f"extra{turn}.py"]
            found = session.search(f"fn_{turn - 1}x extra_{turn - 1}x fn_{turn}x extra_{turn}x")
            assert set(found.names) - {"total"} == {f"extra_{turn}x", f"fn_{turn}x"}
            total = session.symbol("total", include_body=True)
            assert total.hits == [Hit("cart.py", 20 * turn + 1, 20 * turn + 2, "function", "total")]
            assert total.endswith(f"return {turn}")
        assert not session.symbol(f"fn_{turn - 1}x").hits


def test_branch_switches_and_an_atomic_save(watched, shared, tree):
    names = sorted(f"m{number}.py" for number in range(30))
    tree.commit(dict.fromkeys(names, module("invoice"))).git("checkout", "-qb", "other")
    tree.commit(dict.fromkeys(names, module("ledgers")))
    session = watched.session(tree)
    for branch, word, gone in [("main", "invoice", "ledgers"), ("other", "ledgers", "invoice")] * 5:
        tree.git("checkout", "-q", branch)
        assert session.symbol(f"load_{word}").paths == names
        assert not session.search(gone).hits
    tree.write({"m3.py.tmp": module("refunds")})
    (tree / "m3.py.tmp").replace(tree / "m3.py")
    assert session.symbol("load_refunds").paths == ["m3.py"]
    assert_like_new(session, tree, shared)


def test_folders_that_are_renamed_moved_or_ignored(watched, shared, tree, tmp_path):
    tree.commit(dict.fromkeys(["lib/a.py", "lib/deep/b.py", "lib2/c.py", "old/d.py"], CODE))
    outside = Tree(tmp_path / "outside").write({"new/deep/e.py": CODE})
    session = watched.session(tree)
    assert len(indexed(session)) == 4
    (tree / "lib").rename(tree / "core")
    tree.write({"core/deep/b.py": module("ledgers")})
    assert session.symbol("load_ledgers").paths == ["core/deep/b.py"]
    (outside / "new").rename(tree / "new")
    (tree / "old").rename(outside / "old")
    outside.write({"old/later.py": CODE})
    everything = ["core/a.py", "core/deep/b.py", "lib2/c.py", "new/deep/e.py"]
    assert indexed(session) == everything
    tree.write({".gitignore": "deep/\nlib\n"})
    assert indexed(session) == ["core/a.py", "lib2/c.py"]
    (tree / ".gitignore").unlink()
    assert indexed(session) == everything
    assert_like_new(session, tree, shared)


def test_a_folder_swapped_for_one_that_has_a_link_in_the_place_of_a_subfolder(watched, tree, tmp_path):
    tree.commit({"lib/deep/a.py": CODE})
    outside = Tree(tmp_path / "outside").write({"target/b.py": CODE, "lib/c.py": CODE})
    (outside / "lib/deep").symlink_to(outside / "target")
    session = watched.session(tree)
    assert indexed(session) == ["lib/deep/a.py"]
    tree.write({"lib/deep/b.py": CODE})
    (tree / "lib").rename(outside / "former")
    (outside / "lib").rename(tree / "lib")
    assert indexed(session) == ["lib/c.py"]


def test_submodules_and_nested_clones(watched, tree, tmp_path):
    upstream = Tree(tmp_path / "upstream").commit({"a.py": CODE, ".gitignore": "out.py\n"})
    tree.commit({"main.py": CODE}).git("submodule", "--quiet", "add", upstream, "sub")
    clone = Tree(tree / "vendor/clone").commit({"b.py": module("refunds")})
    clone.git("checkout", "-qb", "other")
    clone.commit({"b.py": module("coupons")})
    session = watched.session(tree)
    assert indexed(session) == ["main.py", "sub/a.py", "vendor/clone/b.py"]
    tree.write({"sub/a.py": module("ledgers"), "sub/out.py": CODE})
    clone.git("checkout", "-q", "main")
    assert session.symbol("load_refunds").paths == ["vendor/clone/b.py"]
    assert session.symbol("load_ledgers").paths == ["sub/a.py"]
    assert "sub/out.py" not in indexed(session)
    Tree(tree / "sub").git("add", "--force", "out.py")
    assert "sub/out.py" in indexed(session)
    (tree / "vendor").rename(tree / "third")
    assert "third/clone/b.py" in indexed(session)
    shutil.rmtree(tree / "third/clone/.git")
    tree.git("submodule", "--quiet", "deinit", "--force", "sub")
    assert indexed(session) == ["main.py", "third/clone/b.py"]
    status = watched.status(tree)
    assert (status["files"], status["problems"], status["watcher"]["name"]) == (3, [], watched.watcher)


def test_ignored_folders_stay_out_when_written_to(watched, tree):
    kept = ["addons/ours/a.py", "src/build/plan.py", "src/dist/b.py"]
    tree.commit({".gitignore": "addons/*\n!addons/ours/\n/dist/\n", "src/deploy/run.ts": "function shared() {}\n"})
    tree.commit(dict.fromkeys([*kept, "addons/theirs/c.py", "dist/d.py"], CODE))
    session = watched.session(tree)
    assert indexed(session) == sorted([*kept, "src/deploy/run.ts"])
    written = ["addons/theirs/c.py", "addons/new/e.py", "addons/f.py", "dist/g.py", "addons/ours/h.py"]
    tree.write(dict.fromkeys(written, module("ledgers")))
    assert session.symbol("load_ledgers").paths == ["addons/ours/h.py"]


def test_a_worktree_inside_its_repository_is_a_workspace_of_its_own(watched, tree):
    session = watched.session(tree.commit({"a.py": CODE}))
    assert indexed(session) == ["a.py"]
    fix = tree.add_worktree(".trees/fix", "fix").write({"a.py": module("ledgers")})
    assert indexed(session) == ["a.py"]
    assert not session.symbol("load_ledgers").hits
    assert session.symbol("load_ledgers", workspace=fix).paths == ["a.py"]
    inside = watched.session(fix)
    assert inside.symbol("load_ledgers").startswith(f"Worktree {fix} (fix)")
    assert not inside.symbol("load_invoice").hits
    assert watched.skipped(tree) == {".trees/fix/": "another worktree"}


def test_a_write_through_a_hard_link_reaches_both_names(watched, tree):
    os.link(tree.write({"lib/a.py": CODE}) / "lib/a.py", tree / "b.py")
    session = watched.session(tree)
    assert len(indexed(session)) == 2
    tree.write({"b.py": module("ledgers")})
    assert session.symbol("load_ledgers").paths == ["b.py", "lib/a.py"]


def test_a_write_through_mmap_is_never_quoted_stale(watched, tree):
    session = watched.session(tree.write({"a.py": CODE}))
    with open(tree / "a.py", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        for word in WORDS[1:4]:
            assert indexed(session) == ["a.py"]
            mapped[:] = module(word).encode()
            assert f"load_{word}" in session.symbol("shared", include_body=True)
        mapped[:] = module("tariffs").encode()
    if watched.watcher == "inotify":  # which reports the closing, though the file's times have not moved
        assert session.symbol("load_tariffs").paths == ["a.py"]


@pytest.mark.parametrize("is_repository", [False, True])
def test_a_root_that_is_deleted_or_replaced(watched, tree, tmp_path, is_repository):
    def fill(folder, name):
        return (Tree(folder).commit if is_repository else Tree(folder).write)({name: CODE})

    session = watched.session(tmp_path, "--workspace", fill(tree, "lib/a.py"))
    assert indexed(session) == ["lib/a.py"]
    shutil.rmtree(tree)
    fill(tree, "lib/b.py")
    assert indexed(session) == ["lib/b.py"]
    tree.root.rename(tmp_path / "former")
    assert "does not exist" in session.refused("find_symbol", name="shared")
    fill(tmp_path / "next", "lib/c.py").root.rename(tree)
    assert indexed(session) == ["lib/c.py"]
    tree.write({"lib/d.py": CODE})
    assert indexed(session) == ["lib/c.py", "lib/d.py"]
