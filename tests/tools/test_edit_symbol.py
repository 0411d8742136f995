"""`edit_symbol`."""

import re

import pytest

from harness.edits import CART, edit_symbol
from harness.samples import SHOPS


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
        edit_symbol(session, "cart.py", symbol, "" if mode == "delete" else "def new():\n    pass", mode=mode)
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

    def test_a_file_without_a_grammar_is_said_to_be_unparsed(self, session, tree):
        tree.write({"a.tpl": "<script>\nfunction local() {}\n</script>\n"})
        reason = "a.tpl is not parsed, since there is no grammar for this kind of file"
        refusal = session.refused("edit_symbol", file_path="a.tpl", symbol="local", mode="delete")
        assert reason in refusal
        assert "Use string_replace" in refusal
        assert "not found" not in refusal
        answer = session.call("view_code", file_path="a.tpl", span_ids=["local"])
        assert f"No code blocks found matching: local\n{reason}" in answer
        assert reason in session.call("view_code", file_path="a.tpl", outline=True)

    def test_an_edit_of_a_generated_file_gets_a_note(self, session, tree):
        code = "package p\n\nfunc f() {}\n"
        tree.write({"a.pb.go": f"// Code generated by protoc. DO NOT EDIT.\n\n{code}", "b.go": code})
        assert "Note: a.pb.go is generated" in edit_symbol(session, "a.pb.go", "f", "func f() { g() }")
        assert "is generated" in session.call("string_replace", file_path="a.pb.go", old_str="g()", new_str="h()")
        assert "generated" not in edit_symbol(session, "b.go", "f", "func f() { g() }")


BOX = """#define ce constexpr
template <typename T> struct Base { Base(int); };
template <typename T> struct Box : Base<T> {
void keep() {}
ce ~Box() { keep(); }
ce Box(Box&& o) noexcept : Base<T>(n) { keep(); }
auto f(int o) -> Box& { return *this; }
static const int n = 1;
};
"""


