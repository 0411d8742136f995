"""Kotlin."""

import re

from warmdex.languages.language import Language

# The grammar ends a class at the line break before its primary constructor.
_CONSTRUCTOR_BELOW = re.compile(
    rb"\bclass \w+(?:<[^\n{}]{0,200}>)? *\n"
    rb"(?:\s*(?:@[\w.:]+(?:\([^()\n]*\))?|actual|internal|private|protected|public)\s){0,8}?\s*constructor\b"
)
# It finds the operator `!is` in `!isEmpty()`, and does not know `..<`.
_MISREAD_SIGNS = re.compile(rb"!(?=i[ns]\w)|(?<=\.\.)<")

LANGUAGES = [
    Language(
        name="kotlin",
        family="java",
        suffixes=(".kt", ".kts", ".ktm"),
        interpreters=("kotlin",),
        joined_lines=_CONSTRUCTOR_BELOW,
        misread_signs=_MISREAD_SIGNS,
    )
]
