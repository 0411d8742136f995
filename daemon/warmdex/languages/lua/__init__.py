"""Lua."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="lua",
        suffixes=(".lua", ".nse", ".pd_lua", ".rbxs", ".rockspec", ".wlua"),
        file_names=(".luacheckrc",),
        interpreters=("lua", "luajit"),
        wrappers=("variable_declaration",),
        capitals_are_constant=True,
    )
]
