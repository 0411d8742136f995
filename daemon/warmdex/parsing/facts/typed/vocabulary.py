"""What these extractors and `graph` must spell alike. The daemon imports this, so it needs no tree-sitter."""

# C#
GLOBAL_USINGS = "<global usings>"  # in place of a namespace
PART = "part"  # in the sense of a partial type's name that gives its identity
# Rust
MOD, MACRO = "mod", "macro"  # senses
PUBLIC_GLOBS = "<public globs>"  # in a module, the name of the scopes with the globs that others see


def holder_of(namespace: str) -> str:
    """The name under which a C# file binds the scope of this namespace's types."""
    return f"namespace {namespace}"


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
