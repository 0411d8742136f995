"""Background work that fails: `status` says so, and it goes on by itself once the fault has passed."""

import threading

import pytest

from harness import Tree, wait_until
from harness.probes import indexed, module

NO_MEMORY = "out of memory"
NO_THREADS = "more processes or threads"


@pytest.fixture
def fault(tmp_path):
    """The fault lasts for as long as this file exists."""
    (tmp_path / "fault").touch()
    return tmp_path / "fault"


@pytest.fixture
def start_failing(start_altered, fault):
    def start(module, function, error="MemoryError()", when="True"):
        start_altered(f"""
            import os
            import {module} as module
            real = module.{function}
            def failing(*arguments, **options):
                if os.path.exists("{fault}") and {when}:
                    raise {error}
                return real(*arguments, **options)
            module.{function} = failing
        """)

    return start


@pytest.fixture
def start_without_threads(start_failing):
    def start(*names):
        when = f"arguments[0].name.lower().startswith({names})"
        start_failing("threading", "Thread.start", """RuntimeError("can't start new thread")""", when)

    return start


@pytest.fixture
def with_vectors(machine):
    del machine.env["WARMDEX_EMBEDDINGS"]


def wait_for_problem(machine, words):
    return wait_until(lambda: next((it for it in machine.status()["problems"] if words in it), None))


def wait_for_recovery(machine):
    wait_until(lambda: not machine.status()["problems"])
    assert machine.status()["failing_tasks"] == []


@pytest.mark.usefixtures("with_vectors")
def test_embedding_goes_on_after_memory_ran_out(machine, start_failing, fault, tree):
    start_failing("warmdex.store.store", "Store.add_vectors")
    session = machine.session(tree.write({"a.py": module("invoice")}))
    assert wait_for_problem(machine, NO_MEMORY).startswith("Embedding failed")
    assert NO_MEMORY in machine.cli("index", "--workspace", tree, code=2).stderr
    assert "problem   Embedding failed: the system is out of memory" in machine.cli("status").stdout
    (task,) = machine.status()["failing_tasks"]
    assert (task["task"], NO_MEMORY in task["problem"], task["failures"] >= 3) == ("Embedding", True, True)
    assert machine.status(tree)["vectors"]["state"] == "failed"
    assert NO_MEMORY in session.call("vector_index_status")
    fault.unlink()
    wait_until(lambda: machine.status(tree)["vectors"]["state"] == "complete")
    wait_for_recovery(machine)


@pytest.mark.usefixtures("with_vectors")
def test_a_bug_in_embedding_one_workspace_is_shown_and_spares_the_others(machine, start_failing, fault, tree, tmp_path):
    start_failing("warmdex.sync.embedder", "_passages", "KeyError()", f"arguments[0].location.root == '{tree}'")
    machine.session(tree.write({"a.py": module("invoice")}))
    wait_for_problem(machine, "internal error occurred (KeyError)")
    machine.index(other := Tree(tmp_path / "other").write({"b.py": module("parcels")}))
    assert machine.status(other)["vectors"]["state"] == "complete"
    assert "KeyError" in machine.status(tree)["vectors"]["problem"]
    fault.unlink()
    machine.index(tree)
    wait_for_recovery(machine)
    assert "Traceback" in machine.logs()
    for log in machine.state.glob("logs/*"):
        log.write_text("")  # the fixture takes any traceback for a failure


@pytest.mark.usefixtures("with_vectors")
@pytest.mark.parametrize("lacking", [NO_MEMORY, NO_THREADS])
def test_the_model_loads_once_a_shortage_is_over(machine, start_failing, start_without_threads, fault, tree, lacking):
    if lacking == NO_MEMORY:
        start_failing("warmdex.embedding.local", "LocalProvider.prepare")
    else:
        start_without_threads("model", "loading the model")
    session = machine.session(tree.write({"a.py": module("invoice")}))
    answer = session.search("invoice")
    assert (answer.paths[0], "searched by text only" in answer, lacking in answer) == ("a.py", True, True)
    assert wait_for_problem(machine, lacking).startswith("Loading the model")
    assert lacking in machine.status(tree)["vectors"]["problem"]
    fault.unlink()
    wait_until(lambda: machine.status(tree)["vectors"]["state"] == "complete")
    assert "Note" not in session.search("invoice")
    wait_for_recovery(machine)


def test_indexing_goes_on_while_merging_fails(machine, start_failing, fault, tree):
    start_failing("warmdex.sync.merging", "plan")
    session = machine.session(tree.write({"a.py": module("invoice")}))
    assert indexed(session) == ["a.py"]
    tree.write({"b.py": module("parcels")})
    assert indexed(session) == ["a.py", "b.py"]
    wait_until(lambda: f"Merging the index of {tree} failed" in "".join(machine.status()["problems"]))
    fault.unlink()
    wait_for_recovery(machine)


def test_the_history_is_read_once_a_shortage_is_over(machine, start_failing, fault, tree):
    start_failing("warmdex.git.log", "changes")
    session = machine.session(tree.commit({"a.py": module("invoice")}))
    assert "without the git history, which could not be read: the system is out of" in session.search("invoice")
    assert wait_for_problem(machine, NO_MEMORY).startswith("Reading the history")
    fault.unlink()
    wait_for_recovery(machine)
    assert "Note" not in session.search("invoice")


def test_the_graph_is_built_once_a_shortage_is_over(machine, start_failing, fault, tree):
    start_failing("warmdex.store.facts", "FactStore.known")
    session = machine.session(tree.write({"a.py": "def mail(): ...\nmail()\n", "b.py": "def tax(): ...\n"}))
    assert session.call("find_references", symbol="mail").places == [("a.py", 2)]
    assert wait_for_problem(machine, NO_MEMORY).startswith("Building the graph")
    assert NO_MEMORY in machine.status(tree)["graph"]["problem"]
    fault.unlink()
    wait_for_recovery(machine)
    assert machine.status(tree)["graph"]["state"] == "ready"


def test_an_analysis_without_a_thread_is_retried_and_then_given_up(machine, start_without_threads, fault, tree):
    def start():
        return session.call("get_repo_understand", task_id="", **arguments).split()[1]

    def outcome(task_id):
        answer = session.finish(session.start("get_repo_understand", task_id=task_id, **arguments))
        return None if "still running" in answer else answer

    start_without_threads("analysis")
    session = machine.session(tree.write({"a.py": module("invoice"), "b.py": module("parcels")}))
    arguments = {"project_path": ".", "language": "python", "output_path": "out"}
    hopeless = start()
    assert NO_THREADS in wait_until(lambda: outcome(hopeless))
    retried = start()
    fault.unlink()
    assert "Analysis completed" in wait_until(lambda: outcome(retried))
    wait_for_recovery(machine)


def test_work_that_a_pool_refused_never_runs(monkeypatch):
    from warmdex.background import ThreadPool

    def refuse(_):
        raise RuntimeError("can't start new thread")

    done = []
    with ThreadPool(1) as pool:
        with monkeypatch.context() as patch:
            patch.setattr(threading.Thread, "start", refuse)
            with pytest.raises(RuntimeError):
                pool.submit(done.append, "refused")
        pool.submit(done.append, "accepted").result()
    assert done == ["accepted"]
