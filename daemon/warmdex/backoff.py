"""Exponential backoff for retries."""

import time

_FIRST_S = 2.0
_LONGEST_S = 3600.0
_GROWTH = 4


class Backoff:
    def __init__(self) -> None:
        self._interval = _FIRST_S
        self.due = time.monotonic() + self._interval

    def is_due(self) -> bool:
        return time.monotonic() >= self.due

    def lengthen(self) -> None:
        """Waits longer than the last time."""
        self._interval = min(self._interval * _GROWTH, _LONGEST_S)
        self.due = time.monotonic() + self._interval
