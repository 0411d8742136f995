"""What the graph costs in time and memory, through a real daemon with vectors off. Linux only.

PYTHONPATH=tests python tests/benchmarks/graph_cost.py PATH_TO/Django-5.2
"""

import random
import re
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from harness import Machine, Tree
from warmdex.workspace.roles import Role, role_of

QUESTIONS = 100
IMPACTS = 5
SEED = 1
DEFINITION = re.compile(r"^\s*(?:def|class|func|fn|function|interface|struct) ([A-Za-z]\w+)", re.MULTILINE)


def cpu_seconds(process):
    """With that of its workers."""
    times = process.cpu_times()
    total = times.user + times.system + times.children_user + times.children_system
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            total += cpu_seconds(child)
    return total


def megabytes(*processes):
    return sum(process.memory_full_info().pss for process in processes) / 1e6


def settle(daemon):
    """Facts are filled in behind the first question, and freed memory is handed back once all is calm."""
    before = -1
    while (now := cpu_seconds(daemon)) > before + 0.06:
        before = now
        time.sleep(3)


def whole(session, tool, **arguments):
    """How many calls it took to get an answer that is not partial."""
    calls = 1
    while "Partial answer" in session.call(tool, **arguments):
        calls += 1
    return calls


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        tree = Tree(shutil.copytree(source, Path(scratch, "tree"), symlinks=True)).commit()
        sources = [path for path in tree.git("ls-files").splitlines() if role_of(path) is Role.SOURCE]
        named = [(path, name) for path in sources for name in DEFINITION.findall((tree / path).read_text("latin-1"))]
        questions = random.Random(SEED).sample(named, QUESTIONS)
        machine = Machine(scratch)
        try:
            machine.cli("resume")
            daemon, session, sizes = machine.daemon(), machine.session(tree), []

            def step(title, action):
                start, cpu = time.perf_counter(), cpu_seconds(daemon)
                calls = action()
                seconds, cpu = time.perf_counter() - start, cpu_seconds(daemon) - cpu
                settle(daemon)
                sizes.append(megabytes(daemon))
                print(
                    f"{title:32} {seconds:6.2f} s {cpu:6.2f} s of CPU {calls:4} calls  daemon {sizes[-1]:4.0f} MB "
                    f"({sizes[-1] / sizes[0] - 1:+.0%})  workers {megabytes(*daemon.children()):4.0f} MB",
                    flush=True,
                )

            def refer():
                return sum(whole(session, "find_references", symbol=name, file_path=path) for path, name in questions)

            def trace():
                return sum(whole(session, "impact", symbols=[":".join(it)]) for it in questions[:IMPACTS])

            def draw(files=None):
                tree.write(files or {})
                return whole(session, "repo_map")

            edited = questions[0][0]
            step("until searchable", lambda: whole(session, "semantic_search", query="parse a request"))
            if "--map-first" in sys.argv:
                step("repo_map, with no facts stored", draw)
            step(f"{QUESTIONS} find_references", refer)
            step("repo_map", draw)
            step("repo_map again", draw)
            step("repo_map as a diagram", lambda: whole(session, "repo_map", format="mermaid"))
            step("repo_map after an edit", lambda: draw({edited: (tree / edited).read_bytes() + b"\n"}))
            step("repo_map after a new file", lambda: draw({f"brand_new{Path(edited).suffix}": "\n"}))
            step(f"{IMPACTS} impact", trace)
            step("a minute without questions", lambda: time.sleep(60) or 0)
        finally:
            machine.shut_down()


if __name__ == "__main__":
    main(sys.argv[1])
