"""Test suites of Go, Rust and TypeScript projects for `affected_tests.py`, built once for all the breaks.

In a copy of the project, each chosen function starts with a call that fails if the variable BROKEN holds its number.
Each test file runs in a process of its own. A first run with nothing broken logs the functions that it reaches, so
that later only the files that reach a broken function need to run. Rust's documentation tests are left out.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from breaks import Break, is_in
from tree_sitter_language_pack import get_parser

_RUN_SECONDS = 120


class TestFile(NamedTuple):
    command: list[str]
    folder: Path
    count: int  # of its tests


class SwitchedSuite:
    grammar: str
    sources: str  # a glob
    not_source: re.Pattern
    functions: tuple[str, ...]  # node types
    failure: str  # the statement that breaks a function
    switch: str  # the one that breaks it on demand, given its number
    is_in = staticmethod(is_in)

    @classmethod
    def breaks(cls, root):
        for file in sorted(root.glob(cls.sources)):
            path = str(file.relative_to(root))
            pending = (
                [] if cls.not_source.search(path) else [get_parser(cls.grammar).parse(file.read_bytes()).root_node]
            )
            while pending:
                node = pending.pop()
                name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
                if node.type == "variable_declarator" and (value := node.child_by_field_name("value")):
                    body = value.child_by_field_name("body") if value.type == "arrow_function" else None
                if cls.is_left_out(node):
                    continue
                if node.type in cls.functions and name and body and body.type.endswith("block"):
                    yield Break(path, name.text.decode(), name.start_point[0] + 1, body.start_byte + 1, cls.failure)
                else:
                    pending += node.named_children

    @staticmethod
    def is_left_out(node):
        return False

    def __init__(self, root, breaks, given):
        """`root` is a copy that may be changed."""
        self._root, self._given = root, given
        self._numbers = {broken: number for number, broken in enumerate(breaks)}
        for broken in sorted(breaks, key=lambda it: -it.offset):
            broken._replace(statement=self.switch % self._numbers[broken]).insert(root)
        self._files = self.build({it.path for it in breaks})
        self.tests = [path for path, file in self._files.items() for _ in range(file.count)]
        self._key = repr((self.tests, breaks))
        self._reached = {path: self._kept(("reached", path), self._trace, path) for path in self._files}

    def build(self, changed):
        """Adds the switch's definition, builds, and returns each test file by its path."""
        raise NotImplementedError

    def first_failure(self, broken, ids):
        """Empty if all pass. No ids mean the whole suite."""
        number = str(self._numbers[broken])
        reaching = [
            path for path in self._files if number in self._reached[path] and (not ids or self.is_in(path, ids))
        ]
        return next(
            (path for path in reaching if not self._kept((number, path), self._passes, path, BROKEN=number)), ""
        )

    def _trace(self, path):
        with tempfile.NamedTemporaryFile("r") as log:
            if not self._passes(path, REACHED=log.name):
                sys.exit(f"{path} fails with nothing broken")
            return log.read().split()

    def _passes(self, path, **variables):
        command, folder, _ = self._files[path]
        try:
            done = subprocess.run(
                command, cwd=folder, env=os.environ | variables, capture_output=True, check=False, timeout=_RUN_SECONDS
            )
        except subprocess.TimeoutExpired:
            return False
        return done.returncode == 0

    def _kept(self, question, answer, *arguments, **keywords):
        kept = self._given.cache / hashlib.sha256(f"{self._key}{question}".encode()).hexdigest()
        if not kept.exists():
            kept.write_text(json.dumps(answer(*arguments, **keywords)))
        return json.loads(kept.read_text())

    def _output(self, *command):
        return subprocess.check_output(command, cwd=self._root, text=True)


class GoSuite(SwitchedSuite):
    grammar, sources, not_source = "go", "**/*.go", re.compile(r"_test\.go$|(^|/)(_|testdata/|testutil/)")
    functions = ("function_declaration", "method_declaration")
    failure, switch = '\npanic("broken")\n', "switchOff(%d);"
    _DEFINITION = """
import ("fmt"; "os"; "strconv"; "sync")

var switchedOff, reachedLog = os.Getenv("BROKEN"), os.Getenv("REACHED")
var reachedOnce sync.Map

func switchOff(number int) {
    if switchedOff == strconv.Itoa(number) { panic("broken") }
    if _, isLogged := reachedOnce.LoadOrStore(number, true); !isLogged && reachedLog != "" {
        log, _ := os.OpenFile(reachedLog, os.O_APPEND|os.O_WRONLY, 0)
        fmt.Fprintln(log, number)
        log.Close()
    }
}
"""

    @staticmethod
    def is_in(test, ids):
        """An id is a package's folder."""
        return Path(test).parent in map(Path, ids)

    def build(self, changed):
        for file in (self._root / path for path in changed):
            clause = re.search(r"^package \w+", file.read_text(), re.MULTILINE)[0]
            file.with_name("switch_off.go").write_text(clause + self._DEFINITION)
        files = {}
        for file in sorted(self._root.rglob("*_test.go")):
            names = re.findall(r"^func ((?:Test|Example|Fuzz)\w*)\(", file.read_text(), re.MULTILINE)
            binary = file.with_name("package.test")
            if names and not binary.exists():
                self._output("go", "test", "-c", "-vet=off", "-o", binary, file.parent)
            if names and binary.exists():
                command = [str(binary), "-test.failfast", f"-test.run=^({'|'.join(names)})$"]
                files[str(file.relative_to(self._root))] = TestFile(command, file.parent, len(names))
        return files


