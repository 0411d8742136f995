"""Checks that cost grows in proportion to a file's size. Linux only.

    python tests/benchmarks/growth.py [LANGUAGE...] [--size 5000] [--shapes methods,branches]

Each shape is written at a quarter of its size and in full: a function of four times `--size` lines, or a class of that
many methods. The figures are CPU seconds for the full size, and their ratio to the quarter's, which should be about 4.
The outline and the facts are timed in this process. "In all" is what a real daemon and its workers spend on indexing
the file and listing the uses of `save`.

To add a language, add its line to `SYNTAX`.
"""

import argparse
import gc
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from graph_cost import cpu_seconds, whole

from harness import Machine, Tree
from warmdex.languages.registry import language_of
from warmdex.parsing import extract, facts
from warmdex.parsing.pool import Source, Subject


class Syntax(NamedTuple):
    """Templates, in which `NAME` stands for a name and `BODY` for what is inside."""

    suffix: str
    file: str  # defines `Cart`, with `save`
    type: str  # has a field `cart` if it must be declared
    method: str
    declare: str  # a variable that holds a new `Cart`
    assign: str
    call: str  # of `save`
    branch: str
    field: str  # how a method names the field
    own_call: str  # of another method


# fmt: off
_BRANCH = "if (ready()) { BODY }"
SYNTAX = {
    "python": Syntax(
        ".py", "class Cart:\n def save(self): ...\nBODY", "class Big:\nBODY", " def NAME(self):\nBODY",
        "  NAME = Cart()", "  NAME = Cart()", "  NAME.save()", "  if ready():BODY", "self.cart", "  self.NAME()",
    ),
    "typescript": Syntax(
        ".ts", "export class Cart { save() {} }\nBODY", "class Big {\ncart: Cart;\nBODY\n}", "NAME() {\nBODY\n}",
        "let NAME = new Cart();", "NAME = new Cart();", "NAME.save();", _BRANCH, "this.cart", "this.NAME();",
    ),
    "javascript": Syntax(
        ".js", "export class Cart { save() {} }\nBODY", "class Big {\nBODY\n}", "NAME() {\nBODY\n}",
        "let NAME = new Cart();", "NAME = new Cart();", "NAME.save();", _BRANCH, "this.cart", "this.NAME();",
    ),
    "go": Syntax(
        ".go", "package shop\ntype Cart struct{}\nfunc (c Cart) save() {}\nBODY", "type Big struct { cart Cart }\nBODY",
        "func (b *Big) NAME() {\nBODY\n}", "NAME := Cart{}", "NAME = Cart{}", "NAME.save()", _BRANCH, "b.cart",
        "b.NAME()",
    ),
    "rust": Syntax(
        ".rs", "struct Cart {}\nimpl Cart { fn save(&self) {} }\nBODY", "struct Big {cart: Cart}\nimpl Big {\nBODY\n}",
        "fn NAME(&mut self) {\nBODY\n}", "let mut NAME = Cart {};", "NAME = Cart {};", "NAME.save();", _BRANCH,
        "self.cart", "self.NAME();",
    ),
    "java": Syntax(
        ".java", "class Cart { void save() {} }\nBODY", "class Big {\nCart cart;\nBODY\n}", "void NAME() {\nBODY\n}",
        "var NAME = new Cart();", "NAME = new Cart();", "NAME.save();", _BRANCH, "cart", "NAME();",
    ),
    "csharp": Syntax(
        ".cs", "class Cart { public void save() {} }\nBODY", "class Big {\nCart cart;\nBODY\n}",
        "void NAME() {\nBODY\n}", "var NAME = new Cart();", "NAME = new Cart();", "NAME.save();", _BRANCH, "cart",
        "NAME();",
    ),
    "dart": Syntax(
        ".dart", "class Cart { void save() {} }\nBODY", "class Big {\nCart cart;\nBODY\n}", "void NAME() {\nBODY\n}",
        "var NAME = Cart();", "NAME = Cart();", "NAME.save();", _BRANCH, "cart", "NAME();",
    ),
    "c": Syntax(
        ".c", "struct Cart { void (*save)(); };\nBODY", "struct Cart cart;\nBODY", "void NAME() {\nBODY\n}",
        "struct Cart NAME;", "NAME = make();", "NAME.save();", _BRANCH, "cart", "NAME();",
    ),
    "cpp": Syntax(
        ".cpp", "struct Cart { void save() {} };\nBODY", "class Big {\nCart cart;\nBODY\n};", "void NAME() {\nBODY\n}",
        "auto NAME = Cart();", "NAME = Cart();", "NAME.save();", _BRANCH, "cart", "NAME();",
    ),
    "kotlin": Syntax(
        ".kt", "class Cart {\nfun save() {}\n}\nBODY", "class Big {\nvar cart = Cart()\nBODY\n}",
        "fun NAME() {\nBODY\n}", "var NAME = Cart()", "NAME = Cart()", "NAME.save()", _BRANCH, "cart", "NAME()",
    ),
    "scala": Syntax(
        ".scala", "class Cart { def save() = {} }\nBODY", "class Big {\nvar cart = new Cart()\nBODY\n}",
        "def NAME() = {\nBODY\n}", "var NAME = new Cart()", "NAME = new Cart()", "NAME.save()", _BRANCH, "cart",
        "NAME()",
    ),
    "swift": Syntax(
        ".swift", "class Cart { func save() {} }\nBODY", "class Big {\nvar cart = Cart()\nBODY\n}",
        "func NAME() {\nBODY\n}", "var NAME = Cart()", "NAME = Cart()", "NAME.save()", _BRANCH, "cart", "NAME()",
    ),
    "php": Syntax(
        ".php", "<?php\nclass Cart { function save() {} }\nBODY", "class Big {\nBODY\n}", "function NAME() {\nBODY\n}",
        "$NAME = new Cart();", "$NAME = new Cart();", "$NAME->save();", _BRANCH, "this->cart", "$this->NAME();",
    ),
    "ruby": Syntax(
        ".rb", "class Cart\ndef save; end\nend\nBODY", "class Big\nBODY\nend", "def NAME\nBODY\nend",
        "NAME = Cart.new", "NAME = Cart.new", "NAME.save", "if ready then BODY end", "@cart", "NAME",
    ),
    "elixir": Syntax(
        ".ex", "defmodule Cart do\ndef save(it), do: it\nend\nBODY", "defmodule Big do\nBODY\nend",
        "def NAME() do\nBODY\nend", "NAME = %Cart{}", "NAME = %Cart{}", "Cart.save(NAME)", "if ready() do BODY end",
        "cart", "NAME()",
    ),
}
# fmt: on


