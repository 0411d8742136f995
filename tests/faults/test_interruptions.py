"""Deaths in mid-write, damaged files of state, clients that stall, and a clock that jumps."""

import os
import random
import shutil
import sys
from pathlib import Path

import psutil

from harness import BIN, Session, frozen, is_running, wait_until
from harness.probes import assert_like_new, indexed, module, replies

IS_FULL = bool(os.environ.get("WARMDEX_TEST_FULL"))


def test_a_daemon_killed_in_mid_edit_leaves_the_file_whole_and_nothing_beside_it(machine, start_altered, tree):
    start_altered(f"""
        import glob, os
        os.fsync = lambda _: glob.glob("{tree}/.*.warmdex-edit") and os.kill(os.getpid(), 9)
    """)
    session = machine.session(tree.write({"a.py": module("invoice")}))
    assert "may or may not" in session.refused("string_replace", file_path="a.py", old_str="invoice", new_str="x")
    assert len(list(tree.root.iterdir())) == 2
    assert indexed(session) == ["a.py"]
    assert {path.name: path.read_text() for path in tree.root.iterdir()} == {"a.py": module("invoice")}
    assert not list(machine.state.rglob("*.warmdex-edit"))


def test_a_daemon_that_is_stopped_finishes_a_write_in_place(machine, start_altered, tree, tmp_path):
    start_altered("""
        import os, time
        truncate = os.ftruncate
        os.ftruncate = lambda *arguments: (os.kill(os.getpid(), 15), time.sleep(1), truncate(*arguments))
    """)
    os.link(tree.write({"a.txt": "a longer text\n"}) / "a.txt", tmp_path / "other name")
    daemon = machine.daemon()
    machine.session(tree).refused("write_file", file_path="a.txt", content="short\n")
    wait_until(lambda: not is_running(daemon.pid))
    assert (tree / "a.txt").read_text() == "short\n"


def test_each_file_that_a_killed_daemon_left_may_be_damaged_too(machine, shared, tree, tmp_path):
    machine.index(tree.write({"a.py": module("invoice")}))
    daemon, store = machine.daemon(), machine.state / "store"
    with frozen(daemon):
        tree.write({f"lib/m{number}.py": module(f"w{number}x") for number in range(300)})
    wait_until(lambda: (store / next(store.glob("index-*-wal"))).stat().st_size)
    daemon.kill()
    wait_until(lambda: not is_running(daemon.pid))
    left = shutil.copytree(store, tmp_path / "left", ignore=shutil.ignore_patterns("*.sock"))
    expected, chance = replies(shared.session(tree)), random.Random(1)
    damages = {
        "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
        "garbled": lambda path: path.write_bytes(chance.randbytes(path.stat().st_size)),
        "deleted": Path.unlink,
    }
    files = sorted(path.relative_to(left) for path in left.rglob("*") if path.is_file())
    cases = [(file, damage) for file in files for damage in damages]
    for file, damage in cases if IS_FULL else cases[1::5]:
        shutil.rmtree(store)
        damages[damage](shutil.copytree(left, store) / file)
        assert replies(machine.session(tree)) == expected, (file, damage)
        machine.shut_down()
        # Segments get new names, so only those files are left over that are of no known kind.
        now = {path.relative_to(store) for path in store.rglob("*") if path.is_file() and path.suffix != ".segment"}
        assert now <= set(files)


def test_a_client_that_stops_reading_holds_up_nobody_and_loses_nothing(shared, session, tree):
    tree.write({"a.py": module("invoice", steps=500)})
    stalled = shared.session(tree)
    calls = [stalled.start("read_file", file_path="a.py") for _ in range(100)]
    session.call("string_replace", file_path="a.py", old_str="def step_499", new_str="def renamed")
    assert session.symbol("renamed").paths == ["a.py"]
    assert all("def load_invoice" in stalled.finish(call) for call in calls)


def test_a_shim_that_cannot_write_still_ends_with_its_client(shared, tree):
    # This process keeps the shim's pipes open, and reads nothing, after the parent in between is killed.
    parent = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", BIN / "warmdex-mcp"]
    client = Session(parent, tree, shared.env).open()
    (shim,) = psutil.Process(client.process.pid).children()
    client.send_bytes(b'{"id": 1, "method": "tools/list"}\n' * 100)
    client.receive()
    client.process.kill()
    try:
        wait_until(lambda: not is_running(shim.pid))
    finally:
        client.close()


def test_a_clock_that_jumps_changes_no_answer(machine, start_altered, shared, tree, tmp_path):
    """The files' times jump against the daemon's clock, as they do on a network mount."""
    (offset := tmp_path / "offset").write_text("0")
    machine.configure('[index]\nwatcher = "polling"')
    start_altered(f"""
        import pathlib, time
        true_ns = time.time_ns
        time.time_ns = lambda: true_ns() + int(pathlib.Path({str(offset)!r}).read_text() or 0) * 10**9
        time.time = lambda: time.time_ns() / 10**9
    """)
    reader, writer = machine.session(tree.write({"a.py": module("invoice"), "b.py": "b = 1\n"})), machine.session(tree)
    reader.call("read_file", file_path="b.py")
    daemon, day = machine.daemon(), 24 * 3600
    for seconds, word in ((-3600, "parcels"), (-3650 * day, "ledgers"), (3600, "refunds"), (3650 * day, "coupons")):
        offset.write_text(str(seconds))
        tree.write({"a.py": module(word)})
        assert reader.symbol(f"load_{word}").paths == ["a.py"]
    assert_like_new(reader, tree, shared)
    assert machine.daemon() == daemon
    writer.call("write_file", file_path="b.py", content="b = 2\n")
    machine.cli("stop")
    assert "has changed since" in reader.refused("write_file", file_path="b.py", content="b = 3\n")


def test_an_uninstall_that_seems_to_lie_ahead_stops_no_new_session(machine, tree):
    machine.configure("")
    (machine.state / "purged").touch()
    os.utime(machine.state / "purged", (2**32, 2**32))
    assert indexed(machine.session(tree.write({"a.py": module("invoice")}))) == ["a.py"]
