"""What the marker cannot vouch for. `test_freshness` has the ordinary cases."""

import os
import sys
from pathlib import Path

import psutil
import pytest

from harness import frozen, wait_until
from harness.probes import indexed, module
from warmdex.parsing.content import key_of

CODE = module("invoice")

pytestmark = pytest.mark.parametrize("_watching", ["watchfiles"], indirect=True)


@pytest.fixture
def listening(watched, tree):
    """A session whose next call will not sweep, and the process that listens for it."""
    watched.cli("resume")
    daemon = watched.daemon()
    before = daemon.children()
    session = watched.session(tree.write({"lib/a.py": CODE, "old.py": CODE, "noise.txt": "", "din.txt": ""}))
    for _ in range(2):
        assert len(indexed(session)) == 2
    [listener] = [it for it in daemon.children() if it not in before and "listener" in " ".join(it.cmdline())]
    return session, listener


def test_a_call_trusts_the_events(listening, tree, tmp_path):
    session, _ = listening
    os.link(tree / "old.py", tmp_path / "outside.py")
    session.symbol("absent")
    (tmp_path / "outside.py").write_text(module("ledgers"))  # which only a sweep would see
    tree.write({"lib/a.py": module("refunds")})
    assert session.symbol("load_refunds").paths == ["lib/a.py"]
    assert not session.symbol("load_ledgers").hits


@pytest.mark.skipif(sys.platform != "linux", reason="it fills inotify's queue")
def test_an_overflow_leads_to_a_sweep(listening, tree):
    session, listener = listening
    capacity = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if capacity > 100_000:
        pytest.skip("the queue is too long to fill quickly")
    with frozen(listener):
        wait_until(lambda: all(psutil.Process(it.id).status() == psutil.STATUS_STOPPED for it in listener.threads()))
        for number in range(capacity + 1):  # watchfiles hears of each opening, and reports none
            os.close(os.open(tree / ("noise.txt", "din.txt")[number % 2], os.O_RDONLY))
        tree.write({"lib/a.py": module("ledgers")})
    wait_until(lambda: not listener.cpu_percent(0.1))  # so that the marker finds room
    assert session.symbol("load_ledgers").paths == ["lib/a.py"]


def test_nothing_is_missed_when_the_listener_dies_or_meets_an_odd_name(listening, tree):
    session, listener = listening
    listener.kill()
    for word in ("ledgers", "refunds", "coupons", "tariffs"):
        if word == "coupons" and sys.platform == "linux":
            tree.write({os.fsdecode(b"caf\xe9.py"): CODE})
        tree.write({"lib/a.py": module(word)})
        assert session.symbol(f"load_{word}").paths == ["lib/a.py"]


def test_a_change_is_indexed_before_any_call_asks(listening, watched, tree):
    _, listener = listening
    markers = Path(listener.cmdline()[-2])
    tree.write({"lib/a.py": "def never_seen_before(): pass\n"})
    key = key_of("lib/a.py", (tree / "lib/a.py").read_bytes())
    # Even `status` would pass the barrier.
    wait_until(lambda: any(key in file.read_bytes() for file in watched.state.glob("store/*.sqlite*")))
    watched.cli("forget", tree)
    assert not listener.is_running()
    assert not markers.exists()
