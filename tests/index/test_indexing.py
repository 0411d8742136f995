import json
import re
import shutil

import psutil

from harness import Tree, frozen, wait_until
from harness.probes import indexed, module


def many(count, steps=0):
    return {f"lib/m{number}.py": module(f"w{number}x", steps) for number in range(count)}


def test_an_answer_during_the_first_indexing_says_that_it_is_partial(machine, tree, tmp_path):
    machine.configure("[index]\nwait_seconds = 0.3")
    held_up = machine.idle_parsers(Tree(tmp_path / "other").write({"a.py": module("invoice")}))
    for parser in held_up:
        parser.suspend()
    try:
        session = machine.session(tree.write(many(20)))
        for answer in (session.symbol("load_w7x"), session.search("w7x")):
            assert not answer.hits
            assert re.match(r"Partial answer: indexing is under way \(.+\)\. Ask again", answer)
        assert machine.status(tree)["state"] == "indexing"
    finally:
        for parser in held_up:
            parser.resume()
    machine.index(tree)
    answer = session.symbol("load_w7x")
    assert (answer.paths, "Partial" in answer) == (["lib/m7.py"], False)


def test_an_edit_does_not_wait_for_another_workspaces_first_index(machine, tree, tmp_path):
    session = machine.session(tree.write({"a.py": module("invoice")}))
    assert indexed(session) == ["a.py"]
    machine.index(tree, until="graph")
    cores = min(psutil.cpu_count(), 8)
    large = Tree(tmp_path / "large").write(many(cores + 2, steps=7000))  # a batch each
    other = machine.session(large)
    call = other.start("find_symbol", name="shared")
    with frozen(*wait_until(lambda: len(found := machine.parsers()) == cores and found)):
        tree.write({"a.py": module("ledgers")})
        assert session.symbol("load_ledgers").paths == ["a.py"]
        assert machine.status(large)["state"] == "indexing"
    other.finish(call)


def test_a_killed_parser_loses_nothing(machine, tree):
    session = machine.session(tree.write({"a.py": module("invoice")}))
    assert indexed(session) == ["a.py"]
    (busy,) = machine.idle_parsers(tree)
    busy.suspend()
    tree.write(many(5))
    call = session.start("find_symbol", name="load_w3x")
    wait_until(lambda: machine.status(tree)["progress"]["total"])
    busy.kill()
    assert session.finish(call).paths == ["lib/m3.py"]
    for idle in machine.parsers():
        idle.kill()
    tree.write({"b.py": module("ledgers")})
    assert len(indexed(session)) == 7
    assert machine.skipped(tree) == {}


def test_a_folder_that_is_away_while_its_files_are_read_is_not_lost(machine, tree, tmp_path):
    machine.configure('[index]\nwatcher = "polling"\nwait_seconds = 100')
    (parser,) = machine.idle_parsers(tree.write({"a.py": module("invoice")}))
    # Reading waits for the parsers once it is some batches ahead.
    count = 300 * (2 * min(psutil.cpu_count(), 8) + 2)
    outside = Tree(tmp_path / "outside").write({f"lib/{number}.txt": f"w{number}" for number in range(count)})
    session = machine.session(tree)
    parser.suspend()
    (outside / "lib").rename(tree / "lib")
    call = session.start("find_symbol", name="shared")
    wait_until(lambda: machine.status(tree)["progress"]["total"])
    machine.status()
    (tree / "lib").rename(outside / "lib")
    parser.resume()
    session.finish(call)
    (outside / "lib").rename(tree / "lib")
    assert f"Searched {count + 1} files" in session.symbol("absent")


def test_a_worktree_costs_only_its_differences(vector_machine, tree, tmp_path):
    machine = vector_machine
    # Data files get no vectors, which keeps this quick.
    data = {f"data/{n}.json": json.dumps([f"w{n}x{word}" for word in range(100)]) for n in range(490)}
    tree.commit(many(10) | data)
    machine.index(tree)
    before = machine.status()
    other = tree.add_worktree(tmp_path / "other", "other")
    other.write({"lib/m1.py": "def first(): pass\n", "lib/m2.py": "def second(): pass\n"})
    machine.index(other)
    after = machine.status()
    assert (after["parsed"] - before["parsed"], after["embedded"] - before["embedded"]) == (2, 2)
    assert after["store"]["bytes"] < 1.1 * before["store"]["bytes"]
    session = machine.session(tree)
    assert (session.symbol("load_w1x").paths, session.symbol("first").paths) == (["lib/m1.py"], [])
    assert session.symbol("first", workspace=other).paths == ["lib/m1.py"]
    assert not session.symbol("load_w1x", workspace=other).hits

    shutil.copytree(other / "lib", tmp_path / "kept")
    tree.git("worktree", "remove", "--force", other)
    wait_until(lambda: machine.status(other) is None)
    assert machine.cli("forget", other, code=1).stdout.startswith("Nothing is stored")
    assert len(indexed(session)) == 10
    machine.cli("index", "--workspace", tmp_path / "kept", "--until", "text")
    assert machine.status()["parsed"] == after["parsed"] + 2  # its own two are gone, and only those
