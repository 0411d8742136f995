"""What facts say beyond the links that tools show: spans, accesses, expressions and regions."""

import sys

import pytest

import warmdex.languages
from harness.facts import facts_of
from warmdex.languages.language import Language
from warmdex.languages.registry import LANGUAGES
from warmdex.model.expressions import (
    FOREIGN,
    MAX_STEPS,
    UNKNOWN,
    Applied,
    Arguments,
    Call,
    InstanceOf,
    Member,
    Name,
    unwind,
)
from warmdex.model.facts import NONE
from warmdex.text import encoding


def renamed(language, code, name):
    """The readable text, with `X` in place of each span of the name."""
    found, data = facts_of(language, code), code if isinstance(code, bytes) else code.encode()
    symbols = [it for it in found.definitions if it.name.rpartition(".")[2] == name]
    text = bytearray(encoding.readable(data).encode())
    for span in sorted({it.span for it in [*symbols, *found.uses_of(name)] if it.length}, reverse=True):
        text[span.start : span.end] = b"X"
    return text.decode()


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("python", "é = 'Cart'\nclass X: ...\ndef f(a: 'é.X | list[X]', b: '''\n  X''') -> X: return X()  # Cart\n"),
        ("javascript", "const a = { X() {} }; a.X(); a['X'](); 'Cart';\nA.prototype.X = function () {};\n"),
        ("typescript", "export class X {}\nexport { X as Basket };\nlet a: X = new X();\n"),
        ("go", "package a\ntype X struct{}\nfunc (c *X) é() X { return X{} }\n"),
        ("rust", "struct X;\nimpl X { fn f() -> X { assert!(X::g()); X } }\n"),
        ("java", "class X { X() { this(new X(1)); } X(int a) {} }\n"),
        ("csharp", "class X { X() : this(1) {} X(int a) { X b = new(); } }\n"),
        ("cpp", "struct X { X(); };\nX::X() {}\nstruct X *make(void) { return 0; }\n"),
        ("elixir", "defmodule A do\n  def f, do: Shop.X.new()\nend\n"),
    ],
)
def test_spans_are_exact_enough_to_rename_by(language, expected):
    assert renamed(language, expected.replace("X", "Cart"), "Cart") == expected


def test_spans_count_in_the_readable_text_whatever_the_encoding():
    data = "é = 1\r\ndef cart(): cart()\r\n".encode("utf-16")
    assert renamed("python", data, "cart") == "é = 1\ndef X(): X()\n"


def test_overloads_on_one_line_are_symbols_of_their_own():
    found = facts_of("java", "class A { void f() {} void f(int a) {} }")
    _, first, second = found.definitions
    assert (first.name, second.name) == ("A.f", "A.f")
    assert [found.scope(it.body).definition for it in (first, second)] == [1, 2]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "def f(a):\n  a.n(); a.n = 1; a.n += 1; b, a.n = 1, 2; a.n.m = 1; a.n[0] = 1; g(a.n)"),
        ("javascript", "a.n(); a.n = 1; a['n']++; [b, a.n] = c; a.n.m = 1; a.n[0] = 1; g(a.n);"),
        ("go", "package p\nfunc f() { a.n(); a.n = 1; a.n++; b, a.n = 1, 2; a.n.m = 1; *a.n = 1; g(a.n) }"),
        ("rust", "fn f() { a.n(); a.n = 1; a.n += 1; A { n: 1 }; a.n.m = 1; *a.n = 1; g(a.n); }"),
        ("java", "class A { void f() { a.n(); a.n = 1; ++a.n; a.n += 1; a.n.m = 1; a.n[0] = 1; g(a.n); } }"),
        ("csharp", "class A { void F() { a.n(); a.n = 1; a.n++; new A { n = 1 }; a.n.m = 1; b = -a.n; G(a.n!); } }"),
        ("c", "void f() { a.n(); a.n = 1; a->n++; a.n += 1; a.n.m = 1; *a.n = 1; g(a.n); }"),
    ],
)
def test_a_use_knows_whether_it_calls_reads_or_writes(language, code):
    uses = sorted(facts_of(language, code).uses_of("n"), key=lambda it: it.start)
    assert [use.access for use in uses] == ["call", "write", "write", "write", "read", "read", "read"]


