"""Signals of whether the query is a file's subject, rather than one of the many things that a large file mentions.

    path             the query's words in the file's name and folders; words that few paths have count for more

Only for a short query:

    opening          BM25 of the file's first two chunks
    long_file_name   a penalty for each word of the name: `Mapper.cs` is more likely meant than `Mapper.Async.cs`
    trivial          a penalty for a chunk of up to three lines

Only for a long text:

    density          the number of strong chunks for the file's size, since a large file has some by chance
    file_names       the query's rare words in the names that the file defines
    title_focus      how often the file uses the title's words, for its size
    file_mentioned   the text has the file's name, with its suffix
"""

import re
from posixpath import basename

import numpy as np

from warmdex.index.arrays import Array, distinct
from warmdex.index.postings import Matches
from warmdex.search.candidates import Candidates
from warmdex.search.lexical import Lexical, by_term_and_document, idf
from warmdex.search.scores import scale_of
from warmdex.workspace.roles import Role

_PLAIN_WORD = 0.4  # what a word counts for if no definition's name has it
_FOCUS_K1 = 15  # far above the usual, so that a word's tenth use in a file still counts
_NAMES_K1 = 2
_B = 0.75
_FEW_ROWS = 10  # added to each file's, or a tiny one would be the densest
_USUAL_NAME_LENGTH = 3  # in terms
_TRIVIAL_LINES = 3
_FILE_NAME = re.compile(r"(?<![\w.-])[\w-]++(?:\.[\w-]++)+")


def measure(found: Candidates) -> dict[str, Array]:
    snapshot, documents = found.snapshot, found.documents
    is_foremost = found.roles == found.roles.min()

    def relative(values: Array) -> Array:
        """A test of the subject often has the most of it, but should not set the scale for the source files."""
        return np.minimum(values * scale_of(values[is_foremost]), 1)

    path = relative(_path(found)[documents])
    if found.of_title:
        written = set(_FILE_NAME.findall(found.query.text))
        return {
            "path": path,
            "density": relative(_density(found)[documents]),
            "file_names": relative(_file_names(found)[documents]),
            "title_focus": relative(_focus(found, found.of_title)[documents]),
            "file_mentioned": np.array([basename(it) in written for it in snapshot.repository_paths(documents)]),
        }
    return {
        "path": path,
        "opening": relative(_opening(found, documents)),
        "long_file_name": np.minimum(snapshot.column("file_name_length")[documents] / _USUAL_NAME_LENGTH, 2),
        "trivial": found.chunks["end"] - found.chunks["start"] < _TRIVIAL_LINES,
    }


def _opening(found: Candidates, documents: Array) -> Array:
    """Returns the better BM25 of each file's first two chunks, where a file says what it is for."""
    snapshot, words = found.snapshot, found.lexical.words
    first = snapshot.first_rows_of_documents[documents]
    return np.asarray(np.maximum(words.at(first), words.at(first + (snapshot.column("file_rows")[documents] > 1))))


def _density(found: Candidates) -> Array:
    return np.asarray(found.support / np.sqrt(found.snapshot.column("file_rows") + _FEW_ROWS))


def _file_names(found: Candidates) -> Array:
    matches = by_term_and_document(found.lexical.in_names, found.snapshot.document_of)
    return _bm25(found, matches, found.lexical.rarity**2, _NAMES_K1)


def _focus(found: Candidates, lexical: Lexical) -> Array:
    is_source, count = found.snapshot.roles == Role.SOURCE, len(lexical.rarity)
    in_names, in_files = lexical.in_names, lexical.in_files
    is_term = np.bincount(in_names.term[is_source[found.snapshot.document_of[in_names.row]]], minlength=count) > 0
    rarity = idf(np.bincount(in_files.term[is_source[in_files.row]], minlength=count), int(is_source.sum()))
    return _bm25(found, in_files, rarity * np.where(is_term, 1, _PLAIN_WORD), _FOCUS_K1)


def _path(found: Candidates) -> Array:
    snapshot, count = found.snapshot, max(len(found.query.terms), 1)
    keys = distinct(*(it.row * count + it.term for it in found.lexical.in_paths))
    rows, terms = np.divmod(keys, count)  # a term of both a folder and the name counts once
    rarity = idf(np.bincount(terms), len(snapshot.files))
    return np.bincount(snapshot.document_of[rows], rarity[terms], snapshot.document_count)


def _bm25(found: Candidates, in_files: Matches, weights: Array, k1: float) -> Array:
    snapshot = found.snapshot
    lengths = snapshot.column("file_length")
    of_source = lengths[snapshot.roles == Role.SOURCE]
    relative = lengths[in_files.row] * max(len(of_source), 1) / max(of_source.sum(), 1)
    saturated = in_files.frequency / (in_files.frequency + k1 * (1 - _B + _B * relative))
    return np.bincount(in_files.row, weights[in_files.term] * saturated, snapshot.document_count)
