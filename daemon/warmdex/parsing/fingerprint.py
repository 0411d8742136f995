"""Hashes of all that shapes a parse result besides the file: our code, queries, grammars, stemmer and Unicode tables.

Stored results are keyed by these, so a result that another installation made differently is never used. They are
computed once, on import, since the files on disk may be upgraded under a running daemon.
"""

import hashlib
import unicodedata
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from warmdex.parsing.languages import LANGUAGES, PROSE, refinements_of
from warmdex.text import terms

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("charset-normalizer", "pystemmer", "tree-sitter", "tree-sitter-c-sharp", "tree-sitter-language-pack")
_CONTENT_CODE = ("parsing/*.py", "parsing/languages/*.py", "text/*.py")
_FACTS_CODE = ("parsing/facts/**/*.py",)
# PyStemmer may be built with the system's Snowball, so its version alone does not fix its stems.
_SAMPLE_WORDS = "added adding emergency evening generously geologist interval organization pasted skies university"


def _hash(parts: Iterable[object]) -> bytes:
    return hashlib.sha256(repr(list(parts)).encode()).digest()


def _read(patterns: Iterable[str]) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(_PACKAGE.glob(pattern))]


def _queries(language: str) -> list[bytes]:
    known = [LANGUAGES[name] for name in refinements_of(language) if name in LANGUAGES]
    names = sorted({query for it in known for query in it.queries or (it.name,)})
    return _read(f"parsing/languages/{name}.scm" for name in names)


_SHARED = _hash(
    [
        *map(metadata.version, _LIBRARIES),
        unicodedata.unidata_version,
        sorted(terms.of_text(_SAMPLE_WORDS)),
        *_read(_CONTENT_CODE),
    ]
)

# By the language that a file's name implies.
OF_CONTENT = {language: _hash([_SHARED, language, *_queries(language)]) for language in ("", *PROSE, *LANGUAGES)}
# Facts are stored under their content's key, so this covers only what is particular to them.
OF_FACTS = int.from_bytes(_hash(_read(_FACTS_CODE))[:7])
