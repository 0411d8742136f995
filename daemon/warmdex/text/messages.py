"""Terms for the messages that code prints or raises: the pairs of neighbouring words in its string literals.

Unlike the whole text, most pairs still match once the message's placeholders are filled in.
"""

import re
from itertools import pairwise

from warmdex.text import terms

_MIN_LENGTH = 12
_LITERAL = re.compile(r""""(?:[^"\\\n]++|\\.){0,40}+"|'(?:[^'\\\n]++|\\.){0,40}+'|`[^`\n]{0,400}+`""")
# A multi-line literal that is assigned or passed as an argument, which excludes docstrings.
_LONG_LITERAL = re.compile(r"""[=(]\s{0,40}[fr]?(\"\"\"|\'\'\'|`)((?s:.){0,1000}?)\1""")
_PLACEHOLDER = re.compile(r"[$#]?\{[^{}]*\}|%(?:\(\w*\))?[-+#0-9.*$]*l*[a-zA-Z]|\$\w+|\\\([^()]*\)|\\.")
_WORD = re.compile(r"[^\W\d]\w*")


def of_code(text: str) -> dict[int, int]:
    """Map each word pair's term to the number of pairs in the shortest literal that contains it."""
    sizes: dict[int, int] = {}
    for literal in (*_LITERAL.findall(text), *_lines_of_long_literals(text)):
        if len(literal) >= _MIN_LENGTH and " " in literal:
            pairs = set(map(terms.pair, pairwise(_WORD.findall(_PLACEHOLDER.sub(" ", literal).lower()))))
            if len(pairs) > 1:
                sizes |= {pair: min(len(pairs), sizes.get(pair, terms.MAX_COUNT)) for pair in pairs}
    return sizes


def _lines_of_long_literals(text: str) -> list[str]:
    has_any = '"""' in text or "`" in text or "'''" in text
    return [line for _, body in _LONG_LITERAL.findall(text) for line in body.splitlines()] if has_any else []


def of_query(text: str, gap: int) -> list[int]:
    """Return terms for word pairs with up to `gap` words between them, to skip a placeholder's value."""
    words = _WORD.findall(text.lower())
    pairs = (pair for distance in range(1, gap + 2) for pair in zip(words, words[distance:], strict=False))
    return list(map(terms.pair, dict.fromkeys(pairs)))
