"""Each case is a small workspace. A line that ends in `# KIND` is a sure use, and in `# uncertain` an uncertain one."""

import pytest

from harness.marks import listed, marked

CART = "class Cart:\n    def save(self): ...\n\nclass User:\n    def save(self): ...\n"

CASES = {
    "namesakes, library objects, comments and strings": (
        "Cart.save",
        {
            "shop.py": CART,
            "use.py": """
                import os
                from PIL import Image
                from shop import Cart, User

                def checkout(thing):
                    Cart().save()  # call
                    User().save()
                    Image.open("x").save()  # uncertain
                    thing.save()  # uncertain
                    os.save()
                    # then save() it
                    print("cart.save()", save=1)
                    return f"{Cart().save}"  # other
                """,
        },
    ),
    "scopes and shadowing": (
        "send",
        {
            "mail.py": """
                def send(): ...
                def parameter(send): send()
                def local():
                    send = print
                    return lambda: send()
                def default(send=send): ...  # other
                def comprehension(items):
                    [send() for send in items]
                    return send()  # call
                def declared():
                    global send  # other
                    send()  # call
                def captured(item):
                    match item:
                        case [send]: send()
                def caught():
                    with open("x") as send: send()
                """,
            "other.py": """
                from mail import send  # import
                class Box:
                    from os import getcwd as send
                    send()
                    def method(self): send()  # call
                """,
        },
    ),
    "aliases, re-exports, stars and cycles": (
        "send",
        {
            "src/pkg/__init__.py": "from . import mail\nfrom .mail import send as post  # import\n",
            "src/pkg/mail.py": "def send(): ...\n",
            "a.py": "from b import *\nfrom pkg import *\n",
            "b.py": "from a import *\npost()  # call\n",
            "closed.py": "from pkg.mail import send  # import\n__all__ = ['other']\n",
            "shut_out.py": "from closed import *\nsend()  # uncertain\n",
            "round.py": "from about import send  # uncertain\n",
            "about.py": "from round import send  # uncertain\n",
            "library.py": "from requests import send\nsend()\n",
            "tests/test_it.py": """
                import pkg.mail
                import pkg.mail as m
                from pkg import mail, post as deliver  # import
                pkg.mail.send()  # call
                m.send()  # call
                mail.send()  # call
                deliver()  # call
                """,
        },
    ),
    "namespace packages": (
        "send",
        {
            "one/src/corp/mail.py": "def send(): ...\n",
            "two/src/corp/shop/cart.py": "from corp.mail import send  # import\n",
        },
    ),
    "inheritance": (
        "Right.save",
        {
            "shop.py": """
                class Base:
                    def save(self): ...
                    def close(self): self.save()  # uncertain
                class Left(Base): ...
                class Right(Base):
                    def save(self): super().save()
                    @classmethod
                    def make(cls): cls().save()  # call
                    @staticmethod
                    def plain(self): self.save()  # uncertain
                class Both(Left, Right):
                    def save(self):  # override
                        super().save()  # call
                class Below(Both):
                    save = None  # override
                class Heir(Left, Right): ...
                class Cousin(Base): ...
                Heir().save()  # call
                Cousin().save()
                Base.save(Heir())
                """
        },
    ),
    "typed receivers": (
        "Cart.save",
        {
            "shop.py": CART,
            "use.py": """
                import typing as t
                import shop
                from shop import Cart, User

                def load() -> "shop.Cart": ...
                def build(): return Cart()

                class Till:
                    spare: t.ClassVar[Cart]
                    def __init__(self, user: User):
                        self.cart, self.user = Cart(), user
                        self.own = Cart()
                        self.own = self.own.copy()
                    @property
                    def last(self) -> Cart | None: ...
                    def __enter__(self): return self
                    async def ring(self, a: t.Optional["Cart"], many: list[Cart], user: User):
                        a.save()  # call
                        user.save()
                        self.own.save()  # call
                        self.spare.save()  # call
                        self.last.save()  # call
                        (await load()).save()  # call
                        build().save()  # call
                        [each.save() for each in many]  # call
                        with Till(user) as till:
                            till.own.save()  # call
                        it = Cart()
                        it.save()  # call
                        it = User()
                        it.save()
                        if a:
                            it = Cart()
                        it.save()  # call
                """,
        },
    ),
    "kinds": (
        "Cart",
        {
            "shop.py": CART,
            "use.py": """
                from typing import Literal
                from shop import Cart  # import
                class Big(Cart): ...  # subclass
                def a(cart: "list[Cart]"): ...  # type
                def b(cart: Literal["Cart"]): ...
                def c(x) -> dict[str, Cart]:  # type
                    isinstance(x, Cart)  # other
                    match x:
                        case Cart(): ...  # other
                """,
        },
    ),
    "constructors": (
        "Cart.__init__",
        {
            "shop.py": """
                class Cart:
                    def __init__(self): ...
                class Big(Cart): ...
                Cart()  # call
                Big()  # call
                """
        },
    ),
    "broken files, circular classes and endless chains": (
        "Cart.save",
        {
            "shop.py": CART,
            "broken.py": "from shop import Cart\nCart().save()  # call\ndef half(:\n",
            "a.py": "from b import B\nclass A(B): ...\nA().save()  # uncertain\n",
            "b.py": "from a import A\nclass B(A): ...\ndef f(): return f()\nf().save()  # uncertain\n",
            "deep.py": "x = " + "[" * 3000 + "y.save()" + "]" * 3000 + "  # uncertain\n",
            "wide.py": "from shop import Cart\r\n# é\r\nCart().save()  # call\r\n".encode("utf-16"),
        },
    ),
    "a language that is known by name alone": (
        "deliver",
        {
            "mail.rb": "def deliver(to)\nend\n",
            "use.rb": "# deliver it\nputs 'deliver'\nmailer.deliver(1)  # uncertain\n",
            "bin/run": "#!/usr/bin/env ruby\ndef main\n  deliver 2  # uncertain\nend\n",
            "other.py": "thing.deliver()\n",
        },
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_finds_the_marked_uses_and_no_others(session, tree, case):
    symbol, files = CASES[case]
    tree.write(files)
    assert listed(session.call("find_references", symbol=symbol)) == marked(tree, files)


USES = {
    "c": 'void ping(void) {}\n// ping()\nvoid f(void) { puts("ping");\n ping(); }',
    "cpp": 'void ping() {}\n// ping()\nvoid f() { puts("ping");\n a::ping(); }',
    "cs": 'class A { void ping() {}\n// ping()\nvoid f() { g("ping");\n x.ping(); } }',
    "ex": 'defmodule A do def ping, do: 1\n# ping()\ndef f do g("ping")\n A.ping() end end',
    "go": 'package a; func ping() {}\n// ping()\nfunc f() { g("ping")\n ping() }',
    "java": 'class A { void ping() {}\n// ping()\nvoid f() { g("ping");\n ping(); } }',
    "js": "function ping() {}\n// ping()\ng('ping')\nping()",
    "kt": 'fun ping() {}\n// ping()\nfun f() { g("ping")\n ping() }',
    "lua": "function ping() end\n-- ping()\ng('ping')\nping()",
    "php": "<?php function ping() {}\n// ping()\ng('ping');\nping();",
    "rs": 'fn ping() {}\n// ping()\nfn f() { g("ping");\n ping(); }',
    "scala": 'def ping() = 1\n// ping()\nval a = g("ping")\nval b = ping()',
    "sh": "ping() { :; }\n# ping\necho 'ping'\nping",
    "swift": 'func ping() {}\n// ping()\ng("ping")\nping()',
    "ts": "function ping() {}\n// ping()\ng('ping')\nping()",
}


def test_comments_and_strings_are_no_uses_in_any_language(session, tree):
    tree.write({f"a.{suffix}": code + "\n" for suffix, code in USES.items()})
    for suffix in USES:
        places = session.call("find_references", symbol="ping", file_path=f"a.{suffix}").places
        assert (f"a.{suffix}", 4) in places
        assert {line for _, line in places} == {4}, suffix
