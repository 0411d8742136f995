"""The facts of a file, in one form for all languages. Like `Content`, they hold no path.

Values and types are both written as an `Expression`: a head, then steps, joined by dots. The head is a name in scope,
an import (`Builder.module`) or one of the constants below; a step is a member's name or one of the constants below.

    Cart().total         Cart.().total
    cart: Cart           Cart.<instance>
    carts: list[Cart]    Cart.<instance>.<many>
    for cart in carts    carts.<item>
    from shop import x   @0.x

Where one name can mean several things at once, it is bound and sought with a sense: `size/2` is the method that takes
two arguments, and `size/field` the field.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, Self

import msgspec
from msgspec import Struct

Expression = str

# Heads
THIS = "<this>"  # an instance of the type around; as what a method returns, the object that it was called on
SUPER = "<super>"  # also a step, from a type to what it inherits
UNKNOWN = "<unknown>"
FOREIGN = "<foreign>"  # of a type that no workspace defines, such as a string
MODULE = "@"  # before an index in `Facts.imports`
BODY = "%"  # before the number of a scope: that type or function, which needs no name
# Steps
CALL = "()"  # on a type, this constructs it; on an object, it calls the member of this name
PARAMETER = "<parameter>"  # before an index: what a function takes there
INSTANCE = "<instance>"
TYPE_OF = "<type>"
MANY = "<many>"  # a collection of these
ITEM = "<item>"
# The name of what a module exports without one. No word shows its uses, so any file may hold one.
DEFAULT = "<default>"
# The member that constructs a type, where it is written with the type's own name.
CONSTRUCTOR = "<constructor>"

NONE = -1  # in place of an index
END = 2**31 - 1  # a position after all others

UseKind = Literal["call", "import", "subclass", "override", "type", "other"]
# An extension adds members to a type from outside its body: a Rust `impl`, a Go method, a part of a C# partial class.
ScopeKind = Literal["module", "type", "extension", "function", "block"]
Role = Literal[
    "value",
    "alias",  # stands for what its value names, so a use of it is a use of that: an import, a re-export
    "property",  # a function that is called by being named
    "field",  # set on an instance, so never visible as a bare name
]


class Binding(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """One way in which a name gets its meaning. Positions are bytes."""

    values: tuple[Expression, ...]  # alternatives; none for a null
    scope: int  # the values are read in this scope,
    at: int  # and at this position
    since: int  # it is visible from here on,
    until: int  # and hides earlier bindings up to here, the end of its branch
    definition: int = NONE  # index in `Facts.definitions`
    body: int = NONE  # the scope of the type or function that it defines
    role: Role = "value"


class Scope(Struct, array_like=True, omit_defaults=True):
    kind: ScopeKind
    parent: int
    start: int
    definition: int = NONE
    names: dict[str, list[Binding]] = {}
    parameters: list[str] = []
    returns: list[tuple[Expression, int, int]] = []  # each with the scope and position at which it is read
    # Decorators and bases are read in the parent, at `start`.
    decorators: list[Expression] = []
    bases: list[Expression] = []  # of an extension, the type that it extends comes first
    stars: list[Expression] = []  # imports whose public names are visible here; each has a module as its head


class Use(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    line: int
    at: int
    kind: UseKind
    scope: int
    user: int  # the innermost definition around it
    receiver: Expression = ""  # empty for a bare name
    alias: str = ""  # another name under which it is known from here on
    senses: tuple[str, ...] = ()  # in which the name is sought, if not as it stands


class PackedMap(Struct, array_like=True, frozen=True, gc=False):
    """Encoded values by key, in two flat objects: a question needs few of them, and a dict takes more room."""

    index: str  # a line of "key start end" for each
    data: bytes

    @classmethod
    def of(cls, values: Iterable[tuple[object, object]]) -> Self:
        index, data = [""], bytearray()
        for key, value in values:
            start = len(data)
            data += msgspec.msgpack.encode(value)
            index.append(f"{key} {start} {len(data)}")
        return cls("\n".join([*index, ""]), bytes(data))

    def get(self, key: object) -> bytes:
        if (line := self.index.find(f"\n{key} ")) < 0:
            return b""
        _, start, end = self.index[line : self.index.index("\n", line + 1)].split()
        return self.data[int(start) : int(end)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.index.split()[::3])


class Facts(Struct, array_like=True, frozen=True, gc=False):
    language: str
    definitions: list[str]  # the outline's qualified names
    bodies: list[int]  # for each of those, its scope if it has one
    scopes: PackedMap  # by number; 0 is the file's
    uses: PackedMap  # by name, leaving out those of local variables
    imports: list[str]  # modules, as the language writes them
    imported_names: list[str]  # those with a use of the kind "import"
    extensions: dict[str, list[int]]  # scopes, by the plain name of the type that they extend
    exports: int = 0  # the scope whose names other files see
    public: list[str] | None = None  # the names that a star import takes, where the file lists them
    package: str = ""  # as the file declares it
    unparsed: str = ""  # why it has no facts

    def scope(self, number: int) -> Scope:
        return _scope_decoder.decode(self.scopes.get(number))

    def uses_of(self, name: str) -> list[Use]:
        encoded = self.uses.get(name)
        return _uses_decoder.decode(encoded) if encoded else []


def chain(*parts: str) -> Expression:
    return ".".join(parts)


def sensed(name: str, sense: str) -> str:
    return f"{name}/{sense}" if sense else name


def plain(name: str) -> str:
    return name.partition("/")[0]


_scope_decoder = msgspec.msgpack.Decoder(Scope)
_uses_decoder = msgspec.msgpack.Decoder(list[Use])
