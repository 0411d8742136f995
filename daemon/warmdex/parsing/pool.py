"""The daemon's side of the parser workers. A file that crashes or hangs its parser is indexed as plain text."""

import os
import threading
from collections.abc import Sequence

import msgspec

from warmdex.errors import WarmdexError
from warmdex.parsing.content import Content
from warmdex.workers import WorkerLostError, WorkerPool

_MAX_WORKERS = 8
_DEADLINE_S = 20


class Source(msgspec.Struct, array_like=True, frozen=True):
    language: str
    data: bytes
    unparsed: str = ""  # a reason to take it as plain text


class Subject(msgspec.Struct, array_like=True, frozen=True):
    language: str
    data: bytes
    outline: bytes
    unparsed: str = ""  # a reason to give it no facts


class FactsRequest(msgspec.Struct, frozen=True, tag=True):
    """A worker answers it with the encoded `Facts` of each subject."""

    subjects: list[Subject]


class Piece(msgspec.Struct, array_like=True, frozen=True):
    """A range of a text, without some ranges inside it."""

    start: int
    end: int
    holes: list[tuple[int, int]]  # in order


class ShapesRequest(msgspec.Struct, frozen=True, tag=True):
    """A worker answers it with a digest of each piece's code, leaving out comments and layout."""

    language: str
    text: bytes
    pieces: list[Piece]


class ParserPool(WorkerPool):
    def __init__(self) -> None:
        # Work in bulk keeps to `size` workers, so an edit elsewhere gets the spare one and never queues behind it.
        size = min(os.cpu_count() or 1, _MAX_WORKERS)
        super().__init__("warmdex.parsing.extract", size=size, spare=1, keep_warm=1)
        self.bulk_turns = threading.Semaphore(size)

    def parse(self, sources: Sequence[Source]) -> list[Content]:
        try:
            return self.ask(sources, list[Content], _DEADLINE_S) if sources else []
        except WorkerLostError:
            return [self._parse_alone(source) for source in sources]

    def shapes(self, request: ShapesRequest) -> list[bytes] | None:
        """None if the file stops its parser."""
        try:
            return self.ask(request, list[bytes], _DEADLINE_S)
        except WorkerLostError:
            return None

    def _parse_alone(self, source: Source) -> Content:
        try:
            return self.ask([source], list[Content], _DEADLINE_S)[0]
        except WorkerLostError as error:
            if source.unparsed:
                raise WarmdexError(f"The parser process {error} even on plain text. See the daemon's log.") from error
            return self._parse_alone(Source(source.language, source.data, f"its parser {error}"))
