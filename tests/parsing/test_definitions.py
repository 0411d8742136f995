import subprocess
import sys

import pytest

from harness.samples import SHOPS
from warmdex.languages.registry import LANGUAGES, language_of, refine
from warmdex.languages.syntax import TooComplexError
from warmdex.parsing.definitions import find_definitions


def outline(source, language):
    definitions = find_definitions(source.encode(), language)
    return [f"{found.start_line}-{found.end_line} {found.kind} {found.qualified_name}" for found in definitions]


def definition(source, language, name):
    return next(found for found in find_definitions(source.encode(), language) if found.name == name)


@pytest.mark.parametrize("sample", SHOPS)
def test_bytes_lines_and_parents_agree(sample):
    source = SHOPS[sample]
    definitions = find_definitions(source, language_of(sample))
    for index, found in enumerate(definitions):
        text = source[found.start_byte : found.end_byte]
        assert text == text.strip()
        assert found.start_line == source.count(b"\n", 0, found.start_byte) + 1
        assert found.end_line == found.start_line + text.count(b"\n")
        assert found.name in source.decode().split("\n")[found.name_line - 1]
        if found.parent >= 0:
            parent = definitions[found.parent]
            assert found.parent < index
            assert parent.start_byte <= found.start_byte < found.end_byte <= parent.end_byte


@pytest.mark.parametrize(
    ("language", "before", "span", "after"),
    [
        ("python", "s = 'é'\n", "@a\n@b(1)\ndef f():\n    pass  # same line", "\n    # trailing\n\n"),
        ("python", "", "f = 1", "; g = 2\n"),
        ("javascript", "// note\n", "export const f = () => 1;", "\n"),
        ("javascript", "const a = 1, ", "f = 2", ";\n"),
        ("javascript", "class A { ", "static f = 1;", " }\n"),
        ("typescript", "class A {\n  ", "@a\n  @b()\n  f() {}", "\n}\n"),
        ("typescript", "", "export declare const f: number;", "\n"),
        ("go", "package p\n", "type f struct{}", "\n"),
        ("go", "package p\nconst (\n\t", "f = 1", "\n)\n"),
        ("rust", "#![no_std]\n/// Doc.\n", "#[a]\n#[b]\npub fn f() {}", "\n"),
        ("java", "class A { ", "@B private int f = 1;", " }\n"),
        ("c", "", "#define f 1", "\n\nint a;\n"),
        ("c", "", "struct f { int a; };", "\n"),
        ("cpp", "", "template <class T>\nclass f {};", "\n"),
        ("csharp", "class A { ", "[B] public int f = 1;", " }\n"),
        ("ruby", "class A\n  ", "private def f\n  end", "\nend\n"),
        ("ruby", "", "def f() = <<~A.strip\n  text\nA", "\n"),
        ("kotlin", "class A {\n  ", "var f = 1\n    get() = 2\n    private set", "\n}\n"),
        ("lua", "", "local f = function() end", "\n"),
    ],
)
def test_span_is_the_whole_declaration(language, before, span, after):
    source = before + span + after
    found = definition(source, language, "f")
    assert source.encode()[found.start_byte : found.end_byte].decode() == span


@pytest.mark.parametrize(
    ("language", "source", "line"),
    [
        ("python", "# apart\n\n# one\n# two\n@a\ndef f(): pass\n", 3),
        ("python", "a = 1  # about a\ndef f(): pass\n", 2),
        ("python", "def a():\n    pass\n# about f\ndef f(): pass\n", 3),
        ("bash", "#!/bin/sh\nf() { :; }\n", 2),
        ("rust", "\n/// One.\n/// Two.\n#[a]\nfn f() {}\n", 2),
        ("java", "\n/**\n * Doc.\n */\nclass f {}\n", 2),
        ("elixir", 'defmodule A do\n  @doc "Doc."\n  @spec f() :: 1\n  def f, do: 1\nend\n', 2),
    ],
)
def test_comments_directly_above(language, source, line):
    assert definition(source, language, "f").comment_line == line


def test_only_a_line_feed_ends_a_line():
    assert outline("# a\u2028b\n\f\ndef f(): pass\n", "python") == ["3-3 function f"]


