"""Extracts a file's facts in the test's own process."""

from warmdex.parsing import extract, facts
from warmdex.parsing.pool import Source, Subject


def facts_of(language, code):
    data = code if isinstance(code, bytes) else code.encode()
    return facts.extract(Subject(language, data, extract.extract(Source(language, data)).outline))