def test_finds_uses_by_their_enclosing_definition():
    found = facts_of("python", "setup()\nclass A(Base):\n  def f(self, a):\n    a.save(load())\n    load()\n")
    names = {index: [name for name, _ in found.uses_in(index)] for index in (NONE, 0, 1)}
    assert names == {NONE: ["setup"], 0: ["Base"], 1: ["f", "save", "load", "load"]}


def test_a_call_keeps_its_arguments_and_a_generic_type_its_own():
    found = facts_of("python", "box: Box[Cart] = make(1, shop.size, key=2).first\n")
    passed = Arguments((FOREIGN, Member(Name("shop"), "size")), (("key", FOREIGN),))
    assert found.uses_of("first")[0].receiver == Call(Name("make"), passed)
    box_of_cart = InstanceOf(Applied(Name("Box"), (InstanceOf(Name("Cart")),)))
    assert found.scope(0).names["box"][0].values == (box_of_cart,)
    [total] = facts_of("java", "class A { int f() { return ((Box<Cart>) a).total; } }").uses_of("total")
    assert total.receiver == InstanceOf(Applied(Name("Box/type"), (InstanceOf(Name("Cart/type")),)))


@pytest.mark.parametrize(("language", "form"), [("python", "{}"), ("javascript", "{}"), ("rust", "fn f() {{ {} }}")])
def test_a_long_chain_of_calls_is_cut(language, form):
    uses = facts_of(language, form.format("a" + ".f(b.c.d.e.g.h.i.j)" * 60)).uses_of("f")
    chains = [unwind(use.receiver)[1] for use in uses]
    assert len(uses) == 60
    assert 20 < max(map(len, chains)) < 60
    passed = {step.arguments for steps in chains for step in steps if isinstance(step, Call)}
    if language == "rust":  # which passes the receiver too, and gives a long argument a name
        assert {len(it.values) for it in passed} == {2}
        assert all(value is UNKNOWN or isinstance(value, Name) for it in passed for value in it.values[1:])
        assert max(len(unwind(it.values[0])[1]) for it in passed) < 6
    else:
        assert passed == {Arguments((UNKNOWN,))}


def test_embedded_code_has_the_offsets_of_its_host(tmp_path, monkeypatch, request):
    (tmp_path / "page").mkdir()
    (tmp_path / "page/regions.py").write_text(
        "import re\n"
        "from warmdex.model.span import Span\n"
        "from warmdex.languages.regions import Embedded\n"
        "def find(source, language):\n"
        "    return Embedded('javascript', [Span(*it.span(1)) for it in re.finditer(rb'(?s)<%(.*?)%>', source)])\n"
    )
    monkeypatch.setattr(warmdex.languages, "__path__", [*warmdex.languages.__path__, str(tmp_path)])
    monkeypatch.setitem(LANGUAGES, "page", Language(name="page", folder="page", suffixes=(), embeds=("javascript",)))
    request.addfinalizer(lambda: [sys.modules.pop(f"warmdex.languages.{it}", None) for it in ("page", "page.regions")])
    page = "<h1>é total()</h1>\n<% function total() {} %>\n<p>total</p><% total() %>\n"

    found = facts_of("page", page)
    assert found.language == "javascript"
    assert [page.encode()[it.start : it.end] for it in found.regions] == [b" function total() {} ", b" total() "]
    assert [use.line for use in found.uses_of("total")] == [3]
    assert renamed("page", page, "total") == "<h1>é total()</h1>\n<% function X() {} %>\n<p>total</p><% X() %>\n"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", f"def f() -> '{'a.' * 800}a': ...\n"),
        ("python", f"match x:\n  case {'a.' * 1100}a: ...\n"),
        ("java", f"import {'A.' * 1100}*;"),
        ("go", f"package p\nfunc f() {'[]' * 700}T {{ return a{'[0]' * 300}.b }}"),
    ],
    ids=["annotation", "pattern", "import", "type"],
)
def test_no_stored_expression_is_too_deep_to_decode(language, code):
    found = facts_of(language, code)
    scopes = [found.scope(int(number)) for number in found.scopes]
    stored = [use.receiver for name in found.uses for use in found.uses_of(name) if use.receiver]
    stored += [it for scope in scopes for it in (*scope.stars, *(value for value, _, _ in scope.returns))]
    assert max(len(unwind(it)[1]) for it in stored) <= MAX_STEPS


def test_a_carriage_return_in_a_string_annotation_is_a_line_break():
    assert renamed("python", "a: '''b |\rCart'''\n", "Cart").endswith("X'''\n")
