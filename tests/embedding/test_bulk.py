"""What bulk embedding with the real model leaves to the user: the battery and the CPU."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from harness import BIN, Tree, wait_until
from warmdex.config.schema import EmbeddingSettings

BACKLOG = 998  # short functions, of which over 1,000 would get no vectors


def workers_of(daemon, level):
    workers = []
    for child in daemon.children():
        with suppress(psutil.NoSuchProcess):
            if {"warmdex.embedding.onnx", level} <= set(child.cmdline()):
                workers.append(child)
    return workers


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="it mounts a battery for the daemon alone")
def test_bulk_work_waits_on_battery_until_resumed_and_then_yields_to_other_sessions(vector_machine, tree, tmp_path):
    machine = vector_machine
    supplies = Tree(tmp_path / "supplies").write({"BAT0/type": "Battery", "BAT0/status": "Discharging"})
    wrapper = ["unshare", "--mount", "sh", "-c", f'mount --bind {supplies} /sys/class/power_supply && exec "$@"', "sh"]
    if subprocess.run([*wrapper, "true"], check=False, capture_output=True).returncode:
        pytest.skip("mount namespaces are not available")
    tree.write({"many.py": "".join(f"def f{number}(): pass\n" for number in range(BACKLOG))})
    index = [*wrapper, BIN / "warmdex", "index", "--workspace", tree]
    assert "on battery" in subprocess.run(index, env=machine.env, check=False, capture_output=True, text=True).stderr
    tree.write({"edited.py": "def one(): pass\ndef two(): pass\n"})
    assert wait_until(lambda: machine.status(tree)["vectors"]["done"] == 2 and machine.status()["embedded"]) == 2
    assert machine.status(tree)["vectors"]["state"] == "paused"

    machine.cli("resume")
    wait_until(lambda: machine.status()["embedded"] > 256)
    daemon = machine.daemon()
    [worker] = workers_of(daemon, "idle")
    if Path("/proc/self/autogroup").exists():
        wait_until(lambda: Path(f"/proc/{worker.pid}/autogroup").read_text().endswith("nice 19\n"))
        assert Path(f"/proc/{daemon.pid}/autogroup").read_text().endswith("nice 0\n")
    assert [os.sched_getscheduler(it.id) for it in worker.threads()].count(os.SCHED_IDLE) == EmbeddingSettings().threads
    machine.cli("pause")
    wait_until(lambda: worker not in daemon.children())


@pytest.mark.skipif(sys.platform != "linux", reason="it binds the daemon and its rival to one core")
def test_beside_a_build_vectors_go_on_and_say_so_until_someone_waits(vector_machine, tree):
    def vectors():
        return machine.status(tree)["vectors"]

    machine, on_one_core = vector_machine, ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    machine.start_under(*on_one_core)
    tree.write({"many.py": "".join(f"def f{number}(): pass\n" for number in range(BACKLOG))})
    machine.index(tree, until="graph")
    with subprocess.Popen([*on_one_core, sys.executable, "-c", "while True: pass"]) as build:
        try:
            wait_until(lambda: "keep the machine busy" in vectors()["problem"])
            done, daemon = vectors()["done"], machine.daemon()
            [worker] = wait_until(lambda: workers_of(daemon, "normal"))
            wait_until(lambda: vectors()["done"] > done + 64)
            assert worker.nice() == daemon.nice()
            assert "keep the machine busy" in machine.cli("status").stdout
            with ThreadPoolExecutor() as pool:
                waiting = pool.submit(machine.index, tree)
                assert wait_until(lambda: not (it := vectors())["problem"] and it["state"]) == "embedding"
                build.kill()
                waiting.result()
        finally:
            build.kill()
    wait_until(lambda: not workers_of(daemon, "normal"))
