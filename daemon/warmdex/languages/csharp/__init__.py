"""C#."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="csharp",
        aliases=("c#",),
        suffixes=(".cs", ".csx", ".cake"),
        wrappers=("event_field_declaration", "field_declaration", "variable_declaration"),
    )
]
