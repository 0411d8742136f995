import pytest

from harness import Hit

PAY = "def charge_card(amount):\n    return amount\n"


def test_a_hit_shows_its_signature_and_the_lines_that_match(session, tree):
    filler = "".join(f"    step{number}()\n" for number in range(20))
    tree.write({"shop.py": f"def checkout(cart):\n{filler}    apply_coupon(cart)\n"})
    answer = session.search("apply the coupon")
    assert answer.hits == [Hit("shop.py", 1, 22, "function", "checkout")]
    assert "\n  1  def checkout(cart):\n" in answer
    assert answer.endswith("\n  22      apply_coupon(cart)")


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_a_hit_shows_its_own_lines_however_the_file_is_saved(session, tree, encoding, ending):
    text = f"def first():\n    return 'größe €\f'\n\n{PAY}"
    tree.write({"pay.py": text.replace("\n", ending).encode(encoding)})
    assert session.search("charge").endswith("\n  4  def charge_card(amount):\n  5      return amount")


def test_ties_go_by_path_in_whatever_order_the_files_came(session, tree):
    paths = []
    for arriving in (["m"], ["z", "a"], ["m", "n"], ["b", "y", "a"], ["0"]):
        tree.write({f"{name}/p.py": f"coupon = {len(paths) + number + 10}\n" for number, name in enumerate(arriving)})
        paths += [f"{name}/p.py" for name in arriving]
        assert session.search("coupon").paths == sorted(set(paths))


@pytest.mark.parametrize("query", ["chargeCard", "charging cards", "CHARGE_CARD", "chargecard"])
def test_identifiers_are_split_and_stemmed(session, tree, query):
    tree.write({"pay.py": PAY, "other.py": "def refund():\n    pass\n"})
    assert session.search(query).names == ["charge_card"]


@pytest.mark.parametrize(
    ("query", "path"),
    [("运费", "zh.py"), ("费", "zh.py"), ("배송비", "ko.py"), ("größe", "de.py"), ("GRO\u0308SSE", "de.py")],
)
def test_words_of_any_script_are_found(session, tree, query, path):
    tree.write({"zh.py": "# 计算订单的运费\n", "ko.py": "# 배송비를 계산\n", "de.py": "# die größe\n"})
    assert session.search(query).paths == [path]


@pytest.mark.parametrize(
    "query", ["cfg.load(", "a/b-c", "50%", '"', "'", "*", "NOT AND", "x:1-2 y\nz:3-4 w", "\\", "_"]
)
def test_a_query_is_always_text(session, tree, query):
    tree.write({"a.py": "cfg.load('a/b-c')  # 50%\n"})
    assert set(session.search(query).paths) == ({"a.py"} if query[0] in "ca5" else set())


def test_an_empty_or_huge_query_is_refused(session):
    assert "query is required" in session.refused("semantic_search", query="  ")
    assert "length <= 200000" in session.refused("semantic_search", query="word " * 50_000)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("src", {"src/a.py"}),
        ("./src/", {"src/a.py"}),
        ("app/[id]", {"app/[id]/page.py"}),
        ("app/[id]/*.py", {"app/[id]/page.py"}),
        ("app/[h-j]/*.py", {"app/i/page.py"}),
        ("a.py", {"src/a.py", "src2/a.py", "lib/src/a.py"}),
        ("!app", {"src/a.py", "src2/a.py", "lib/src/a.py"}),
        ("!**/a.py", {"app/[id]/page.py", "app/i/page.py"}),
    ],
)
def test_a_file_pattern_is_a_folder_or_a_glob(session, tree, pattern, expected):
    tree.write(dict.fromkeys(["src/a.py", "src2/a.py", "lib/src/a.py", "app/[id]/page.py", "app/i/page.py"], PAY))
    assert set(session.search("charge", file_pattern=pattern).paths) == expected
    assert set(session.symbol("charge_card", file_pattern=pattern).paths) == expected
    assert {path for path, _ in session.call("grep", pattern="charge", file_pattern=pattern).places} == expected


def test_filters_come_before_the_limit(session, tree):
    tree.write({f"charge/m{number}.py": PAY for number in range(200)})
    tree.write({"z/till.py": "class Till:\n    'Takes a charge.'\n", "tests/test_a.py": PAY, "docs/a.md": "A charge."})
    assert session.search("charge", max_results=1, file_pattern="z").paths == ["z/till.py"]
    assert session.search("charge", max_results=1, filter_type="class").names == ["Till"]
    assert session.search("charge", category="test").paths == ["tests/test_a.py"]
    assert session.search("charge", category="docs").paths == ["docs/a.md"]


def test_the_end_of_a_long_function_is_searched(session, tree):
    tree.write({"long.py": "def long():\n" + "    value = value + 1\n" * 500 + "    return afterthought\n"})
    (hit,) = session.search("afterthought").hits
    assert (hit.name, hit.end) == ("long", 502)


def test_explain_names_the_signals(session, tree):
    tree.write({"pay.py": PAY})
    explanation = session.search("charge", explain=True).splitlines()[-1]
    assert explanation.startswith("  score ")
    assert "words +" in explanation