def _named(template, name):
    return template.replace("NAME", name)


def _around(template, lines):
    return template.replace("BODY", "\n".join(lines))


def _one_method(syntax, lines):
    return [_around(_named(syntax.method, "run"), [_named(syntax.declare, "it"), *lines])]


def _variables(syntax, size):
    """Each line has a variable of its own."""
    templates = (syntax.declare, syntax.call)
    return _one_method(syntax, [_named(it, f"it{number}") for number in range(2 * size) for it in templates])


def _reassigned(syntax, size):
    return _one_method(syntax, [_named(syntax.assign, "it"), _named(syntax.call, "it")] * (2 * size))


def _branches(syntax, size):
    """No assignment hides the earlier ones."""
    return _one_method(
        syntax, [_around(syntax.branch, [_named(syntax.assign, "it")]), _named(syntax.call, "it")] * (2 * size)
    )


def _methods(syntax, size):
    """Each sets and uses one field, and calls the method before it."""
    shared = [_named(syntax.assign, syntax.field), _named(syntax.call, syntax.field)]
    return [
        _around(_named(syntax.method, f"run{number + 1}"), [*shared, _named(syntax.own_call, f"run{number}")])
        for number in range(size)
    ]


SHAPES = {"variables": _variables, "reassigned": _reassigned, "branches": _branches, "methods": _methods}


def source_of(syntax, shape, size):
    return _around(syntax.file, [_around(syntax.type, SHAPES[shape](syntax, size))]).encode() + b"\n"


def _timed(action):
    gc.collect()
    start = time.process_time()
    return action(), time.process_time() - start


def _costs(machine, folder, name, source):
    language = language_of(name)
    content, for_outline = _timed(lambda: extract.extract(Source(language, source)))
    _, for_facts = _timed(lambda: facts.extract(Subject(language, source, content.outline)))
    folder.mkdir()
    session = machine.session(tree := Tree(folder))
    tree.write({f"small{Path(name).suffix}": "\n"})
    whole(session, "find_symbol", name="save")  # so that opening the workspace is not counted
    start = cpu_seconds(machine.daemon())
    tree.write({name: source})
    whole(session, "find_references", symbol="Cart.save")
    return for_outline, for_facts, cpu_seconds(machine.daemon()) - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("languages", nargs="*", default=list(SYNTAX))
    parser.add_argument("--size", type=int, default=5000)
    parser.add_argument("--shapes", type=lambda it: it.split(","), default=list(SHAPES))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(scratch)
        try:
            for language in given.languages:
                syntax = SYNTAX[language]
                for shape in given.shapes:
                    _warm_up, quarter, full = (
                        _costs(machine, folder, f"big{syntax.suffix}", source_of(syntax, shape, size))
                        for size in (1, given.size // 4, given.size)
                        for folder in [Path(scratch, f"{language}-{shape}-{size}")]
                    )
                    figures = zip(("outline", "facts", "in all"), quarter, full, strict=True)
                    listed = (
                        f"{step} {large:6.2f} s x{large / max(small, 0.01):<4.1f}" for step, small, large in figures
                    )
                    print(f"{language:11}{shape:11}", *listed, sep="  ", flush=True)
        finally:
            machine.shut_down()


if __name__ == "__main__":
    main()
