"""Signatures and arguments, from which one can tell whether a call fits."""

import pytest

from harness.facts import facts_of
from warmdex.model.signatures import matched

PYTHON = "class A:\n def f(self, a, /, b, c=1, *, d, e=2): ...\n"
RECORD = """@dataclass
class f:
    a: int
    b: int = field(repr=False)
    c: int = 1
    d: ClassVar[int]
    _: KW_ONLY
    e: int = 2
"""
TYPESCRIPT = "function f(this: A, a: A, { b }: B, c?: C, d = 1) {}\n"


def fits(language, definition, call):
    facts = facts_of(language, definition + call)
    function = next(scope for number in facts.scopes if (scope := facts.scope(int(number))).parameters)
    [use] = facts.uses_of("f")
    return use.arguments and matched(function.parameters, use.arguments) is not None


@pytest.mark.parametrize(
    ("language", "definition", "calls"),
    [
        ("python", PYTHON, {"x.f(1, 2, d=3)": True, "x.f(1, d=3, b=2)": True, "x.f(*a)": None, "x.f(1, **k)": None}),
        ("python", PYTHON, {"x.f(1, 2)": False, "x.f(a=1, b=2, d=3)": False, "x.f(1, 2, 3, 4)": False}),
        ("python", "def f(a, *b, c, **d): ...\n", {"f(1, 2, 3, c=4, z=5)": True, "f(it for it in x)": False}),
        ("python", RECORD, {"f(1, 2)": True, "f(1, 2, e=3)": True, "f(1)": False, "f(1, 2, 3, 4)": False}),
        ("typescript", TYPESCRIPT, {"f(1, 2)": True, "f(1, 2, 3, () => 4)": True, "f(1)": False, "f(...a)": None}),
        ("javascript", "function f(a, ...b) {}\n", {"f(1, 2, 3)": True, "new f": False, "f`a`": None}),
        ("javascript", "function f() { return arguments; }\n", {"f(1, 2)": True}),
    ],
)
def test_a_call_fits_as_the_language_says(language, definition, calls):
    assert {call: fits(language, definition, call) for call in calls} == calls
