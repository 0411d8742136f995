FILES = {
    "z/wire.py": """
def send(reply):
    reply.set("X-Coupon-Code", 1)

def refuse(code):
    raise Refused("Coupon expired")

def refuse_all():
    raise Refused("Coupon expired long ago")

def close():
    raise Refused("The coupon is closed")

def give_up(code):
    log(f"No coupon left for {code}")

def settings():
    return environ["COUPON_CODE"], "--coupon-code"

def note():
    pass  # a coupon code, they say
""",
    # Each of these has more of the words, in better places.
    "coupon/code.py": "def coupon_code(x):\n    return x.coupon.code  # coupon-closed\n",
    "coupon/expired.py": "def coupon_expired():\n    return coupon.expired\n",
    "coupon/closed.py": "def coupon_closed():\n    return coupon.closed\n",
    "coupon/left.py": "def no_coupon_left(spring):\n    return no.coupon.left\n",
    "tests/test_coupon.py": 'def test_coupon_expired():\n    assert "Coupon expired" != "coupon-left"\n',
}
FIRST = {
    "X-Coupon-Code": "send",
    '"Coupon expired"': "refuse",
    "Refused.Error: Coupon expired": "refuse",
    "where is 'Coupon expired' raised?": "refuse",
    '"expired long"': "refuse_all",
    "coupon is closed": "close",
    "No coupon left for spring": "give_up",
    "COUPON_CODE": "coupon_code",  # a definition comes before a string
    "--coupon-code": "settings",
    '"a coupon code"': "note",
    '"coupon-left"': "test_coupon_expired",
    # Without quotes, neither a comment nor a test makes words a literal.
    "coupon-closed": "coupon_closed",
    "coupon-left": "no_coupon_left",
    "coupon expired": "coupon_expired",
}


def test_a_literal_ranks_first(session, tree):
    tree.write(FILES)
    assert {query: session.search(query).names[0] for query in FIRST} == FIRST
    assert session.search('"Coupon expired"', file_pattern="coupon").names[0] == "coupon_expired"
    assert session.search('tests for "Coupon expired"').names[0] == "test_coupon_expired"
