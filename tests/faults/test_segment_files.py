"""The files that a restart maps: whatever happens to them costs time, but never an answer."""

import os
import signal
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from harness import wait_until
from harness.machine import is_running
from harness.probes import indexed, module, replies

FILES = {f"lib/m{number}.py": module(f"w{number}x", steps=3) for number in range(12)} | {"a.py": module("invoice")}


def saved(machine, pattern="*"):
    return sorted(machine.state.glob(f"store/warmdex-segments/{pattern}"))


def end(daemon, how):
    daemon.send_signal(how)
    wait_until(lambda: not is_running(daemon.pid))


def replace_in(path, old, new):
    """As a failing disk would, it leaves the size and the time as they were."""
    status, data = path.stat(), path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def garble_the_end(path):
    data = path.read_bytes()
    replace_in(path, data, data[:-200] + bytes(byte ^ 1 for byte in data[-200:]))


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_restart_maps_the_index_and_reads_only_what_changed(machine, tree, how):
    session = machine.session(tree.commit(FILES))
    assert len(indexed(session)) == 13
    wait_until(lambda: saved(machine, "*.manifest"))  # which nobody asked for
    [segment] = saved(machine, "*.segment")
    end(machine.daemon(), how)
    with closing(sqlite3.connect(machine.state / "store/index-v1.sqlite")) as store, store:
        store.execute("DELETE FROM contents")
    tree.write({"a.py": module("ledgers"), "b.py": module("coupons")})
    (tree / "lib/m0.py").unlink()
    assert indexed(session) == sorted({*FILES, "b.py"} - {"lib/m0.py"})
    assert (session.symbol("load_ledgers").paths, session.symbol("load_invoice").paths) == (["a.py"], [])
    assert machine.status()["parsed"] == 2
    assert segment.exists()


