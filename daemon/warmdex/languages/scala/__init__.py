"""Scala."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="scala",
        family="java",
        suffixes=(".scala", ".sbt", ".sc", ".kojo"),
        interpreters=("scala",),
        wrappers=("enum_case_definitions",),
    )
]
