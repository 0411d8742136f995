import pytest

from harness import Hit
from harness.samples import SHOPS

SHOP = {
    "src/shop/cart.py": '''
        LIMIT = 3


        class Cart:
            def total(
                self, coupon=None
            ):
                """Sum the lines."""
                return 0


        def total():
            return 1
        ''',
    "tests/test_cart.py": "def total():\n    pass\n",
    "src/mail.py": "def send_mail_later():\n    pass\n",
}


def test_gives_each_definition_with_its_range_and_signature(session, tree):
    tree.write(SHOP)
    assert session.symbol("total") == (
        "Found 3 definition(s) of 'total':\n"
        "src/shop/cart.py:5-9 method Cart.total\n"
        "  5  def total(\n"
        "  6      self, coupon=None\n"
        "  7  ):\n"
        "src/shop/cart.py:12-13 function total\n"
        "  12  def total():\n"
        "tests/test_cart.py:1-2 function total\n"
        "  1  def total():"
    )


@pytest.mark.parametrize(
    "name", ["Cart.total", "Cart::total", "Cart#total", "shop.cart.Cart.total", "shop.Cart.total()"]
)
def test_a_dotted_name_picks_one_definition(session, tree, name):
    tree.write(SHOP)
    assert session.symbol(name).hits == [Hit("src/shop/cart.py", 5, 9, "method", "Cart.total")]


def test_a_name_may_begin_with_a_package_that_no_folder_spells(session, tree):
    tree.write(
        {
            "go.mod": "module example.com/go-shop/v2\n",
            "cart.go": "package shop\n\ntype Cart struct{}\n\nfunc (c Cart) Total() {}\n",
            "old/cart.go": "package old\n\ntype Cart struct{}\n",
            "rs/Cargo.toml": '[package]\nedition = "2021"\nname = "shop-core"\n\n[[bin]]\nname = "till"\n',
            "rs/src/cart.rs": "pub struct Cart;\n",
            "web/package.json": '{"name": "@shop/ui"}',
            "web/src/cart.ts": "export class Cart {}\n",
        }
    )
    meant = {
        "cart.go": ["shop.Cart", "shop.Cart.Total"],
        "rs/src/cart.rs": ["shop_core::Cart", "crate::cart::Cart"],
        "web/src/cart.ts": ["@shop/ui.Cart", "ui.Cart"],
    }
    for path, names in meant.items():
        assert [session.symbol(name).paths for name in names] == [[path], [path]]
    for name in ("till::Cart", "shop.Total", "crate::order::Cart"):
        assert "not found" in session.symbol(name)
    assert "cart.go:3-3 struct Cart: 1 sure" in session.call("find_references", symbol="shop.Cart")


def test_kind_and_pattern_narrow_the_answer(session, tree):
    tree.write(SHOP)
    assert session.symbol("total", kind="method").names == ["Cart.total"]
    assert session.symbol("total", file_pattern="tests").paths == ["tests/test_cart.py"]
    assert session.symbol("LIMIT", kind="constant").hits == [Hit("src/shop/cart.py", 1, 1, "constant", "LIMIT")]
    assert "kind" in session.refused("find_symbol", name="Usage", kind="section")


def test_a_body_keeps_its_indentation(session, tree):
    tree.write(SHOP)
    assert '  8          """Sum the lines."""\n  9          return 0' in session.symbol("Cart.total", include_body=True)


def test_a_body_too_long_for_a_reply_says_where_it_goes_on(session, tree):
    tree.write({"long.py": "def long():\n" + "    value = value + 1\n" * 5000})
    *_, last_shown, advice = session.symbol("long", include_body=True).splitlines()
    assert f"view_code with start_line={int(last_shown.split()[0]) + 1}, end_line=5001" in advice


@pytest.mark.parametrize("name", ["send_mail", "send_mial_later", "SendMailLater", "Mailer.send_mail_later"])
def test_a_near_name_is_only_suggested(session, tree, name):
    tree.write(SHOP)
    answer = session.symbol(name)
    assert not answer.hits
    assert f"Symbol '{name}' not found.\nSuggestions (similar names, not matches): send_mail_later\n" in answer


def test_lines_agree_with_grep_below_unusual_characters(session, tree):
    tree.write({"job.py": "# 🎉 再開する\n# \x0c page\n# one\u2028line\ndef resume():\n    return '✓'\n"})
    answer = session.symbol("resume", include_body=True)
    assert answer.hits == session.search("resume").hits == [Hit("job.py", 4, 5, "function", "resume")]
    assert answer.endswith("\n  4  def resume():\n  5      return '✓'")


def test_every_language_yields_symbols(session, tree):
    tree.write(SHOPS)
    assert {path for name in ("checkout", "Checkout") for path in session.symbol(name).paths} == SHOPS.keys()


def test_a_signature_comes_with_its_decorators(session, tree):
    tree.write({"views.py": "@route('/pay')\n@cached\ndef pay():\n    pass\n"})
    assert session.symbol("pay").endswith("function pay\n  1  @route('/pay')\n  2  @cached\n  3  def pay():")


def test_a_component_is_found_by_its_name(session, tree):
    tree.write({"ui/user-card.vue": "<template>\n<p/>\n</template>\n", "web/UserCard.svelte": "<p>hi</p>\n"})
    assert sorted(session.symbol("UserCard").paths) == ["ui/user-card.vue", "web/UserCard.svelte"]
    assert session.symbol("UserCard", file_pattern="ui").endswith("\nui/user-card.vue:1-3 module UserCard")
    assert session.symbol("UserCard", file_pattern="web", include_body=True).endswith("  1  <p>hi</p>")
    assert not session.symbol("UserCard", kind="function").hits
