"""Lua."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="lua",
        suffixes=(".lua",),
        interpreters=("lua", "luajit"),
        wrappers=("variable_declaration",),
        capitals_are_constant=True,
    )
]
