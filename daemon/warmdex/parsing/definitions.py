"""Finds the definitions in source code, with one engine for all languages.

What differs between languages is in `languages`, which also explains the captures. Sources are UTF-8 with LF endings.
Nothing here recurses, and a file with syntax errors still yields what can be recovered.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, cast, get_args

from tree_sitter import Node, Point

from warmdex.languages import queries
from warmdex.languages.language import Language
from warmdex.languages.regions import code_in
from warmdex.languages.registry import LANGUAGES
from warmdex.languages.syntax import TooComplexError, blanked, faults_in, parse, parse_spans
from warmdex.model.outline import Definition, Kind
from warmdex.model.span import Span
from warmdex.parsing.content import CLASS_KINDS
from warmdex.parsing.extents import Extents
from warmdex.parsing.mending import mend

# A query's time grows with the square of a run of bare tokens in an error.
_MAX_LOOSE_TOKENS = 5_000
# Embedded code is parsed once more at each level. In all, it may come to so many times the file's size, or the minimum.
_EMBEDDING_PASSES = 8
_MIN_EMBEDDED_BYTES = 100_000

_KINDS = frozenset(get_args(Kind))
_ROLES = _KINDS | {"scope", "local"}
_TYPES = CLASS_KINDS | {"scope"}
_VALUES = frozenset({"variable", "constant"})
_HOLDS_VALUES = _TYPES | {"module"}
_HOLDS_FIELDS = _TYPES | {"field"}

_PATH_TOKEN = re.compile(r"(\boperator\b(?!\.)(?:\s*\(\)|[^(]*))(?s:.*)|(->|[<>\[\]()]|~?[\w$#]+[?!]?)")


@dataclass(slots=True)
class _Match:
    """A definition, scope or local block as the query found it. Its range starts as the node's and grows to a span."""

    start: int
    end: int
    role: str
    node: Node
    pattern: int
    name: Node | None
    is_path: bool
    container: Node | None
    is_promoted: bool


class Parsed(NamedTuple):
    """An outline, with the tree that it was found in."""

    outline: list[Definition]
    root: Node
    source: bytes  # as the parser saw it: misleading macros and faulty lines are blanked
    unmended: bytes  # the same, but with the faulty lines
    implicit: list[Definition]  # the members that the outline leaves out: see `Definition.is_implicit`


def find_definitions(source: bytes, language: str) -> list[Definition]:
    """The outline of `source`, whose language must be one of `LANGUAGES`. May raise `UnparsableError`."""
    if scanner := LANGUAGES[language].load("scanner"):
        return list(scanner.definitions(source))
    return parse_definitions(source, language).outline


def parse_definitions(source: bytes, language: str) -> Parsed:
    """Like `find_definitions`, for a caller that also needs the tree."""
    language, source, *_ = code_in(source, language)
    traits = LANGUAGES[language]
    misleading = traits.misleading(source) if traits.misleading else []
    source = blanked(source, misleading)
    root = parse(source, language).root_node
    faults = list(faults_in(root))
    if any(fault.child_count > _MAX_LOOSE_TOKENS * (1 + fault.named_child_count) for fault in faults):
        raise TooComplexError("it has thousands of unclosed brackets")
    outline, implicit = _Finder(source, traits, misleading).find(root)
    if any(map(_may_swallow_definitions, faults)) and (mended := mend(source, language)) != source:
        mended_root = parse(mended, language).root_node
        if not mended_root.has_error:
            second, second_implicit = _Finder(mended, traits, misleading).find(mended_root)
            if _improves(second, outline):
                return Parsed(second, mended_root, mended, source, second_implicit)
    return Parsed(outline, root, source, source, implicit)


