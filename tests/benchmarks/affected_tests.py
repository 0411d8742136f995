"""Breaks random functions, one at a time, and asks whether the affected tests notice what the whole suite does.

    python tests/benchmarks/affected_tests.py --cache FILE --python PYTHON PROJECT...

Each project is a git work tree with its code in `src` and a passing pytest suite, whose dependencies PYTHON has. It is
copied, never changed. The whole suite runs once for each break; its failures are kept in the cache.
"""

import argparse
import ast
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))
from harness import Machine

_SUITE_SECONDS = 300


class Break(NamedTuple):
    path: str
    name: str
    line: int  # of the first statement after the docstring
    column: int

    @contextmanager
    def made_in(self, root):
        original = (root / self.path).read_bytes()
        lines = original.splitlines(keepends=True)
        lines.insert(self.line - 1, b" " * self.column + b"raise RuntimeError('broken')\n")
        (root / self.path).write_bytes(b"".join(lines))
        try:
            yield
        finally:
            (root / self.path).write_bytes(original)


def breaks(root):
    """One for every function and method with a body of its own lines."""
    for file in sorted(root.glob("src/**/*.py")):
        lines = file.read_bytes().splitlines()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                for first in node.body[bool(ast.get_docstring(node)) :][:1]:
                    line = min(it.lineno for it in (first, *getattr(first, "decorator_list", ())))
                    if not lines[line - 1][: first.col_offset].strip() and ast.unparse(first) != "...":
                        yield Break(str(file.relative_to(root)), node.name, line, first.col_offset)


def pytest(python, root, *arguments):
    environment = os.environ | {"PYTHONPATH": str(root / "src"), "PYTHONDONTWRITEBYTECODE": "1", "COLUMNS": "500"}
    command = [python, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(
        command, cwd=root, env=environment, capture_output=True, text=True, check=False, timeout=_SUITE_SECONDS
    )


def failures(python, root):
    """The ids of the tests that fail, or of the files that cannot be loaded. An empty id stands for every test."""
    try:
        done = pytest(python, root, "-rfE", "--continue-on-collection-errors")
    except subprocess.TimeoutExpired:
        return None
    lines = [line for line in done.stdout.splitlines() if line.startswith(("FAILED ", "ERROR "))]
    return sorted({line.split()[1].partition("[")[0] for line in lines}) or [""] * bool(done.returncode)


def is_in(test, ids):
    return any(not it or f"{test}::".startswith((f"{it}::", f"{it}/")) for it in ids)


def report(title, rows):
    noticed = [is_caught for failed, is_caught, _ in rows if failed]
    shares = [share for *_, share in rows]
    print(
        f"{title}: {len(rows)} breaks; the suite noticed {len(noticed)}, the affected tests {sum(noticed)} "
        f"({sum(noticed) / len(noticed):.1%}); share of the tests run: median {statistics.median(shares):.1%}, "
        f"mean {statistics.mean(shares):.1%}; a third or less in {sum(it <= 1 / 3 for it in shares)} runs"
    )


def score(given, machine, root, sample, cache):
    listed = pytest(given.python, root, "--collect-only").stdout.splitlines()
    tests = [line.partition("[")[0] for line in listed if "::" in line]
    for key, broken in sample.items():
        with broken.made_in(root):
            chosen = machine.cli("impact", "--tests", cwd=root, code=None).stdout.splitlines()
        run = [test for test in tests if is_in(test, chosen)]
        if cache[key] is not None:
            is_caught = any(is_in(test, cache[key]) for test in set(run))
            if given.cases:
                verdict = "unnoticed" if not cache[key] else "caught" if is_caught else "MISSED"
                print(f"{verdict:9} {len(run) / len(tests):4.0%} {key} ({len(cache[key])} fail: {cache[key][:1]})")
            yield bool(cache[key]), is_caught, len(run) / len(tests)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--python", required=True)
    parser.add_argument("--each", type=int, default=50, help="breaks in each project")
    parser.add_argument("--skip", type=int, default=0, help="start this far into the seeded order")
    parser.add_argument("--suite-only", action="store_true", help="fill the cache, and score nothing")
    parser.add_argument("--cases", action="store_true", help="print each break")
    given = parser.parse_args()
    cache = json.loads(given.cache.read_text()) if given.cache.exists() else {}
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(Path(scratch))
        try:
            for project in given.projects:
                root = shutil.copytree(project, Path(scratch, project.name), symlinks=True)
                random.Random(1).shuffle(order := list(breaks(root)))
                sample = {f"{it.path}:{it.line} {it.name}": it for it in order[given.skip :][: given.each]}
                for key in [key for key in sample if key not in cache]:
                    with sample[key].made_in(root):
                        cache[key] = failures(given.python, root)
                    given.cache.write_text(json.dumps(cache))
                if not given.suite_only:
                    rows[project.name] = list(score(given, machine, root, sample, cache))
        finally:
            machine.shut_down()
    for title, own in (rows | {"All": [row for some in rows.values() for row in some]}).items() if rows else ():
        report(title, own)


if __name__ == "__main__":
    main()
