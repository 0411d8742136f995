"""A prototype, its definition and that of another platform are one function to a user."""

from harness.marks import listed

CLOCK = {
    "clock.h": "int now(void);\n",
    "unix/clock.c": '#include "clock.h"\nint now(void) { return 1; }\n',
    "win/clock.c": '#include "clock.h"\nint now(void) { return 2; }\nint later(void) { return now() + 1; }\n',
    "main.c": '#include "clock.h"\nint main(void) { return now(); }\n',
}


def test_asking_for_any_of_them_gives_all_uses_and_the_other_places(session, tree):
    tree.write(CLOCK)
    for path in ("", "clock.h", "unix/clock.c", "win/clock.c"):
        answer = session.call("find_references", symbol="now", file_path=path)
        assert listed(answer) == {("main.c", 2): "call", ("win/clock.c", 3): "call"}
        assert "\nDeclared at clock.h:1\nAlso defined at " in answer
        assert "unix/clock.c:2" in answer
        assert "win/clock.c:2" in answer

    tree.write({"tool.c": "static int now(void) { return 3; }\n"})
    assert "is ambiguous" in session.call("find_references", symbol="now")


def test_the_line_of_a_prototype_chooses_its_overload(session, tree):
    tree.write(
        {
            "log.hpp": "void put(int level, int times = 1);\nvoid put(const char* text);\n",
            "log.cpp": '#include "log.hpp"\nvoid put(const char* text) {}\nvoid put(int level, int times) {}\n',
            "main.cpp": '#include "log.hpp"\nint main() {\n  put(1);\n  put("a");\n}\n',
        }
    )
    for line, use in ((1, 3), (2, 4)):
        answer = session.call("find_references", symbol=f"put:{line}", file_path="log.hpp")
        assert listed(answer) == {("main.cpp", use): "call"}
        assert f"\nDeclared at log.hpp:{line}\n" in answer
