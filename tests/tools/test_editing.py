import os
import random
import resource
import signal
import stat

import pytest

from harness import wait_until

CART = """
    class Cart:
        # Adds up.
        @cached
        def total(self):
            return 1

        def clear(self):
            self.lines = []


    def helper():
        return 2
    """


def replace(session, path, old, new, **more):
    return session.call("string_replace", file_path=path, old_str=old, new_str=new, **more)


def edit_symbol(session, path, symbol, source="", **more):
    return session.call("edit_symbol", file_path=path, symbol=symbol, new_source=source, **more)


def body(session, path, symbol):
    """A definition's lines as a read shows them, without their numbers."""
    shown = session.call("view_code", file_path=path, span_ids=[symbol]).split("\n")[3:]
    return "\n".join(line.lstrip().partition("  ")[2] for line in shown)


def test_a_replacement_shows_its_diff_and_the_next_query_sees_it(session, tree):
    tree.write({"cart.py": CART})
    assert replace(session, "cart.py", "helper", "assistant") == (
        "Successfully replaced 1 occurrence(s) in cart.py\n"
        "  @@ line 9 @@\n   \n   \n  -def helper():\n  +def assistant():\n       return 2"
    )
    assert session.symbol("assistant").hits
    assert not session.symbol("helper").hits


def test_occurrences_are_chosen_by_number_and_the_rest_are_named(session, tree):
    tree.write({"a.txt": "x\nx\nx\n"})
    assert "2 other occurrence(s) remain, at line 1, 4." in replace(session, "a.txt", "x", "y\ny", occurrence=2)
    refusal = session.refused("string_replace", file_path="a.txt", old_str="x", new_str="z", occurrence=3)
    assert "Occurrence 3 not found (only 2 occurrences exist)" in refusal
    assert "Successfully replaced 2 occurrence(s)" in replace(session, "a.txt", "x", r"\1$&\n", occurrence=0)
    assert (tree / "a.txt").read_text() == "\\1$&\\n\ny\ny\n\\1$&\\n\n"


def test_a_failed_match_shows_the_nearest_text(session, tree):
    tree.write({"cart.py": CART})
    refusal = session.refused(
        "string_replace", file_path="cart.py", old_str="def clear(self):\n  self.line = []", new_str=""
    )
    assert "String not found in cart.py: " in refusal
    assert refusal.endswith("  7      def clear(self):\n  8          self.lines = []")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"caf\xe9 \x80\nold\n", b"caf\xe9 \x80\nn\xe9w\nline\n"),
        (b"\xef\xbb\xbfa\nold\n", "\ufeffa\nnéw\nline\n".encode()),
        (b"a\r\nold\r\nb", "a\r\nnéw\r\nline\r\nb".encode()),
        (b"a\nold\r\nb\n", "a\nnéw\r\nline\r\nb\n".encode()),
        (b"a\r\nold", "a\r\nnéw\r\nline".encode()),
        (b"a\rold\rb\r", "a\rnéw\rline\rb\r".encode()),
        ("\ufeffa\r\nold\r\n".encode("utf-16-be"), "\ufeffa\r\nnéw\r\nline\r\n".encode("utf-16-be")),
        ("é é ".encode() + b"\xff old\n", "é é ".encode() + b"\xff " + "néw\nline\n".encode()),
    ],
)
def test_an_edit_keeps_encoding_mark_endings_and_mode(session, tree, before, after):
    tree.write({"run.sh": before})
    (tree / "run.sh").chmod(0o751)
    replace(session, "run.sh", "old", "néw\nline")
    assert (tree / "run.sh").read_bytes() == after
    assert stat.S_IMODE((tree / "run.sh").stat().st_mode) == 0o751


