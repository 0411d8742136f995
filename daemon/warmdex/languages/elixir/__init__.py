"""Elixir."""

from warmdex.languages.language import Language

LANGUAGES = [Language(name="elixir", suffixes=(".ex", ".exs"), interpreters=("elixir",))]