@pytest.mark.parametrize("fault", ["x = call(1,", 'x = "text', "if (a) {", "x = [", "x = = @ ?"])
@pytest.mark.parametrize("sample", SHOPS)
def test_a_half_typed_line_loses_nothing_around_it(sample, fault):
    source, language = SHOPS[sample], language_of(sample)
    whole = find_definitions(source, language)
    checkout = next(found for found in whole if found.name.lower() == "checkout")
    lines = source.split(b"\n")
    row = checkout.name_line + (lines[checkout.name_line].strip() == b"{")
    row = min(row, checkout.end_line - 1)
    lines.insert(row, lines[row].removesuffix(lines[row].lstrip()) + fault.encode())

    recovered = {found.qualified_name for found in find_definitions(b"\n".join(lines), language)}

    outside = [found for found in whole if not checkout.start_byte < found.start_byte < checkout.end_byte]
    assert {found.qualified_name for found in outside} <= recovered


def test_macros_do_not_hide_the_types_around_them():
    source = "struct a {\n  int x;\n  PRIVATE_FIELDS\n};\ntypedef int (WINAPI *b)(int y);\nenum c {\n  ONLY_ONE\n};\n"
    assert outline(source, "c") == ["1-4 struct a", "2-2 field a.x", "5-5 type b", "6-8 enum c", "7-7 field c.ONLY_ONE"]
    assert outline("class API_EXPORT A : B {\n  int x;\n};\n", "cpp") == ["1-3 class A", "2-2 field A.x"]


def test_a_deep_expression_hides_nothing():
    source = f"x = {'(' * 50_000}1{')' * 50_000}\ndef f(): pass\n"
    assert outline(source, "python") == ["1-1 variable x", "2-2 function f"]


def test_a_definition_is_found_at_any_depth():
    source = (
        "".join(f"#{'elif' if number else 'if'} A\nint f{number}(void) {{}}\n" for number in range(450)) + "#endif\n"
    )
    assert [found.name for found in find_definitions(source.encode(), "c")] == [f"f{number}" for number in range(450)]


def test_nested_macros_are_read_to_the_end_or_refused():
    assert outline("a! {" * 10 + "fn f() {}" + "}" * 10, "rust") == ["1-1 function f"]
    with pytest.raises(TooComplexError):
        outline("a! {" * 1000 + "fn f() {}" + "}" * 1000, "rust")


def test_endless_open_brackets_are_refused():
    with pytest.raises(TooComplexError):
        find_definitions(b"x = " + b"(" * 50_000, "python")


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_empty_file_defines_nothing(language):
    assert find_definitions(b"", language) == []


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("src/a.pyi", "python"),
        ("A.JSX", "javascript"),
        ("types.d.ts", "typescript"),
        ("lib/Rakefile", "ruby"),
        ("README.md", "markdown"),
        ("notes.txt", "rst"),
        ("guide.adoc", "asciidoc"),
        ("a.py/LICENSE", ""),
        ("c", ""),
        ("", ""),
    ],
)
def test_language_of(path, language):
    assert language_of(path) == language


@pytest.mark.parametrize(
    ("language", "source", "refined"),
    [
        ("", b"#!/usr/bin/python3.12\n", "python"),
        ("", b"#!/usr/bin/env -S node --flag\n", "javascript"),
        ("", b"#! /bin/sh", "bash"),
        ("", b"#!/usr/bin/perl\n", ""),
        ("", b"plain text\n", ""),
        ("ruby", b"#!/bin/sh\n", "ruby"),
        ("c", b"namespace shop {\n}\n", "cpp"),
        ("c", b"#pragma once\nclass Cart : public Base {};\n", "cpp"),
        ("c", b'#include <stdio.h>\nextern "C" {\nstruct class *class;\n}\n', "c"),
    ],
)
def test_refine(language, source, refined):
    assert refine(language, source) == refined


def test_the_registry_does_not_import_tree_sitter():
    code = "import sys, warmdex.languages.registry; print('tree_sitter' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_targets_of_a_chained_assignment_are_siblings():
    source = "res.contentType =\nres.type = function contentType(type) {\n};\n"
    assert outline(source, "javascript") == ["1-3 method res.contentType", "1-3 method res.type"]
