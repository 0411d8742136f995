"""PHP."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="php",
        suffixes=(".php", ".phtml"),
        interpreters=("php",),
        wrappers=("const_declaration", "expression_statement", "property_declaration"),
    )
]
