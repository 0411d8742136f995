"""What a file defines."""

from typing import Literal

import msgspec

CodeKind = Literal[
    "class",
    "interface",
    "struct",
    "enum",
    "trait",
    "type",
    "module",
    "function",
    "method",
    "macro",
    "constant",
    "variable",
    "field",
]
Kind = Literal[CodeKind, "section", "test"]  # a test is a block with a title, such as `it("adds", ...)`


class Definition(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """Lines count from 1 and include both ends; bytes index the file's text as UTF-8 with LF line endings.

    The span is the whole declaration, with its decorators, `export` and closing semicolon, but not the comments above.
    An outline lists definitions by position, each before those inside it.
    """

    name: str
    kind: Kind
    container: str  # dotted, such as "Outer.Inner"; empty at the top level
    parent: int  # index in the outline of the innermost definition around this one, or -1
    comment_line: int  # where the comments directly above begin; start_line if there are none
    start_line: int
    name_line: int
    end_line: int
    start_byte: int
    end_byte: int
    name_byte: int = -1  # where the name starts; -1 if it is not spelled out in one piece
    # A member that is declared only inside a method, as by `self.x = 1`. It can be asked for by name, but is stored
    # after the outline and is no part of it.
    is_implicit: bool = False

    @property
    def is_minor(self) -> bool:
        """Whether its name means it only where nothing else has that name."""
        return self.is_implicit or self.kind == "test"

    @property
    def qualified_name(self) -> str:
        return f"{self.container}.{self.name}" if self.container else self.name
