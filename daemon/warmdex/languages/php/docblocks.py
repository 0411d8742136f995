"""The tags of a `/** ... */` comment, and the types in them as PHPStan and Psalm write those."""

import re

from tree_sitter import Node

from warmdex.languages.language import words
from warmdex.languages.php.names import Names
from warmdex.languages.php.vocabulary import CONSTANT, FUNCTION, PROPERTY
from warmdex.languages.visitor import Visitor
from warmdex.model.expressions import (
    ANYTHING,
    THIS,
    UNKNOWN,
    Alternatives,
    Expression,
    InstanceOf,
    ManyOf,
    Plain,
    TypeOf,
    TypeVariable,
    Written,
    applied,
    few,
    then,
)
from warmdex.model.facts import Parameter

_WORD = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*"
_TAG = re.compile(rb"(?<![\w@])@(phpstan-|psalm-)?([a-zA-Z-]+)[ \t]+")
_NAME = re.compile(rb"\\?%s(?:[\\-]%s)*" % (_WORD, _WORD))
_VARIABLE = re.compile(rb"[ \t]*&?(?:\.\.\.)?\$(?!this\b)(%s)[ \t]*" % _WORD)
_MEMBER = re.compile(rb"(?:::|->)(\$?)(%s)(?![\w*])" % _WORD)
_CONSTANTS = re.compile(rb"::[\w*]*")
_BOUND = re.compile(rb"[ \t]+(?:of|as)[ \t]+")
_LITERAL = re.compile(rb"""'[^'\n]*'|"[^"\n]*"|-?\d[\d.]*""")
_OR = re.compile(rb"[ \t]*(?:\||&(?![$.]))[ \t]*")
_BEFORE_ITEM = re.compile(rb"""[\s*,]*(?:(?:[\w-]+|'[^'\n]*'|"[^"\n]*")\??:(?!:)\s*)?(?:(?:co|contra)variant )?""")
_AFTER_ITEM = re.compile(rb"[^,<>(){}@]*")
_RETURNS = re.compile(rb"[ \t]*:[ \t]*")

_TYPED_TAGS = words("var param return throws property property-read property-write extends implements use mixin")
_LINK_TAGS = words("see link uses covers coversDefaultClass")
_METHOD_TAGS = words("dataProvider depends")  # PHPUnit's, which name a method of the same class
_ARRAYS = words("array iterable list non-empty-array non-empty-list")
_COLLECTIONS = ("Collection", "Generator", "Iterator", "IteratorAggregate", "Traversable", "Queue", "Stack")
_SCALARS = words("bool boolean double float int integer numeric resource scalar string true")
_NOTHING = words("false never null void")
_VAGUE = words("callable mixed object")


def built_in(name: str) -> Alternatives | None:
    """An instance of the type of this name, if it is no class."""
    name = name.lower()
    if name in _ARRAYS:
        return (ManyOf(UNKNOWN),)
    if name in _SCALARS:
        return (Plain(name),)
    if name in _NOTHING:
        return ()
    if name == "static":
        return (THIS,)
    return ANYTHING if name in _VAGUE or "-" in name else None


