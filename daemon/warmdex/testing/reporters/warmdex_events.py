"""Writes one line of JSON for each event as it happens, so that a crash or a time-out loses no result."""

import json
import os

_MAX_TEXT = 20_000


class Events:
    def __init__(self) -> None:
        # Removed from the environment, so that workers and the tests' own subprocesses do not report too.
        self._file = os.open(os.environ.pop("WARMDEX_TEST_EVENTS", os.devnull), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._write = os.write  # saved now, since a test may patch these
        self._encode = json.JSONEncoder().encode

    def send(self, kind: str, test: str = "", message: str = "", trace: str = "") -> None:
        event = {"kind": kind, "test": test[:_MAX_TEXT], "message": message[:_MAX_TEXT], "trace": trace[-_MAX_TEXT:]}
        self._write(self._file, self._encode(event).encode() + b"\n")
