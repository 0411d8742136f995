import pytest

SHOP = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    ".gitignore": "__pycache__\n",
    "prices.py": "def tax(amount):\n    return amount // 5\n\n\ndef discount(amount):\n    return amount // 10\n",
    "cart.py": "from prices import tax\n\n\ndef total(amount):\n    return amount + tax(amount)\n",
    "tests/test_shop.py": """
        import prices
        from cart import total

        def test_total():
            assert total(10) == 12

        def test_discount():
            assert prices.discount(10) == 1
        """,
}


def change(tree, path, old, new):
    text = (tree / path).read_text()
    assert old in text
    (tree / path).write_text(text.replace(old, new))


@pytest.fixture
def shop(tree):
    return tree.commit(SHOP)


def test_goes_from_the_uncommitted_changes_to_users_and_tests(shared, session, shop):
    assert "No code has changed" in session.call("impact")
    change(shop, "prices.py", "// 5", "// 4")
    assert session.call("impact").split("\n") == [
        "1 definition(s) reach 1 user(s) and 1 of 2 test(s).",
        "Definitions:",
        "prices.py:1-2 function tax (changed)",
        "Users, nearest first (? marks a step that is not sure):",
        "cart.py:5 call in total",
        "  total -> tax",
        "Tests, nearest first:",
        "tests/test_shop.py:4 test test_total",
        "  test_total -> total -> tax",
    ]
    assert shared.cli("impact", "--tests", cwd=shop).stdout == "tests/test_shop.py::test_total\n"