class Docblock:
    """Reading one reports its uses, and declares its templates in the current scope."""

    def __init__(self, comment: Node, visitor: Visitor, names: Names) -> None:
        self._comment = comment
        self._visitor = visitor
        self._facts = visitor.facts
        self._names = names
        self._text = self._facts.source[comment.start_byte : comment.end_byte]
        self._at = 0
        self.types: dict[tuple[str, str], Alternatives] = {}  # by the tag and the name of the variable, if it has one
        self.bases: list[Expression] = []  # those that it gives type arguments
        self.templates: list[Expression] = []
        # Templates come first, as other tags use them. A tool's own tag comes last, as it refines the common one.
        for tag in sorted(_TAG.finditer(self._text), key=lambda it: (not _is_template(it), bool(it[1]))):
            self._at, name = tag.end(), tag[2].decode().removeprefix("template-")
            if _is_template(tag):
                self._template()
            elif name in _TYPED_TAGS:
                self._typed(name)
            elif name in _LINK_TAGS or name in _METHOD_TAGS:
                self._link(name)

    def _template(self) -> None:
        if name := self._take(_NAME):
            bounds = self._union() if self._take(_BOUND) else ()
            variable = TypeVariable(self._comment.start_byte + name.start(), tuple(bounds))
            self._names.templates[_decoded(name[0])] = held = self._visitor.hold([variable])
            self.templates.append(held)

    def _typed(self, tag: str) -> None:
        variable = self._take(_VARIABLE)  # some write it before the type
        if variable and tag != "var":
            return
        found = self._union()
        variable = variable or self._take(_VARIABLE)
        if tag in ("extends", "implements", "use"):
            self.bases += found[:1]
        elif found != ANYTHING:
            self.types[tag.partition("-")[0], _decoded(variable[1]) if variable else ""] = found

    def _link(self, tag: str) -> None:
        """Reads `Cart`, `Cart::total()`, `Cart::$lines`, `Cart::LIMIT` or `total()`."""
        name = self._take(_NAME)
        if name is None or self._text.startswith(b":/", self._at):
            return
        text, member = _decoded(name[0]), self._take(_MEMBER)
        is_call, is_qualified = not member and self._text.startswith(b"(", self._at), "\\" in text
        if not member and (tag in _METHOD_TAGS or (is_call and self._names.owner and not is_qualified)):
            self._facts.use(self._comment, "other", THIS, name=text, offset=name.start())
            return
        sense, is_full = FUNCTION if is_call else "", is_qualified and tag not in ("see", "link")  # as PHPUnit reads it
        owner = self._names.refer(self._comment, "other", sense, written=text, offset=name.start(), is_full=is_full)
        if member:
            self._member(owner, member)

    def _member(self, owner: Expression, member: re.Match[bytes]) -> None:
        name = _decoded(member[2])
        senses = (PROPERTY,) if member[1] else ("",) if self._text.startswith(b"(", self._at) else ("", CONSTANT)
        self._facts.use(self._comment, "other", owner, name=name, offset=member.start(2), senses=senses)

    # Types. Each method returns an instance of the one that it reads.

    def _union(self) -> Alternatives:
        found = [*self._array()]
        while self._take(_OR):
            found += self._array()
        return few(found)

    def _array(self) -> Alternatives:
        self._skip(b"?")
        found = self._single()
        while self._skip(b"[]"):
            found = (ManyOf(self._visitor.either(found)),)
        return found

    def _single(self) -> Alternatives:
        if self._skip(b"$this"):
            return (THIS,)
        if self._take(_LITERAL):
            return (Plain("scalar"),)
        if self._skip(b"("):
            found = self._union()
            if self._skip(b")"):
                return found
            self._items(b")")  # a conditional type
            return ANYTHING
        return self._named(name) if (name := self._take(_NAME)) else ANYTHING

    def _named(self, name: re.Match[bytes]) -> Alternatives:
        text = _decoded(name[0])
        if self._text.startswith(b"::", self._at):
            owner = self._class(name)
            if member := self._take(_MEMBER):
                self._member(owner, member)
            else:
                self._take(_CONSTANTS)
            return ANYTHING
        known = built_in(text)
        type_ = self._class(name) if known is None else UNKNOWN
        if self._skip(b"("):
            return (self._callable(),)
        if self._skip(b"{"):
            self._items(b"}")
        arguments = self._items(b">") if self._skip(b"<") else []
        if arguments and text == "class-string":
            return then(arguments[:1], TypeOf)
        items = [ManyOf(arguments[:2][-1])] if arguments else []  # the key's type comes first, if it is given
        if known is not None:
            return items if items and text in _ARRAYS else known
        instance = InstanceOf(applied(type_, arguments) if arguments else type_)
        return (instance, *items) if text.endswith(_COLLECTIONS) else (instance,)

    def _callable(self) -> Expression:
        facts = self._facts
        with facts.inside(number := facts.open("function", self._comment)) as scope:
            scope.parameters += [Parameter(self._visitor.hold([it]).name) for it in self._items(b")")]
            if self._take(_RETURNS):
                scope.returns += [(it, number, 0) for it in self._array()]
        return Written(number)

    def _items(self, closer: bytes) -> list[Expression]:
        """The types up to the closing bracket, without their keys."""
        found: list[Expression] = []
        while True:
            start = self._at
            self._take(_BEFORE_ITEM)
            if self._skip(closer):
                return found
            found.append(self._visitor.either(self._union()))
            self._take(_AFTER_ITEM)
            if self._at == start:
                return found

    def _class(self, name: re.Match[bytes]) -> Expression:
        return self._names.refer(self._comment, "type", written=_decoded(name[0]), offset=name.start())

    def _take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _skip(self, token: bytes) -> bool:
        if is_next := self._text.startswith(token, self._at):
            self._at += len(token)
        return is_next


def _is_template(tag: re.Match[bytes]) -> bool:
    return tag[2] in (b"template", b"template-covariant", b"template-contravariant")


def _decoded(text: bytes) -> str:
    return text.decode(errors="replace")
