"""The names that the extractor makes up, and `modules` reads.

What a file declares in a namespace is bound apart from the code around it, in a scope called a holder. So every
look-up of such a name goes through `modules`, which adds what other files declare.

An entry of `Facts.imports` is one of:

    "cart.h, <cart.h        an include
    ::shop::core            a namespace; the global one is empty
    namespace ::shop        the file opens this namespace
    using ::app ::shop      the first namespace also has the names of the second
"""

from typing import Literal

Linkage = Literal[
    "local",  # seen only where the file is included: a macro, a typedef, whatever is `static`
    "linked",  # a definition that a declaration in another file can stand for
    "announced",  # such a declaration: a prototype, an `extern` variable, `struct cart;`
]

# Senses
TYPE = "type"  # a name where a type or a namespace is expected
TAG = "tag"  # a name after `struct`, `class`, `union` or `enum`
NAMESPACE = "namespace"  # nothing is bound in it: a namespace has no one definition, so its uses are uncertain
FIELDS = "fields"  # a macro that stands for some of a struct's fields

GLOBAL = ""
OPENS = "namespace "
USING = "using "


def holder_of(linkage: Linkage, namespace: str) -> str:
    """The name to which the file's scope binds a holder."""
    return f"{linkage} {namespace}"


def outwards(namespace: str) -> list[str]:
    """A namespace and those around it, innermost first."""
    parts = namespace.split("::")
    return ["::".join(parts[:count]) for count in range(len(parts), 0, -1)]
