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
    assert lines(session, "Cart.total", "writes") == {4: "write"}
    assert lines(session, "Cart.total", "reads") == {5: "other"}
    assert lines(session, "Cart.add", "calls") == {11: "call"}
    assert lines(session, "Cart.add", "reads") == {12: "other"}
    assert lines(session, "Cart.taxed", "implementations") == {8: "override"}
    assert lines(session, "Cart", "implementations") == {7: "subclass", 9: "subclass"}
    assert session.call("find_references", symbol="later", kind="writes").startswith("No writes to cart.py:14-14")
    assert "cart.py:4 write" in shared.cli("refs", "Cart.total", "--kind", "writes", cwd=tree).stdout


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


STORED = {
    "handle.c": """
        struct handle { void (*on_close)(int); };
        void c_stored(int n) {}
        void watch(struct handle *h, void (*cb)(int)) { h->on_close = cb; }
        void start(struct handle *h) { watch(h, c_stored); }
        void c_fire(struct handle *h) { h->on_close(1); }
        """,
    "button.py": """
        def py_stored(): ...
        class Button:
            def watch(self, f): self.on_click = f
            def start(self): self.watch(py_stored)
            def py_fire(self): self.on_click()
        """,
    "timer.ts": """
        function ts_stored() {}
        class Timer {
          constructor(private onTick: () => void) {}
          static start() { return new Timer(ts_stored); }
          ts_fire() { this.onTick(); } }
        """,
    "command.go": """
        package command
        type Command struct { Run func() }
        func go_stored() {}
        var root = Command{Run: go_stored}
        func go_fire(c *Command) { c.Run() }
        """,
    "Bell.cs": """
        class Bell {
          System.Action ring;
          void cs_stored() {}
          void Start() { ring = cs_stored; }
          void cs_fire() { ring(); } }
        """,
    "Door.kt": """
        fun kt_stored() {}
        class Door {
            var opened: () -> Unit = {}
            fun start() { opened = ::kt_stored }
            fun kt_fire() { opened() }
        }
        """,
    "Lamp.swift": """
        class Lamp {
          var done: (() -> Void)?
          func swift_stored() {}
          func start() { done = swift_stored }
          func swift_fire() { done?() } }
        """,
}


def test_a_call_through_a_field_leads_to_what_was_stored(session, tree):
    tree.write(STORED)
    for path in STORED:
        suffix = path.rpartition(".")[2]
        may_run = session.call("find_references", symbol=f"{suffix}_fire", kind="callees").partition("\nUncertain")[2]
        assert f"{suffix}_stored, stored in " in may_run
        assert lines(session, f"{suffix}_stored", "calls") == {5: "uncertain"}, path
    assert session.call("find_references", symbol="Button.on_click", kind="implementations").split("\n")[1:3] == [
        "Uncertain (these may be stored in it):",
        "button.py:1 stored: py_stored",
    ]


def test_accessors_read_and_write_their_field(session, tree):
    tree.write({"A.java": "import lombok.Data;\n@Data class A { int size;\nvoid f() { setSize(1);\ngetSize(); } }\n"})
    assert lines(session, "A.size", "writes") == {3: "call"}
    assert lines(session, "A.size", "reads") == {4: "call"}


def test_an_extension_implements_an_interface(session, tree):
    tree.commit(
        {
            "Cargo.toml": '[package]\nname = "pets"\n',
            "src/lib.rs": "pub trait Pet {\n}\npub struct Cat;\nmod feed;\n",
            "src/feed.rs": "use crate::{Cat, Pet};\nimpl Pet for Cat {}\nimpl Pet for u32 {}\nimpl Cat {}\n",
            "Shape.swift": "protocol Shape {\n}\nstruct Dot {}\n",
            "Dot.swift": "extension Dot: Shape {}\n",
        }
    )
    implementers = {"Pet": {("src/feed.rs", 2), ("src/feed.rs", 3)}, "Shape": {("Dot.swift", 1)}}
    for name, places in implementers.items():
        assert set(listed(session.call("find_references", symbol=name, kind="implementations"))) == places
    tree.replace("src/lib.rs", "Pet {\n", "Pet {\n    fn nap(&self);\n")
    tree.replace("Shape.swift", "Shape {\n", "Shape {\n  func area()\n")
    answer = session.call("impact")
    for path, line in implementers["Pet"] | implementers["Shape"]:
        assert f"{path}:{line} implementation" in answer
