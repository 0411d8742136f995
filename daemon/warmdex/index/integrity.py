"""Keeps a half-made change of the index from ever being asked."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def whole_or_exit() -> Iterator[None]:
    """For a change in several steps. Undoing it would take memory too, so the next daemon starts from the store."""
    try:
        yield
    except MemoryError:
        log.error("Exiting: out of memory in the middle of a change to the index")
        os._exit(2)
