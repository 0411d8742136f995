"""Go."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(name="go", suffixes=(".go",), wrappers=("const_declaration", "type_declaration", "var_declaration"))
]
