"""A range of a file's text."""

from msgspec import Struct


class Span(Struct, array_like=True, frozen=True, order=True, gc=False):
    """Offsets count bytes of the file's readable text: decoded, with LF line endings, and encoded as UTF-8.

    That is `views.text_of(path, data).encode()`, whatever the encoding on disk. The end is exclusive.
    """

    start: int
    end: int
