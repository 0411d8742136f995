"""The names that `facts` and `modules` must spell alike."""

GLOBAL_USINGS = "<global usings>"  # in place of a namespace
PART = "part"  # the sense in which all parts of a partial type are bound


def holder_of(namespace: str) -> str:
    """The name under which a file binds the scope of this namespace's types."""
    return f"namespace {namespace}"
