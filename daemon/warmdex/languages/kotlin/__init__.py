"""Kotlin."""

from warmdex.languages.language import Language

LANGUAGES = [Language(name="kotlin", family="java", suffixes=(".kt", ".kts"), interpreters=("kotlin",))]