@pytest.mark.parametrize("seed", range(3))
def test_an_edit_changes_only_the_bytes_asked_for(session, tree, seed):
    rng = random.Random(seed)
    for _ in range(60):
        codec, mark = rng.choice([("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("cp1252", "")])
        endings = rng.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
        extras = ["", " é", " €", "\t", " \x0c"] + ([] if codec == "cp1252" else [" 🎉", " \u2028", " 日本"])
        lines = [["é first", rng.choice(endings)]]
        lines += [[f"<{number}>{rng.choice(extras)}", rng.choice(endings)] for number in range(rng.randint(2, 9))]
        lines[-1][1] = rng.choice([lines[-1][1], ""])
        path = f"{rng.random()}.txt"
        tree.write({path: (mark + "".join(map("".join, lines))).encode(codec)})
        read = session.call("read_file", file_path=path).split("\n", 2)[2]

        first, changed, last = sorted(rng.choices(range(1, len(lines)), k=3))
        old = "\n".join(read.split("\n")[first : last + 1])
        new = old.replace(lines[changed][0], written := f"new{rng.choice(extras)}")
        if rng.random() < 0.5:
            replace(session, path, old, new)
        else:
            session.call("write_file", file_path=path, content=read.replace(old, new))

        lines[changed][0] = written
        assert (tree / path).read_bytes() == (mark + "".join(map("".join, lines))).encode(codec)


def test_a_character_that_the_encoding_lacks_is_refused(session, tree):
    tree.write({"old.py": b"name = 'caf\xe9'\n"})
    refusal = session.refused("string_replace", file_path="old.py", old_str="name", new_str="名前")
    assert "cp1252, which cannot hold '名'" in refusal
    assert (tree / "old.py").read_bytes() == b"name = 'caf\xe9'\n"


def test_a_declared_encoding_is_read_and_written(session, tree):
    tree.write({"ru.py": "# coding: cp1251\nx = 'да'\n".encode("cp1251"), "fr.py": "# coding: latin-1\nx = 'e'\n"})
    replace(session, "ru.py", "да", "нет")
    replace(session, "fr.py", "'e'", "'é'")
    assert (tree / "ru.py").read_bytes().endswith("'нет'\n".encode("cp1251"))
    assert (tree / "fr.py").read_bytes().endswith(b"'\xe9'\n")


def test_a_stray_byte_is_never_written_back_as_a_question_mark(session, tree):
    tree.write({"a.txt": (before := "é é ".encode() + b"\xff old\n")})
    assert "would lose it" in session.refused("write_file", file_path="a.txt", content="é é ? new\n")
    assert (tree / "a.txt").read_bytes() == before


def test_the_diff_of_a_long_line_shows_its_change(session, tree):
    tree.write({"a.txt": "x" * 900 + "old\n"})
    assert replace(session, "a.txt", "old\n", "new").endswith("xnew\n  (the final line break is gone)")


def test_links_still_lead_to_the_edited_file(session, tree):
    tree.write({"real.py": "x = 1\n"})
    (tree / "soft.py").symlink_to("real.py")
    replace(session, "soft.py", "1", "2")
    os.link(tree / "real.py", tree / "hard.py")
    replace(session, "real.py", "2", "30")
    assert (tree / "soft.py").is_symlink()
    assert {(tree / name).read_text() for name in ("real.py", "soft.py", "hard.py")} == {"x = 30\n"}


def test_a_read_only_file_is_left_alone(session, tree):
    tree.write({"fixed.py": "x = 1\n"})
    (tree / "fixed.py").chmod(0o444)
    assert "is read-only" in session.refused("write_file", file_path="fixed.py", content="x = 2\n")
    assert (tree / "fixed.py").read_text() == "x = 1\n"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux to limit another process")
@pytest.mark.parametrize("hard_linked", [False, True])
def test_a_write_that_runs_out_of_room_leaves_the_file_as_it_was(machine, tree, hard_linked):
    tree.write({"notes.txt": "keep me\n"})
    if hard_linked:
        os.link(tree / "notes.txt", tree.root.parent / "other name")
    session = machine.session(tree)
    session.search("keep")
    resource.prlimit(machine.status()["pid"], resource.RLIMIT_FSIZE, (1_000_000, resource.RLIM_INFINITY))
    assert "is unchanged" in session.refused("write_file", file_path="notes.txt", content="x" * 2_000_000)
    assert {path.name: path.read_text() for path in tree.root.iterdir()} == {"notes.txt": "keep me\n"}


def test_write_file_makes_folders_and_takes_names_as_they_are(session, tree):
    path = "new folder/$(x) *;'.txt"
    assert (
        session.call("write_file", file_path=path, content="é\r\nb\n")
        == f"Successfully wrote 2 lines (6 bytes) to {path}"
    )
    assert (tree / path).read_bytes() == "é\r\nb\n".encode()


@pytest.mark.parametrize(
    ("path", "old", "new", "line"),
    [
        ("a.py", "def f():\n    return 1\n", "def f():\nreturn 1\n", 2),
        ("a.py", "x = 1\n", "x = 1\ndef f[T](a: T:\n    pass\n", 2),
        ("a.py", "x = 1\n", "x = 1\n  y = f'{x}'\n", 2),
        ("a.ts", "const a = 1;\nconst b = f(2);\n", "const a = 1;\nconst b = f(2;\n", 2),
        ("a.json", '{\n"a": 1\n}', '{\n"a": 1,\n,}', 3),
    ],
)
def test_a_new_syntax_error_is_pointed_out_and_an_old_one_is_not(session, tree, path, old, new, line):
    tree.write({path: old})
    assert f"syntax error near line {line}" in replace(session, path, old, new)
    assert "syntax error" not in replace(session, path, "1", "7")


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.py", "type Id = int\n"),
        ("a.py", "def first[T](items: list[T]) -> T: ...\n"),
        ("a.py", 'label = f"{names["a"]}"\n'),
        ("web/tsconfig.base.json", '{\n// why\n"a": 1\n}\n'),
    ],
)
def test_a_newer_or_looser_dialect_is_no_syntax_error(session, path, content):
    assert "syntax error" not in session.call("write_file", file_path=path, content=content)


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


class TestSeveralSessions:
    def test_a_write_from_an_outdated_copy_is_refused_until_it_is_read_again(self, shared, tree):
        tree.write({"cart.py": CART})
        first, second = shared.session(tree), shared.session(tree)
        for session in (first, second):
            session.call("read_file", file_path="cart.py")
        replace(first, "cart.py", "return 2", "return 3")
        second.call("read_file", file_path="cart.py", end_line=2)
        replace(second, "cart.py", "Adds up", "Sums")
        refusal = second.refused("write_file", file_path="cart.py", content="stale")
        assert "has changed since this session last read it" in refusal
        assert "return 3" in second.call("read_file", file_path="cart.py")
        second.call("write_file", file_path="cart.py", content="fresh")
        second.call("write_file", file_path="cart.py", content="fresher")
        first.refused("write_file", file_path="cart.py", content="stale")
        shared.session(tree).call("write_file", file_path="cart.py", content="never read, so not checked")

    def test_a_sessions_own_edits_never_stand_in_its_way(self, session, tree):
        tree.write({"cart.py": CART})
        session.call("view_code", file_path="cart.py", span_ids=["helper"])
        replace(session, "cart.py", "class Cart:", "import os\n\nclass Cart:")
        replace(session, "cart.py", "return 2", "return 3")
        edit_symbol(session, "cart.py", "helper", "def helper():\n    return 4")
        assert "you had seen only a part" in session.call("write_file", file_path="cart.py", content="")

    def test_only_a_symbol_that_was_read_and_has_changed_is_protected(self, shared, tree):
        tree.write({"cart.py": CART})
        first, second = shared.session(tree), shared.session(tree)
        second.symbol("helper", include_body=True)
        second.call("view_code", file_path="cart.py", span_ids=["Cart.total"])
        replace(first, "cart.py", "return 2", "return 3")
        replace(first, "cart.py", "[]", "()")
        edit_symbol(second, "cart.py", "total", "def total(self):\n    return 5")
        edit_symbol(second, "cart.py", "clear", "def clear(self):\n    pass")
        refusal = second.refused("edit_symbol", file_path="cart.py", symbol="helper", mode="delete")
        assert "helper in cart.py has changed since this session last read it" in refusal

    def test_a_glimpse_of_a_changed_symbol_does_not_lift_its_protection(self, shared, tree):
        tree.write({"a.py": "def f():\n    a = 1\n    b = 1\n    return 1\n"})
        first, second = shared.session(tree), shared.session(tree)
        first.call("read_file", file_path="a.py")
        replace(second, "a.py", "return 1", "return 100")
        replace(first, "a.py", "a = 1", "a = 2")
        first.call("view_code", file_path="a.py", start_line=1)
        assert "has changed" in first.refused("edit_symbol", file_path="a.py", symbol="f", new_source="def f(): ...")
        first.symbol("f", include_body=True)
        edit_symbol(first, "a.py", "f", "def f(): ...")

    def test_the_protection_outlives_the_daemon(self, machine, tree):
        tree.write({"cart.py": CART})
        session = machine.session(tree)
        session.call("read_file", file_path="cart.py")
        os.kill(machine.status()["pid"], signal.SIGKILL)
        wait_until(lambda: machine.status()["pid"] is None)
        tree.write({"cart.py": "someone else's work"})
        assert "has changed since" in session.refused("write_file", file_path="cart.py", content="stale")

    def test_simultaneous_edits_all_land(self, shared, tree):
        tree.write({"list.txt": "".join(f"old {number}\n" for number in range(10))})
        sessions = [shared.session(tree) for _ in range(10)]
        calls = [
            session.start("string_replace", file_path="list.txt", old_str=f"old {number}", new_str=f"new {number}")
            for number, session in enumerate(sessions)
        ]
        assert not any(session.finish(call).is_error for session, call in zip(sessions, calls, strict=True))
        assert (tree / "list.txt").read_text() == "".join(f"new {number}\n" for number in range(10))