class _Finder:
    """The work on one file."""

    def __init__(self, source: bytes, language: Language, misleading: list[Span]) -> None:
        self._source = source
        self._language = language
        self._extents = Extents(source, language, misleading)
        self._implicit: list[tuple[Node, Node]] = []  # each name, with the node that declares it

    def find(self, root: Node) -> tuple[list[Definition], list[Definition]]:
        """The outline, and the implicit members."""
        outline = self._outline(self._match(root))
        return outline, self._implicit_members(outline) if self._implicit else []

    def _match(self, root: Node) -> list[_Match]:
        nameless: list[_Match] = []
        named: dict[int, _Match] = {}
        for pattern, captures in self._run_query(root):
            if "comment" in captures:
                self._extents.add_comment(captures["comment"][0])
            elif "attribute" in captures:
                self._extents.add_attribute(captures["attribute"][0])
            elif "continuation" in captures:
                self._extents.add_continuation(captures["continuation"][0])
            elif "implicit" in captures:
                self._implicit.append((captures["name"][0], captures["implicit"][0]))
            else:
                match = self._read(pattern, captures)
                if match.name is None:
                    nameless.append(match)
                elif not match.name.is_missing:
                    position = match.name.start_byte
                    if position not in named or pattern < named[position].pattern:
                        named[position] = match
        matches = [match for _, match in sorted(named.items()) if match.role != "ignore"] + nameless
        matches = list(_without_local_values(matches))
        for match in matches:
            if match.role != "local":
                match.start, match.end = self._extents.of(match.node)
        _join_chains(matches)
        return matches

    def _outline(self, matches: list[_Match]) -> list[Definition]:
        source = self._source
        outline: list[Definition] = []
        # For each match that is still open: itself, and the container and parent of what it holds.
        around: list[tuple[_Match, str, int]] = []
        start_line, counted = 1, 0
        for match in sorted(matches, key=_outer_first):
            start, end, role = match.start, match.end, match.role
            while around and around[-1][0].end < end:
                around.pop()
            # One declaration may define several names, as in `a = b = 1`. They are siblings.
            is_twin = role in _KINDS and bool(around) and (around[-1][0].start, around[-1][0].end) == (start, end)
            depth = len(around) - is_twin
            outer, container, parent = around[depth - 1] if depth else (None, "", -1)
            if match.is_promoted and depth > 1:
                outer, container, _ = around[depth - 2]
            outer_role = outer.role if outer else "module"
            if role != "test" and parent >= 0 and outline[parent].kind == "test":  # a title names no container
                container = _dotted(*container.removeprefix(outline[parent].qualified_name).split("."))
            *owners, name = self._path(match)
            if owners:
                container = _dotted(container, *owners)
            if role not in _KINDS:
                around.append((match, _dotted(container, name), parent))
                continue
            if (
                not name
                or (name == "_" and role != "function")
                or (role == "field" and outer_role not in _HOLDS_FIELDS)
            ):
                continue
            if is_twin and outline and (outline[-1].name, outline[-1].start_byte) == (name, start):
                continue
            if not is_twin:
                around.append((match, f"{container}.{name}" if container else name, len(outline)))
            start_line += source.count(b"\n", counted, start)
            counted = start
            name_end = match.name.end_byte if match.name else start
            outline.append(
                Definition(
                    name=name,
                    kind=self._kind(role, outer_role, name),
                    container=container,
                    parent=parent,
                    comment_line=start_line - source.count(b"\n", self._extents.comments_start(start), start),
                    start_line=start_line,
                    name_line=start_line + source.count(b"\n", start, name_end),
                    end_line=start_line + source.count(b"\n", start, end),
                    start_byte=start,
                    end_byte=end,
                    name_byte=self._name_start(match, name),
                )
            )
        return outline

    def _implicit_members(self, outline: list[Definition]) -> list[Definition]:
        """The first declaration of each member that its class does not define otherwise."""
        starts, found = [it.start_byte for it in outline], []
        known = {(it.parent, it.name) for it in outline}
        for name_node, node in sorted(self._implicit, key=lambda it: it[0].start_byte):
            name, owner = self._text(name_node), bisect_right(starts, node.start_byte) - 1
            while owner >= 0 and (outline[owner].end_byte < node.end_byte or outline[owner].kind not in CLASS_KINDS):
                owner = outline[owner].parent
            if owner < 0 or not name or (owner, name) in known:
                continue
            known.add((owner, name))
            line = node.start_point[0] + 1
            found.append(
                Definition(
                    name=name,
                    kind="field",
                    container=outline[owner].qualified_name,
                    parent=owner,
                    comment_line=line,
                    start_line=line,
                    name_line=name_node.start_point[0] + 1,
                    end_line=node.end_point[0] + 1,
                    start_byte=node.start_byte,
                    end_byte=node.end_byte,
                    name_byte=name_node.start_byte,
                    is_implicit=True,
                )
            )
        return found

    def _run_query(self, root: Node) -> Iterator[queries.Match]:
        query = queries.load(self._language.name, self._language.queries)
        budget = max(_EMBEDDING_PASSES * len(self._source), _MIN_EMBEDDED_BYTES)
        pending = [root]
        while pending:
            for pattern, captures in queries.matches(query, pending.pop()):
                if "embedded" not in captures:
                    yield pattern, captures
                else:
                    start, end = captures["embedded"][0].byte_range
                    budget -= end - start
                    if budget < 0:
                        raise TooComplexError("its macros are nested too deeply")
                    embedded = self._parse_part(start + 1, max(start + 1, end - 1))
                    if not embedded.has_error:
                        pending.append(embedded)

    def _parse_part(self, start: int, end: int) -> Node:
        # Lines are counted from bytes here, so the points need not be true.
        return parse_spans(self._source, self._language.name, [(start, end, Point(0, 0), Point(end, 0))])

    def _read(self, pattern: int, captures: dict[str, list[Node]]) -> _Match:
        role = "ignore"
        for capture in captures:
            if capture in _ROLES:
                role = capture
        node = captures[role][0]
        names = captures.get("name") or captures.get("path") or captures.get("ignore")
        name = names[0] if names else None
        inside = self._language.name_inside
        while inside and name is not None and name.type in inside and name.named_child_count:
            name = name.child_by_field_name(inside[name.type]) or name.named_child(name.named_child_count - 1)
        container = captures["container"][0] if "container" in captures else None
        is_path, is_promoted = "path" in captures, "promoted" in captures
        return _Match(node.start_byte, node.end_byte, role, node, pattern, name, is_path, container, is_promoted)

    def _kind(self, role: str, outer_role: str, name: str) -> Kind:
        if outer_role in _TYPES:
            if role == "function":
                return "method"
            if role in _VALUES:
                return "field"
        elif role == "variable" and self._language.capitals_are_constant and name.isupper() and len(name) > 1:
            return "constant"
        return cast(Kind, role)

    def _path(self, match: _Match) -> list[str]:
        """The containers that the match names itself, then its name."""
        if match.name is None:
            return [""]
        text = self._text(match.name)
        if match.role == "test":
            path = [" ".join(text.strip("'\"`").split())]
        elif match.is_path:
            path = [part for part in _split_path(text) if part not in self._language.path_noise] or [""]
        else:
            path = [" ".join(text.strip(self._language.name_quotes).split())]
        return _split_path(self._text(match.container)) + path if match.container else path

    def _name_start(self, match: _Match, name: str) -> int:
        """Where the name itself stands in the captured node, which may hold a whole path. -1 if it does not."""
        start, end = match.name.byte_range if match.name else (0, 0)
        return self._source.rfind(name.encode(), start, end)

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _may_swallow_definitions(fault: Node) -> bool:
    """Whether a fault may hide definitions. One on a single line, or a missing semicolon, does not."""
    if fault.is_missing:
        return fault.type != ";"
    return fault.end_point[0] > fault.start_point[0] or any(child.type == "{" for child in fault.children)


