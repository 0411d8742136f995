"""C#."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="csharp",
        suffixes=(".cs", ".csx"),
        wrappers=("event_field_declaration", "field_declaration", "variable_declaration"),
    )
]
