"""Seeded damage to bytes and to JSON, for fuzzing."""

import math

ODD_TEXTS = (
    *("", " ", "\0", "\n", "\r", "\\", '"', "'", "..", "~", "%", "-1", "9" * 5000, "a" * 5000),
    *("é", "e\u0301", "运", "\u2028", "\ud800", "\udcff", "\U0001f600", "٣", "²", "İ", "\x1b[31m"),
    *"{}[]()<>,:*?!#&",
)
_ODD_VALUES = (None, True, 0, -1, 1.5, 2**64, math.nan, math.inf, [], {}, [None], [[]], {"": {}})


def of_bytes(chance, data):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 0, 1, 1, 3, 20, len(data)])
        odd = chance.choice(ODD_TEXTS).encode(errors="surrogatepass")
        other = data[chance.randrange(len(data) + 1) :][: chance.randrange(40)]
        data = data[:start] + chance.choice([b"", odd, odd, other, chance.randbytes(1)]) + data[end:]
    return data


def of_json(chance, value):
    """A copy in which one value, at any depth, is replaced, extended or left out."""
    if isinstance(value, dict | list) and value and chance.random() < 0.92:
        copy, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.1:
            del copy[key]
        else:
            copy[key] = of_json(chance, value[key])
        return copy
    if isinstance(value, str) and chance.random() < 0.4:
        return value + chance.choice(ODD_TEXTS)
    return chance.choice(chance.choice([_ODD_VALUES, ODD_TEXTS]))
