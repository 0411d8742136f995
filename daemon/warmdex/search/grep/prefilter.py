"""Rules out the files that lack a text which every match of the pattern must hold."""

import warnings
from itertools import groupby
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

import numpy as np

from warmdex.index.column import Array
from warmdex.index.view import View
from warmdex.search.grep.patterns import Pattern
from warmdex.text import trigrams

_MAX_TRIGRAMS = 24


class Signatures(NamedTuple):
    """Those of a view's files, end to end."""

    paths: list[str]
    bits: Array
    offsets: Array
    masks: Array

    @classmethod
    def of(cls, view: View) -> "Signatures":
        signatures = [document.trigrams for document in view.files.values()]
        sizes = np.fromiter(map(len, signatures), np.int64, len(signatures))
        return cls(
            list(view.files), np.frombuffer(b"".join(signatures), np.uint8), sizes.cumsum() - sizes, sizes * 8 - 1
        )

    def may_match(self, pattern: Pattern) -> set[str]:
        if pattern.literal is not None:
            possible = self._may_hold(pattern.literal)
        elif pattern.is_python:
            with warnings.catch_warnings(action="ignore"):
                possible = self._may_match(_parser.parse(pattern.regex))
        else:
            return set(self.paths)
        return {self.paths[index] for index in np.flatnonzero(possible).tolist()}

    def _may_match(self, sequence: Any) -> Array:
        possible = np.ones(len(self.paths), bool)
        for operation, items in groupby(sequence, key=lambda item: item[0].name):
            values = [value for _, value in items]
            if operation == "LITERAL":
                possible &= self._may_hold("".join(map(chr, values)))
            for value in values:
                if operation == "SUBPATTERN" or (operation.endswith("_REPEAT") and value[0] > 0):
                    possible &= self._may_match(value[-1])
                elif operation == "BRANCH":
                    possible &= np.any([self._may_match(branch) for branch in value[1]], axis=0)
        return possible

    def _may_hold(self, text: str) -> Array:
        possible = np.ones(len(self.paths), bool)
        for value in trigrams.hashes(text)[:_MAX_TRIGRAMS].tolist():
            places = self.masks & value
            possible &= (self.bits[self.offsets + (places >> 3)] >> (places & 7) & 1).astype(bool)
        return possible
