"""C's grammar takes a macro's call without a semicolon for a type."""

import pytest

from warmdex.parsing.definitions import find_definitions

CALLS = [
    "SHOW(size)",
    "module_init(start) /* last */",
    "DEFINE(struct cart, sizeof(int), +)",
    "SHOW(size)\nSHOW(limit)\nstore_one(limit)",
    "DEFINE(a,\n\t(1 << 2))",
    "#ifdef SIZES\nSHOW(size)\n#endif",
]
DEFINITIONS = [
    ("function", "static int __init f(void)\n{\n\treturn 1;\n}"),
    ("function", "struct cart *\nf(int a)\n{\n}"),
    ("struct", "struct f {};"),
    ("constant", "static const struct cart f = {\n\t.a = 1,\n};"),
]


def found_in(source, language):
    return [
        (it.kind, it.name, source[it.start_byte : it.end_byte]) for it in find_definitions(source.encode(), language)
    ]


@pytest.mark.parametrize("language", ["c", "cpp"])
@pytest.mark.parametrize("call", CALLS)
def test_a_call_neither_hides_the_next_definition_nor_joins_it(call, language):
    for kind, text in DEFINITIONS:
        for gap in ("\n", "\n\n/* About f. */\n"):
            assert found_in(f"{call}{gap}{text}\n", language) == [(kind, "f", text)]


@pytest.mark.parametrize(
    "text",
    [
        "STACK_OF(Cart)\nf(void)\n{\n}",
        "int\nf(a)\nint a;\n{\n}",
        "__attribute__((cold))\nstatic int f(void)\n{\n}",
        "TEST(f)\n/* About it. */\n{\n}",
        "#define f \\\nSHOW(size)",
    ],
)
def test_what_only_looks_like_such_a_call_stays_in_its_definition(text):
    assert [found[1:] for found in found_in(f"{text}\n\nint g;\n", "c")] == [("f", text), ("g", "int g;")]
