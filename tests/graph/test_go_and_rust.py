"""What the samples in tests/languages cannot mark: implementations, stored callbacks, and one `from` among several."""

from harness.marks import listed


def lines(session, symbol, kind=None):
    return {line: kind for (_, line), kind in listed(session.call("find_references", symbol=symbol, kind=kind)).items()}


def test_a_go_type_implements_what_it_fits_and_a_field_leads_to_its_callback(session, tree):
    source = """
        package shop
        type Saver interface { Save(to any, parts ...string) }
        type Cart struct { onPay func(); onSend func() }
        type User struct{}
        type Gift struct{ *Cart }
        func (c *Cart) Save(to interface{}, parts ...string) { c.onPay() }
        func (u User) Save() {}
        func (c *Cart) Listen(f func()) { c.onSend = f }
        func (c *Cart) Send() { c.onSend() }
        func thank() {}
        func track() {}
        func run() { cart := Cart{onPay: thank}; cart.Listen(track) }
        """
    tree.write({"shop.go": source})
    assert lines(session, "Saver", "implementations") == {3: "subclass", 5: "subclass"}
    assert lines(session, "Saver.Save", "implementations") == {6: "override"}
    assert lines(session, "thank", "calls") == {6: "uncertain"}
    assert lines(session, "track", "calls") == {9: "uncertain"}


def test_an_argument_chooses_among_rusts_from_and_a_field_leads_to_its_callback(session, tree):
    source = """
        struct Cart { on_pay: Box<dyn Fn()> }
        struct User;
        impl From<User> for Cart { fn from(_: User) -> Self { Self { on_pay: Box::new(thank) } } }
        impl From<&str> for Cart { fn from(_: &str) -> Self { todo!() } }
        fn thank() {}
        fn run(user: User) {
            Cart::from(user);
            (Cart::from("name").on_pay)();
            Cart::from(unknown());
        }
        """
    tree.write({"lib.rs": source})
    assert lines(session, "from:3") == {7: "call", 9: "uncertain"}
    assert lines(session, "from:4") == {8: "call", 9: "uncertain"}
    assert lines(session, "thank", "calls") == {8: "uncertain"}
