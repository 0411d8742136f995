"""Nothing of a run outlives it."""

import os
import signal

import psutil
import pytest

from harness import is_running, wait_until

STUCK = """
    import os, subprocess, sys, time, unittest

    class Stuck(unittest.TestCase):
        def test_a_reads(self):
            self.assertEqual(sys.stdin.read(), "")

        def test_b_sleeps(self):
            child = subprocess.Popen(["sh", "-c", "trap '' INT TERM; exec sleep 600"])
            print("output so far")
            with open("pids.new", "w") as file:
                print(os.getpid(), child.pid, file=file)
            os.rename("pids.new", "pids")
            time.sleep(600)
"""


def start_stuck(session, tree):
    tree.write({"test_stuck.py": STUCK})
    request = session.start("run_tests", framework="unittest")
    wait_until((tree / "pids").exists)
    return request, [int(pid) for pid in (tree / "pids").read_text().split()]


def wait_for_end(pids):
    wait_until(lambda: not any(map(is_running, pids)))


def test_a_time_out_ends_the_group_and_returns_what_there_is(machine, tree, active):
    machine.configure("[tests]\ntimeout_seconds = 5")
    session = machine.session(tree, env=active)
    request, pids = start_stuck(session, tree)
    answer = session.finish(request)
    assert answer.is_error
    assert answer.startswith("Error in run_tests: Test execution timed out after 5 seconds.")
    assert "Passed: 1" in answer
    assert "Did not finish: test_stuck.Stuck.test_b_sleeps" in answer
    assert "output so far" in answer
    wait_for_end(pids)
    progress = [it["params"]["progress"] for it in session.notifications if it["method"] == "notifications/progress"]
    assert progress
    assert progress == sorted(set(progress))


def test_cancelling_ends_the_group_and_others_are_answered_meanwhile(shared, session, tree):
    request, pids = start_stuck(session, tree)
    assert shared.session(tree).symbol("test_b_sleeps").paths == ["test_stuck.py"]
    assert all(map(is_running, pids))
    session.send({"method": "notifications/cancelled", "params": {"requestId": request}})
    wait_for_end(pids)


def test_the_sessions_exit_ends_the_group(session, tree):
    _, pids = start_stuck(session, tree)
    session.process.kill()
    wait_for_end(pids)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_daemons_end_ends_the_group_and_the_run_is_not_repeated(machine, tree, active, number):
    session = machine.session(tree, env=active)
    request, pids = start_stuck(session, tree)
    os.kill(machine.status()["pid"], number)
    wait_for_end(pids)
    wait_until(lambda: not list(machine.state.glob("store/warmdex-tests-*")))
    reply = session.reply_to(request)
    assert "error" in reply or reply["result"]["isError"]


def test_a_child_left_behind_by_a_finished_run_is_ended(session, tree):
    tree.write({".warmdex.toml": "[tests]\ncommand = 'sleep 600 & echo $! > pid'"})
    session.call("run_tests")
    wait_for_end([int((tree / "pid").read_text())])


def test_a_flood_of_output_is_not_kept(machine, tree):
    flood = "echo first; head -c 200000000 /dev/zero | tr \\\\0 x; echo; seq 5000; echo last; exit 3"
    tree.write({".warmdex.toml": f"[tests]\ncommand = '{flood}'"})
    session = machine.session(tree)
    session.symbol("anything")
    daemon = psutil.Process(machine.status()["pid"])
    before = daemon.memory_info().rss
    answer = session.refused("run_tests")
    assert "Exit Code: 3" in answer
    assert "Output:\n  first\n" in answer
    assert answer.endswith("  5000\n  last")
    assert "lines are left out" in answer
    assert daemon.memory_info().rss - before < 100_000_000
