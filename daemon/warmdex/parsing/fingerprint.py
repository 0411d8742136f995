"""Hashes of all that shapes a parse result besides the file: our code, queries, grammars, stemmer and Unicode tables.

Stored results are keyed by these, so a result that another installation made differently is never used. They are
computed once, on import, since the files on disk may be upgraded under a running daemon.
"""

import hashlib
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from warmdex.languages.registry import LANGUAGES, PROSE, refinements_of
from warmdex.text import terms

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("charset-normalizer", "pystemmer", "tree-sitter", "tree-sitter-c-sharp", "tree-sitter-language-pack")
_CONTENT_CODE = (
    "languages/language.py",
    "languages/registry.py",
    "languages/syntax.py",
    "model/outline.py",
    "parsing/*.py",
    "text/*.py",
)
_FACTS_CODE = ("languages/[!_]*.py", "model/*.py")  # not `__init__.py`, which changes whenever a language is added
# PyStemmer may be built with the system's Snowball, so its version alone does not fix its stems.
_SAMPLE_WORDS = "added adding emergency evening generously geologist interval organization pasted skies university"


def _hash(parts: Iterable[object]) -> bytes:
    return hashlib.sha256(repr(list(parts)).encode()).digest()


def _read(patterns: Iterable[str]) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(_PACKAGE.glob(pattern))]


@cache
def _of_folder(folder: str) -> bytes:
    return _hash(_read([f"languages/{folder}/**/*.py", f"languages/{folder}/*.scm"]))


def _of_language(language: str) -> bytes:
    folders = ["prose"] if language in PROSE else sorted({it.folder for it in refinements_of(language)})
    return _hash([_SHARED, language, *map(_of_folder, folders)])


_SHARED = _hash(
    [
        *map(metadata.version, _LIBRARIES),
        unicodedata.unidata_version,
        sorted(terms.of_text(_SAMPLE_WORDS)),
        *_read(_CONTENT_CODE),
    ]
)

# By the language that a file's name implies. Each covers the shared code and that language's own folder.
OF_CONTENT = {language: _of_language(language) for language in ("", *PROSE, *LANGUAGES)}
# Facts are stored under their content's key, so this covers only the code that all extractors share.
OF_FACTS = int.from_bytes(_hash(_read(_FACTS_CODE))[:7])
