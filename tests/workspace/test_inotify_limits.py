"""The kernel's real limits. The lowered ones hold only in a user namespace made for the daemon."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import Tree
from harness.probes import indexed, module

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")

CODE = module("invoice")


def start_with_limit(machine, name, limit):
    script = f'echo {limit} > /proc/sys/user/{name} && exec "$@"'
    wrapper = ["unshare", "--user", "--map-root-user", "sh", "-c", script, "sh"]
    try:
        subprocess.run([*wrapper, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("user namespaces are not available")
    if os.geteuid():
        pytest.skip("in the namespace, the daemon would not know its user by the same number")
    machine.start_under(*wrapper)


def test_an_overflow_of_the_queue_leads_to_a_rescan(shared, session, tree):
    capacity = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if capacity > 100_000:
        pytest.skip("the queue is too long to fill quickly")
    tree.write({"lib/a.py": CODE, "old.py": CODE})
    assert len(indexed(session)) == 2
    pid = shared.status()["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        for number in range(capacity // 2 + 1):  # a write and a close each
            with open(tree / f"noise{number % 50}.txt", "a") as file:
                file.write("noise\n")
        (tree / "lib").rename(tree / "core")
        (tree / "old.py").unlink()
    finally:
        os.kill(pid, signal.SIGCONT)
    assert not session.symbol("absent").hits
    status = shared.status(tree)
    assert status["files"] == 51
    assert "overflowed" in status["watcher"]["condition"]
    tree.write({"core/b.py": CODE})
    assert indexed(session) == ["core/a.py", "core/b.py"]


def test_folders_beyond_the_watch_limit_stay_fresh(machine, tree, tmp_path):
    start_with_limit(machine, "max_inotify_watches", 3)
    session = machine.session(tree.write({"one/a.py": CODE, "two/a.py": CODE}))
    assert len(indexed(session)) == 2
    tree.write({"late/b.py": CODE})
    assert "late/b.py" in indexed(session)
    assert "no inotify watches left" in machine.status(tree)["watcher"]["condition"]
    tree.write({"late/b.py": module("ledgers")})
    assert session.symbol("load_ledgers").paths == ["late/b.py"]

    # The watch that this frees goes to a folder whose parent has none.
    (tree / "two").rename(tree / "late/inner")
    assert "late/inner/a.py" in indexed(session)
    (tree / "late/inner").rename(tmp_path / "former")
    Tree(tree / "late/inner").write({"c.py": module("refunds")})
    assert session.symbol("load_refunds").paths == ["late/inner/c.py"]


def test_without_an_inotify_instance_the_workspace_is_polled(machine, tree):
    start_with_limit(machine, "max_inotify_instances", 0)
    session = machine.session(tree.write({"a.py": CODE}))
    assert indexed(session) == ["a.py"]
    tree.write({"b.py": CODE})
    assert indexed(session) == ["a.py", "b.py"]
    assert machine.status(tree)["watcher"]["name"] == "polling"


def test_an_ignored_folder_costs_no_watches(machine, tree):
    tree.commit({".gitignore": "out/", "lib/a.py": CODE})
    for number in range(2000):
        (tree / f"out/{number}").mkdir(parents=True)
    machine.index(tree)
    descriptors = Path(f"/proc/{machine.status()['pid']}/fd")
    watchers = [it.name for it in descriptors.iterdir() if "inotify" in os.path.realpath(it)]
    assert [(descriptors.parent / "fdinfo" / it).read_text().count("inotify wd:") for it in watchers] == [2]
