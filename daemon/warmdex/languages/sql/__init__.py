"""SQL, in any dialect."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="sql",
        suffixes=(".sql", ".ddl", ".mysql", ".pgsql", ".psql", ".plsql", ".pks", ".pkb", ".pls", ".prc", ".udf"),
    )
]
