"""What a change must not reach, and what it must."""

import pytest

PYTHON = "def f(a, b):\n    # both\n    if a:\n        g(a, ' ')\n    return b\n"
GO = 'package a\n\nfunc F() string { return g(1, "x") }\n'


@pytest.mark.parametrize(
    ("path", "old", "new", "is_change"),
    [
        ("a.py", PYTHON, "# Head\n\n# Above\n" + PYTHON.replace("both", "either"), False),
        ("a.py", PYTHON, PYTHON.replace("g(a, ' ')", "g(\n a,  # first\n ' ',\n)"), False),
        ("a.py", PYTHON, PYTHON.replace("    return", "        return"), True),
        ("a.py", PYTHON, PYTHON.replace("' '", "'  '"), True),
        ("a.py", "x = (1)\n", "x = (1,)\n", True),
        ("a.go", GO, GO.replace("{ return", "{\n\t/* why */\n\treturn").replace(" }", "\n}"), False),
        ("a.go", GO, "//go:build linux\n\n" + GO, True),
        ("a.js", "function f() { return 1 }\n", "function f() { return\n1 }\n", True),
    ],
)
def test_comments_and_layout_reach_nothing(session, tree, path, old, new, is_change):
    tree.commit({path: old}).write({path: new})
    assert ("No code has changed" not in session.call("impact")) == is_change


@pytest.mark.parametrize(
    ("path", "old", "new", "others"),
    [
        (
            "Feeder.java",
            "interface Feeder {\n void feed();\n}\n",
            " void rinse();\n}",
            {"Trough.java": "class Trough implements Feeder {}\n", "Fence.java": "class Fence { Feeder f; }\n"},
        ),
        (
            "feeder.py",
            "class Feeder(ABC):\n    def feed(self): ...\n#}\n",
            "\n    @abstractmethod\n    def rinse(self): ...",
            {"trough.py": "from feeder import *\nclass Trough(Feeder): ...\n", "fence.py": "class Fence: ...\n"},
        ),
    ],
)
def test_a_new_abstract_method_reaches_the_implementers(session, tree, path, old, new, others):
    tree.commit({path: old, **others}).write({path: old.replace("}", new)})
    answer = session.call("impact")
    assert "implementation in Trough -> Feeder.rinse" in answer
    assert "Fence" not in answer


def test_a_helper_is_no_test(shared, tree):
    tree.write(
        {
            "src/sum.js": "export function sum() {}\n",
            "test/test-helpers.js": "import { sum } from '../src/sum.js'\nexport function check() { sum() }\n",
            "test/adding.js": "import { check } from './test-helpers.js'\nit('adds', () => { check() })\n",
        }
    )
    assert shared.cli("impact", "--tests", "sum", cwd=tree).stdout == "test/adding.js\n"


def test_a_header_that_defines_the_test_macros_is_no_test(shared, tree):
    tree.write(
        {
            "sum.h": "static inline void sum(void) {}\n",
            "test/task.h": '#include "../sum.h"\n#define TEST_IMPL(name) int name(void)\n'
            "static void check(void) { sum(); }\n",
            "test/test-sum.c": '#include "task.h"\nTEST_IMPL(adds) { check(); }\n',
        }
    )
    assert shared.cli("impact", "--tests", "sum.h:sum", cwd=tree).stdout == "test/test-sum.c\n"


def test_a_chain_starts_at_the_test_that_calls_a_helper_of_its_file(session, tree):
    test = 'package sum\nimport "testing"\nfunc check() { Sum() }\nfunc TestSum(t *testing.T) { check() }\n'
    tree.write({"sum.go": "package sum\nfunc Sum() {}\n", "sum_test.go": test})
    assert "sum_test.go:4 test -> TestSum -> check -> Sum" in session.call("impact", symbols=["Sum"])
