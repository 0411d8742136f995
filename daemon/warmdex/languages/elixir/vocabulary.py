"""What Elixir's extractor and its module system agree on.

The extractor expands aliases, and imports each module that it meets by its full name. The module itself is then the
member `key_of(name)` of that import, which the file that defines it binds at its top level.
"""

from warmdex.model.facts import sensed

# A specifier starts with this if a macro may have made an alias of its first name.
MAYBE_ALIASED = "?"


def sense_of(module: str) -> str:
    """The sense in which the last part of a module's full name is bound and looked up."""
    return f"module {module.rpartition('.')[0]}"


def key_of(module: str) -> str:
    return sensed(module.rpartition(".")[2], sense_of(module))
