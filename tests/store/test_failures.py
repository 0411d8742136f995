"""What a failure of the store may cost: only corruption costs the index, and nothing costs the user's choices."""

import sqlite3
from contextlib import closing

import pytest

from harness.probes import indexed, module

FILES = {"lib/a.py": module("invoice"), "b.py": module("ledgers")}


def execute(machine, script):
    with closing(sqlite3.connect(machine.state / "store/index-v1.sqlite")) as index:
        index.executescript(script)


@pytest.mark.parametrize(
    ("fault", "cure", "message"),
    [
        ("ALTER TABLE facts RENAME body TO bdoy", "ALTER TABLE facts RENAME bdoy TO body", "no such column"),
        (
            "CREATE TRIGGER refusal BEFORE INSERT ON facts BEGIN SELECT raise(ABORT, 'a constraint'); END",
            "DROP TRIGGER refusal",
            "a constraint",
        ),
    ],
    ids=["column", "constraint"],
)
def test_an_sql_error_is_reported_and_loses_nothing(vector_machine, tree, fault, cure, message):
    machine = vector_machine
    session = machine.session(tree.write(FILES))
    session.call("build_vector_index", file_patterns=["lib/"])
    execute(machine, fault)
    tree.write({"d.py": module("refunds")})  # the graph's build may have stored the facts of the others already
    assert session.call("find_references", symbol="load_refunds").places == [("d.py", 2)]
    machine.index(tree.write({"c.py": module("coupons")}))  # writes that succeed do not hide the failure
    assert message in "".join(machine.status()["problems"])
    machine.cli("stop")
    execute(machine, cure)
    assert "Only files matching: 'lib/'" in session.call("vector_index_status")
    machine.index(tree)
    status = machine.status()
    assert (status["parsed"], status["embedded"], status["problems"]) == (0, 0, [])
    assert status["workspaces"][0]["vectors"]["done"] > 0


def test_choices_and_the_read_log_outlast_a_corrupt_index(vector_machine, tree):
    machine = vector_machine
    session = machine.session(tree.write(FILES))
    session.call("clear_vector_index", confirm=True)
    session.call("read_file", file_path="b.py")
    machine.cli("stop")
    (machine.state / "store/index-v1.sqlite").write_bytes(b"garbled" * 1000)
    tree.write({"b.py": module("refunds")})
    assert indexed(session) == ["b.py", "lib/a.py"]
    assert machine.status(tree)["vectors"]["state"] == "cleared"
    assert "changed" in session.refused("write_file", file_path="b.py", content="")


def test_unreadable_choices_are_left_alone_and_no_vectors_are_made_meanwhile(vector_machine, tree):
    machine, file = vector_machine, vector_machine.state / "choices.json"
    session = machine.session(tree.write(FILES))
    session.call("build_vector_index", file_patterns=["lib/"])
    machine.cli("stop")
    saved = file.read_text()
    file.write_text(saved[:-5])
    assert f"cannot be read from {file}" in session.call("semantic_search", query="invoice")
    assert "Repair the file" in session.refused("build_vector_index")
    status = machine.status()
    assert (status["embedded"], status["workspaces"][0]["vectors"]["state"]) == (0, "failed")
    assert str(file) in status["problems"][0]
    assert file.read_text() == saved[:-5]

    file.write_text(saved)
    assert "Only files matching: 'lib/'" in session.call("vector_index_status")
    assert machine.status()["problems"] == []


def test_a_choice_that_cannot_be_saved_is_refused(machine, tree):
    session = machine.session(tree.write(FILES))
    assert indexed(session)
    (machine.state / "choices.json.new").mkdir()
    assert "could not be saved" in session.refused("clear_vector_index", confirm=True)
    (machine.state / "choices.json.new").rmdir()
    assert "cleared successfully" in session.call("clear_vector_index", confirm=True)
