"""Go, Java, Rust and C#. A line that ends in `// NAME KIND` uses that definition; `uncertain` stands for a kind."""

import re

import pytest

from harness.marks import listed

GO = {
    "go.mod": "module example.com/shop/v2\n",
    "cart/cart.go": """
        package cart
        type Cart struct { Size int }
        type User struct { Size int }
        type Saver interface { Save() }
        func New() (*Cart, error) { return nil, nil }
        """,
    "cart/save.go": """
        package cart
        func (c *Cart) Save() { New() }  // New call
        func (u User) Save() { New := 1; print(New, u.Size) }
        """,
    "other/other.go": "package other\nfunc f() { type Cart struct{ Size int }; _ = Cart{Size: 1} }\n",
    "main.go": """
        package main
        import ("errors"; basket "example.com/shop/v2/cart")
        type Gift struct { *basket.Cart }
        type Order struct { Gift; basket.User }
        func nearest(order Order) { order.Save() }
        func run(gift Gift, carts []*basket.Cart, saver basket.Saver, thing any) {
            errors.New("Save")
            made, _ := basket.New()  // New call
            made.Save()  // Cart.Save call
            { made := basket.User{Size: 1}; made.Save() }
            defer made.Save()  // Cart.Save call
            gift.Save()  // Cart.Save call
            print(gift.Cart.Size)  // Cart.Size other
            for _, it := range carts { it.Save() }  // Cart.Save call
            saver.Save()  // Cart.Save uncertain
            _ = []basket.Cart{{Size: 1}}  // Cart.Size other
            switch it := thing.(type) {
            case basket.User: it.Save()
            case *basket.Cart: it.Save()  // Cart.Save call
            }
        }
        """,
}
JAVA = {
    "src/shop/Base.java": "package shop;\npublic class Base { public void save() {} public void log(int a) {} }",
    "src/shop/Job.java": """
        package shop;
        class Job extends Base { void run() { save(); } }
        abstract class Task { abstract void step(); void run() { step(); } }  // Chore.step uncertain
        class Chore extends Task { void step() {} }
        """,
    "src/shop/Cart.java": """
        package shop;
        public class Cart extends Base {
            public Cart(int size) {}
            public static Cart of(int... sizes) { return new Cart(1); }  // Cart.Cart call
            @Override public void save() {
                int log = 1;
                log(log);  // Base.log call
                super.save();
                new Object() { void run() { save(); } };  // Cart.save call
            }
            void log(int a, int b) { log(a, b); }
        }
        """,
    "src/app/Base.java": "package app;\nclass Base { void log(int a) {} }",
    "src/app/Main.java": """
        package app;
        import java.util.List;
        import shop.*;
        import static shop.Cart.of;  // Cart.of import
        class Main<T extends Cart> extends Cart {
            Main() { super(1); }  // Cart.Cart call
        }
        class Run<T extends Cart> {
            Cart cart;
            void run(List<Cart> carts, Base own, shop.Base base, T bounded, Library library) {
                var made = of(1, 2);  // Cart.of call
                made.save();  // Cart.save call
                cart.log(1);  // Base.log call
                own.log(1);
                { Base cart = own; cart.log(1); }
                base.save();  // Cart.save uncertain
                bounded.save();  // Cart.save call
                carts.get(0).save();  // Cart.save call
                library.save();  // Cart.save uncertain
                carts.forEach(Cart::save);  // Cart.save other
            }
        }
        """,
}
RUST = {
    "Cargo.toml": "[workspace]\nmembers = ['shop', 'app']\n",
    "shop/Cargo.toml": "[package]\nname = 'the-shop'\n",
    "shop/src/lib.rs": """
        cfg_shop! { mod cart; }
        mod send;
        pub use send::send;  // send import
        pub use cart::*;
        use drafts::*;
        mod drafts { pub struct Cart; impl Cart { pub fn open() -> Option<super::User> { None } } }
        pub trait Store { fn save(&self); }
        """,
    "shop/src/send.rs": """
        pub fn send() {}
        macro_rules! each { ($($it:ident)*) => { $( $it.send(); )* } }  // send uncertain
        mod tests {
            use super::*;
            fn run() { send() }  // send call
            fn hidden(send: fn()) { send() }
        }
        """,
    "shop/src/cart/mod.rs": """
        mod store;
        pub struct Cart { pub size: u8 }
        pub struct User { pub size: u8 }
        impl Cart {
            pub fn open() -> Option<Self> { Some(Self { size: 1 }) }  // Cart.size other
        }
        """,
    "shop/src/cart/store.rs": """
        use super::{Cart, User};
        impl crate::Store for Cart {
            fn save(&self) { drop(self.size) }  // Cart.size other
        }
        impl User { pub fn save(&self) { drop(self.size) } }
        """,
    "app/Cargo.toml": "[package]\nname = 'app'\n[dependencies]\nthe-shop = { path = '../shop' }\nmail = '1'\n",
    "app/src/main.rs": """
        use the_shop::{self as shop, Cart, send as post};  // send import
        fn run(boxed: Box<Cart>, user: &shop::User, store: &dyn shop::Store) {
            post();  // send call
            mail::send();
            let cart = Cart::open()?;
            assert_eq!(cart.size, 1);  // Cart.size other
            cart.save();  // Cart.save call
            let (cart, _): (&shop::User, u8) = (user, 1);
            cart.save();
            if let Some(cart) = Cart::open() { cart.save() }  // Cart.save call
            let all: Vec<Cart> = vec![];
            all[0].save();  // Cart.save call
            all[1..].save();  // Cart.save uncertain
            boxed.save();  // Cart.save call
            store.save();  // Cart.save uncertain
            setting!(save(true));  // Cart.save uncertain
            odd!(x => y.save());  // Cart.save uncertain
        }
        """,
}
CSHARP = {
    "Shop/Shop.csproj": "<Project />",
    "Shop/Cart.cs": """
        namespace Shop;
        public interface IStore { void Save(); }
        public class User { public int Size; public void Save() {} }
        public partial class Cart : IStore {
            public int Size { get; set; }
            public User User { get; set; }
            void Run() { Save(); }  // Cart.Save call
            void Hidden(int Size) { User.Save(); User.Size = Size; }
        }
        """,
    "Shop/Cart.Saving.cs": """
        namespace Shop {
            public partial class Cart {
                public void Save() { Size++; }  // Cart.Size other
            }
            public static class Tools { public static Cart Empty(this Cart cart) => cart; }
        }
        """,
    "App/App.csproj": "<Project />",
    "App/Usings.cs": "global using Shop;\n",
    "App/Main.cs": """
        using Basket = Shop.Cart;
        namespace App.Inner;
        class Gift : Cart {
            async void Run(IStore store, Basket basket, Task<Cart> later, object thing) {
                var made = new Cart { Size = 1 };  // Cart.Size other
                made?.Save();  // Cart.Save call
                base.Save();  // Cart.Save call
                this.Size = 2;  // Cart.Size other
                basket.Save();  // Cart.Save call
                (await later).Save();  // Cart.Save call
                store.Save();  // Cart.Save uncertain
                made.Empty();  // Tools.Empty call
                if (thing is Shop.User user) user.Save();
            }
        }
        """,
}
CASES = {
    "go": (GO, {"New": "cart/cart.go", "Cart.Save": "cart/save.go", "Cart.Size": "cart/cart.go"}),
    "java": (
        JAVA,
        dict.fromkeys(["Cart.save", "Cart.of", "Cart.Cart"], "src/shop/Cart.java")
        | {"Base.log": "src/shop/Base.java", "Chore.step": "src/shop/Job.java"},
    ),
    "rust": (
        RUST,
        {"send": "shop/src/send.rs", "Cart.save": "shop/src/cart/store.rs", "Cart.size": "shop/src/cart/mod.rs"},
    ),
    "csharp": (
        CSHARP,
        dict.fromkeys(["Cart.Save", "Tools.Empty"], "Shop/Cart.Saving.cs") | {"Cart.Size": "Shop/Cart.cs"},
    ),
}


@pytest.mark.parametrize("language", CASES)
def test_finds_the_marked_uses_and_no_others(session, tree, language):
    files, symbols = CASES[language]
    tree.write(files)
    marked, found = {symbol: {} for symbol in symbols}, {}
    for path in files:
        for number, line in enumerate((tree / path).read_text().split("\n"), 1):
            if mark := re.search(r"  // (\S+) (\w+)$", line):
                marked[mark[1]][path, number] = mark[2]
    for symbol, path in symbols.items():
        found[symbol] = listed(session.call("find_references", symbol=symbol, file_path=path))
    assert found == marked


def test_follows_a_change_to_a_manifest_even_a_broken_one(session, tree):
    def use_in_app():
        return listed(session.call("find_references", symbol="send", file_path="shop/src/send.rs"))[
            "app/src/main.rs", 1
        ]

    tree.write(RUST)
    assert use_in_app() == "import"
    tree.write({"app/Cargo.toml": "[dependencies\n"})
    assert use_in_app() == "uncertain"
