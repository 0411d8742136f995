"""Rust."""

from warmdex.languages.language import Language, TestConventions

LANGUAGES = [
    Language(
        name="rust",
        suffixes=(".rs",),
        interpreters=("rust-script",),
        name_inside={
            "dynamic_type": "trait",
            "generic_type": "type",
            "pointer_type": "type",
            "reference_type": "type",
            "scoped_type_identifier": "name",
        },
        tests=TestConventions(inline_modules=("test", "tests")),
    )
]
