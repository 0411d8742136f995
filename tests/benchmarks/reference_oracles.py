"""What `references.py` measures against. An oracle lists a tree's definitions, and the lines that use one."""

import ast
import json
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol
from unittest import mock

Place = tuple[str, int]

_PATIENCE_S = 40
_NOT_SOURCE = {"tests", "docs", "examples", "tools", "scripts"}


class Subject(NamedTuple):
    path: str
    name: str  # dotted within its file
    line: int
    column: int


class Oracle(Protocol):
    tells_overloads_apart = False
    is_timed = True

    def definitions(self) -> list[Subject]: ...

    def references(self, subject: Subject) -> list[Place] | None:
        """All uses, without any definition's own line. None if the oracle gives up."""

    def ask_as_shipped(self, subject: Subject) -> None:
        """The same question with default settings, to be timed."""

    def confirms(self, subject: Subject, place: Place) -> bool:
        """Whether going to the definition from this line leads to the subject."""

    def compares(self, subject: Subject, place: Place) -> bool:
        """Whether this line counts at all, on either side."""
        return True

    def understands(self, subject: Subject, place: Place) -> bool:
        """Whether going to the definition from this line leads anywhere."""
        return True

    def denies(self, subject: Subject, place: Place) -> bool:
        """Whether going to the definition from this line leads elsewhere."""
        return not self.confirms(subject, place)

    def close(self) -> None:
        return


class Jedi(Oracle):
    def __init__(self, root):
        import jedi

        self._root, self._jedi = Path(root), jedi
        self._project = jedi.Project(root, added_sys_path=[str(it) for it in self._root.glob("src")])

    def definitions(self):
        """Classes, functions and methods outside the tests. Special methods are left out: no use spells their name."""
        found = []
        for file in sorted(self._root.rglob("*.py")):
            path = file.relative_to(self._root)
            pending = [] if _NOT_SOURCE & set(path.parts) else [("", ast.parse(file.read_bytes()))]
            while pending:
                prefix, parent = pending.pop()
                for node in parent.body:
                    if isinstance(node, ast.ClassDef):
                        pending.append((f"{prefix}{node.name}.", node))
                    keyword = {ast.ClassDef: "class ", ast.FunctionDef: "def ", ast.AsyncFunctionDef: "async def "}
                    if type(node) in keyword and not node.name.endswith("__"):
                        column = node.col_offset + len(keyword[type(node)])
                        found.append(Subject(str(path), prefix + node.name, node.lineno, column))
        return found

    def references(self, subject):
        # As shipped, jedi stops after opening 2,000 files or parsing 30.
        limits = {"_OPENED_FILE_LIMIT": 10**6, "_PARSED_FILE_LIMIT": 10**6}
        with mock.patch.multiple("jedi.inference.references", **limits):
            names = self._ask(subject)
        if names is None:
            return None
        defines = re.compile(r"\b(def|class)\s+$")
        inside = [it for it in names if it.module_path and it.module_path.is_relative_to(self._root)]
        uses = [it for it in inside if not defines.search(it.get_line_code()[: it.column])]
        return sorted({(str(it.module_path.relative_to(self._root)), it.line) for it in uses})

    def ask_as_shipped(self, subject):
        self._ask(subject)

    def confirms(self, subject, place):
        script, name = self._script(place[0]), subject.name.rpartition(".")[2]
        text = (self._root / place[0]).read_text().split("\n")[place[1] - 1]
        return any(
            found.module_path == self._root / subject.path and (found.full_name or "").endswith(subject.name)
            for word in re.finditer(rf"\b{name}\b", text)
            for found in script.goto(place[1], word.start(), follow_imports=True)
        )

    def _script(self, path):
        return self._jedi.Script(path=self._root / path, project=self._project)

    def _ask(self, subject):
        try:
            with _within(_PATIENCE_S):
                return self._script(subject.path).get_references(subject.line, subject.column, include_builtins=False)
        except Exception:  # jedi has faults of many kinds
            return None


class TypeScript(Oracle):
    """Needs `node`, with the `typescript` package (5.x) on `NODE_PATH`. Link workspace packages into `node_modules`."""

    def __init__(self, root):
        command = ["node", Path(__file__).with_name("typescript_oracle.cjs"), root]
        self._service = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def definitions(self):
        """Types, functions, methods and top-level variables outside the tests."""
        return [Subject(*found) for found in self._ask("definitions")]

    def references(self, subject):
        return sorted(set(map(tuple, self._ask("references", subject))))

    def ask_as_shipped(self, subject):
        self._ask("references", subject)

    def confirms(self, subject, place):
        return self._ask("confirms", subject, place)

    def _ask(self, *question):
        print(json.dumps(question), file=self._service.stdin, flush=True)
        return json.loads(self._service.stdout.readline())


@contextmanager
def _within(cpu_seconds):
    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


ORACLES = {"jedi": Jedi, "typescript": TypeScript}
