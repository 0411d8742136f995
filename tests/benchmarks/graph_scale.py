"""The suites of `benchmarks.scale` that need the graph."""

import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.measuring import indexed_bytes, peak_memory, running, settled_memory, spread
from benchmarks.scoreboard.contenders import Codegraph
from benchmarks.workload import cpu_seconds, memory_mb, milliseconds, print_table, scratch_copy
from harness import BIN

QUESTIONS = [
    f"{asking} {subject}?"
    for subject in ("cache entry", "connection", "file lock", "timeout", "signal handler", "permission check")
    for asking in ("What happens when we create a", "How is an error handled for a", "Who releases or cancels a")
]
STAGES = (("text", "searchable_s"), ("graph", "ready_s"))
NAMES = 100
RESTARTS = 3
PROGRESS_S = 60
DEFINITION = re.compile(
    r"^(?:\s*(?:def|class) |struct (?=\w+ \{)|\w[\w *]*[ *](?=\w+\([^;{]*\)\s\{))(\w+)", re.MULTILINE
)
ANSWERED = re.compile("^(References to|No references|Inconclusive)", re.MULTILINE)
SHARED_HEADERS = re.compile(r"(arch/\w+/)?include(/|$)")


class Figures(dict):
    """Prints each figure as it is added, so that an interruption loses none."""

    def __init__(self, title):
        self.title = title

    def add(self, **figures):
        self.update(figures)
        for name, value in figures.items():
            print(f"{self.title}: {name} {value:.3f}", flush=True)


def graphs(arguments):
    for source in arguments.trees:
        with scratch_copy(source) as tree, running(None) as machine:
            _build(machine, tree.root, figures := Figures(source.name))
            machine.shut_down()
            if arguments.peer:
                with Codegraph() as peer:
                    seconds = milliseconds(peer.index, tree.root) / 1000
                figures.add(codegraph_s=seconds, ready_of_codegraph=figures["ready_s"] / seconds)


