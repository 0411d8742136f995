"""Python."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="python",
        suffixes=(".py", ".pyi", ".pyw"),
        file_names=("SConstruct", "SConscript"),
        interpreters=("python", "pypy", "uv"),
        wrappers=("assignment", "decorated_definition"),
        capitals_are_constant=True,
    )
]
