"""Reads a query, and tells what kind it is. It is always text: no character in it has a special meaning."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from warmdex.languages import traces
from warmdex.languages.traces import Frame
from warmdex.text import messages, terms, words

Kind = Literal["symbol", "phrase", "question", "message", "trace", "issue"]

_MAX_TERMS = 200
_MAX_SYMBOLS = 60
_MAX_FRAMES = 40
_LONG_TOKENS = 30
_READ_LENGTH = 20_000  # of a longer text, the middle is passed over, except for its frames
_GIST_LENGTH = 400
_PLACEHOLDER_WORDS = 3
_PROSE_LINES_OF_A_TRACE = 2
_MESSAGE_LINES = 3
_FILLER = frozenset(
    "a about an and are as at be by can did do does for from has have how i if in into is it its of on or our "  # noqa: SIM905
    "should that the their there these this to was we were what when where which who why will with would you".split()
)
_NAME = re.compile(r"[\w$]+(?:(?:\.#?|::|#|->)[\w$]+)*[?!]?")
_QUESTION = re.compile(r"(how|where|what|why|when|which|who|does|is|are|can)\b|.*\?$", re.IGNORECASE)
_MESSAGE = re.compile(r"(Error|Exception|Warning|\b(?i:error|fatal|panic|warning))(\[\w+\])?: \S|^[\"'].* .*[\"']$")
_SENTENCE = re.compile(r"^(?![\w.$]+:|Traceback|During handling|The above|Caused by|Exception in|thread ')\S*( \S+){4}")
_PLAIN_WORDS = re.compile(r"(?!During handling|The above)([A-Za-z']+[,.]? ){4}")
_ASKING = {
    "test": re.compile(r"\b(tests|tested|(unit|integration) test|test (case|for|of|that))\b", re.IGNORECASE),
    "docs": re.compile(r"\b(docs|documented|documentation (for|of|on|about)|readme|tutorial|changelog)\b", re.I),
}
_ASKING_WORDS = frozenset({"test", "tests", "tested", "docs", "documented", "documentation"})
_SEPARATOR = re.compile(r"[.\\]|::|(?<!\.)#|->")
_LOOKS_LIKE_CODE = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]|_")


@dataclass(frozen=True)
class Query:
    text: str
    kind: Kind
    words: list[str]  # those that carry its meaning
    terms: list[int]  # each once: what a long text repeats is mostly its pasted output
    symbols: dict[int, float]  # by term, how surely it names a definition
    pairs: list[int]  # the terms by which a message in it may be found
    frames: list[Frame]
    asks_for: frozenset[str]  # "test" and "docs", whose penalty is then lifted
    title: "Query | None"  # of a long text: an issue's first line, or the error of a trace

    @property
    def gists(self) -> list[str]:
        """The texts whose mean vector stands for the query. A small model reads only the start of a long one."""
        return [gist for gist in (self.title.text, self.text[:_GIST_LENGTH]) if gist] if self.title else [self.text]


def parse(text: str) -> Query:
    frames = traces.frames_in(text)[:_MAX_FRAMES]
    text = text.strip()
    if len(text) > _READ_LENGTH:
        text = f"{text[: _READ_LENGTH // 2]}\n{text[-_READ_LENGTH // 2 :]}"
    tokens = words.tokens(text)
    kind = _kind_of(text, len(tokens) > _LONG_TOKENS, frames)
    is_pasted = kind in ("trace", "issue")
    asks_for = frozenset(role for role, it in _ASKING.items() if kind in ("phrase", "question") and it.search(text))
    meant = _meant(tokens, _FILLER | _ASKING_WORDS if asks_for else () if kind == "symbol" else _FILLER)
    return Query(
        text,
        kind,
        [word for token in meant for word in words.split(token)][:_MAX_TERMS],
        list(dict.fromkeys(term for token in meant for term in terms.of_query_token(token)))[:_MAX_TERMS],
        _symbols(text, kind == "symbol"),
        [] if kind == "symbol" else messages.of_query(text, _PLACEHOLDER_WORDS),
        frames,
        asks_for,
        parse(_title(text, kind)) if is_pasted else None,
    )


def name_parts(name: str) -> list[str]:
    """`Cart.total`, `Cart::total` and `Cart#total` all give Cart and total. `Cart.#seal` gives Cart and #seal."""
    return [part for part in _SEPARATOR.split(name) if part]


def _kind_of(text: str, is_long: bool, frames: list[Frame]) -> Kind:
    if frames and not _has_prose(text, is_long):
        return "trace"
    if is_long:
        return "issue"
    if _NAME.fullmatch(text.rstrip("()")):
        return "symbol"
    return "message" if _MESSAGE.search(text) else "question" if _QUESTION.match(text) else "phrase"


def _has_prose(text: str, is_long: bool) -> bool:
    """Whether someone wrote around the trace. A program's own output has sentences too: those of its message."""
    if traces.opens(text):
        return sum(map(bool, map(_PLAIN_WORDS.match, text.splitlines()))) > _MESSAGE_LINES
    allowed = 0 if is_long else _PROSE_LINES_OF_A_TRACE
    return sum(map(bool, map(_SENTENCE.match, text.splitlines()))) > allowed


def _title(text: str, kind: Kind) -> str:
    """Returns a long text's title, cut down to words so that it does not count as a long text itself."""
    lines = text.splitlines()
    line = next(filter(_MESSAGE.search, reversed(lines)), lines[0]) if kind == "trace" else lines[0]
    return " ".join(words.tokens(line)[:_LONG_TOKENS])


def _meant(tokens: list[str], filler: Container[str]) -> list[str]:
    return list(dict.fromkeys([token for token in tokens if token.lower() not in filler] or tokens))[:_MAX_TERMS]


def _symbols(text: str, is_symbol: bool) -> dict[int, float]:
    symbols: dict[int, float] = {}
    for match in _NAME.finditer(text):
        *containers, name = name_parts(match[0] if is_symbol else match[0].rstrip("?!"))
        is_called = text.startswith(("(", "`"), match.end())
        if is_symbol or containers or is_called or _LOOKS_LIKE_CODE.search(name):
            symbols[terms.symbol(name)] = 1.0
            if containers:
                symbols[terms.symbol(f"{containers[-1]}.{name}")] = 1.0
        elif name[0].isupper() and match.start() and name.lower() not in _FILLER:
            symbols.setdefault(terms.symbol(name), 0.5)
        if len(symbols) >= _MAX_SYMBOLS:
            break
    return symbols
