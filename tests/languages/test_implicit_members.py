"""Members that only a method declares, and the titles of tests: found by name, but in nothing else's way."""

from harness.marks import listed

SHOP = """
    class Base:
        def __init__(self, notify):
            self.items = []
            self.notify = notify

        def run(self):
            self.notify(self.items)

    class Cart(Base):
        def clear(self):
            self.items = []

    class Gift(Cart): ...

    def mail(lines): ...

    Base(mail)
    """


def test_an_attribute_is_found_by_name_and_belongs_to_the_first_class_that_sets_it(session, tree):
    tree.write({"shop.py": SHOP})
    assert [hit.name for hit in session.symbol("items").hits] == ["Base.items", "Cart.items"]
    uses = listed(session.call("find_references", symbol="Base.items"))
    assert [line for _, line in uses] == [3, 7, 11]
    for heir in ("Cart.items", "Gift.items"):
        answer = session.call("find_references", symbol=heir)
        assert ("is inherited" in answer, listed(answer)) == (True, uses)
    assert ("shop.py", 7) in session.call("find_references", symbol="mail", kind="calls").places
    assert "Base.notify" in session.call("find_references", symbol="Base.run", kind="callees")
    assert "Base.run" in session.call("impact", symbols=["Base.items"])


def test_an_attribute_stays_out_of_outlines_and_yields_to_a_definition(session, tree):
    tree.write({"shop.py": SHOP, "other.py": "def items(): ...\n"})
    assert [hit.name for hit in session.symbol("items").hits] == ["items"]
    assert "References to shop.py:3" in session.call("find_references", symbol="items:3")
    assert "items" not in session.call("view_code", file_path="shop.py", outline=True)
    assert "Base.items" not in session.call("repo_map")


def test_a_title_names_the_user_but_is_no_namesake(session, tree):
    tests = 'import { Cart } from "./cart";\ndescribe("Cart", () => {\n  it("save", () => new Cart().save());\n});\n'
    tree.write({"cart.js": "export class Cart { save() {} }\nunknown.save();\n", "cart.test.js": tests})
    assert "cart.test.js:3 call in Cart.save" in session.call("find_references", symbol="Cart.save")
    assert session.call("find_references", symbol="Cart.save", file_path="cart.test.js").startswith("No references")
