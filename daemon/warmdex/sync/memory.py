"""Hands freed memory back to the system. glibc keeps what a burst of work took, in a heap for each thread."""

import ctypes
import time

_BURST_CPU_S = 0.5
_CALM_CPU_S = 0.1
_LONG_CPU_S = 2


class Memory:
    def __init__(self) -> None:
        self._trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # other C libraries have none
        self._cpu_at_trim = self._cpu_at_look = 0.0

    def tidy(self) -> None:
        """Frees memory once a burst is over. Work that goes on would take the same pages again, so then it is rarer."""
        now = time.process_time()
        is_calm, self._cpu_at_look = now - self._cpu_at_look < _CALM_CPU_S, now
        if self._trim and now - self._cpu_at_trim > (_BURST_CPU_S if is_calm else _LONG_CPU_S):
            self._trim(ctypes.c_size_t(0))
            self._cpu_at_trim = now
