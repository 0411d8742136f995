"""Java."""

from warmdex.languages.language import Language

LANGUAGES = [Language(name="java", suffixes=(".java", ".jsh"), wrappers=("constant_declaration", "field_declaration"))]
