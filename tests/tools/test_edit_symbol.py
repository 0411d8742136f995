"""`edit_symbol`."""

import pytest

from harness.edits import CART, edit_symbol


def body(session, path, symbol):
    """A definition's lines as a read shows them, without their numbers."""
    shown = session.call("view_code", file_path=path, span_ids=[symbol]).split("\n")[3:]
    return "\n".join(line.lstrip().partition("  ")[2] for line in shown)


class TestEditSymbol:
    @pytest.mark.parametrize(
        "source",
        [
            "def clear(self):\n    del self.lines\n",
            "    def clear(self):\n        del self.lines",
            "def clear(self):\n        del self.lines",
            "\n        def clear(self):\r\n            del self.lines\r\n",
        ],
    )
    def test_new_code_is_indented_to_fit(self, session, tree, source):
        before = (tree.write({"cart.py": CART}) / "cart.py").read_text()
        assert "Successfully replaced method Cart.clear in cart.py" in edit_symbol(session, "cart.py", "clear", source)
        assert (tree / "cart.py").read_text() == before.replace("self.lines = []", "del self.lines")

    def test_the_comment_above_is_neither_doubled_nor_lost(self, session, tree):
        before = (tree.write({"cart.py": CART}) / "cart.py").read_text()
        edit_symbol(session, "cart.py", "Cart.total", "# Adds up.\n@cached\ndef total(self):\n    return 7")
        assert (tree / "cart.py").read_text() == before.replace("return 1", "return 7")
        answer = edit_symbol(session, "cart.py", "Cart.total", "# Sums.\n@cached\ndef total(self):\n    return 1")
        assert "The comment that stood above it was kept" in answer
        assert (tree / "cart.py").read_text() == before.replace("up.\n", "up.\n    # Sums.\n")

    @pytest.mark.parametrize(
        ("path", "before", "mode", "source", "after"),
        [
            ("a.py", "class A:\n    def f(): ...\n", "replace", 'def f():\n    """a\n    b"""\n    q = """\nx\n"""',
             'class A:\n    def f():\n        """a\n        b"""\n        q = """\nx\n"""\n'),
            ("a.ts", "class A {\n  f() {}\n}", "replace", "f() {\n  return `a\nb`;\n}",
             "class A {\n  f() {\n    return `a\nb`;\n  }\n}"),
            ("a.py", "class A:\n\tdef f(): ...\n", "replace", "def f():\n    if x:\n        y",
             "class A:\n\tdef f():\n\t\tif x:\n\t\t\ty\n"),
            ("a.go", "package a\nfunc f() {\n\tx()\n}", "replace", "func f() {\n    y()\n}",
             "package a\nfunc f() {\n\ty()\n}"),
            ("a.ts", "class A {\n  f = () => 1;\n}", "replace", "f = () =>\n  2;", "class A {\n  f = () =>\n    2;\n}"),
            ("a.go", "package a\nconst (\n\tf = iota\n)", "replace", "const f = 1", "package a\nconst (\n\tf = 1\n)"),
            ("a.ts", "export const e = 1, f = 2;", "replace", "export const f = 3;", "export const e = 1, f = 3;"),
            ("a.rs", "struct A {\n  f: u8,\n}", "replace", "#[a]\n  f: u8", "struct A {\n  #[a]\n  f: u8,\n}"),
            ("a.ts", "class A {\n  f = 1;\n}", "replace", "@a()\nf =\n  2;", "class A {\n  @a()\n  f =\n    2;\n}"),
            ("a.md", "# f\ntext  \n", "replace", "# f\nmore  ", "# f\nmore  \n"),
            ("a.py", "# Licence\ndef f(): ...\nx = 1\n", "delete", "", "# Licence\nx = 1\n"),
            ("a.rb", "# frozen: true\ndef f; end\n", "insert_before", "def e; end",
             "# frozen: true\ndef e; end\ndef f; end\n"),
            ("a.py", "#!/bin/python\n# coding: cp1251\ndef f(): ...\n", "delete", "",
             "#!/bin/python\n# coding: cp1251\n"),
            ("a.py", "\n# Licence\ndef f(): ...\nx = 1\n", "delete", "", "\n# Licence\nx = 1\n"),
            ("a.sh", "#!/bin/sh\n\n# Its own.\nf() { :; }\n", "delete", "", "#!/bin/sh\n"),
            ("a.js", "class A { f() {} }", "replace", "f() { go() }", "class A { f() { go() } }"),
            ("a.js", "class A { f() {} }", "replace", "class A { f() { go() } }", "class A { f() { go() } }"),
            ("a.rb", "class A; def f; end; end", "replace", "def f; 1; end", "class A; def f; 1; end; end"),
            ("a.js", "let e = 1, f = 2; // why", "replace", "f = 3; // why", "let e = 1, f = 3; // why"),
            ("a.c", "int e;\nint f; /* count */\nint g;\n", "delete", "", "int e;\nint g;\n"),
            ("a.c", "int f; /* count */\n", "insert_after", "int g;", "int f; /* count */\nint g;\n"),
            ("a.js", "const o = {\n  f() {},\n};", "insert_after", "g() {}", "const o = {\n  f() {},\n  g() {},\n};"),
        ],
    )  # fmt: skip
    def test_what_surrounds_a_symbol_and_what_it_quotes_stay_intact(
        self, session, tree, path, before, mode, source, after
    ):
        tree.write({path: before.encode()})
        edit_symbol(session, path, "f", source, mode=mode)
        assert (tree / path).read_text() == after

    @pytest.mark.parametrize(
        ("path", "source"),
        [("a.py", "a = b = 1"), ("a.go", "package p\nvar a, b = 1, 2"), ("a.ts", "let a = 1, b = 2;")],
    )
    def test_a_name_that_shares_its_statement_is_not_deleted(self, session, tree, path, source):
        tree.write({path: source})
        assert "string_replace" in session.refused("edit_symbol", file_path=path, symbol="a", mode="delete")
        assert (tree / path).read_text() == source

    @pytest.mark.parametrize(
        ("symbol", "mode", "old", "new"),
        [
            ("total", "insert_before", "    # Adds", "    def new():\n        pass\n\n    # Adds"),
            ("clear", "insert_after", "[]\n", "[]\n\n    def new():\n        pass\n"),
            ("helper", "insert_after", "return 2\n", "return 2\n\n\ndef new():\n    pass\n"),
            ("total", "delete", "    # Adds up.\n    @cached\n    def total(self):\n        return 1\n\n", ""),
            ("clear", "delete", "\n    def clear(self):\n        self.lines = []\n", ""),
            ("helper", "delete", "\n\ndef helper():\n    return 2\n", ""),
        ],
    )
    def test_inserts_and_deletes_leave_tidy_blank_lines(self, session, tree, symbol, mode, old, new):
        before = (tree.write({"cart.py": CART}) / "cart.py").read_text()
        edit_symbol(session, "cart.py", symbol, "def new():\n    pass" * (mode != "delete"), mode=mode)
        assert (tree / "cart.py").read_text() == before.replace(old, new)

    def test_unusual_characters_above_a_symbol_do_not_shift_the_edit(self, session, tree):
        above = "# 🎉 再開する\r\n# \x0c\u2028\r\n".encode()
        tree.write({"job.py": above + b"def resume():\r\n    return 1\r\nx = 1\r\n"})
        edit_symbol(session, "job.py", "resume", "def resume():\n    return 2")
        assert (tree / "job.py").read_bytes() == above + b"def resume():\r\n    return 2\r\nx = 1\r\n"

    @pytest.mark.parametrize(
        "source",
        [
            "export const Panel = () => {\n  const onClick = () => {\n    go();\n  }; // why\n  return <b />;\n};\n",
            "export const Panel = () => { const onClick = () => go(); return <b />; };\n",
        ],
    )
    def test_a_component_and_its_inner_function_survive_being_written_back(self, session, tree, source):
        tree.write({"panel.tsx": source})
        for symbol in ("Panel", "onClick"):
            edit_symbol(session, "panel.tsx", symbol, body(session, "panel.tsx", symbol))
            assert (tree / "panel.tsx").read_text() == source
        edit_symbol(session, "panel.tsx", "onClick", "const onClick = () => 1;")
        assert (tree / "panel.tsx").read_text().count("const") == 2
        assert ";;" not in (tree / "panel.tsx").read_text()
        edit_symbol(session, "panel.tsx", "Panel", "export const Panel = () => null;")
        assert (tree / "panel.tsx").read_text() == "export const Panel = () => null;\n"

    def test_an_ambiguous_name_lists_its_candidates(self, session, tree):
        source = "class A:\n    def save(self): ...\nclass B:\n    def save(self): ...\n    def save(self): 1\n"
        tree.write({"m.py": source})
        refusal = session.refused("edit_symbol", file_path="m.py", symbol="save", mode="delete")
        assert [(hit.name, hit.start) for hit in refusal.hits] == [("A.save", 2), ("B.save", 4), ("B.save", 5)]
        assert (tree / "m.py").read_text() == source
        edit_symbol(session, "m.py", "B.save:5", mode="delete")
        assert (tree / "m.py").read_text() == source.replace("    def save(self): 1\n", "")

    def test_a_near_name_or_missing_code_is_refused(self, session, tree):
        tree.write({"mail.py": "def send_mail_later():\n    pass\n"})
        refusal = session.refused("edit_symbol", file_path="mail.py", symbol="send_mail", new_source="x = 1")
        assert "not found in mail.py. Suggestions (similar names, not matches): send_mail_later" in refusal
        assert "new_source is required" in session.refused("edit_symbol", file_path="mail.py", symbol="send_mail_later")
        assert (tree / "mail.py").read_text() == "def send_mail_later():\n    pass\n"
