"""What the graph costs in time and memory, through a real daemon with vectors off. Linux only.

    PYTHONPATH=tests python tests/benchmarks/graph_cost.py PATH_TO/Django-5.2 --unit MS

The unit is semble's median query, which the scoreboard's speed suite gives as `query_median_ms`. Each edit adds a
statement to a function of the package, and `impact` is asked at once. On a busy machine, go by the CPU times, which
include those of the daemon's workers.
"""

import argparse
import ast
import random
import re
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from harness import Machine, Tree
from warmdex.workspace.roles import Role, role_of

QUESTIONS = 100
SINGLE_EDITS = 9
MANY_EDITS = 31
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


def with_a_statement(text, chance):
    """The text with one more line in a random function, or None if it has no function to take one."""
    functions = [it for it in ast.walk(ast.parse(text)) if isinstance(it, ast.FunctionDef)]
    if not (statements := [it.body[-1] for it in functions if it.body[-1].lineno > it.lineno]):
        return None
    statement, lines = chance.choice(statements), text.split("\n")
    line = min(it.lineno for it in [statement, *getattr(statement, "decorator_list", ())])
    lines.insert(line - 1, " " * statement.col_offset + "edited = True")
    return "\n".join(lines)


class Benchmark:
    def __init__(self, tree, machine, unit_ms, seed):
        self.tree, self.machine, self.unit_ms, self.chance = tree, machine, unit_ms, random.Random(seed)
        self.sources = [path for path in tree.git("ls-files").splitlines() if role_of(path) is Role.SOURCE]
        self.named = [
            (it, name) for it in self.sources for name in DEFINITION.findall((tree / it).read_text("latin-1"))
        ]

    def start(self):
        self.machine.cli("resume")
        self.daemon, self.session = self.machine.daemon(), self.machine.session(self.tree)

    def timed(self, action):
        """Its seconds, its seconds of CPU, and its result."""
        cpu, start = cpu_seconds(self.daemon), time.perf_counter()
        result = action()
        return time.perf_counter() - start, cpu_seconds(self.daemon) - cpu, result

    def index(self, until, tree=None):
        return self.timed(lambda: self.machine.cli("index", "--until", until, "--workspace", tree or self.tree))[:2]

    def memory(self, title, base=None):
        """Of the daemon and its workers, once they are calm and have handed back what they freed."""
        before = -1
        while (now := cpu_seconds(self.daemon)) > before + 0.06:
            before = now
            time.sleep(4)
        own, workers = megabytes(self.daemon), megabytes(*self.daemon.children())
        ratio = f", {(own + workers) / base:.2f} times that without the graph (at most 1.5)" if base else ""
        print(f"memory {title}: {own + workers:.0f} MB, of which workers {workers:.0f}{ratio}", flush=True)
        return own + workers

    def report(self, title, calls, limit):
        seconds, cpus, answers = zip(*calls, strict=True)
        milliseconds, partial = 1000 * median(seconds), sum("Partial answer" in it for it in answers)
        print(
            f"  {title:22} median {milliseconds:7.1f} ms = {milliseconds / self.unit_ms:6.1f} units "
            f"(at most {limit:3}); "
            f"slowest {1000 * max(seconds):6.0f} ms; CPU median {1000 * median(cpus):5.0f}, "
            f"mean {1000 * sum(cpus) / len(cpus):5.0f} ms; {partial} of {len(answers)} partial",
            flush=True,
        )

    def references(self, path, name):
        """An ambiguous name is answered at once, so it does not count."""
        call = self.timed(lambda: self.session.call("find_references", symbol=name, file_path=path))
        return None if "is ambiguous" in call[2] else call

    def impact(self, edits):
        originals = {}
        for path in self.chance.sample(self.sources, len(self.sources)):
            original = (self.tree / path).read_bytes()
            if path.endswith(".py") and (text := with_a_statement(original.decode(), self.chance)):
                originals[path] = original
                (self.tree / path).write_text(text)
            if len(originals) == edits:
                break
        call = self.timed(lambda: self.session.call("impact"))
        self.tree.write(originals)
        self.index("graph")
        return call

    def ask(self, title):
        print(title, flush=True)
        calls = (self.references(*it) for it in self.chance.sample(self.named, QUESTIONS))
        self.report("find_references", list(filter(None, calls)), 4)
        self.report("impact of one edit", [self.impact(1) for _ in range(SINGLE_EDITS)], 40)
        self.report(f"impact of {MANY_EDITS} edits", [self.impact(MANY_EDITS)], 400)


def without_graph(benchmark):
    """The graph is built unasked, except for a folder of a work tree. So the workspace is made one."""
    outer = benchmark.tree.root.parent
    (benchmark.tree / ".git").rename(aside := outer.with_name("git"))
    Tree(outer).commit()
    benchmark.start()
    benchmark.index("text")
    benchmark.session.call("semantic_search", query="parse a request")
    memory = benchmark.memory("without the graph")
    benchmark.machine.shut_down()
    shutil.rmtree(outer / ".git")
    aside.rename(benchmark.tree / ".git")
    return memory


def with_graph(benchmark, base, pause):
    benchmark.start()
    (text, text_cpu), (graph, graph_cpu) = benchmark.index("text"), benchmark.index("graph")
    print(f"searchable after {text:.1f} s ({text_cpu:.1f} s of CPU)")
    print(f"graph {graph:.1f} s later ({graph_cpu:.1f} s of CPU): {graph / text:.2f} times that (at most 1.5)")
    print(f"links on disk: {sum(it.stat().st_size for it in benchmark.machine.state.rglob('*.links')) / 1e6:.0f} MB")
    benchmark.session.call("semantic_search", query="parse a request")
    benchmark.memory("with the graph ready", base)
    benchmark.ask("with the graph ready")
    benchmark.memory("after these questions", base)
    time.sleep(pause)
    benchmark.memory(f"after a pause of {pause} s", base)
    benchmark.ask("after that pause")
    benchmark.machine.shut_down()
    benchmark.start()
    print("after a restart, the graph is ready in {:.2f} s ({:.2f} s of CPU)".format(*benchmark.index("graph")))
    benchmark.ask("after that restart")
    worktree = benchmark.tree.add_worktree(benchmark.tree.root.with_name("worktree"), "worktree")
    benchmark.index("text", worktree)
    print("a new worktree's graph takes {:.2f} s ({:.2f} s of CPU)".format(*benchmark.index("graph", worktree)))
    for title in ("repo_map", "repo_map again"):
        print(
            "{} takes {:.2f} s ({:.2f} s of CPU)".format(
                title, *benchmark.timed(lambda: benchmark.session.call("repo_map"))
            )
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--unit", type=float, default=8, metavar="MS", help="semble's median query (default: 8)")
    parser.add_argument("--pause", type=int, default=60, metavar="SECONDS")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--base", type=float, metavar="MB", help="the memory without the graph, if it is known")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(args.source, Path(scratch, "outer", "tree"), symlinks=True, ignore=lambda *_: [".git"])
        tree = Tree(copy).commit()
        first, second = (Benchmark(tree, Machine(Path(scratch, it)), args.unit, args.seed) for it in "ab")
        try:
            with_graph(second, args.base or without_graph(first), args.pause)
        finally:
            first.machine.shut_down()
            second.machine.shut_down()


if __name__ == "__main__":
    main()
