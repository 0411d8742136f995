"""Dart."""

import re

from warmdex.languages.language import Language, TestConventions

LANGUAGES = [
    Language(
        name="dart",
        suffixes=(".dart",),
        interpreters=("dart",),
        wrappers=("declaration", "method_signature"),
        semicolons=True,
        tests=TestConventions(file_pattern=re.compile(r"_test\.dart$")),
    )
]
