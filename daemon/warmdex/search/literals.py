"""Finds the code that has a short query letter for letter: a message, a header, a flag or a key."""

import re

import numpy as np

from warmdex.index.arrays import Array
from warmdex.index.snapshot import Snapshot
from warmdex.languages import views
from warmdex.search.grep.prefilter import may_hold
from warmdex.search.lexical import Lexical
from warmdex.search.query import Query
from warmdex.search.routes import Reader
from warmdex.search.scores import Scores, Tally
from warmdex.text import terms
from warmdex.workspace.roles import Role

# How a row has the text
_WHOLE_STRING = 1.0
_IN_STRING = 0.8
_FILLED_IN = 0.6  # a message of its own, but for the placeholders
_ELSEWHERE = 0.5  # in a comment, say; this counts only for a text in quotes
_TEST_OR_DOCS = 0.4  # a factor

_SURE_MESSAGE = 0.55  # all of a literal of four words reaches this
_MAX_ROWS = 400
_MAX_FILES = 12  # each has to be read
_QUOTED = re.compile(r"""(["'])(.+)\1""")
_QUOTED_PART = re.compile(r"""(?<!\S)(["'])(?![^\W_]+\1)(\S.*?)\1(?!\w)""")  # one plain word is rather a value
_LABEL = re.compile(r"^(?:[\w.]*(?:Error|Exception|Warning)|(?i:error|fatal|panic|warning))(?:\[\w+\])?: ")
_KEY = re.compile(r"(?=.*[\W_])\S+")
_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\]){0,400}+)\1""")


def scores(snapshot: Snapshot, query: Query, lexical: Lexical, message: Scores, allowed: Array, read: Reader) -> Scores:
    """Scores rows from 0 to 1. Words without quotes may be meant loosely, so only a string of the code counts."""
    quoted = _QUOTED.fullmatch(query.text) or _QUOTED_PART.search(query.text)
    text = quoted[2] if quoted else _LABEL.sub("", query.text)
    is_key = _KEY.fullmatch(text) and not (query.kind == "symbol" and len(lexical.defines.rows))
    is_marked = quoted or is_key or text != query.text
    # For a plain phrase, only a message that is like it is worth reading a file for.
    suspects = _holding(snapshot, text, lexical) if is_marked else message
    if not len(suspects.rows) and not len(message.rows):
        return suspects

    def weighted(part: Scores) -> Scores:
        roles = snapshot.roles[snapshot.document_of[part.rows]]
        factor = 1 if query.asks_for else _TEST_OR_DOCS if quoted else 0
        values = part.values * np.where((roles == Role.TEST) | (roles == Role.DOCS), factor, 1) * allowed[part.rows]
        return Scores(part.rows, values).where(values > 0)

    exact = _read(snapshot, weighted(suspects).best(snapshot, _MAX_ROWS), text, read)
    exact = weighted(exact if quoted else exact.where(exact.values > _ELSEWHERE))
    if len(exact.rows):
        return exact
    return weighted(Scores(message.rows, _FILLED_IN * message.values).where(message.values >= _SURE_MESSAGE))


def _holding(snapshot: Snapshot, text: str, lexical: Lexical) -> Scores:
    """The rows that have all the words of the text, in the files that may have it."""
    wanted = list(terms.of_text(text))
    matches = snapshot.find(wanted)
    counts = Tally(matches.row, np.ones(len(matches.row))).summed()
    rows = counts.rows[counts.values == len(wanted)]
    rows = rows[may_hold(snapshot, text)[snapshot.document_of[rows]]]
    return Scores(rows, 1 + lexical.words.at(rows))


def _read(snapshot: Snapshot, rows: Array, text: str, read: Reader) -> Scores:
    """Looks for the text in these rows, as far as they are in the first few files."""
    documents = snapshot.document_of[rows]
    found = {}
    pattern = re.compile(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])")
    for number in list(dict.fromkeys(documents.tolist()))[:_MAX_FILES]:
        document = snapshot.document(number)
        path = snapshot.path_of(document)
        whole = views.text_of(path, read(path, document) or b"")
        if text not in whole:
            continue
        lines, own = whole.split("\n"), rows[documents == number]
        for row, (start, end) in zip(own.tolist(), snapshot.chunks(own)[["start", "end"]].tolist(), strict=True):
            if fits := [_fit(line, text) for line in lines[start - 1 : end] if text in line and pattern.search(line)]:
                found[row] = max(fits)
    ordered = sorted(found)
    return Scores(np.array(ordered, np.int64), np.array([found[row] for row in ordered], np.float64))


def _fit(line: str, text: str) -> float:
    if any(f"{quote}{text}{quote}" in line for quote in "\"'`"):
        return _WHOLE_STRING
    return _IN_STRING if any(text in string[2] for string in _STRING.finditer(line)) else _ELSEWHERE
