"""Runs a pattern over files, in the order of their paths."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from warmdex import workers
from warmdex.deadlines import DeadlineError
from warmdex.languages import views
from warmdex.search.grep.patterns import Pattern
from warmdex.text import encoding

_BATCH_BYTES = 1024 * 1024
_BATCH_DEADLINE_S = 10

_backtrackers = workers.shared_pool("warmdex.search.grep.backtracking", size=2)


class OutOfTimeError(Exception):
    """The message is the first path that was not searched."""


class FileMatches(NamedTuple):
    path: str
    data: bytes
    text: bytes  # as UTF-8 with LF line endings
    offsets: list[int]  # in `text`, one for each matching line


def scan(pattern: Pattern, paths: Iterable[str], read: Callable[[str], bytes], seconds: float) -> Iterator[FileMatches]:
    deadline = time.monotonic() + seconds
    batch: list[FileMatches] = []
    size = 0
    for path in paths:
        if time.monotonic() > deadline:
            raise OutOfTimeError(batch[0].path if batch else path)
        data = read(path)
        text = views.text_of(path, data).encode() if views.has_view(path) else encoding.readable_bytes(data)
        if batch or pattern.needs_backtracking(text):
            batch.append(FileMatches(path, data, text, []))
            if (size := size + len(data)) > _BATCH_BYTES:
                yield from _with_backtracking(pattern, batch, deadline)
                batch, size = [], 0
        elif offsets := pattern.matches(text):
            yield FileMatches(path, data, text, offsets)
    yield from _with_backtracking(pattern, batch, deadline)


def _with_backtracking(pattern: Pattern, batch: list[FileMatches], deadline: float) -> Iterator[FileMatches]:
    hard = {file.path: file.text for file in batch if pattern.needs_backtracking(file.text)}
    if not hard:
        return
    timeout = max(min(deadline - time.monotonic(), _BATCH_DEADLINE_S), 0.1)
    try:
        answers = _backtrackers.ask((pattern.regex, pattern.ignore_case, list(hard.values())), list[list[int]], timeout)
    except (workers.WorkerLostError, DeadlineError):
        raise OutOfTimeError(batch[0].path) from None
    found = dict(zip(hard, answers, strict=True))
    for file in batch:
        if offsets := found[file.path] if file.path in found else pattern.matches(file.text):
            yield file._replace(offsets=offsets)