class TestOtherCodeIsUnharmed:
    def assert_refused(self, session, tree, path, before, mode, source=""):
        tree.write({path: before.encode()})
        refusal = session.refused("edit_symbol", file_path=path, symbol="f", mode=mode, new_source=source)
        assert "string_replace" in refusal
        assert (tree / path).read_text() == before

    @pytest.mark.parametrize("mode", ["replace", "delete", "insert_before", "insert_after"])
    def test_a_misparsed_definition_is_not_edited(self, session, tree, mode):
        source = "" if mode == "delete" else "auto f(int o) -> Box& { keep(); return *this; }"
        self.assert_refused(session, tree, "j.h", BOX, mode, source)

    @pytest.mark.parametrize(
        ("path", "before"),
        [
            ("heads.c", "#if A\nint f(void) {\n  a();\n#else\nint e(int a) {\n  b();\n#endif\n  return 1;\n}\n"),
            ("ifs.cpp", "namespace n {\nvoid f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\nvoid g() {}\n}\n"),
            ("attribute.cs", "class A {\n#if A\n  [Old]\n#endif\n  void f() {}\n  void g() {}\n}\n"),
            ("modifier.c", "#if A\nstatic\n#endif\nvoid f() {}\nvoid g() {}\n"),
            ("members.c", "struct a {\n  COMMON_FIELDS\n  /* why */\n  loop_t* f;\n};\n"),
            ("prototype.c", "struct f { int a; } *get(void);\n"),
            ("macro_above.cpp", "struct A {\n  Q_OBJECT\n  void f() {}\n  void g() {}\n};\n"),
            ("attribute.c", 'int e;\nDEPRECATED("old")\nint f(void) {}\nint g(void) {}\n'),
            ("define.c", "#define f(a) a /* why */ + \\\n  1 /* how */ + 2\nint g;\n"),
            ("private.js", "class A {\n  f() {} #g() {}\n}\n"),
            ("decrement.js", "function f() {} --count;\n"),
            ("branch.js", "if (old) A.f = function () {};\nstart();\n"),
            ("chain.js", "module.exports = exports.f = function () {};\n"),
            ("open_chain.js", "res.e =\nres.f = function () {}\nstart()\n"),
            ("semicolon.py", "f = 1; g = 2\n"),
            ("heredoc.rb", "def f() = <<A; def g; end\ntext\nA\n"),
        ],
    )
    def test_a_delete_that_would_touch_other_code_is_refused(self, session, tree, path, before):
        tree.write({path: before.encode()})
        line = before[: re.search(r"\bf\b", before).start()].count("\n") + 1
        assert "string_replace" in session.refused("edit_symbol", file_path=path, symbol=f"f:{line}", mode="delete")
        assert (tree / path).read_text() == before

    @pytest.mark.parametrize(
        ("path", "before", "mode", "source"),
        [
            ("a.c", "void f() {}\nvoid g() {}\n", "replace", "void f() { if (a) { }"),
            ("a.c", "void f() {}\n", "replace", "void f() {} }"),
            ("a.c", "void f() {}\nvoid g() {} /* why */\n", "replace", "void f() {} /* open"),
            ("a.c", "void f() {}\nvoid g() {}\n", "insert_after", "/* open"),
            ("a.c", "void f() {}\nvoid g() {}\n", "insert_before", "#if 0"),
            ("a.c", "#define f 1\nint g;\n", "replace", "#define f 1 \\"),
            ("a.c", "int f, g;\n", "replace", "long f"),
            ("a.java", "class A { int f, g; }\n", "replace", "long f"),
            ("a.js", "function f() {} start();\n", "replace", "function f() {} // why"),
            ("a.js", "function f() {}\nstart();\n", "replace", "function f() {}\nif (a)"),
            ("a.ts", "class A {\n  f() {}\n  g() {}\n}\n", "replace", "f() {}\n}\nclass B {"),
            ("a.py", "def f(): ...\ndef g(): ...\n", "replace", 'def f():\n    """open'),
            ("a.py", "def f(): ...\ndef g(): ...\n", "insert_after", "@cached"),
            ("a.rb", "class A\n  def f; end\n  def g; end\nend\n", "replace", "def f\n  if a\nend"),
            ("a.rb", "def f; end\nstart\n", "replace", "def f\n  <<~A\nend"),
            ("a.rb", "class A\n  attr_reader :e, :f\nend\n", "replace", "attr_reader :f"),
            ("a.rb", "class A\n  attr_reader :e, :f\nend\n", "replace", "attr_writer :e, :f"),
            ("a.md", "# f\ntext\n# g\n", "replace", "# f\n```"),
        ],
    )
    def test_new_code_that_would_change_other_code_is_refused(self, session, tree, path, before, mode, source):
        self.assert_refused(session, tree, path, before, mode, source)

    @pytest.mark.parametrize(
        ("path", "before", "mode", "source", "after"),
        [
            ("a.rb", "e = 1\nclass A\n  @@f = <<~A\n    text\n  A\n  def g; end\nend\n", "delete", "",
             "e = 1\nclass A\n  def g; end\nend\n"),
            ("a.rb", "class A\n  attr_reader :f, :ff\nend\n", "delete", "", "class A\n  attr_reader :ff\nend\n"),
            ("a.rb", "class A\n  attr_reader :e, :f\nend\n", "replace", "attr_reader :e, :g",
             "class A\n  attr_reader :e, :g\nend\n"),
            ("a.swift", "enum A {\n  case e, f, g\n}\n", "delete", "", "enum A {\n  case e, g\n}\n"),
            ("a.c", "int e, *f, g;\n", "delete", "", "int e, g;\n"),
            ("a.c", "#define f(a) a /* why */ \\\n  + 1\nint g;\n", "delete", "", "int g;\n"),
            ("a.cpp", "int e;\nAPI_EXPORT int f() {}\nint g;\n", "delete", "", "int e;\nint g;\n"),
            ("a.c", "int f, g;\n", "replace", "f = 1", "int f = 1, g;\n"),
            ("a.kt", "class A(val f: Int, val g: Int)\n", "delete", "", "class A(val g: Int)\n"),
            ("a.c", "int e; int f; int g;\n", "delete", "", "int e;  int g;\n"),
            ("a.c", 'int f() {\n#if A\n  a("}");\n#else\n  b(\'{\');\n#endif\n}\nint g;\n', "delete", "", "int g;\n"),
            ("a.py", "x = 1\ndef f(): ...\n", "insert_before", "@cached", "x = 1\n@cached\ndef f(): ...\n"),
            ("a.kt", "class A {\n  @B(\n    1,\n  )\n  fun f() = 1\n}\n", "replace", "@B(\n    1,\n  )\n  fun f() = 2",
             "class A {\n  @B(\n    1,\n  )\n  fun f() = 2\n}\n"),
            ("a.md", "# f\ntext\n# g\n", "insert_after", "more", "# f\ntext\n\nmore\n# g\n"),
            ("a.js", "function f() {\n  go(1,\n}\n\nfunction g() {}\n", "replace", "function f() {}",
             "function f() {}\n\nfunction g() {}\n"),
        ],
    )  # fmt: skip
    def test_a_harmless_edit_in_a_tight_place_is_made(self, session, tree, path, before, mode, source, after):
        tree.write({path: before.encode()})
        edit_symbol(session, path, "f", source, mode=mode)
        assert (tree / path).read_text() == after

    @pytest.mark.parametrize(
        ("path", "before", "alone", "other"),
        [
            ("a.js", "res.f =\nres.type = function type() {};\n", "res.f = function () {};", "res.type"),
            ("a.js", "var f = exports = module.exports = {};\n", "var f = exports = {};", "module.exports"),
            ("a.js", "var f = (exports.f = {});\n", "var f = {};", "exports.f"),
            ("a.ts", "class A {\n  static f = cache.f = 1;\n}\n", "static f = 2;", "cache.f"),
            ("a.rb", "class A\n  @@f = Y = 1\nend\n", "@@f = 2", "Y"),
            ("a.py", "obj.attr = f = 3\n", "f = 4", "obj.attr"),
            ("a.py", 'f = table["k"] = 3\n', "f = 4", 'table["k"]'),
            ("a.py", "f, obj.attr = 1, 2\n", "f = 4", "obj.attr"),
            ("a.py", "f = g = 1\n", "f = 4", "g"),
            ("a.java", "class A {\n  int f = B.g = 1;\n}\n", "int f = 2;", "B.g"),
            ("a.cs", "class A {\n  int f = B.g = 1;\n}\n", "int f = 2;", "B.g"),
            ("a.cpp", "int f = b::g = 1;\n", "int f = 2;", "b::g"),
            ("a.lua", "f, t[1] = 1, 2\n", "f = 2", "t[1]"),
        ],
    )
    def test_another_target_of_the_statement_is_not_dropped(self, session, tree, path, before, alone, other):
        tree.write({path: before.encode()})
        for mode, source in ("delete", ""), ("replace", alone):
            refusal = session.refused("edit_symbol", file_path=path, symbol="f", mode=mode, new_source=source)
            assert re.search(rf"also (defines|assigns to) (\w+, )?{re.escape(other)}", refusal)
        assert (tree / path).read_text() == before

    @pytest.mark.parametrize(
        ("path", "before", "source"),
        [
            ("a.js", "res.f =\nres.type = function () {};", "res.f = res.type = function (a) {};"),
            ("a.js", "var f = exports = module.exports = {};", "var f = module.exports = exports = [];"),
            ("a.js", "module.exports = function f() { a = b = 1; };", "function f() {}"),
            ("a.js", "var f = cache || (cache = {});", "var f = {};"),
            ("a.py", "obj.attr = f = 3", "obj.attr = f = 4"),
            ("a.py", "f = g = 1", "f = g = 2"),
            ("a.py", "def f(a=1, b=2): c = d = 1", "def f(): ..."),
            ("a.py", "f, _ = pair", "f = 1"),
            ("a.rb", "def f(a = 1)\n  b = c = 1\nend", "def f; end"),
        ],
    )
    def test_a_replacement_that_drops_no_other_target_is_made(self, session, tree, path, before, source):
        tree.write({path: before.encode()})
        edit_symbol(session, path, "f", source)
        assert (tree / path).read_text() == source

    @pytest.mark.parametrize(
        ("path", "kept", "own"),
        [
            ("a.js", "/**\n * @license MIT Copyright Acme\n */\n", "/** Its own. */\n"),
            ("a.js", "go();\n/*! lib v1 */\n", "// Its own.\n"),
            ("a.js", "/**\n * @fileoverview Helpers.\n */\n", ""),
            ("a.js", "go();\n/* eslint-disable no-var */\n", "// eslint-disable-next-line no-empty\n"),
            ("a.ts", '/// <reference path="x.d.ts" />\n// @ts-nocheck\n', "// @ts-ignore\n"),
            ("a.ts", "go();\n// #endregion\n", "/** Returns the licence and the copyright holder. */\n"),
            ("a.c", "/**\n * Copyright 2020 Acme.\n */\n", ""),
            ("a.c", "int e;\n// Taken from b.c,\n// (c) 2001 Acme. Use it\n// as you like.\n", "/*! Its own. */\n"),
            ("a.c", "int e;\n/* ---- Helpers ---- */\n", "// Turn off the light.\n// TODO: test\n"),
            ("a.c", "int e;\n// clang-format on\n", "// NOLINTNEXTLINE(misc)\n"),
            ("a.go", "package p\n\n//go:generate stringer -type=A\n", "// f is its own.\n//go:noinline\n"),
            ("a.py", "import a\n# fmt: on\n", "# Its own.\n"),
            ("a.py", '"""Doc."""\n# -*- coding: utf-8 -*-\n', ""),
            ("a.rb", "go\n# rubocop:enable Style/For\n", "# Its own.\n# @return [nil]\n"),
            ("a.rs", "//! The crate.\n", "/// Its own.\n"),
            ("a.swift", "import A\n// MARK: - Helpers\n", "/// Its own.\n"),
        ],
    )
    def test_a_delete_takes_only_the_definitions_own_comment(self, session, tree, path, kept, own):
        definition = {
            "js": "function f() {}", "ts": "function f() {}", "c": "void f() {}", "go": "func f() {}",
            "py": "def f(): ...", "rb": "def f; end", "rs": "fn f() {}", "swift": "func f() {}",
        }[path[2:]]  # fmt: skip
        rest = "\n\n" + re.sub(r"\bf\b", "g", definition) + "\n"
        tree.write({path: (kept + own + definition + rest).encode()})
        edit_symbol(session, path, "f", mode="delete")
        assert (tree / path).read_text() == kept + rest[1:]

    def test_code_is_inserted_below_a_licence(self, session, tree):
        tree.write({"a.js": "/** @license MIT */\n/** Its own. */\nfunction f() {}\n"})
        edit_symbol(session, "a.js", "f", "let e;", mode="insert_before")
        assert (tree / "a.js").read_text() == "/** @license MIT */\nlet e;\n/** Its own. */\nfunction f() {}\n"

    def test_a_syntax_error_that_stays_inside_the_new_code_is_saved_with_a_warning(self, session, tree):
        tree.write({"a.js": "function f() {}\nfunction g() {}\n"})
        assert "syntax error near line 1" in edit_symbol(session, "a.js", "f", "function f() { a = = 1; }")
        assert (tree / "a.js").read_text() == "function f() { a = = 1; }\nfunction g() {}\n"

    @pytest.mark.parametrize("sample", sorted(SHOPS.keys() - {"shop.sql"}))
    def test_every_language_can_be_edited(self, session, tree, sample):
        before = SHOPS[sample].decode()
        tree.write({sample: before.encode()})
        symbol = "Checkout" if sample.endswith((".cs", ".go", ".tsx")) else "checkout"
        edit_symbol(session, sample, symbol, mode="delete")
        assert len((tree / sample).read_text()) < len(before)
