"""What `isinstance` shows about a name or an attribute, until that is assigned to."""

from collections.abc import Iterator

from tree_sitter import Node

from warmdex.languages.nodes import parts
from warmdex.languages.python.facts.annotations import annotated
from warmdex.languages.python.facts.walk import Walk
from warmdex.model.expressions import Alternatives, Expression, dotted, head_of

_MAX_NARROWED = 16


def assume(walk: Walk, condition: Node | None, *, is_true: bool) -> None:
    """Narrows for the rest of the enclosing `Assumption`."""
    frame = walk.frame
    if not condition or walk.facts.source.find(b"isinstance(", *condition.byte_range) < 0:
        return
    if len(frame.narrowed) < _MAX_NARROWED and (shown := dict(_shown(walk, condition, is_true))):
        frame.narrowed = frame.narrowed | shown


class Assumption:
    """Narrows inside a `with`. Every block enters one, and a class is quicker at that than a generator."""

    def __init__(self, walk: Walk, condition: Node | None, *, is_true: bool = True) -> None:
        self._frame, self._outer = walk.frame, walk.frame.narrowed
        assume(walk, condition, is_true=is_true)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if (inner := self._frame.narrowed) is not self._outer:
            self._frame.narrowed = {subject: values for subject, values in self._outer.items() if subject in inner}


def forget(walk: Walk, target: Node) -> None:
    """Undoes the narrowing of what is assigned to, and of its attributes."""
    frame = walk.frame
    if frame.narrowed and (subject := _subject(walk, target)):
        frame.narrowed = {it: values for it, values in frame.narrowed.items() if subject not in (it, head_of(it))}


def _shown(walk: Walk, condition: Node, is_true: bool) -> Iterator[tuple[Expression, Alternatives]]:
    node_type, field = condition.type, condition.child_by_field_name
    if node_type in ("not_operator", "parenthesized_expression"):
        for inner in parts(condition):
            yield from _shown(walk, inner, is_true != (node_type == "not_operator"))
    elif node_type == "boolean_operator":
        if (operator := field("operator")) and operator.type == ("and" if is_true else "or"):
            for inner in parts(condition):
                yield from _shown(walk, inner, is_true)
    elif node_type == "call" and is_true and walk.facts.source.startswith(b"isinstance(", condition.start_byte):
        given = parts(field("arguments"))
        if len(given) == 2 and (subject := _subject(walk, given[0])):
            yield subject, annotated(walk, given[1])


def _subject(walk: Walk, node: Node) -> Expression | None:
    names = walk.facts.text(node).split(".")
    return dotted(names) if all(map(str.isidentifier, names)) else None
