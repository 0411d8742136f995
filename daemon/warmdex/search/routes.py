"""Finds the handler of a route such as `POST /owners/new`: under an annotation, or named where it is registered."""

import re
from collections.abc import Callable, Iterator
from posixpath import dirname
from typing import NamedTuple

import numpy as np

from warmdex.index.arrays import Array
from warmdex.index.segment import Document
from warmdex.index.snapshot import Snapshot
from warmdex.languages import views
from warmdex.parsing.content import CALLABLE_KINDS, CLASS_KINDS
from warmdex.search.query import Query
from warmdex.search.scores import Scores
from warmdex.text import encoding, routes, terms, words
from warmdex.workspace.roles import Role

Reader = Callable[[str, Document], bytes | None]

# What a row is to the route
_HANDLER = 1.0
_REGISTRATION = 0.6
_MENTION = 0.1
# Factors, for a route that fits less well
_OTHER_METHOD = 0.7
_UNDER_PREFIX = 0.8
_IN_TEST = 0.1

_MAX_ROWS = 40  # each costs the reading of a file
_MAX_NAMESAKES = 3
_CONTEXT = 300  # characters on either side of a literal
_METHODS = "get|post|put|patch|delete|head|options"
_ASKED = re.compile(rf"""(?:\b({_METHODS})\s+|(?<!\S))["'`]?(/[\w{{<:*][^\s"'`?#,]*)""", re.IGNORECASE)
_ASKED_ALONE = re.compile(rf"""(?:({_METHODS})\s+)?["'`]?([\w-]+/[^\s"'`?#.]*)["'`]?""", re.IGNORECASE)
_METHOD = re.compile(rf"(?<![a-z])(?:{_METHODS})(?![a-z])", re.IGNORECASE)
_ANNOTATION = re.compile(r"(?:^|\n)[ \t]*(?:@|#?\[)[\w.:\\]+\s*\((?:[^()]|\([^()]*\))*$")
_REGISTERING = re.compile(
    rf"(?:{_METHODS}|all|any|use|map|match|route|path|url|handle|func|rule|live|mount)\s*[(:]?\s*r?$", re.IGNORECASE
)
_INLINE_HANDLER = re.compile(r"\s*\)?\s*(?:\{|do\b)|[^\n]*(?:\bfunc(?:tion)?\b|\blambda\b|\)\s*[-=]>|\w\s*->|\|)")
_OPTION = re.compile(r"\b(?:name|as|methods|endpoint)\s*[=:]\s*(?:\[[^\]]*\]|[^,)]*)|\.as_view\b|::class\b")
_NAME = re.compile(r"[^\W\d]\w*")


class _Asked(NamedTuple):
    method: str
    parts: list[str]


def scores(snapshot: Snapshot, query: Query, read: Reader) -> Scores:
    """Scores the rows that handle, register or mention the route in a short query."""
    found: dict[int, float] = {}
    if "/" in query.text and (match := _ASKED.search(query.text) or _ASKED_ALONE.fullmatch(query.text)):
        asked = _Asked((match[1] or "").lower(), routes.segments(match[2]))
        for row, parts, fit in _rows(snapshot, asked.parts):
            for meant, score in _meant_by(snapshot, row, _Asked(asked.method, parts), read):
                found[meant] = max(found.get(meant, 0), score * fit)
    rows = sorted(found)
    return Scores(np.array(rows, np.int64), np.array([found[row] for row in rows], np.float64))


def is_registered(found: Scores) -> bool:
    """Whether these scores are those of a route, rather than of some other string with a slash."""
    return bool((found.values > _MENTION).any())


def _rows(snapshot: Snapshot, parts: list[str]) -> list[tuple[int, list[str], float]]:
    """The rows with the whole path as a literal, or with its end where their file has its start, as a class may."""
    found = []
    for split in range(len(parts)):
        rows = snapshot.find([routes.term(parts[split:])]).row
        if split:
            prefixed = snapshot.document_of[snapshot.find([routes.term(parts[:split])]).row]
            rows = rows[np.isin(snapshot.document_of[rows], prefixed)]
        is_aside = snapshot.roles[snapshot.document_of[rows]] != Role.SOURCE
        for row in rows[np.lexsort((snapshot.positions(rows), is_aside))][:_MAX_ROWS].tolist():
            fit = _IN_TEST if snapshot.roles[snapshot.document_of[row]] == Role.TEST else 1
            found.append((row, parts[split:], fit * (_UNDER_PREFIX if split else 1)))
    return sorted(found, key=lambda it: -it[2])[:_MAX_ROWS]


