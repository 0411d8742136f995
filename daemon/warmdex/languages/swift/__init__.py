"""Swift."""

from warmdex.languages.language import Language

LANGUAGES = [Language(name="swift", suffixes=(".swift",), interpreters=("swift",), name_quotes="`")]
