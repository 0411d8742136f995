"""PHP."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="php",
        suffixes=(".php", ".phtml"),
        interpreters=("php",),
        unparsed_nodes=("text",),
        wrappers=("const_declaration", "expression_statement", "property_declaration"),
    )
]
