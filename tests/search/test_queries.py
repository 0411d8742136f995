import pytest

SOURCES = {
    "shop/cart.py": "def add():\n    total()\n\n\ndef total():\n    x = 1\n    y = 2\n    return x / 0\n",
    "web/cart.js": "function add() {\n  total();\n}\nfunction total() {\n  let x;\n  let y;\n  return x.y;\n}\n",
    "src/main/java/shop/Cart.java": (
        "class Cart {\n  void add() {\n    total(); }\n  int total() {\n    int x;\n    int y;\n    return x; }\n}\n"
    ),
    "shop/cart.go": "package shop\nfunc add() {\n\ttotal() }\nfunc total() int {\n\tx := 1\n\ty := 0\n\treturn x }\n",
    "src/cart.rs": "fn add() {\n    total();\n}\nfn total() {\n    let x = 1;\n    let y = 2;\n    panic!();\n}\n",
    "decoder.py": "def other():\n    'add total cart json decoder division by zero'\n",
}
TRACES = {
    "shop/cart.py:8": """Traceback (most recent call last):
  File "C:\\srv\\shop\\cart.py", line 2, in add
    total()
  File "/srv/app/shop/cart.py", line 8, in total
    return x / 0
  File "/usr/lib/python3.12/json/decoder.py", line 2, in decode
    raise ZeroDivisionError(what, went, so, very, wrong)
ZeroDivisionError: division by zero""",
    "web/cart.js:7": """TypeError: Cannot read properties of undefined (reading 'y')
    at Object.total (file:///srv/web/cart.js:7:12)
    at async add (http://localhost:3000/web/cart.js?v=1:2:3)
    at node:internal/main/run_main_module:28:49""",
    "src/main/java/shop/Cart.java:7": """Exception in thread "main" java.lang.ArithmeticException: / by zero
\tat java.base/java.lang.Math.floorDiv(Math.java:1052)
\tat shop.Cart.total(Cart.java:7)
\tat shop.Cart.lambda$add$0(Cart.java:3)
\t... 4 more""",
    "shop/cart.go:7": """panic: runtime error: integer divide by zero

goroutine 1 [running]:
example.com/shop.(*Cart).total(0xc000012345, {0x1, 0x2})
\t/build/shop/cart.go:7 +0x1d
example.com/shop.add(...)
\t/build/shop/cart.go:3""",
    "src/cart.rs:7": """thread 'main' panicked at src/cart.rs:7:5:
explicit panic
stack backtrace:
   0: shop::cart::total
             at ./src/cart.rs:7:5
   1: shop::cart::add::h0123456789abcdef
             at ./src/cart.rs:2:5
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.""",
}


@pytest.mark.parametrize("place", TRACES)
def test_a_trace_leads_to_its_innermost_frame_in_the_workspace(session, tree, place):
    tree.write(SOURCES)
    path, line = place.split(":")
    answer = session.search(TRACES[place], explain=True)
    assert "read as: trace" in answer
    assert [(hit.path, hit.name.rpartition(".")[2]) for hit in answer.hits[:2]] == [(path, "total"), (path, "add")]
    assert f"\n  {line}  " in answer.partition("  score ")[0]


@pytest.mark.parametrize(
    "output",
    [
        TRACES["shop/cart.py:8"] + "\n\nThe total of an empty cart was asked for. See the\nguide to carts for more.",
        TRACES["shop/cart.go:7"].replace("{0x1, 0x2}", "{0x1, 0x2}, {0x3, 0x4, 0x5}"),
        TRACES["src/cart.rs:7"].replace("explicit panic", "The cart has no lines to add up"),
        "F    [100%]\n=== FAILURES ===\n___ test_add ___\n\nself = <Cart 1>, lines = None\n\n"
        "shop/cart.py:2: in add\n    total()\n_ _ _ _ _ _\n\n>   return x / 0\n"
        "E   ZeroDivisionError: division by zero\n\nshop/cart.py:8: ZeroDivisionError\n"
        "=== short test summary info ===\nFAILED test_cart.py::test_add - ZeroDivisionError\n1 failed in 0.1s",
    ],
    ids=["python", "go", "rust", "pytest"],
)
def test_a_programs_own_sentences_do_not_make_its_trace_an_issue(session, tree, output):
    tree.write(SOURCES)
    answer = session.search(output, explain=True)
    assert "read as: trace" in answer
    assert answer.names[:2] == ["total", "add"]


@pytest.mark.parametrize(
    "frames",
    [
        "    at total (/My Shop (old)/web/cart.js:7:12)\n    at add (C:\\My Shop\\web\\cart.js:2:3)",
        " \u276f total web/cart.js:7:12\n \u276f web/cart.js:2:3",
    ],
    ids=["spaces", "vitest"],
)
def test_other_forms_of_javascript_frames(session, tree, frames):
    tree.write(SOURCES)
    hits = session.search(f"TypeError: x is undefined\n{frames}").hits
    assert [(hit.path, hit.name) for hit in hits[:2]] == [("web/cart.js", "total"), ("web/cart.js", "add")]


def test_a_trace_from_elsewhere_is_said_to_be_so(session, tree):
    tree.write(SOURCES)
    assert session.search(TRACES["shop/cart.py:8"].replace("cart.py", "till.py")).startswith("No frame of this trace")
    assert "No frame" not in session.search(TRACES["shop/cart.py:8"])


