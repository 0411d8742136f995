"""Golden rankings. In each, `z…` should win, which a tie would give to `a…`, and the named signal must be a reason."""

import re

import pytest

from harness import Tree
from warmdex.search.ranker import WEIGHTS

BODY = "def run():\n    coupon.redeem()\n"
ISSUE = "\n" + "It happens on each of my machines, and has done so ever since we moved over to a newer release. " * 2


def function(name, *lines):
    return f"def {name}():\n" + "".join(f"    {line}\n" for line in lines)


def parts(answer):
    """Each hit's signals."""
    scores = (line.partition(": ")[2] for line in answer.splitlines() if line.startswith("  score "))
    return [{name: float(value) for name, value in re.findall(r"(\w+) ([-+][\d.]+)", score)} for score in scores]


def assert_wins_by(signal, answer):
    first, *others = zip(answer.paths, parts(answer), strict=True)
    rival = next(signals for path, signals in others if path != first[0])
    assert first[0].startswith("z"), answer
    assert first[1].get(signal, 0) > rival.get(signal, 0), answer


GOLDEN = {
    "words": ("coupon", {"a.py": function("one", "coupon", "x", "y"), "z.py": function("two", *["coupon"] * 3)}),
    "coverage": ("coupon tariff", {"a.py": function("one", *["coupon"] * 9), "z.py": function("two", "coupon.tariff")}),
    "name": ("redeem coupon", {"a.py": BODY, "z.py": function("redeem_old_coupon", "run()")}),
    "name_share": (
        "redeem coupon",
        {"a.py": function("redeem_coupon_by_post", "x"), "z.py": function("redeem_coupon", "x")},
    ),
    "defines": ("Coupon", {"a/coupon.py": function("coupon_of", *["Coupon()"] * 9), "z.py": "class Coupon: ...\n"}),
    "file_support": ("coupon", {"a.py": BODY, "z.py": "".join(function(name, "coupon.redeem()") for name in "xyz")}),
    "whole_file_name": ("zone configuration", {"a/other.py": "zone = 1\n", "z/config.py": "zone = 2\n"}),
    "path": ("coupon", {"a/run.py": BODY + "    a\n", "z/coupon/run.py": BODY + "    z\n"}),
    "opening": (
        "coupon",
        {"a.py": function("p", "x") + function("q", "y") + BODY, "z.py": function("one", "coupon.redeem()")},
    ),
    "long_file_name": ("coupon", {"a_later_part.py": BODY + "    a\n", "z.py": BODY + "    z\n"}),
    "trivial": ("coupon", {"a.py": function("one", "coupon(x, y)"), "z.py": function("two", "coupon(", "x,", "y)")}),
    "test": ("coupon", {"a_test.py": function("one", "coupon"), "z.py": BODY}),
    "docs": ("coupon", {"a.md": "A coupon.\n", "z.py": BODY}),
    "aside": ("coupon", {"a/examples/run.py": BODY + "    a\n", "z/run.py": BODY + "    z\n"}),
    "message": (
        "coupon SPRING24 has run out for this basket",
        {
            "a.py": function("basket_run_out", "this.coupon.has(basket)"),
            "z.py": function("check", 'raise Refused(f"coupon {code} has run out for this basket")'),
        },
    ),
    "title_words": (
        f"Tariff is wrong{ISSUE} coupon",
        {"a.py": function("one", "coupon"), "z.py": function("two", "tariff")},
    ),
    "title_coverage": (
        f"Tariff of a coupon{ISSUE} basket",
        {"a.py": function("one", "coupon.basket"), "z.py": function("two", "coupon.tariff")},
    ),
    "title_name_share": (
        f"Wrong tariff{ISSUE} coupon",
        {"a.py": function("coupon", "tariff"), "z.py": function("tariff", "coupon")},
    ),
    "title_file_words": (
        f"Tariff of a coupon{ISSUE}",
        {"a.py": BODY, "z.py": function("one", "coupon") + function("two", "tariff")},
    ),
    "title_focus": (
        f"Wrong tariff{ISSUE}",
        {"a.py": function("one", "tariff", *"pqrs"), "z.py": function("two", *["tariff"] * 5)},
    ),
    "density": (
        f"Wrong tariff{ISSUE}",
        {
            "a.py": "".join(function(it, "tariff" * (it == "p") or "x") for it in "pqrs"),
            "z.py": function("t", "tariff"),
        },
    ),
    "file_names": (
        f"Wrong sum{ISSUE} tariff of a coupon",
        {"a.py": function("one", "tariff.coupon"), "z.py": function("tariff", "coupon")},
    ),
    "type": (f"Wrong tariff{ISSUE}", {"a.py": "class One:\n    tariff()\n", "z.py": function("two", "tariff()")}),
    "file_size": (
        f"Wrong tariff{ISSUE}",
        {"a.py": function("one", "tariff") + function("rest", *"pqrstuvw"), "z.py": function("two", "tariff")},
    ),
    "frame": (
        f'Wrong sum{ISSUE}\n{ISSUE}\n  File "/srv/z/shop.py", line 2, in run\n    coupon.redeem()',
        {"a/shop.py": BODY + "    a\n", "z/shop.py": BODY + "    z\n"},
    ),
    "file_mentioned": (f"Wrong sum{ISSUE} coupon in z.py, not a", {"a.py": BODY + "    a\n", "z.py": BODY + "    z\n"}),
    "mentioned": (
        f"Wrong sum{ISSUE} coupon in zed.run",
        {"a/zed/x/run.py": BODY + "    b\n", "zed/run.py": BODY + "    z\n"},
    ),
}


