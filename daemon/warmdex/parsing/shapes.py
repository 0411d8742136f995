"""In a parser worker: a digest of a piece of code that its comments and its layout do not change."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from tree_sitter import Node
from xxhash import xxh3_128_digest

from warmdex.languages import registry, syntax
from warmdex.languages.language import Language
from warmdex.parsing.pool import Piece, ShapesRequest

# White space inside these is content.
_TEXT = re.compile(r"string|heredoc|text_block|sigil|nowdoc|char|regex|quoted")
_CLOSERS = (")", "]", "}")


def answer(request: ShapesRequest) -> list[bytes]:
    """Where there is no tree for the whole file, as in a template, all of a piece's text counts."""
    source, name = request.text, registry.refine(request.language, request.text)
    language = registry.LANGUAGES.get(name)
    has_tree = language is not None and not language.embeds and not language.has("scanner")
    try:
        root = syntax.parse(source, name).root_node if has_tree else None
    except syntax.TooComplexError:
        root = None
    if root is None or language is None:
        return [xxh3_128_digest(source[piece.start : piece.end]) for piece in request.pieces]
    return [xxh3_128_digest(b"\0".join(_parts(root, source, language, piece))) for piece in request.pieces]


def _parts(root: Node, source: bytes, language: Language, piece: Piece) -> Iterator[bytes]:
    """The tokens in order, with marks where each node starts and ends, since indentation may be what nests them."""
    hole_starts = [start for start, _ in piece.holes]
    pending: list[Node | bytes] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, bytes):
            yield node
            continue
        start, end = node.byte_range
        hole = bisect_right(hole_starts, start) - 1
        if end <= piece.start or start >= piece.end or (hole >= 0 and end <= piece.holes[hole][1]):
            continue
        if node.type.endswith("comment"):
            if language.directive and language.directive.match(source, start):
                yield source[start:end]
        elif _TEXT.search(node.type) and node.is_named:
            yield source[start:end]
        elif not node.child_count:
            yield source[start:end].strip()
        elif start < piece.start or end > piece.end:
            pending += reversed(node.children)
        else:
            yield node.type.encode()
            pending += [b")", *reversed(list(_inside(node, source)))]


def _inside(node: Node, source: bytes) -> Iterator[Node | bytes]:
    """A node's children and any text between them, without the trailing comma that a formatter adds."""
    children, position = node.children, node.start_byte
    code = [child for child in children if not child.is_extra]
    is_closed_list = len(code) > 2 and code[-1].type in _CLOSERS and "subscript" not in node.type
    trailing = code[-2] if is_closed_list and code[-2].type == "," and code[-3].is_named else None
    for child in children:
        yield from source[position : child.start_byte].split()
        position = child.end_byte
        if child != trailing:
            yield child
    yield from source[position : node.end_byte].split()