def _improves(mended: list[Definition], original: list[Definition]) -> bool:
    """Whether mending gave a better outline. Values do not count, as a derailed parser lists local ones."""
    after, before = (
        [found.qualified_name for found in outline if found.kind not in ("constant", "variable", "field")]
        for outline in (mended, original)
    )
    return len(after) > len(before) or (len(after) == len(before) and (after != before or len(mended) != len(original)))


def _outer_first(match: _Match) -> tuple[int, int]:
    return match.start, -match.end


def _join_chains(matches: list[_Match]) -> None:
    """Gives each target of `a.x = a.y = value` the span of the first, so that they are siblings."""
    for outer, inner in pairwise(matches):
        if inner.node.type == outer.node.type and outer.node.child_by_field_name("right") == inner.node:
            inner.start, inner.end = outer.start, outer.end


def _without_local_values(matches: list[_Match]) -> Iterator[_Match]:
    """Drops the local variables. They are most of the matches, so this comes before any other work."""
    around: list[_Match] = []
    for match in sorted(matches, key=_outer_first):
        while around and around[-1].end < match.end:
            around.pop()
        if match.role not in _VALUES:
            around.append(match)
        elif around and around[-1].role not in _HOLDS_VALUES:
            continue
        yield match


def _split_path(text: str) -> list[str]:
    """The names in a path, whatever separates them, without type arguments: `A<T>::b` has `A` and `b`."""
    if text.isidentifier():
        return [text]
    names = []
    depth = 0
    for operator, token in _PATH_TOKEN.findall(text):
        if operator:
            names.append(" ".join(operator.split()))
        elif token in "<[(":
            depth += 1
        elif token in ">])":
            depth -= 1
        elif not depth and token != "->":
            names.append(token)
    return names


def _dotted(*names: str) -> str:
    return ".".join(filter(None, names))