@pytest.mark.parametrize("signal", GOLDEN)
def test_a_signal_lifts_the_better_hit(session, tree, signal):
    query, files = GOLDEN[signal]
    tree.write(files)
    assert_wins_by(signal, session.search(query, explain=True))


def test_hits_are_spread_over_files(session, tree):
    tree.write({"a.py": "".join(function(name, "coupon.redeem()") for name in "xyz"), "z.py": BODY})
    assert session.search("coupon").paths[:2] == ["a.py", "z.py"]


def test_a_first_hit_names_the_definitions_that_the_spreading_keeps_off_the_page(session, tree):
    tree.write({"a.py": "".join(function(name, "coupon.redeem()") for name in "xyz"), "z.py": BODY})
    assert "\n  also in this file: y 3-4, z 5-6\nz.py:1-2" in session.search("coupon", max_results=2)
    assert "also in" not in session.search("coupon")
    assert "also in" not in session.search("coupon", max_results=1, offset=1)


@pytest.mark.parametrize(
    ("query", "path"),
    [("redeem coupon", "shop.py"), ("tests for redeem coupon", "test_shop.py"), ("docs on redeem coupon", "shop.md")],
)
def test_asking_for_tests_or_docs_lifts_their_penalty(session, tree, query, path):
    tree.write({"shop.py": BODY, "test_shop.py": BODY.replace("run", "check"), "shop.md": "Redeem a coupon.\n"})
    assert session.search(query).paths[0] == path


def test_meaning_finds_what_shares_no_word(vector_machine, tree):
    tree.write({"a.py": function("sort_list", "order.items()"), "z.py": function("remove_customer", "order.erase()")})
    vector_machine.index(tree)
    answer = vector_machine.session(tree).search("order: delete a client", explain=True)
    assert_wins_by("meaning", answer)
    assert_wins_by("file_meaning", answer)


def test_the_model_is_asked_only_if_the_words_leave_doubt(vector_machine, tree):
    for number in range(25):
        tree.write({f"m{number}.py": "".join(function(f"{name}{number}", "coupon.redeem()") for name in "vwxyz")})
    vector_machine.index(tree)
    session = vector_machine.session(tree)
    needs = {"v1": False, "redeem a coupon": False, "voucher": True, "redeem a voucher or a coupon": True}
    assert {query: "meaning" in session.search(query, explain=True) for query in needs} == needs


def test_with_vectors_a_long_text_is_ranked_by_meaning_too(vector_machine, tree):
    tree.write({"a.py": function("one", "coupon", "bread.bake()"), "z.py": function("one", "coupon", "car.drive()")})
    vector_machine.index(tree)
    answer = vector_machine.session(tree).search(f"No coupon for my automobile{ISSUE}", explain=True)
    assert_wins_by("meaning", answer)


def with_history(tree):
    tree.commit({"a.py": BODY + "    a\n", "z.py": BODY + "    b\n"})
    tree.replace("z.py", "    b", "    z").git("commit", "--all", "--message=Let a coupon be used twice")
    return tree


def test_history_lifts_the_files_of_like_commits(session, tree):
    with_history(tree)
    assert_wins_by("history", session.search("coupon", explain=True))
    assert_wins_by("title_history", session.search(f"Wrong coupon{ISSUE}", explain=True))


def test_every_weighted_signal_has_a_golden_ranking():
    elsewhere = {"meaning", "file_meaning", "history", "title_history", "repeat"}
    assert {name for weights in WEIGHTS.values() for name in weights} == GOLDEN.keys() | elsewhere


def test_history_is_that_of_the_checked_out_commit(session, tree):
    with_history(tree).git("checkout", "--detach", "HEAD~1")
    assert "history" not in session.search("coupon", explain=True)
    tree.git("checkout", "main")
    assert "history" in session.search("coupon", explain=True)
    tree.git("reset", "--soft", "HEAD~1")
    assert "history" not in session.search("coupon", explain=True)


def test_no_history_is_no_fault(shared, tree, tmp_path):
    with_history(tree).git("clone", "--depth=1", f"file://{tree}", tmp_path / "shallow")
    shared.session(tree).search("coupon")  # what is known of the same commit elsewhere must not count
    unborn = Tree(tmp_path / "unborn").write({"a.py": BODY + "    a\n", "z.py": BODY + "    z\n"})
    unborn.git("init")
    for root in (tmp_path / "shallow", unborn):
        answer = shared.session(root).search("coupon", explain=True)
        assert sorted(answer.paths) == ["a.py", "z.py"]
        assert "history" not in answer


def test_a_packages_testing_folder_is_source(session, tree):
    paths = ["testing/a.py", "shop/testing/a.py", "shop/testing/test_a.py", "tests/testing/a.py"]
    tree.write({path: f"{BODY}    x{number}\n" for number, path in enumerate(paths)})
    assert session.search("coupon", category="implementation").paths == ["shop/testing/a.py"]