def test_a_file_that_is_cut_short_damaged_or_missing_is_built_again_from_the_store(machine, tree):
    machine.index(tree.write(FILES))
    session = machine.session(tree)
    expected = replies(session)
    for pattern, damage in [
        ("*.segment", lambda path: os.truncate(path, path.stat().st_size // 2)),
        ("*.segment", Path.unlink),
        ("*.segment", garble_the_end),  # its postings
        ("*.segment", lambda path: replace_in(path, b"Basket", b"Casket")),  # its outlines
        ("*.segment", lambda path: replace_in(path, b"lib/m1.py", b"lib/x1.py")),
        ("*.manifest", lambda path: os.truncate(path, 0)),
        ("*.manifest", garble_the_end),
    ]:
        machine.cli("stop")
        [path] = saved(machine, pattern)
        damage(path)
        assert replies(session) == expected
        assert machine.status()["parsed"] == 0


def test_the_files_of_another_version_are_not_read_and_are_deleted(machine, start_altered, tree):
    start_altered("""
        from warmdex.index import segment
        from warmdex.sync import segment_folder
        segment_folder._VERSION = "another"
        segment.Segment.path = lambda self, number: "what it means there"
    """)
    machine.index(tree.write(FILES))
    machine.cli("stop")
    [foreign] = saved(machine, "*.segment")
    assert indexed(machine.session(tree)) == sorted(FILES)
    machine.index(tree)
    wait_until(lambda: not foreign.exists())


def test_a_segment_that_is_cut_short_or_deleted_under_the_daemon_does_not_kill_it(machine, tree):
    machine.index(tree.write(FILES))
    session, daemon = machine.session(tree), machine.daemon()
    expected = replies(session)
    for damage in (lambda path: os.truncate(path, 0), Path.unlink):
        [segment] = wait_until(lambda: len(found := saved(machine, "*.segment")) == 1 and found)
        damage(segment)
        assert replies(session) == expected
        machine.index(tree)
    assert saved(machine, "*.segment")
    assert machine.daemon() == daemon


@pytest.mark.parametrize(
    ("suffix", "fault"), [(".segment", "raise OSError(28, 'No space left on device')"), (".manifest", "os._exit(9)")]
)
def test_a_full_disk_or_a_kill_during_a_save_leaves_the_last_good_state(machine, start_altered, tree, suffix, fault):
    machine.index(tree.write(FILES))
    machine.cli("stop")
    good = {path: path.read_bytes() for path in saved(machine)}
    start_altered(f"""
        import os
        real = os.replace
        def replace(source, target):
            if str(target).endswith("{suffix}"):
                {fault}
            real(source, target)
        os.replace = replace
    """)
    session, daemon = machine.session(tree), machine.daemon()
    tree.write({"a.py": module("ledgers")})
    assert session.symbol("load_ledgers").paths == ["a.py"]
    if suffix == ".segment":
        machine.index(tree)
        assert "could not be saved" in machine.status()["problems"][0]
    end(daemon, signal.SIGTERM)
    assert {path: path.read_bytes() for path in good} == good
    assert (session.symbol("load_ledgers").paths, len(indexed(session))) == (["a.py"], 13)
    machine.index(tree)
    wait_until(lambda: not saved(machine, "*.new"))
    assert machine.status()["problems"] == []


def test_the_files_are_private_and_go_when_they_are_replaced_forgotten_or_purged(machine, tree, tmp_path):
    def held():
        return b"".join(path.read_bytes() for path in saved(machine))

    machine.index(tree.commit(FILES).write({"own.py": "def own_secret(): pass\n"}))
    assert {stat.S_IMODE(path.stat().st_mode) for path in saved(machine)} == {0o600}
    assert stat.S_IMODE(saved(machine)[0].parent.stat().st_mode) == 0o700
    machine.index(other := tree.add_worktree(tmp_path / "other", "other"))
    assert len(saved(machine, "*.segment")) == 1
    assert b"own_secret" in held()
    machine.cli("forget", tree)
    assert b"own_secret" not in held()
    assert indexed(machine.session(other)) == sorted(FILES)

    machine.index(other.write(dict.fromkeys(FILES, module("refunds"))))
    wait_until(lambda: b"load_w3x" not in held())
    machine.close_sessions()
    machine.cli("uninstall", "--purge", "--yes")
    assert not (machine.state / "store/warmdex-segments").exists()


def test_vectors_come_back_from_their_file_or_else_from_the_store(vector_machine, tree):
    machine = vector_machine
    machine.index(tree.write({"a.py": module("invoice"), "b.py": module("ledgers")}))
    session = machine.session(tree)
    expected = session.search("add up a bill", explain=True)
    assert "meaning" in expected
    machine.cli("pause")
    machine.cli("stop")
    garble_the_end(*saved(machine, "*.vectors"))
    assert session.search("add up a bill", explain=True) == expected
    machine.cli("stop")
    with closing(sqlite3.connect(machine.state / "store/index-v1.sqlite")) as store, store:
        store.execute("DELETE FROM vectors")
    assert session.search("add up a bill", explain=True) == expected
    session.call("clear_vector_index", confirm=True)
    assert not saved(machine, "*.vectors")


def test_a_saved_file_that_is_now_forbidden_is_in_no_early_answer(machine, start_altered, tree, tmp_path):
    machine.index(tree.write({"customers/a.py": module("invoice")}))
    machine.cli("stop")
    machine.configure('[access]\nforbidden_folders = ["customers"]\n[index]\nwait_seconds = 0\n')
    start_altered(f"""
        import os, time
        from warmdex.workspace.scanner import Scanner
        catch_up = Scanner.catch_up
        def when_let(*arguments, **options):
            while not os.path.exists({str(tmp_path / "go")!r}):
                time.sleep(0.02)
            return catch_up(*arguments, **options)
        Scanner.catch_up = when_let
    """)
    answer = machine.session(tree).symbol("load_invoice")
    (tmp_path / "go").touch()
    assert ("Partial answer" in answer, "customers/a.py" in answer) == (True, False)


def test_grep_outlasts_a_damaged_outline_and_a_search_many_damaged_segments(machine, start_altered, tree):
    start_altered("from warmdex.sync import merging; merging.plan = lambda *_: []")
    for path, text in list(FILES.items())[:5]:
        machine.index(tree.write({path: text}))
    machine.cli("stop")
    segments = saved(machine, "*.segment")
    assert len(segments) > 3
    for segment in segments:
        replace_in(segment, b"Basket", b"Casket")
        garble_the_end(segment)
    session = machine.session(tree)
    assert "in function load_w0x" in session.call("grep", pattern="w0x parcel")
    assert len(session.symbol("shared").paths) == 5


def test_a_folder_that_becomes_a_repository_keeps_one_manifest(machine, tree):
    machine.index(tree.write(FILES))
    machine.cli("stop")
    machine.index(tree.commit())
    assert len(saved(machine, "*.manifest")) == 1


def test_new_ignore_rules_are_saved_though_no_file_changed(machine, tree):
    for path in tree.commit(FILES).root.rglob("*.py"):
        os.utime(path, (1, 1))
    machine.index(tree)
    machine.cli("stop")
    [manifest] = saved(machine, "*.manifest")
    before = manifest.read_bytes()
    (tree / ".git/info/exclude").write_text("*.log\n")
    machine.index(tree)
    assert manifest.read_bytes() != before
