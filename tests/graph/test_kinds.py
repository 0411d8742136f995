"""`find_references` with a `kind`, or with a line that picks a namesake."""

from harness.marks import listed

SHOP = {
    "cart.py": """
        class Cart:
            total = 0
            def add(self, price):
                self.total += self.taxed(price)
                return self.total
            def taxed(self, price): ...
        class Gift(Cart):
            def taxed(self, price): ...
        class Voucher(Gift): ...
        def pay(cart: Cart, other):
            cart.add(1)
            later(cart.add)
            other.refund()
        def later(job): ...
        class Bank:
            def refund(self): ...
        """
}


def lines(session, symbol, kind=None):
    return {line: kind for (_, line), kind in listed(session.call("find_references", symbol=symbol, kind=kind)).items()}


def test_a_kind_keeps_only_its_uses(shared, session, tree):
    tree.write(SHOP)
    assert lines(session, "Cart.total", "writes") == {4: "other"}
    assert lines(session, "Cart.total", "reads") == {5: "other"}
    assert lines(session, "Cart.add", "calls") == {11: "call"}
    assert lines(session, "Cart.add", "reads") == {12: "other"}
    assert lines(session, "Cart.taxed", "implementations") == {8: "override"}
    assert lines(session, "Cart", "implementations") == {7: "subclass", 9: "subclass"}
    assert session.call("find_references", symbol="later", kind="writes").startswith("No writes to cart.py:14-14")
    assert "cart.py:4 other" in shared.cli("refs", "Cart.total", "--kind", "writes", cwd=tree).stdout


def test_callees_lead_to_what_may_run(session, tree):
    tree.write(SHOP)
    assert session.call("find_references", symbol="Cart.add", kind="callees").split("\n")[1:] == [
        "cart.py:6-6 method Cart.taxed, called at line 4",
        "Uncertain (these may run too):",
        "cart.py:8-8 method Gift.taxed, overrides Cart.taxed, which is called at line 4",
    ]
    assert session.call("find_references", symbol="pay", kind="callees").split("\n")[1:] == [
        "cart.py:3-5 method Cart.add, called at line 11",
        "cart.py:14-14 function later, called at line 12",
        "Uncertain (these may run too):",
        "cart.py:16-16 method Bank.refund, its name is called at line 13",
    ]


def test_a_line_picks_a_namesake(session, tree):
    tree.write(SHOP)
    assert "is ambiguous" in session.call("find_references", symbol="taxed")
    assert lines(session, "taxed:6") == {4: "call", 8: "override"}
    assert lines(session, "cart.py:taxed:8") == {4: "uncertain"}
    assert "cart.py:6-6 method Cart.taxed" in session.refused("find_references", symbol="taxed:1")
    assert "not found" in session.call("find_references", symbol="untaxed:1")


def test_a_wide_answer_opens_with_its_folders(session, tree):
    calls = "from lib import f\n" + "f()\n" * 9
    tree.write({"lib.py": "def f(): ...\n", "a/x/one.py": calls, "a/x/two.py": calls, "b/three.py": calls})
    assert session.call("find_references", symbol="f").split("\n")[1] == "By folder, in 3 file(s): a/x/ 20, b/ 10"