def test_a_frame_is_found_by_its_function_once_the_lines_have_moved(session, tree):
    tree.write(SOURCES | {"shop/cart.py": "def fresh():\n" + "    pass\n" * 20 + SOURCES["shop/cart.py"]})
    assert session.search(TRACES["shop/cart.py:8"]).names[:2] == ["total", "add"]


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        ("Cart::total()", "symbol"),
        ("sum of a cart", "phrase"),
        ("cart.example:8080", "phrase"),
        ("how is the total made", "question"),
        ("ValueError: the cart is empty", "message"),
        ("error[E0308]: no total", "message"),
        ("The total is wrong\n" + "I have tried it again and again on my own cart. " * 4, "issue"),
        (
            "The total is wrong, it seems.\n" + "I tried it again on my own cart.\n" * 3 + TRACES["web/cart.js:7"],
            "issue",
        ),
    ],
)
def test_explain_tells_the_kind_of_query(session, tree, query, kind):
    tree.write(SOURCES)
    assert f"read as: {kind}\n" in session.search(query, explain=True)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", 'raise E("Basket %r of %(who)s holds no more than %d parcels" % values)'),
        ("a.py", "raise E(f'Basket {basket.name!r} of {who} holds no more than {limit} parcels')"),
        ("a.ts", "throw new E(`Basket ${name} of ${who} holds no more than ${limit} parcels`)"),
        ("a.go", 'return fmt.Errorf("basket %q of %s holds no more than %d parcels", name, who, limit)'),
        ("a.rb", 'raise E, "Basket #{name} of #{who} holds no more than #{limit} parcels"'),
    ],
)
def test_a_message_finds_its_line_through_the_placeholders(session, tree, path, line):
    tree.write({path: "first\nsecond\nthird\nfourth\nfifth\nsixth\nseventh\n" + line})
    tree.write({"basket/parcels.py": "def basket_holds_parcels(weekly, shop):\n    return no.more_than(12)\n"})
    answer = session.search("ShopError: Basket 'weekly shop' of admin holds no more than 12 parcels")
    assert answer.paths[0] == path
    assert f"\n  8  {line}\n" in answer


def test_a_message_of_several_lines_is_found_by_one(session, tree):
    tree.write({"texts.py": 'HELP = """\\\nWorking outside of a basket.\n\nOpen one first, and then try again.\n"""\n'})
    tree.write({"basket.py": 'def outside_basket():\n    """\n    Working outside of a basket.\n    """\n'})
    assert session.search("RuntimeError: Working outside of a basket.").paths[0] == "texts.py"


def test_copies_and_overloads_are_folded(session, tree):
    overloads = "".join(f"  void pay({kind} amount) {{ charge(amount); }}\n" for kind in ("int", "long", "String"))
    tree.write({f"{folder}/pay.py": "def charge():\n    card()\n    log()\n" for folder in "abcde"})
    tree.write({"Till.java": f"class Till {{\n{overloads}}}\n"})
    answer = session.search("charge")
    assert answer.names == ["charge", "Till.pay"]
    assert "Found 2 relevant" in answer
    assert "\n  also at b/pay.py:1, c/pay.py:1, d/pay.py:1 and 1 more\n" in answer
    assert answer.endswith("\n  also at Till.java:3, Till.java:4")


def test_a_poor_fit_is_said_first_and_still_listed(session, tree):
    tree.write(SOURCES)
    answer = session.search("quaternion slerp kerning total")
    assert answer.startswith("Nothing fits this query well")
    assert answer.hits
    assert "Nothing fits" not in session.search("cart total")


@pytest.mark.parametrize(
    "paste", ["total " * 17_000, "x" * 100_000 + " total", "at a.b(\n" * 12_000 + "total"], ids=len
)
def test_a_huge_paste_is_answered(session, tree, paste):
    tree.write(SOURCES)
    assert session.search(paste).names[0].endswith("total")


def test_the_cause_of_a_wrapped_exception_comes_first(session, tree):
    tree.write(SOURCES)
    trace = (
        "shop.Failure: x\n\tat shop.Cart.add(Cart.java:3)\nCaused by: shop.Zero: x\n\tat shop.Cart.total(Cart.java:7)"
    )
    assert session.search(trace).names[:2] == ["Cart.total", "Cart.add"]


@pytest.mark.parametrize("query", ["shop/cart.py:2", "shop/cart.py:2:5", "shop/cart.py:2: ZeroDivisionError"])
def test_a_place_alone_leads_there(session, tree, query):
    tree.write(SOURCES | {"shop/shop_cart.py": "def shop_cart_py():\n    raise ZeroDivisionError\n"})
    assert session.search(query).names[0] == "add"


def test_a_frame_is_shown_among_its_neighbours(session, tree):
    noise = "    file = last.call(most, recent, line)\n" * 12
    tree.write({"a/b.py": f"def run():\n{noise}    a\n    b\n    c\n    d\n    fail()\n    e\n    f\n    g\n{noise}"})
    answer = session.search('Traceback (most recent call last):\n  File "a/b.py", line 18, in run')
    assert "\n  17      d\n  18      fail()\n  19      e\n" in answer
    assert "last.call" not in answer


def test_a_name_is_shown_with_its_signature_rather_than_with_its_parts(session, tree):
    body = "    first()\n" * 6 + "    to(json)\n" * 12
    tree.write({"a.py": f"def to_json(\n    value,\n    indent,\n) -> str:\n{body}"})
    answer = session.search("to_json")
    assert "\n  1  def to_json(\n  2      value,\n  3      indent,\n  4  ) -> str:\n" in answer
    assert "to(json)" not in answer
    assert "\n  4  ) -> str:\n" in session.search("turn it into json")


def test_a_name_is_shown_with_the_first_line_of_its_documentation(session, tree):
    tree.write({"a.py": "def pay(\n" + "    a,\n" * 12 + '):\n    """Settles up."""\n'})
    tree.write({"a.js": "/**\n * Hands over coins.\n" + " * More.\n" * 12 + " */\nfunction pay() {}\n"})
    answer = session.search("pay")
    assert "Settles up." in answer
    assert "Hands over coins." in answer
