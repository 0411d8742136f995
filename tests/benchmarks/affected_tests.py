"""Breaks random functions, one at a time, and asks whether the affected tests notice what the whole suite does.

    python tests/benchmarks/affected_tests.py --cache FOLDER --python PYTHON PROJECT...

Each project is a git work tree with its code in `src` and a passing pytest suite, whose dependencies PYTHON has. It is
copied, never changed. For each break, the whole suite runs, and then the tests that `warmdex impact --tests` prints.
The cache keeps each run's verdict, so only a selection that has changed runs again.
"""

import argparse
import ast
import hashlib
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))
from harness import Machine

_SUITE_SECONDS = 600
_NO_TESTS = 5  # pytest's exit code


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


class Suite:
    def __init__(self, python, root, cache_folder):
        self._python, self._root, self._cache = python, root, cache_folder
        # This first run compiles the tests, which later runs only read.
        listed = self._pytest("--collect-only", "-q", PYTHONDONTWRITEBYTECODE="").stdout.splitlines()
        self.tests = [line.partition("[")[0] for line in listed if "::" in line]
        if failure := self.first_failure(None, []):
            sys.exit(f"{root.name} fails with nothing broken: {failure}")

    def first_failure(self, broken, ids):
        """Empty if all pass. No ids mean the whole suite."""
        key = hashlib.sha256(repr((self.tests, broken, ids)).encode()).hexdigest()
        if not (kept := self._cache / key).exists():
            with broken.made_in(self._root) if broken else nullcontext():
                kept.write_text(self._run(ids))
        return kept.read_text()

    def _run(self, ids):
        try:
            done = self._pytest("-q", "-x", "-rfE", *ids)
        except subprocess.TimeoutExpired:
            return "timed out"
        if "ERROR: not found" in done.stderr:
            sys.exit(f"pytest does not know a selected test: {done.stderr}")
        failed = (line.split()[1] for line in done.stdout.splitlines() if line.startswith(("FAILED ", "ERROR ")))
        return "" if done.returncode in (0, _NO_TESTS) else next(failed, "did not load")

    def _pytest(self, *arguments, **variables):
        environment = os.environ | {"PYTHONPATH": str(self._root / "src"), "PYTHONDONTWRITEBYTECODE": "1"} | variables
        command = [self._python, "-m", "pytest", "--tb=no", "-p", "no:cacheprovider", *arguments]
        return subprocess.run(
            command,
            cwd=self._root,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
            timeout=_SUITE_SECONDS,
        )


def is_in(test, ids):
    return any(f"{test}::".startswith((f"{it}::", f"{it}/")) for it in ids)


def report(title, rows):
    noticed = [is_caught for failed, is_caught, _ in rows if failed]
    shares = [share for *_, share in rows]
    print(
        f"{title}: {len(rows)} breaks; the suite noticed {len(noticed)}, the affected tests {sum(noticed)} "
        f"({sum(noticed) / len(noticed):.1%}); share of the tests run: median {statistics.median(shares):.1%}, "
        f"mean {statistics.mean(shares):.1%}; a third or less in {sum(it <= 1 / 3 for it in shares)} runs"
    )


def score(machine, root, suite, broken, *, is_verbose):
    with broken.made_in(root):
        chosen = machine.cli("impact", "--tests", cwd=root, code=None).stdout.splitlines()
    share = sum(is_in(test, chosen) for test in suite.tests) / len(suite.tests)
    failure = suite.first_failure(broken, [])
    is_caught = bool(failure and chosen and suite.first_failure(broken, chosen))
    if is_verbose:
        verdict = "unnoticed" if not failure else "caught" if is_caught else "MISSED"
        print(f"{verdict:9} {share:4.0%} {broken.path}:{broken.line} {broken.name} {failure}", flush=True)
    return bool(failure), is_caught, share


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--python", required=True)
    parser.add_argument("--each", type=int, default=50, help="breaks in each project")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--suite-only", action="store_true", help="fill the cache, and score nothing")
    parser.add_argument("--cases", action="store_true", help="print each break")
    given = parser.parse_args()
    given.cache.mkdir(exist_ok=True)
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(Path(scratch))
        try:
            for project in given.projects:
                root = shutil.copytree(project, Path(scratch, project.name), symlinks=True)
                suite = Suite(given.python, root, given.cache)
                for broken in random.Random(given.seed).sample(list(breaks(root)), given.each):
                    suite.first_failure(broken, [])
                    if not given.suite_only:
                        row = score(machine, root, suite, broken, is_verbose=given.cases)
                        rows.setdefault(project.name, []).append(row)
        finally:
            machine.shut_down()
    for title, own in (rows | {"All": [row for some in rows.values() for row in some]}).items() if rows else ():
        report(title, own)


if __name__ == "__main__":
    main()
