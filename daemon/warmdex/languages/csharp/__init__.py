"""C#."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="csharp",
        aliases=("c#",),
        suffixes=(".cs", ".csx"),
        wrappers=("event_field_declaration", "field_declaration", "variable_declaration"),
    )
]
