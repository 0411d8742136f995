"""What the first release stored opens whole."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

from harness.released import released_index

# Kills a start at its first line in the store's package, the next at its second, and so on. After each, another start
# must find everything.
KILLED_AT_EVERY_LINE = """
import itertools, os, shutil, signal, sys
from warmdex.store.choices import Choices, SavedPlan
from warmdex.store.migration import migrate
from warmdex.store.store import Store
from warmdex_shim import paths

def start():
    migrate(paths.store_folder())
    return Store(paths.store_folder()), Choices(paths.choices_file(), paths.store_folder())

def kill_at(lines_left):
    def trace(frame, event, _):
        nonlocal lines_left
        if "/warmdex/store/" not in frame.f_code.co_filename:
            return None
        lines_left -= event == "line"
        if not lines_left:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace
    sys.settrace(trace)

released, narrowed, cleared, other_model = sys.argv[1:]
for line in itertools.count(1):
    shutil.rmtree(paths.state_folder())
    shutil.copytree(released, paths.state_folder())
    if not (child := os.fork()):
        kill_at(line)
        start()
        os._exit(0)
    was_killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
    store, choices = start()
    assert choices.plan(narrowed) == SavedPlan(file_patterns=("lib/",)), line
    assert choices.plan(cleared).is_cleared, line
    assert choices.model(other_model, "local") == "example/absent", line
    assert store.database.select_in("SELECT count(*) FROM vectors WHERE 1 IN", [1]) == [(3,)], line
    assert store.problems() == [], line
    store.close()
    if not was_killed:
        sys.exit(print(line))
"""


def test_its_index_opens_with_every_vector_and_choice(vector_machine, tmp_path):
    machine = vector_machine
    machine.env["HF_HUB_OFFLINE"] = "1"  # the chosen model must not be looked for
    trees = released_index(machine, tmp_path)

    def assert_choices_hold():
        told = {name: machine.session(tree).call("vector_index_status") for name, tree in trees.items()}
        assert "Only files matching: 'lib/'" in told["narrowed"]
        assert "State: cleared" in told["cleared"]
        assert "Model: example/absent" in told["other_model"]
        assert machine.status()["problems"] == []
        machine.close_sessions()
        machine.cli("stop")

    (obstacle := machine.state / "choices.json.new").mkdir()  # so that the first start cannot write the new file
    assert_choices_hold()
    obstacle.rmdir()
    del machine.env["HF_HUB_OFFLINE"]
    assert "With vectors: 3" in machine.session(trees["narrowed"]).call("build_vector_index")
    assert machine.status()["embedded"] == 0
    machine.close_sessions()
    machine.cli("stop")
    session = machine.session(trees["narrowed"])
    assert "Only files matching" not in session.call("vector_index_status"), "the old plan must not come back"
    session.call("build_vector_index", file_patterns=["lib/"])
    machine.close_sessions()
    machine.cli("stop")

    shutil.rmtree(machine.state / "store")
    machine.env["HF_HUB_OFFLINE"] = "1"
    assert_choices_hold()


def test_a_kill_at_any_point_of_the_first_start_loses_nothing(machine, tmp_path):
    trees = released_index(machine, tmp_path)
    released = shutil.copytree(machine.state, tmp_path / "released")
    command = [sys.executable, "-Pc", KILLED_AT_EVERY_LINE, released, *trees.values()]
    done = subprocess.run(command, env=machine.env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 50


def test_what_a_session_read_under_it_still_guards_a_file(machine, tree):
    session = machine.session(tree.write({"a.py": "first = 1\n"}))
    session.call("read_file", file_path="a.py")
    machine.cli("stop")
    with closing(sqlite3.connect(machine.state / "store/index-v1.sqlite")) as index:
        index.execute("ATTACH ? AS reads", (str(machine.state / "store/reads-v1.sqlite"),))
        index.executescript("INSERT INTO main.readings SELECT * FROM reads.readings; DELETE FROM reads.readings")
    tree.write({"a.py": "second = 2\n"})
    assert "changed" in session.refused("write_file", file_path="a.py", content="")
    session.call("read_file", file_path="a.py")
    machine.cli("stop")
    session.call("write_file", file_path="a.py", content="third = 3\n")
