"""Two versions on one machine, and a version that changes under its daemon."""

import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from pathlib import Path

import pytest

import warmdex
import warmdex_shim
from harness import Session, frozen, is_running, wait_until
from warmdex.store.schemas import INDEX

CHANGED_TOOLS = {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}
WAITING_TESTS = {
    "wait.py": "import os, time\nopen('started', 'w')\nwhile not os.path.exists('go'): time.sleep(0.02)\n",
    ".warmdex.toml": f"[tests]\ncommand = ['{sys.executable}', 'wait.py']",
}


class Installation:
    """A copy of warmdex under another version number, with one tool less."""

    def __init__(self, folder, version):
        venv.create(folder, symlinks=True)
        self.python = folder / "bin/python"
        self.packages = next(folder.glob("lib/*/site-packages"))
        (self.packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        for package in (warmdex, warmdex_shim):
            shutil.copytree(Path(package.__file__).parent, self.packages / package.__name__)
        self.edit("warmdex_shim/__init__.py", warmdex_shim.__version__, version)
        self.edit("warmdex/tools/registry.py", '    "find_class": ("find_definitions", "FindClass"),\n', "")
        script = "import json; from warmdex.tools.registry import manifest; print(json.dumps(manifest()))"
        (self.packages / "warmdex_shim/manifest.json").write_bytes(
            subprocess.check_output([self.python, "-Pc", script])
        )

    def edit(self, path, old, new):
        text = (self.packages / path).read_text()
        assert old in text
        (self.packages / path).write_text(text.replace(old, new))

    def session(self, machine, tree):
        return Session([self.python, "-Pc", "from warmdex_shim.main import main; main()"], tree, machine.env).open()


@pytest.fixture
def tree(tree):
    return tree.write({"cart.py": "def total():\n    return 1\n"})


def tool_names(session):
    return {tool["name"] for tool in session.tools()}


def test_a_newer_shim_replaces_the_daemon_and_an_older_one_never_does(machine, tree, tmp_path):
    newer = Installation(tmp_path / "newer", "999.0")
    newer.edit("warmdex_shim/wire.py", '"directory": directory', '"directory": directory, "added": [1]')
    old_session = machine.session(tree)
    assert old_session.symbol("total").hits
    old_pid = machine.status()["pid"]

    new_session = newer.session(machine, tree)
    assert new_session.symbol("total").hits
    status = machine.status()
    assert (status["warmdex"], status["parsed"]) == ("999.0", 0)
    wait_until(lambda: not is_running(old_pid))

    assert old_session.symbol("total").hits
    assert CHANGED_TOOLS in old_session.notifications
    assert tool_names(old_session) == tool_names(new_session)
    assert machine.session(tree).symbol("total").hits
    assert machine.status()["pid"] == status["pid"]
    new_session.close()


def test_an_index_in_an_older_format_is_carried_over_and_a_newer_one_kept(machine, tree, tmp_path):
    newer = Installation(tmp_path / "newer", "999.0")
    newer.edit("warmdex/store/schemas.py", f'Schema("index", {INDEX.version},', 'Schema("index", 999,')
    newer.edit("warmdex/store/schemas.py", "EXISTS facts (", "EXISTS facts ( ")
    before = machine.session(tree).symbol("total")
    machine.session(tree).call("find_references", symbol="total")
    machine.session(tree).call("clear_vector_index", confirm=True)
    for version in (0, 999):
        (machine.state / f"store/index-v{version}.sqlite").write_bytes(b"damaged" * 1000)
    session = newer.session(machine, tree)
    assert session.symbol("total") == before
    assert machine.status()["parsed"] == 0
    assert '"is_cleared": true' in (machine.state / "choices.json").read_text()
    with closing(sqlite3.connect(machine.state / "store/index-v999.sqlite")) as store:
        assert store.execute("SELECT * FROM facts").fetchall() == [], "a table that changed is derived again"
    assert {path.stem for path in machine.state.glob("store/index-*")} == {"index-v999"}
    machine.close_sessions()
    machine.cli("stop")
    assert session.symbol("total") == before
    assert machine.status()["parsed"] == 0, "the new format outlasts a restart"
    session.close()

    machine.cli("stop")
    assert machine.session(tree).symbol("total") == before
    assert (machine.state / "store/index-v999.sqlite").exists()


def test_a_test_run_ends_before_the_daemon_makes_way(machine, tree, tmp_path):
    tree.write(WAITING_TESTS)
    newer = Installation(tmp_path / "newer", "999.0")
    old_session = machine.session(tree)
    run = old_session.start("run_tests")
    wait_until((tree / "started").exists)

    new_session = newer.session(machine, tree)
    assert new_session.symbol("total").hits
    assert machine.status()["warmdex"] == warmdex_shim.__version__
    tree.write({"go": ""})
    assert "Exit Code: 0" in old_session.finish(run)
    wait_until(lambda: machine.status().get("warmdex") == "999.0")
    new_session.close()


def test_the_reply_to_a_test_run_is_read_before_the_daemon_makes_way(machine, tree, tmp_path):
    tree.write(WAITING_TESTS | {"long.txt": "a line of some length\n" * 2000})
    newer = Installation(tmp_path / "newer", "999.0")
    stalled = machine.session(tree, "--debug")
    assert stalled.symbol("total").hits
    with frozen(machine.daemon()):
        for _ in range(100):
            stalled.start("read_file", file_path="long.txt")
        run = stalled.start("run_tests")
        stalled.request("ping")
    wait_until(lambda: machine.logs().count("'read_file' answered") == 100)
    tree.write({"go": ""})
    wait_until(lambda: "'run_tests' answered" in machine.logs())

    new_session = newer.session(machine, tree)
    assert new_session.symbol("total").hits
    assert "Exit Code: 0" in stalled.finish(run)
    wait_until(lambda: machine.status().get("warmdex") == "999.0")
    new_session.close()


def test_a_hello_that_the_daemon_cannot_read_names_both_versions(machine, tree, tmp_path):
    older = Installation(tmp_path / "older", "0.0.1")
    older.edit("warmdex_shim/wire.py", '"directory": directory', '"folder": directory')
    machine.index(tree)
    session = older.session(machine, tree)
    refusal = session.refused("find_symbol", name="total")
    assert f"version {warmdex_shim.__version__}, cannot read the hello line of version 0.0.1" in refusal
    assert "warmdex stop" in refusal
    session.close()


def test_a_daemon_exits_when_its_files_are_replaced_or_removed(machine, tree, tmp_path):
    installed = Installation(tmp_path / "installed", "0.0.1")
    session = installed.session(machine, tree)
    assert session.symbol("total").hits
    pid = machine.status()["pid"]
    installed.edit("warmdex_shim/__init__.py", "0.0.1", "0.0.20")
    wait_until(lambda: not is_running(pid))

    tree.write({"more.py": "def subtotal(): ...\n"})
    assert session.symbol("subtotal").hits
    status = machine.status()
    assert status["warmdex"] == "0.0.20"
    shutil.rmtree(installed.packages)
    wait_until(lambda: not is_running(status["pid"]))
    assert machine.logs().count("Exiting: its files were replaced or removed") == 2
    session.close()
