"""A language server as the oracle of `references.py`.

It samples the types, functions, methods and fields among the server's own document symbols, outside the tests. Left out
on both sides are declarations and overrides, files and `#if` branches that the server does not compile, and comments.
So are words such as Rust's `Self`, which some servers list as references to what they stand for.

The server's replies are kept as they come, and it is started only for a question that is new. They are not checked
against the tree: delete the cache when that changes.
"""

import json
import re
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlparse

from language_servers import Client
from reference_oracles import Oracle, Subject
from tree_sitter_language_pack import get_parser

# The protocol's kinds of symbol. rust-analyzer calls a type alias a type parameter.
_TYPES = {"class": 5, "enum": 10, "interface": 11, "struct": 23, "type parameter": 26}
_FUNCTIONS = {"method": 6, "constructor": 9, "function": 12}
_VARIABLES = {*{"variable": 13, "constant": 14}.values()}
_SAMPLED = {*_TYPES.values(), *_FUNCTIONS.values(), *{"property": 7, "field": 8}.values()}
_SPECIAL = re.compile(r"__\w+__")  # Python calls these without spelling their names
_NOT_SOURCE = re.compile(
    r"(^|/)(\w*Test|tests?|testdata|docs?|examples?|bench(es|marks?)|fuzz|third_party|vendor)/|(^|/|_)tests?\.\w+$"
)