def _meant_by(snapshot: Snapshot, row: int, asked: _Asked, read: Reader) -> Iterator[tuple[int, float]]:
    """Scores a row that has the literal, and the handlers that it names."""
    document = snapshot.document(int(snapshot.document_of[row]))
    path, chunk = snapshot.path_of(document), snapshot.chunks(np.array([row]))[0]
    lines = encoding.split_lines(views.text_of(path, read(path, document) or b""))
    text = "\n".join(lines[chunk["start"] - 1 : chunk["end"]])
    for literal in routes.LITERAL.finditer(text):
        if routes.segments(literal[1]) != asked.parts:
            continue
        before = text[max(literal.start() - _CONTEXT, 0) : literal.start()]
        after = _rest_of_call(text[literal.end() : literal.end() + _CONTEXT])
        around = words.words(before.rpartition("\n")[2] + " " + after.partition("\n")[0])
        methods = set(filter(_METHOD.fullmatch, around))
        fit = _OTHER_METHOD if asked.method and asked.method not in (methods or {"get"}) else 1
        if _ANNOTATION.search(before):
            yield row, _HANDLER * fit
        elif not _REGISTERING.search(before):
            yield row, _MENTION
        elif _INLINE_HANDLER.match(text, literal.end(), literal.end() + _CONTEXT):
            yield row, _HANDLER * fit
        elif after.lstrip().startswith((",", "=>")):
            yield row, _REGISTRATION * fit
            yield from ((handler, _HANDLER * fit) for handler in _handlers(snapshot, path, after, asked.method))
        else:
            yield row, _MENTION


def _rest_of_call(text: str) -> str:
    """The arguments after a literal. Without brackets, they end with the first line that has no trailing comma."""
    depth = 0
    for position, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0 or (character == "\n" and not depth and not text[:position].rstrip().endswith(",")):
            return text[:position]
    return text


def _handlers(snapshot: Snapshot, path: str, arguments: str, method: str) -> list[int]:
    """The rows of the last definition that a registration names. Middleware comes before it."""
    names = _NAME.findall(_OPTION.sub("", arguments))
    if method in names[:-1]:  # as in `get(list).post(create)`
        later = names[names.index(method) + 1 :]
        names = later[: next((index for index, it in enumerate(later) if index and _METHOD.fullmatch(it)), None)]
    for index in reversed(range(len(names))):
        if ranked := sorted(_definitions(snapshot, names[index], names[index - 1] if index else "", path)):
            best = [row for nearness, row in ranked if nearness == ranked[-1][0]]
            return best if len(best) <= _MAX_NAMESAKES else []
    return []


def _definitions(snapshot: Snapshot, name: str, owner: str, path: str) -> Iterator[tuple[tuple[bool, ...], int]]:
    """The rows that define a function or a class of this name, each with how near it is to what is written."""
    rows: Array = snapshot.find([terms.symbol(name)]).row
    rows = rows[np.argsort(snapshot.positions(rows))][: 10 * _MAX_ROWS]
    owner_words = set(words.words(owner))
    for row, index in zip(rows.tolist(), snapshot.chunks(rows)["definition"].tolist(), strict=True):
        number = int(snapshot.document_of[row])
        document = snapshot.document(number)
        definition, own = document.definition(index) if index >= 0 else None, snapshot.path_of(document)
        if definition and definition.name == name and definition.kind in CALLABLE_KINDS | CLASS_KINDS:
            is_owned = bool(owner) and owner_words <= set(words.words(f"{own} {definition.container}"))
            is_source = bool(snapshot.roles[number] == Role.SOURCE)
            yield (is_owned, own == path, dirname(own) == dirname(path), is_source), row
