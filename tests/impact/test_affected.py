import sys

import pytest

from harness import frozen


@pytest.fixture
def session(shared, tree):
    return shared.session(tree, env={"VIRTUAL_ENV": sys.prefix, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})


def test_runs_the_tests_that_the_changes_reach_and_counts_the_rest(session, shop):
    shop.commit(
        {
            "pytest.ini": "[pytest]\npythonpath = .\ntestpaths = tests\n",
            "example/test_apart.py": "import missing, cart\ndef test_apart(): cart.total(1)\n",
        }
    )
    assert "No tests ran: no code has changed" in session.call("run_tests", affected=True)
    shop.replace("prices.py", "// 5", "// 2")
    answer = session.call("run_tests", affected=True)
    assert "Affected: 1 of 2 test(s); 1 left out." in answer
    assert "Total tests: 1, Passed: 0, Failed: 1" in answer
    assert "Leave out test_path" in session.refused("run_tests", affected=True, test_path="tests")


def test_runs_everything_when_it_cannot_tell(session, shop):
    shop.write({"rates.json": "{}"})
    answer = session.call("run_tests", affected=True)
    assert "Ran every test. Cannot see the effect of: rates.json" in answer
    assert "Total tests: 2" in answer


def test_runs_everything_outside_git(session, tree):
    tree.write({"pytest.ini": "", "test_it.py": "def test_it(): pass\n"})
    answer = session.call("run_tests", affected=True)
    assert "Ran every test. Outside a git repository" in answer
    assert "1 passed" in answer


def test_an_id_that_pytest_does_not_know_falls_back_to_its_file(session, shop):
    source = "import cart\ndef test_here(): pass\nif False:\n    def test_elsewhere(): cart.total(1)\n"
    shop.commit({"tests/test_platform.py": source}).replace("cart.py", "amount + tax(amount)", "tax(amount) + amount")
    answer = session.call("run_tests", affected=True)
    assert "their whole files ran" in answer
    assert "3 passed" in answer


def test_an_unfinished_index_never_gives_a_bare_zero(machine, shop):
    parsers = machine.idle_parsers(shop)
    machine.configure("[index]\nwait_seconds = 0\n")
    session = machine.session(shop, env={"VIRTUAL_ENV": sys.prefix, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    with frozen(*parsers):
        shop.write({"mail.py": "def send_mail(): ...\n"})
        assert "Partial answer" in session.call("impact", symbols=["send_mail"])
        answer = session.call("run_tests", affected=True)
    assert "Ran every test. Indexing has not finished" in answer
    assert "Total tests: 2" in answer
