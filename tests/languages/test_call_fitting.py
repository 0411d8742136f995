"""Parameters and arguments are reported exactly enough to tell which calls fit."""

import pytest

from harness.facts import facts_of
from warmdex.model.signatures import matched


@pytest.mark.parametrize(
    ("language", "code", "fitting", "unfitting"),
    [
        (
            "ruby",
            "def f(a, b = 1, c:, d: 2, &block); end\nCALL\n",
            ["f 1, c: 2", "f(1, 2, :c => 3, d: 4, &g)"],
            ["f", "f(1)", "f(1, 2, 3, c: 4)", "f(1, c: 2, e: 3)"],
        ),
        ("ruby", "def f(a, *b, **c); end\nCALL\n", ["f(1)", "f(1, 2, 3, e: 4)"], ["f()"]),
        (
            "elixir",
            "defmodule A do\n  def f(a, {b}, c \\\\ []), do: CALL\nend\n",
            ["f(1, 2)", "1 |> f(2, c: 3, d: 4)"],
            ["1 |> f", "1 |> f(2, 3, 4)"],
        ),
        (
            "dart",
            "class A { A.f(this.a, {required this.b, int? c, required int d}); }\nvar a = A.CALL;\n",
            ["f(1, b: 2, d: 3)", "f(1, b: 2, c: 3, d: 4)"],
            ["f(b: 2, d: 3)", "f(1, b: 2)", "f(1, d: 2)", "f(1, 2, b: 3, d: 4)"],
        ),
        ("dart", "void f(void g(int a), [int b = 1]) => CALL;\n", ["f(1)", "f(1, 2)"], ["f()", "f(1, b: 2)"]),
    ],
)
def test_which_calls_fit(language, code, fitting, unfitting):
    def fits(call):
        facts = facts_of(language, code.replace("CALL", call))
        [function] = [it for it in facts.definitions if it.name.rpartition(".")[2] == "f"]
        [use] = [it for it in facts.uses_of("f") if it.kind == "call"]
        return matched(facts.scope(function.body).parameters, use.arguments) is not None

    assert list(filter(fits, fitting + unfitting)) == fitting
