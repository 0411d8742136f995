import os
import random
import shutil
from pathlib import Path

import pytest

from harness import Tree, wait_until
from harness.probes import indexed, module, replies
from warmdex.store import collect
from warmdex.store.store import DocumentKey, Store

FILES = {f"lib/m{number}.py": module(f"w{number}x", steps=5) for number in range(40)}
FIRST_PAGE_BYTES = 4096  # the header and the schema


def bulky(seed):
    words = random.Random(seed)
    return {f"{n}.txt": "\n".join(f"w{words.getrandbits(40)}" for _ in range(1000)) for n in range(40)}


def test_a_restart_redoes_only_what_changed_meanwhile(vector_machine, tree):
    machine = vector_machine
    machine.index(tree.write({f"m{number}.py": f"def old_{number}(): pass\n" for number in range(200)}))
    machine.cli("stop")
    modified = (tree / "m7.py").stat().st_mtime_ns - 10**12
    tree.write({"added.py": "def added(): pass\n", "m7.py": "def new_7(): pass\n"})
    os.utime(tree / "m7.py", ns=(modified, modified))
    (tree / "m8.py").unlink()
    session = machine.session(tree)
    assert session.symbol("new_7").paths == ["m7.py"]
    assert [session.symbol(name).paths for name in ("added", "old_7", "old_8")] == [["added.py"], [], []]
    machine.index(tree)
    status = machine.status()
    assert (status["parsed"], status["embedded"], status["workspaces"][0]["vectors"]["done"]) == (2, 2, 200)


def test_forget_drops_what_one_workspace_alone_held(machine, tree, tmp_path):
    other = Tree(tmp_path / "other").write(FILES)
    machine.index(other)
    machine.index(tree.write(FILES | {"own.py": "def former_secret(): pass"}))
    machine.index(tree.write({"own.py": "def present_secret(): pass"}))
    store = Path(machine.status()["store"]["path"])
    assert b"former_secret" in store.read_bytes()
    machine.cli("forget", tree)
    assert machine.status(tree) is None
    kept = b"".join(path.read_bytes() for path in store.parent.glob(f"{store.name}*"))
    assert b"_secret" not in kept
    assert os.fsencode(tree) not in kept
    machine.cli("forget", tree, code=1)
    machine.cli("stop")
    assert len(indexed(machine.session(tree))) == 40
    assert machine.status()["parsed"] == 1


def test_forgetting_a_workspace_twice_finds_nothing_though_its_files_are_shared(shared, tree, tmp_path):
    shared.index(tree.write({"a.py": module("brought by the first")}))
    shared.index(shutil.copytree(tree, tmp_path / "other"))
    shared.cli("forget", tree)
    shared.cli("forget", tree, code=1)


def test_the_disk_budget_drops_old_versions_before_present_ones(machine, tree):
    for version in range(4):
        machine.index(tree.write(bulky(version)))
    assert machine.status()["store"]["bytes"] > 1 << 20
    machine.cli("stop")
    machine.configure("[daemon]\ndisk_budget_mb = 1")
    machine.cli("resume")
    wait_until(lambda: machine.status()["store"]["bytes"] <= 1 << 20)
    machine.index(tree)
    assert machine.status()["parsed"] == 0


def test_the_disk_budget_drops_the_workspace_used_longest_ago(machine, tmp_path):
    trees = [Tree(tmp_path / name).write(bulky(name)) for name in "abcd"]
    for tree in trees:
        machine.index(tree)
    machine.cli("stop")
    machine.configure("[daemon]\ndisk_budget_mb = 1")
    machine.cli("resume")
    wait_until(lambda: machine.status()["store"]["bytes"] <= 1 << 20)
    machine.cli("forget", trees[0], code=1)
    machine.index(trees[-1])
    assert machine.status()["parsed"] == 0


def test_a_damaged_store_repairs_itself(machine, tree):
    machine.index(tree.write(FILES))
    session = machine.session(tree)
    expected, store = replies(session), Path(machine.status()["store"]["path"])
    for damage in (
        lambda data: data[: len(data) // 2],
        lambda data: random.Random(0).randbytes(len(data)),
        lambda data: data.replace(b"shared", b"shaded"),
    ):
        machine.close_sessions()
        machine.cli("stop")
        store.write_bytes(damage(store.read_bytes()))
        assert replies(machine.session(tree)) == expected
        machine.index(tree)
    machine.close_sessions()
    machine.cli("stop")
    machine.index(tree)
    assert (machine.status()["parsed"], machine.status()["problems"]) == (0, [])


def test_a_store_that_is_deleted_under_the_daemon_is_made_again(machine, tree):
    machine.index(tree.write(FILES))
    store = Path(machine.status()["store"]["path"])
    for path in store.parent.glob(f"{store.name}*"):
        path.unlink()
    shutil.rmtree(store.parent / "empty.git")
    machine.index(tree.write({"new.py": module("invoice")}))
    assert b"load_invoice" in store.read_bytes()
    assert len(indexed(machine.session(tree))) == 41


@pytest.mark.parametrize("seed", os.environ.get("WARMDEX_TEST_SEEDS", "1").split())
def test_no_garbled_byte_gives_a_wrong_value_or_an_error_without_a_cure(tmp_path, seed):
    bodies = {bytes([number]) * 16: b"body %d" % number for number in range(1, 30)}

    def fill(store):
        store.add_contents((key, b"12345678", body) for key, body in bodies.items())
        store.add_documents("/root", [DocumentKey(1, key) for key in bodies])
        store.add_vectors("model", {1: b"one", 2: b"two"})
        store.save_files("/root", 1, [(1, key, 2) for key in bodies])

    fill(store := Store(str(tmp_path)))
    store.close()
    path, chance = Path(store.database.path), random.Random(seed)
    sound = path.read_bytes()
    places = [place for place, byte in enumerate(sound) if byte and sound[place - 1] != byte]
    for place in [*range(16, 24), *chance.sample(places, 150)]:
        path.write_bytes(sound[:place] + chance.randbytes(1) + sound[place + 1 :])
        store = Store(str(tmp_path))
        assert store.contents(list(bodies)).items() <= bodies.items(), place
        assert store.vectors([1, 2]).items() <= {1: b"one", 2: b"two"}.items(), place
        store.files("/root", 1)
        collect.keep_to_budget(store, 0, (), ())
        for _ in range(2):
            fill(store)
        if store.database.problem:
            # SQLite cannot tell a garbled name or flag in the file's first page from one that was meant.
            assert place < FIRST_PAGE_BYTES, place
            assert f"{path}, or delete it" in store.database.problem, place
        store.close()
