"""Breaks random functions, one at a time, and asks whether the affected tests notice what the whole suite does.

    python tests/benchmarks/affected_tests.py --cache FOLDER --python PYTHON PROJECT...

Each project is a git work tree whose tests pass. It is copied, never changed. A Python project has its code in `src`
and a pytest suite, whose dependencies PYTHON has; `switched_suites` tells of Go, Rust and TypeScript. For each
break, the whole suite runs, and then the tests that `warmdex impact --tests` prints.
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
from contextlib import nullcontext
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from breaks import Break, is_in
from switched_suites import SUITES

from harness import Machine

_SUITE_SECONDS = 600
_NO_TESTS = 5  # pytest's exit code


def python_breaks(root):
    """One for every function and method with a body of its own lines."""
    for file in sorted(root.glob("src/**/*.py")):
        lines = file.read_bytes().splitlines(keepends=True)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                for first in node.body[bool(ast.get_docstring(node)) :][:1]:
                    line = min(it.lineno for it in (first, *getattr(first, "decorator_list", ())))
                    if not lines[line - 1][: first.col_offset].strip() and ast.unparse(first) != "...":
                        offset = sum(map(len, lines[: line - 1]))
                        statement = " " * first.col_offset + "raise RuntimeError('broken')\n"
                        yield Break(str(file.relative_to(root)), node.name, line, offset, statement)


class PytestSuite:
    is_in = staticmethod(is_in)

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
        while "Partial answer" in (done := machine.cli("impact", "--tests", cwd=root, code=None)).stderr:
            pass
    chosen = done.stdout.splitlines()
    share = sum(suite.is_in(test, chosen) for test in suite.tests) / len(suite.tests)
    failure = suite.first_failure(broken, [])
    is_caught = bool(failure and chosen and suite.first_failure(broken, chosen))
    if is_verbose:
        verdict = "unnoticed" if not failure else "caught" if is_caught else "MISSED"
        print(f"{verdict:9} {share:4.0%} {broken.path}:{broken.line} {broken.name} {failure}", flush=True)
    return bool(failure), is_caught, share


def prepare(root, given):
    """The project's suite, and the breaks to try."""
    kind = next((kind for marker, kind in SUITES.items() if (root / marker).exists()), None)
    breaks = random.Random(given.seed).sample(list(kind.breaks(root) if kind else python_breaks(root)), given.each)
    if kind is None:
        return PytestSuite(given.python, root, given.cache), breaks
    return kind(shutil.copytree(root, root.with_name(f"{root.name}-built"), symlinks=True), breaks, given), breaks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--build", default="true", help="a shell command that compiles a TypeScript project")
    parser.add_argument("--run", help="a command that runs one TypeScript test file; {} is its path without the suffix")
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
                suite, breaks = prepare(root, given)
                for broken in breaks:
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