class ServerOracle(Oracle):
    tells_overloads_apart = True
    is_timed = False

    def __init__(self, server, root, cache_file, *, excluded=(), may_start=True):
        self._server, self._root, self._may_start = server, root, may_start
        self._client, self._cache_file = None, cache_file
        kept = cache_file.read_text().splitlines() if cache_file.exists() else []
        self._replies = dict(map(json.loads, kept))
        self._lines = cache(lambda path: (root / path).read_text(errors="replace").split("\n"))
        self._syntax = cache(self._parse)
        self._declared = cache(lambda path: {(it.line, it.name) for it, _ in self._symbols(path)})
        self._type_lines = cache(self._lines_of_types)
        found = sorted(str(it.relative_to(root)) for it in root.rglob("*") if it.suffix in server.languages)
        compiled = self._kept("files", lambda: server.compiled(root, found))
        self._paths = [path for path in compiled if not any(fnmatch(path, pattern) for pattern in excluded)]

    def definitions(self):
        # The tests' symbols are read too, while the server is up: they tell a declaration from a use.
        symbols = [it for path in self._paths for it, is_sampled in self._symbols(path) if is_sampled]
        return [it for it in symbols if not _NOT_SOURCE.search(it.path)]

    def references(self, subject):
        position = {"line": subject.line - 1, "character": subject.column}
        reply = self._ask("references", subject.path, position=position, context={"includeDeclaration": False})
        if reply is None:
            return None
        uses = set()
        for location in reply:
            path, start = self._path(location["uri"]), location["range"]["start"]
            place = (path, start["line"] + 1)
            if self.compares(subject, place) and not self._is_comment_or_pronoun(path, start):
                uses.add(place)
        return sorted(uses)

    def compares(self, subject, place):
        path, line = place
        if path not in self._paths or (line, subject.name) in self._declared(path):
            return False
        if line in self._type_lines(path) and not re.search(rf"\b{subject.name}\b", self._lines(path)[line - 1]):
            return False  # the declaration of a type that implements the subject without naming it
        inactive = self._replies.get(self._key(f"inactive {path}"), [])
        return not any(it["start"]["line"] < line <= it["end"]["line"] + 1 for it in inactive)

    def confirms(self, subject, place):
        wanted = {(subject.path, subject.line)}
        # From a prototype, this leads to the definition. From a definition, it leads back.
        wanted.update(self._targets(subject.path, subject.line, subject.column))
        return not wanted.isdisjoint(self._meanings(subject, place) - {None})

    def understands(self, subject, place):
        return self._meanings(subject, place) != set()

    def denies(self, subject, place):
        return bool(self._meanings(subject, place) - {None}) and not self.confirms(subject, place)

    def close(self):
        if self._client:
            self._client.close()

    def _meanings(self, subject, place):
        """Where the subject's name on this line leads. `None` is among them if that is not known."""
        text = self._lines(place[0])[place[1] - 1]
        columns = [_units(text[: word.start()]) for word in re.finditer(rf"\b{subject.name}\b", text)]
        return {target for column in columns for target in self._targets(*place, column)} if columns else {None}

    def _targets(self, path, line, column):
        position = {"line": line - 1, "character": column}
        if not self._may_start and self._key(_question("definition", path, position=position)) not in self._replies:
            return [None]
        reply = self._ask("definition", path, position=position) or []
        locations = [reply] if isinstance(reply, dict) else reply
        return [(self._path(it["uri"]), it["range"]["start"]["line"] + 1) for it in locations]

    def _lines_of_types(self, path):
        symbols = self._ask("documentSymbol", path) or []
        return {it["selectionRange"]["start"]["line"] + 1 for it in symbols if it["kind"] in _TYPES.values()}

    def _symbols(self, path):
        """Each named symbol of a file, and whether it may be sampled."""
        kinds = _SAMPLED | _VARIABLES if self._server.samples_variables else _SAMPLED
        pending = [(it, True) for it in self._ask("documentSymbol", path) or []]
        while pending:
            symbol, is_exposed = pending.pop()
            exposes = is_exposed and symbol["kind"] not in _FUNCTIONS.values() and symbol["name"] != "tests"
            pending += [(child, exposes) for child in symbol.get("children") or []]
            start, end = symbol["selectionRange"]["start"], symbol["selectionRange"]["end"]
            name = _cut(self._lines(path)[start["line"]], start["character"], end["character"])
            # Not so for an operator, or for what a macro defines.
            if name.isidentifier() and name in symbol["name"] and not self._server.is_use(symbol):
                is_sampled = is_exposed and symbol["kind"] in kinds and not _SPECIAL.fullmatch(name)
                yield Subject(path, name, start["line"] + 1, start["character"]), is_sampled

    def _is_comment_or_pronoun(self, path, position):
        before = _cut(self._lines(path)[position["line"]], 0, position["character"])
        point = (position["line"], len(before.encode()))
        node = self._syntax(path).root_node.descendant_for_point_range(point, (point[0], point[1] + 1))
        return "comment" in node.type or node.text.decode(errors="replace") in self._server.pronouns

    def _parse(self, path):
        return get_parser(self._server.languages[Path(path).suffix]).parse("\n".join(self._lines(path)).encode())

    def _path(self, uri):
        return unquote(urlparse(uri).path).removeprefix(f"{self._root}/")

    def _ask(self, method, path, **parameters):
        reply = self._kept(
            _question(method, path, **parameters), lambda: self._started().ask(method, path, **parameters)
        )
        while self._client and self._client.inactive:
            uri, regions = self._client.inactive.popitem()
            self._kept(f"inactive {self._path(uri)}", regions.copy)
        return reply

    def _started(self):
        if not self._may_start:
            raise SystemExit("The cache lacks an answer that only the server has.")
        self._client = self._client or Client(self._server, self._root, self._paths[0])
        return self._client

    def _kept(self, question, answer):
        key = self._key(question)
        if key not in self._replies:
            self._replies[key] = answer()
            with self._cache_file.open("a") as file:
                print(json.dumps([key, self._replies[key]]), file=file)
        return self._replies[key]

    def _key(self, question):
        return f"{self._server.command[0]} {self._root} {question}"


def _question(method, path, **parameters):
    return f"{method} {path} {json.dumps(parameters)}"


def _units(text):
    """The protocol counts columns in units of UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def _cut(text, start, end):
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le", errors="replace")
