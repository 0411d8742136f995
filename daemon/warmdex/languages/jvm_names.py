"""The names on which Java, Kotlin and Scala agree, so that each finds what the others define.

A definition is bound in every sense in which one of the three can name it. Java's `getSize()` is a METHOD, and also the
PROPERTY `size`.
"""

import re

from warmdex.languages.language import words
from warmdex.model.expressions import Plain

# Senses
TYPE = "type"
METHOD = "method"  # what is called, which in Kotlin and Scala may be a type
FIELD = ""  # what Java names in an expression
PROPERTY = "property"  # what Kotlin and Scala name in an expression
SETTER = "setter"  # Java's `setSize`, as Kotlin's `size = 1` names it
OWN_CONSTRUCTOR = "constructor"  # under its type's name, for the calls that spell neither: `super(1)`
OF_TYPES = (TYPE, METHOD, FIELD, PROPERTY)

# Scope 0 binds these to other scopes of the file.
FACADE = "<facade>"  # Kotlin's top-level extensions and properties as Java sees them


def holder_of(package: str) -> str:
    """The name of the scope that holds what a Kotlin or Scala file adds to a package."""
    return f"<package {package}>"


BOXES = {
    "boolean": "Boolean",
    "byte": "Byte",
    "short": "Short",
    "char": "Character",
    "int": "Integer",
    "long": "Long",
    "float": "Float",
    "double": "Double",
}
_FINAL_TYPES = words("Array Class String StringBuilder void") | {*BOXES, *BOXES.values()}
# What Kotlin and Scala call Java's types
_JAVA_NAMES = {box: primitive for primitive, box in BOXES.items()} | {"Int": "int", "Char": "char", "Unit": "void"}
_JAVA_NAMES |= {"Any": "Object", "AnyRef": "Object", "KClass": "Class"}
_GETTER = re.compile(r"get([A-Z]\w*)|(is[A-Z]\w*)")
_CAPITALS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]")


def java_type(name: str) -> Plain:
    """A library's type, by its name in Java."""
    return Plain(name, is_open=name not in _FINAL_TYPES)


def foreign_type(name: str) -> Plain:
    """A library's type, by its name in Kotlin or Scala."""
    return java_type(_JAVA_NAMES.get(name) or name.removeprefix("Mutable"))


def accessor(prefix: str, name: str) -> str:
    return prefix + name[:1].upper() + name[1:]


def getter_of(name: str) -> str:
    """The name that Kotlin gives a property's getter."""
    return name if _is_question(name) else accessor("get", name)


def setter_of(name: str) -> str:
    return accessor("set", name[2:] if _is_question(name) else name)


def property_of(getter: str) -> str:
    """The property that Kotlin makes of a method without parameters, if any: `getURLPath` gives `urlPath`."""
    found = _GETTER.fullmatch(getter)
    if not found or found[2]:
        return getter if found else ""
    return _CAPITALS.sub(lambda it: it[0].lower(), found[1], count=1)


def properties_set_by(setter: str) -> list[str]:
    name = property_of(f"get{setter[3:]}") if setter.startswith("set") else ""
    return [name, f"is{setter[3:]}"] if name else []


def _is_question(name: str) -> bool:
    return name.startswith("is") and name[2:3].isupper()
