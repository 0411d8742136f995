"""How well each row and each document matches a query's words. Every statistic is taken over the view alone."""

from typing import NamedTuple

import numpy as np

from warmdex.index.column import Array
from warmdex.index.postings import Matches
from warmdex.index.view import View
from warmdex.search.query import Query
from warmdex.text.terms import Field

_K1 = 1.2
_B = 0.6
_PROMINENCE = np.array([0, 0.45, 0.8, 1.0])


class _Lengths(NamedTuple):
    rows: int
    documents: int
    row_norms: Array
    document_norms: Array
    document_lengths: Array


class Lexical:
    """Each array is by row or by document, over the whole corpus, and zero outside the view."""

    def __init__(self, view: View, query: Query) -> None:
        self._view = view
        self._document = view.corpus.column("document")
        lengths = view.derive("lengths", lambda: _lengths(view))
        self.document_lengths = lengths.document_lengths
        asked, weights = list(query.weights), np.array(list(query.weights.values()))

        body = self._find(asked)
        rarity = weights * _idf(np.bincount(body.term, minlength=len(asked)), lengths.rows)
        rarity /= max(rarity.sum(), 1e-9)
        self.words = self._by_row(body, rarity[body.term] * _saturated(body.frequency, lengths.row_norms[body.row]))
        self.coverage = self._by_row(body, rarity[body.term])

        in_files = _by_term_and_document(body, self._document)
        file_rarity = weights * _idf(np.bincount(in_files.term, minlength=len(asked)), lengths.documents)
        saturated = _saturated(in_files.frequency, lengths.document_norms[in_files.row])
        self.file_words = self._by_document(in_files.row, file_rarity[in_files.term] * saturated)

        names = self._find([term ^ Field.NAME for term in asked])
        self.name = self._by_row(names, rarity[names.term])
        self.name_terms = self._by_row(names, None)

        file_names = self._find([term ^ Field.FILE_NAME for term in asked])
        self.file_name = self._by_document(self._document[file_names.row], rarity[file_names.term])
        self.file_name_terms = self._by_document(self._document[file_names.row], None)
        self.named_rows = file_names.row
        folders = self._find([term ^ Field.FOLDER for term in asked])
        self.folder = self._by_document(self._document[folders.row], rarity[folders.term])

        defined = self._find(list(query.symbols))
        # A name that is defined in many places says less about any one of them.
        certainty = np.array(list(query.symbols.values())) / np.log2(
            2 + np.bincount(defined.term, minlength=len(query.symbols)) * (not query.is_symbol) / 4
        )
        self.defines = self._by_row(defined, certainty[defined.term] * _PROMINENCE[defined.frequency])

    def _find(self, asked: list[int]) -> Matches:
        matches = self._view.corpus.postings.find(asked)
        return matches.where(self._view.mask()[matches.row])

    def _by_row(self, matches: Matches, values: Array | None) -> Array:
        return np.bincount(matches.row, values, len(self._document))

    def _by_document(self, documents: Array, values: Array | None) -> Array:
        return np.bincount(documents, values, len(self._view.corpus.documents))


def _lengths(view: View) -> _Lengths:
    corpus = view.corpus
    lengths = corpus.column("length") * view.mask()
    by_document = np.bincount(corpus.column("document"), lengths, len(corpus.documents))
    rows, documents, total = int(np.count_nonzero(view.mask())), len(view.files), max(by_document.sum(), 1)
    return _Lengths(
        rows,
        documents,
        (_K1 * (1 - _B) + lengths * (_K1 * _B * rows / total)).astype(np.float32),
        _K1 * (1 - _B) + by_document * (_K1 * _B * documents / total),
        by_document,
    )


def _by_term_and_document(matches: Matches, document_of: Array) -> Matches:
    """The same matches with documents in place of rows."""
    documents = document_of[matches.row]
    begins = np.ones(len(documents), bool)
    begins[1:] = (documents[1:] != documents[:-1]) | (matches.term[1:] != matches.term[:-1])
    starts = np.flatnonzero(begins)
    return Matches(matches.term[starts], documents[starts], np.add.reduceat(matches.frequency, starts))


def _idf(holding: Array, total: int) -> Array:
    """Zero for a term that nothing holds: it tells no row from another."""
    return np.asarray(np.log1p((total - holding + 0.5) / (holding + 0.5)) * (holding > 0))


def _saturated(frequency: Array, norms: Array) -> Array:
    return np.asarray(frequency * (_K1 + 1) / (frequency + norms))
