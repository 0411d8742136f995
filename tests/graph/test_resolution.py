"""Resolution in odd files. The samples in tests/languages cover ordinary code."""

from harness.marks import listed, marked

CART = "class Cart:\n    def save(self): ...\n\nclass User:\n    def save(self): ...\n"


def test_broken_files_circular_classes_and_endless_chains(session, tree):
    files = {
        "shop.py": CART,
        "broken.py": "from shop import Cart\nCart().save()  # call\ndef half(:\n",
        "a.py": "from b import B\nclass A(B): ...\nA().save()  # uncertain\n",
        "b.py": "from a import A\nclass B(A): ...\ndef f(): return f()\nf().save()  # uncertain\n",
        "deep.py": "x = " + "[" * 3000 + "y.save()" + "]" * 3000 + "  # uncertain\n",
        "wide.py": "from shop import Cart\r\n# é\r\nCart().save()  # call\r\n".encode("utf-16"),
    }
    tree.write(files)
    assert listed(session.call("find_references", symbol="Cart.save")) == marked(tree, files)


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


def test_a_value_among_too_many_assignments_is_uncertain_and_not_lost(session, tree):
    classes = "class Cart { save() {} }\nclass User { save() {} }\n"
    for count, kind in ((3, "call"), (40, "uncertain")):
        files = {
            "a.py": f"{CART}def run(a):\n it = Cart()\n" + " if a: it = User()\n" * count + " it.save()\n",
            "a.js": f"{classes}let it;\n" + "it = new User();\n" * count + "it = new Cart();\nit.save();\n",
        }
        tree.write(files)
        for path, code in files.items():
            answer = session.call("find_references", symbol="Cart.save", file_path=path)
            assert listed(answer) == {(path, code.count("\n")): kind}