class RustSuite(SwitchedSuite):
    """For a library whose modules lie where their names say."""

    grammar, sources, not_source = "rust", "src/**/*.rs", re.compile(r"/bin/|/main\.rs$|/tests?[_./]")
    functions = ("function_item",)
    failure, switch = '\npanic!("broken");\n', "crate::switch::off(%d);"
    _DEFINITION = """
mod switch {
    extern crate std;
    use std::{env::var, fs::File, io::Write, sync::atomic::{AtomicBool, Ordering}};

    static PASSED: [AtomicBool; 10000] = [const { AtomicBool::new(false) }; 10000];

    pub(crate) fn off(number: usize) {
        if PASSED[number].load(Ordering::Relaxed) { return; }
        assert!(var("BROKEN") != Ok(std::format!("{number}")), "broken");
        PASSED[number].store(true, Ordering::Relaxed);
        if let Ok(path) = var("REACHED") {
            File::options().append(true).open(path).unwrap().write_all(std::format!("{number}\\n").as_bytes()).unwrap();
        }
    }
}
"""

    @staticmethod
    def is_left_out(node):
        """Tests, and functions that the compiler may run."""
        before = node.prev_named_sibling
        if before and before.type == "attribute_item" and re.search(rb"\btest\b", before.text):
            return True
        return any(it.type == "function_modifiers" and b"const" in it.text for it in node.children)

    def build(self, changed):
        with (self._root / "src/lib.rs").open("a") as library:
            library.write(self._DEFINITION)
        built = self._output("cargo", "test", "--quiet", "--offline", "--no-run", "--tests", "--message-format=json")
        names = defaultdict(list)
        for message in map(json.loads, built.splitlines()):
            if message.get("executable") and message["profile"]["test"]:
                for name in re.findall(r"^(\S+): test$", self._output(message["executable"], "--list"), re.MULTILINE):
                    file = _module_file(Path(message["target"]["src_path"]), name.split("::")[:-1])
                    names[str(file.relative_to(self._root)), message["executable"]].append(name)
        return {
            path: TestFile([binary, "--exact", *own], self._root, len(own))
            for (path, binary), own in sorted(names.items())
        }


def _module_file(crate, modules):
    for depth in range(len(modules), 0, -1):
        stem = crate.parent.joinpath(*modules[:depth])
        if found := [it for it in (stem.with_suffix(".rs"), stem / "mod.rs") if it.exists()]:
            return found[0]
    return crate


class TypeScriptSuite(SwitchedSuite):
    """Builds and runs with the commands that are given."""

    grammar, sources, not_source = "typescript", "src/**/*.ts", re.compile(r"__\w+__/|[.-](test|spec|d)\.ts$")
    functions = ("function_declaration", "generator_function_declaration", "method_definition", "variable_declarator")
    failure, switch = '\nthrow new Error("broken");\n', "(globalThis as any).switchOff(%d);"
    _DEFINITION = """
const logged = new Set(), { BROKEN, REACHED } = process.env;
globalThis.switchOff = (number) => {
  if (BROKEN === `${number}`) throw new Error("broken");
  if (REACHED && !logged.has(number)) require("fs").appendFileSync(REACHED, `${number}\\n`);
  logged.add(number);
};
"""

    def build(self, changed):
        (definition := self._root / "switch_off.cjs").write_text(self._DEFINITION)
        self._output("sh", "-c", self._given.build)
        files = {}
        for file in sorted(self._root.rglob("*.ts")):
            path = file.relative_to(self._root)
            if re.search(r"[.-](test|spec)\.ts$", file.name) and "node_modules" not in path.parts:
                command = [word.format(path.with_suffix("")) for word in shlex.split(self._given.run)]
                count = len(re.findall(r"^\s*(?:it|test)\(", file.read_text(), re.MULTILINE))
                files[str(path)] = TestFile(["env", f"NODE_OPTIONS=-r {definition}", *command], self._root, count)
        return files


# By the file that shows a project's language
SUITES = {"go.mod": GoSuite, "Cargo.toml": RustSuite, "tsconfig.json": TypeScriptSuite}