def large(arguments):
    """Each tree is used in place, since nothing is written. It has a store of its own, with the default budget."""
    with ExitStack() as stack:
        folder = (arguments.state or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wdx")))).resolve()
        trees, columns = [it.resolve() for it in arguments.trees], []
        for tree in trees:
            columns.append(_all_figures(tree, folder / tree.name, columns[:1]))
        for count in arguments.one_in:
            part = _part_of(trees[-1], count, folder / "trees" / f"one-in-{count}")
            columns.append(_all_figures(part, folder / part.name, columns[:1]))
    shared = [name for name in columns[0] if all(name in it for it in columns)]
    print_table({it.title: {name: it[name] for name in shared} for it in columns})


def _all_figures(tree, state, first):
    figures, is_cold = Figures(tree.name), not state.exists()
    if not is_cold:
        print(f"{tree.name}: {state} is not new, so only the text is indexed from nothing", flush=True)
        with running(None, budget_mb=None) as machine:
            _build(machine, tree, figures, STAGES[:1])
    with running(state, budget_mb=None) as machine:
        _build(machine, tree, figures if is_cold else Figures(f"{tree.name}, resumed"))
        pid = machine.status()["pid"]
        figures.add(**settled_memory(pid), store_mb=machine.status()["store"]["bytes"] / 2**20)
        session = machine.session(tree)
        _references(session, _definitions(tree), figures)
        times = [milliseconds(partial(session.call, "explore", query=it)) for it in QUESTIONS]
        figures.add(**spread("explore", times))
        figures.add(memory_after_questions_mb=settled_memory(pid)["memory_mb"])
        for other in first:
            for name in ("references", "explore"):
                ratio = figures[f"{name}_median_ms"] / other[f"{name}_median_ms"]
                figures.add(**{f"{name}_of_{other.title}": ratio})
        restarts = [_restart(machine, tree, it, figures) for it in list(islice(_definitions(tree), RESTARTS))]
        figures.add(restart_median_s=median(restarts))
    figures.add(indexed_mb=indexed_bytes(tree) / 2**20)
    if is_cold:
        figures.add(cpu_s_per_mb=(figures["text_cpu_s"] + figures["graph_cpu_s"]) / figures["indexed_mb"])
    if shutil.which("ctags"):
        with tempfile.TemporaryDirectory() as scratch:
            run = partial(subprocess.run, ["ctags", "-R", "-f", f"{scratch}/tags"], cwd=tree, capture_output=True)
            figures.add(ctags_s=milliseconds(run) / 1000)
        figures.add(restart_of_ctags=figures["restart_median_s"] / figures["ctags_s"])
        figures.add(searchable_of_ctags=figures["searchable_s"] / figures["ctags_s"])
    return figures


def _build(machine, tree, figures, stages=STAGES):
    """From no daemon until the last of these stages is done."""
    start = time.perf_counter()
    machine.cli("resume")
    pid, cpu = machine.status()["pid"], 0
    for stage, name in stages:
        with peak_memory(pid) as samples:
            _wait_for(stage, machine, tree, pid, figures.title)
            figures.add(**{name: time.perf_counter() - start})
        cpu, before = cpu_seconds(pid), cpu
        figures.add(**{f"{stage}_cpu_s": cpu - before, f"{stage}_peak_mb": max([*samples, memory_mb(pid)])})
    figures.add(files=machine.status(tree)["files"])


def _wait_for(stage, machine, tree, pid, title):
    command = [BIN / "warmdex", "index", "--until", stage, "--workspace", tree]
    with subprocess.Popen(command, env=machine.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as waiting:
        while True:
            try:
                output, _ = waiting.communicate(timeout=PROGRESS_S)
                break
            except subprocess.TimeoutExpired:
                status = machine.status(tree)
                done = status["progress"] if stage == "text" else status["graph"]
                print(f"{title}: ... {done}, {cpu_seconds(pid):.0f} CPU s, {memory_mb(pid):.0f} MB", flush=True)
    assert waiting.returncode == 0, output[-2000:]


def _references(session, definitions, figures):
    """Each name is asked for once."""
    times, partial_count = [], 0
    for path, name in definitions:
        start = time.perf_counter()
        answer = _ask_for_references(session, path, name)
        if ANSWERED.search(answer):
            times.append((time.perf_counter() - start) * 1000)
            partial_count += "Partial answer" in answer
        if len(times) == NAMES:
            break
    figures.add(**spread("references", times), references_partial=partial_count)


def _ask_for_references(session, path, name):
    """A refusal is an answer too: the file may be one that is not indexed."""
    return session.finish(session.start("find_references", symbol=name, file_path=path))


def _restart(machine, tree, definition, figures):
    """From no daemon until a search has its answer, and on until the graph is ready and has given one too."""
    machine.shut_down()
    start, (path, name) = time.perf_counter(), definition
    session = machine.session(tree)
    session.search("parse the configuration")
    searched = time.perf_counter() - start
    machine.index(tree, until="graph")
    _ask_for_references(session, path, name)
    figures.add(restart_search_s=searched, restart_s=time.perf_counter() - start)
    return figures["restart_s"]


def _definitions(tree):
    """Random functions and types, each with its file."""
    rng = random.Random(1)
    files = sorted(it for pattern in ("*.py", "*.c") for it in tree.rglob(pattern) if not it.is_symlink())
    for file in rng.sample(files, len(files)):
        if names := DEFINITION.findall(file.read_text("latin-1")):
            yield str(file.relative_to(tree)), rng.choice(names)


def _part_of(tree, count, part):
    """Copies one folder in so many. A C file resolves to little without its headers, so the shared ones all come."""
    if not part.exists():
        folders = sorted((os.path.relpath(folder, tree), names) for folder, _, names in os.walk(tree))
        chosen = {folder for folder, _ in random.Random(1).sample(folders, len(folders) // count)}
        for folder, names in folders:
            if (folder in chosen or SHARED_HEADERS.match(folder)) and not folder.startswith(".git"):
                (part / folder).mkdir(parents=True, exist_ok=True)
                for name in names:
                    shutil.copy(tree / folder / name, part / folder / name, follow_symlinks=False)
    return part
