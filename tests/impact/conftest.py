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


@pytest.fixture
def shop(tree):
    return tree.commit(SHOP)
