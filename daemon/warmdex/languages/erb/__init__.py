"""ERB: Ruby in any text."""

from warmdex.languages.language import Language

LANGUAGES = [Language(name="erb", family="ruby", suffixes=(".erb", ".rhtml"), embeds=("ruby",))]
