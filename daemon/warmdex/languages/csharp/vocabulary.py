"""The names that the extractor and `modules` must spell alike."""

from warmdex.languages.language import words
from warmdex.model.expressions import Plain

GLOBAL_USINGS = "<global usings>"  # in place of a namespace
INDEXED = "[]"  # the member that an index gives
ATTRIBUTE_SUFFIX = "Attribute"

# Senses. A method's is its number of arguments, and a generic type's ends in its number of type arguments.
TYPE = "type"
QUALIFIER = "qualifier"  # a type or a namespace before a dot in a type's name
ATTRIBUTE = "attribute"  # a type in square brackets, where its suffix may be left out
PART = "part"  # all parts of a partial type

_KEYWORDS = {
    "Boolean": "bool",
    "Byte": "byte",
    "Char": "char",
    "Decimal": "decimal",
    "Double": "double",
    "Int16": "short",
    "Int32": "int",
    "Int64": "long",
    "Object": "object",
    "SByte": "sbyte",
    "Single": "float",
    "String": "string",
    "UInt16": "ushort",
    "UInt32": "uint",
    "UInt64": "ulong",
}
_SEALED = words("CancellationToken DateTime DateTimeOffset Guid StringBuilder TimeSpan")


def holder_of(namespace: str) -> str:
    """The name under which a file binds the scope of this namespace's types."""
    return f"namespace {namespace}"


def library_type(name: str) -> Plain:
    return Plain(_KEYWORDS[name]) if name in _KEYWORDS else Plain(name, is_open=name not in _SEALED)
