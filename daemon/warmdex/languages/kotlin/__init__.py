"""Kotlin."""

from warmdex.languages.language import Language

LANGUAGES = [Language(name="kotlin", family="java", suffixes=(".kt", ".kts", ".ktm"), interpreters=("kotlin",))]
