from warmdex.tools.reply import estimate_tokens

SHOP = {
    "shop/money.py": """
        def unused(): ...
        class Money:
            def add(
                self,  # the left side
                other: "Money",
            ) -> "Money":
                def local(): ...
        """,
    "shop/cart.py": "from shop.money import Money\ndef total():\n    return Money().add(Money())\n",
    "shop/tax.py": "from shop.money import Money\ndef rate():\n    return Money()\n",
    "mail/send.py": "from mail.text import render\ndef send():\n    render()\n",
    "mail/text.py": "def render(): ...\n",
    "tests/test_mail.py": "from mail.text import render\ndef test_render():\n    render()\n",
}


def files_of(answer):
    return [line.split(" (")[0] for line in answer.split("\n") if line.split(" (")[0].endswith((".py", ".c", ".h"))]


def test_the_most_used_file_comes_first_with_its_signatures_and_tests_are_left_out(session, tree):
    tree.write(SHOP)
    assert session.call("repo_map").split("\n")[:5] == [
        "Map of the workspace: 5 source files (1 of tests, examples and the like left out), most central first.",
        "shop/money.py (used by 2 files)",
        "  1  def unused(): ...",
        "  2  class Money",
        '  3    def add(self, other: "Money") -> "Money"',
    ]
    assert "local" not in session.call("repo_map")


def test_a_folder_or_a_focus_narrows_it(session, tree):
    tree.write(SHOP)
    assert files_of(session.call("repo_map", directory="mail")) == ["mail/text.py", "mail/send.py"]
    assert files_of(session.call("repo_map", directory="tests")) == ["tests/test_mail.py"]
    for focus in ("send", "mail/send.py", "send.py", str(tree / "mail/send.py"), "send, nowhere"):
        assert files_of(session.call("repo_map", focus=focus))[:2] == ["mail/send.py", "mail/text.py"]
    assert files_of(session.call("repo_map", focus="test_render"))[:2] == ["tests/test_mail.py", "mail/text.py"]


def test_bad_input_is_explained(session, tree):
    tree.write(SHOP | {"notes/a.md": "# A\n"})
    assert "No file or definition matches the focus 'nowhere'" in session.call("repo_map", focus="nowhere")
    assert "21 terms, and takes 20" in session.refused("repo_map", focus=", ".join(["send"] * 21))
    assert "No source files" in session.call("repo_map", directory="notes")
    assert "Directory not found" in session.refused("repo_map", directory="gone")
    assert "outside the workspace" in session.refused("repo_map", directory="..")
    assert "max_tokens" in session.refused("repo_map", max_tokens=1)


def test_it_keeps_to_its_budget_and_pages_through_every_file(session, tree):
    code = "".join(f"def step_{number}(first, second, third): ...\n" for number in range(30))
    tree.write({f"m{number:02}.py": code for number in range(12)})
    pages = list(session.pages("repo_map", max_tokens=300))
    assert max(map(estimate_tokens, pages)) <= 300
    assert [path for page in pages for path in files_of(page)] == [f"m{number:02}.py" for number in range(12)]


def test_c_is_mapped_by_includes_and_what_the_headers_declare(session, tree):
    tree.write(
        {
            "include/ring/ring.h": "struct ring { int size; };\nint ring_push(void);\n",
            "src/push.c": "#include <ring/ring.h>\nint ring_push(void) { return 0; }\nint size(void) { return 0; }\n",
            "src/main.c": '#include "../include/ring/ring.h"\nint main(void) { return ring_push(); }\n',
            "src/other.c": "// ring_push\nint other(int size) { return size; }\n",
        }
    )
    answer = session.call("repo_map")
    assert "guesses" not in answer
    assert "include/ring/ring.h (used by 2 files)" in answer
    assert "src/push.c (used by 1 file)\n  2  int ring_push(void)\n" in answer
