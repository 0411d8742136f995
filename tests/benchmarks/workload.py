"""What the benchmarks of speed share: a scratch repository, queries, edits, and the cost of processes."""

import shutil
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from harness import Tree

SUBJECTS = ("cache key", "request header", "migration graph", "session cookie", "template filter", "query compiler")
EARLY_ACTIONS = ("create a", "compare the", "log the")
ACTIONS = ("validate the", "where do we build the", "error handling for a", "serialize", "look up and expire a")


@contextmanager
def scratch_copy(source):
    """A repository that holds all of a folder's files, or a work tree's last commit."""
    with tempfile.TemporaryDirectory(prefix="tree") as scratch:
        tree = Tree(Path(scratch, "main"))
        if Path(source, ".git").exists():
            tree.git("clone", "--quiet", "--shared", Path(source).resolve(), ".")
        else:
            shutil.copytree(source, tree, symlinks=True, dirs_exist_ok=True)
            tree.git("init", "--quiet")
            tree.git("add", "--all", "--force")  # the .gitignore of Debian's kernel ignores everything
            tree.commit()
        yield tree


def milliseconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def query_times_ms(search, actions=ACTIONS):
    """No query is asked twice, so a cache of answers gains nothing."""
    return [milliseconds(search, f"{action} {subject}") for subject in SUBJECTS for action in actions]


def editable(tree, *patterns):
    """Source files of an ordinary size."""
    paths = [path for path in tree.git("ls-files", "-z", *patterns).split("\0") if path and "test" not in path]
    return [path for path in paths if 2_000 < (tree / path).lstat().st_size < 40_000]


def append_function(file, rng):
    """Returns its name, which no other has."""
    name = "_".join("".join(rng.choices("bcdfghjklmnpqrtvwxz", k=7)) for _ in range(2))
    python, c = f"def {name}(value):\n    return value\n", f"int {name}(int value)\n{{ return value; }}\n"
    with file.open("a") as opened:
        opened.write("\n\n" + (python if file.suffix == ".py" else c))
    return name


def memory_mb(*process_ids):
    """The proportional set size of these processes and their descendants (Linux)."""
    total = 0
    for process in _with_descendants(process_ids):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 2**20


def cpu_seconds(process_id):
    """With that of its descendants, living or not."""
    total = 0
    for process in _with_descendants([process_id]):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def print_table(columns):
    """Each column is a title and its figures by name. With two, their ratio follows."""
    ratio_title = f"{'ratio':>10}" if len(columns) == 2 else ""
    print(f"{'':30}" + "".join(f"{title:>14}" for title in columns) + ratio_title)
    for name in next(iter(columns.values())):
        values = [figures[name] for figures in columns.values()]
        ratio = f"{values[0] / values[1]:10.3f}" if len(values) == 2 and values[1] else ""
        print(f"{name:30}" + "".join(f"{value:14.3f}" for value in values) + ratio, flush=True)


def _with_descendants(process_ids):
    parents = list(map(psutil.Process, process_ids))
    return {*parents, *(child for parent in parents for child in parent.children(recursive=True))}
