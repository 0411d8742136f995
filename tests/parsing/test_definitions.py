import subprocess
import sys
from pathlib import Path

import pytest

from warmdex.parsing.definitions import find_definitions
from warmdex.parsing.languages import LANGUAGES, language_of, refine
from warmdex.parsing.syntax import TooComplexError

SAMPLES = Path(__file__).parent / "samples"

OUTLINES = {
    "shop.c": """
        3-3 macro TAX_RATE
        4-5 macro MAX
        12-12 constant limit
        13-13 variable low
        13-13 variable high
        14-14 variable on_change
        17-20 struct cart
        18-18 field cart.count
        19-19 field cart.free
        22-24 struct money
        23-23 field money.cents
        26-28 struct line
        26-28 type line_t
        27-27 field line.sku
        30-30 enum status
        30-30 field status.OPEN
        30-30 field status.PAID
        31-31 type visitor
        32-32 constant RETRIES
        34-39 function checkout
    """,
    "shop.cpp": """
        5-37 module shop.core
        7-7 constant shop.core.kLimit
        8-8 type shop.core.Money
        10-10 enum shop.core.Status
        10-10 field shop.core.Status.Open
        10-10 field shop.core.Status.Paid
        13-28 class shop.core.Cart
        16-16 method shop.core.Cart.Cart
        17-17 method shop.core.Cart.~Cart
        19-19 method shop.core.Cart.total
        20-20 method shop.core.Cart.operator<
        21-21 method shop.core.Cart.operator bool
        24-26 struct shop.core.Cart.Line
        25-25 field shop.core.Cart.Line.price
        27-27 field shop.core.Cart.lines_
        30-33 method shop.core.Cart.checkout
        35-35 method shop.core.Order.due
        39-39 function version
    """,
    "Shop.cs": """
        5-5 type Changed
        8-28 class Cart
        11-11 field Cart.Limit
        12-12 field Cart.low
        12-12 field Cart.high
        13-13 field Cart.OnChange
        14-14 field Cart.Owner
        15-15 method Cart.Total
        16-16 method Cart.this
        18-18 method Cart.Cart
        20-25 method Cart.Checkout
        24-24 function Cart.Checkout.Charge
        27-27 method Cart.+
        30-33 interface IPayable
        32-32 method IPayable.Pay
        35-35 enum Status
        35-35 field Status.Open
        35-35 field Status.Paid
        37-37 struct Money
        39-39 class Line
        39-39 field Line.Sku
    """,
    "shop.ex": """
        1-26 module Shop.Cart
        5-5 constant Shop.Cart.limit
        6-6 type Shop.Cart.money
        7-7 function Shop.Cart.pay
        15-17 function Shop.Cart.checkout
        19-19 function Shop.Cart.empty
        21-21 macro Shop.Cart.cents
        23-25 module Shop.Cart.Line
        24-24 function Shop.Cart.Line.price
        28-30 interface Payable
        29-29 method Payable.due
        32-34 module Payable.Shop.Cart
        33-33 function Payable.Shop.Cart.due
    """,
    "shop.go": """
        5-5 constant TaxRate
        9-9 constant Open
        10-10 constant Paid
        13-13 variable low
        13-13 variable high
        15-15 type Money
        17-17 type ID
        20-23 struct Cart
        21-21 field Cart.Lines
        22-22 field Cart.x
        22-22 field Cart.y
        25-27 interface Payable
        26-26 method Payable.Pay
        29-32 method Cart.Checkout
        34-34 function New
        36-38 function hook
    """,
    "Shop.java": """
        6-25 class Cart
        8-8 field Cart.LIMIT
        9-9 field Cart.low
        9-9 field Cart.high
        11-11 method Cart.Cart
        13-19 method Cart.checkout
        17-17 method Cart.checkout.run
        21-24 enum Cart.Status
        22-22 field Cart.Status.OPEN
        23-23 field Cart.Status.PAID
        27-31 interface Payable
        28-28 field Payable.RETRIES
        30-30 method Payable.pay
        33-35 class Line
        33-33 field Line.sku
        33-33 field Line.price
        34-34 method Line.Line
        37-39 interface Audited
        38-38 method Audited.by
    """,
    "shop.js": """
        3-3 constant retries
        5-5 constant TAX_RATE
        6-6 variable low
        6-6 variable high
        9-22 class Cart
        10-10 field Cart.limit
        11-11 method Cart.onChange
        13-15 method Cart.constructor
        17-21 method Cart.checkout
        19-19 function Cart.checkout.charge
        20-20 function Cart.checkout.retry
        24-24 function Badge
        25-25 function Price
        27-27 function lines
        29-29 method Order.ship
        30-30 function refund
        31-31 method app.use
        32-32 function createShop
        34-38 constant api
        35-35 method api.get
        36-36 method api.orders.list
    """,
    "Shop.kt": """
        5-5 constant TAX_RATE
        6-6 variable debug
        7-7 type Money
        10-31 class Cart
        11-11 field Cart.owner
        12-12 field Cart.lines
        13-14 method Cart.total
        20-20 method Cart.constructor
        22-26 method Cart.checkout
        25-25 function Cart.checkout.charge
        29-29 method Cart.build
        33-35 interface Payable
        34-34 method Payable.pay
        37-37 enum Status
        37-37 field Status.OPEN
        37-37 field Status.PAID
        39-41 class Registry
        40-40 method Registry.clear
        43-43 method Cart.describe
        45-45 function main
    """,
    "shop.lua": """
        3-3 variable M
        4-4 constant TAX_RATE
        5-5 variable M.limit
        8-11 function round
        13-13 function M.new
        15-17 method M.cart.checkout
        16-16 function M.cart.checkout.charge
        19-19 function M.refund
        21-23 variable handlers
        22-22 function handlers.open
    """,
    "shop.php": """
        7-7 constant TAX_RATE
        8-8 constant RETRIES
        9-9 variable debug
        12-25 class Cart
        15-15 field Cart.LIMIT
        16-16 field Cart.lines
        18-18 method Cart.__construct
        20-24 method Cart.checkout
        23-23 function Cart.checkout.charge
        27-30 interface Payable
        29-29 method Payable.pay
        32-32 trait Audited
        34-37 enum Status
        36-36 field Status.Open
        39-39 function main
    """,
    "shop.py": """
        6-6 constant TAX_RATE
        7-7 variable width
        7-7 variable height
        8-8 variable low
        8-8 variable high
        11-11 variable backend
        16-35 class Cart
        17-17 field Cart.limit
        19-20 class Cart.Line
        20-20 field Cart.Line.price
        22-25 method Cart.total
        29-35 method Cart.checkout
        32-33 function Cart.checkout.charge
    """,
    "shop.rb": """
        3-3 constant TAX_RATE
        5-31 module Shop
        6-6 constant Shop.VERSION
        8-8 method Shop.open
        10-10 method Shop.helper
        13-30 class Shop.Cart
        14-14 field Shop.Cart.LIMIT
        15-15 field Shop.Cart.lines
        15-15 field Shop.Cart.owner
        17-19 method Shop.Cart.checkout
        21-21 method Shop.Cart.owner=
        23-25 method Shop.Cart.empty?
        28-28 method Shop.Cart.build
        33-35 class Shop.Order
        34-34 method Shop.Order.find
        37-39 class Line
        38-38 method Line.price
        41-41 function main
    """,
    "shop.rs": """
        3-3 constant TAX_RATE
        4-4 variable COUNT
        5-5 type Money
        8-14 struct Cart
        12-13 field Cart.lines
        16-19 enum Status
        17-17 field Status.Open
        18-18 field Status.Paid
        18-18 field Status.Paid.at
        21-24 trait Payable
        22-22 type Payable.Receipt
        23-23 method Payable.pay
        27-27 field Cart.LIMIT
        29-33 method Cart.checkout
        32-32 function Cart.checkout.charge
        37-37 method Cart.fmt
        42-44 module tax
        43-43 function tax.apply
        46-48 macro cents
        52-52 function connect
    """,
    "Shop.scala": """
        5-5 constant TaxRate
        6-6 type Money
        9-17 class Cart
        10-10 field Cart.owner
        11-11 field Cart.limit
        13-16 method Cart.checkout
        15-15 function Cart.checkout.charge
        19-19 class Line
        19-19 field Line.sku
        21-24 trait Payable
        22-22 field Payable.due
        23-23 method Payable.pay
        26-28 class Registry
        27-28 method Registry.clear
        31-32 enum Status
        32-32 field Status.Open
        32-32 field Status.Paid
        34-34 function main
    """,
    "shop.sh": """
        2-2 constant TAX_RATE
        3-3 constant SHOP_HOME
        4-4 variable count
        8-11 function checkout
        13-15 function cart::clear
    """,
    "Shop.swift": """
        3-3 constant taxRate
        4-4 variable debug
        5-5 type Money
        8-19 class Cart
        10-10 field Cart.lines
        11-14 method Cart.total
        16-16 method Cart.init
        17-17 method Cart.deinit
        18-18 method Cart.subscript
        22-26 method Cart.checkout
        29-33 interface Payable
        30-30 type Payable.Receipt
        31-31 field Payable.due
        32-32 method Payable.pay
        35-37 struct Line
        36-36 method Line.==
        39-42 enum Status
        40-40 field Status.open
        40-40 field Status.paid
        41-41 field Status.refunded
        44-44 function main
    """,
    "shop.ts": """
        3-3 type Money
        3-3 field Money.cents
        5-8 interface Payable
        6-6 field Payable.due
        7-7 method Payable.pay
        10-13 enum Status
        11-11 field Status.Open
        12-12 field Status.Paid
        15-27 class Cart
        17-17 field Cart.limit
        18-18 method Cart.onChange
        20-20 method Cart.total
        23-26 method Cart.checkout
        29-35 module Shop.Tax
        30-30 constant Shop.Tax.RATE
        31-31 constant Shop.Tax.floor
        32-34 function Shop.Tax.apply
        37-37 function track
        38-38 constant VERSION
        39-39 function round
    """,
    "shop.tsx": """
        1-3 interface Props
        2-2 field Props.label
        5-9 function Checkout
        7-7 function Checkout.onClick
        11-13 function default
    """,
}


def outline(source, language):
    definitions = find_definitions(source.encode(), language)
    return [f"{found.start_line}-{found.end_line} {found.kind} {found.qualified_name}" for found in definitions]


def definition(source, language, name):
    return next(found for found in find_definitions(source.encode(), language) if found.name == name)


def test_every_language_has_a_sample():
    assert {language_of(sample) for sample in OUTLINES} == set(LANGUAGES)


@pytest.mark.parametrize("sample", OUTLINES)
def test_outline_of_sample(sample):
    expected = [line.strip() for line in OUTLINES[sample].strip().splitlines()]
    assert outline((SAMPLES / sample).read_text(), language_of(sample)) == expected


@pytest.mark.parametrize("sample", OUTLINES)
def test_bytes_lines_and_parents_agree(sample):
    source = (SAMPLES / sample).read_bytes()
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
@pytest.mark.parametrize("sample", OUTLINES)
def test_a_half_typed_line_loses_nothing_around_it(sample, fault):
    source, language = (SAMPLES / sample).read_bytes(), language_of(sample)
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
    code = "import sys, warmdex.parsing.languages; print('tree_sitter' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
