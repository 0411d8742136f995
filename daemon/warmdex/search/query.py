"""Reads a query. It is always text: no character in it has a special meaning."""

import re
from dataclasses import dataclass

from warmdex.text import terms, words

_MAX_TERMS = 200
_MAX_SYMBOLS = 60
_LONG_TOKENS = 30
_FILLER = frozenset(
    "a about an and are as at be by can did do does for from has have how i if in into is it its of on or our "  # noqa: SIM905
    "should that the their there these this to was we were what when where which who why will with would you".split()
)
_NAME = re.compile(r"[\w$]+(?:(?:\.|::|#|->)[\w$]+)*[?!]?")
_SEPARATOR = re.compile(r"\.|::|#|->")
_LOOKS_LIKE_CODE = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]|_")


@dataclass(frozen=True)
class Query:
    text: str
    weights: dict[int, float]  # by term
    symbols: dict[int, float]  # by term, how surely it names a definition
    is_symbol: bool
    is_long: bool


def parse(text: str) -> Query:
    text = text.strip()
    tokens = words.tokens(text)
    is_long = len(tokens) > _LONG_TOKENS
    is_symbol = _NAME.fullmatch(text.rstrip("()")) is not None
    title = set(words.tokens(text.partition("\n")[0])) if is_long else set()
    meant = tokens if is_symbol else [token for token in tokens if token.lower() not in _FILLER] or tokens
    weights: dict[int, float] = {}
    for token in dict.fromkeys(meant):
        if len(weights) < _MAX_TERMS:
            for term in terms.asked_by(token)[:_MAX_TERMS]:
                weights.setdefault(term, 3.0 if token in title else 1.0)
    return Query(text, weights, _symbols(text, is_symbol), is_symbol, is_long)


def name_parts(name: str) -> list[str]:
    """`Cart.total`, `Cart::total` and `Cart#total` all give Cart and total."""
    return [part for part in _SEPARATOR.split(name) if part]


def _symbols(text: str, is_symbol: bool) -> dict[int, float]:
    symbols: dict[int, float] = {}
    for match in _NAME.finditer(text):
        *containers, name = name_parts(match[0] if is_symbol else match[0].rstrip("?!"))
        is_called = text.startswith(("(", "`"), match.end())
        if is_symbol or containers or is_called or _LOOKS_LIKE_CODE.search(name):
            symbols[terms.symbol(name)] = 1.0
        elif name[0].isupper() and match.start() and name.lower() not in _FILLER:
            symbols.setdefault(terms.symbol(name), 0.5)
        if len(symbols) >= _MAX_SYMBOLS:
            break
    return symbols
