"""Runs the daemon's background work in threads that survive any fault, and reports which tasks are failing."""

import contextvars
import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, ParamSpec, TypeVar

from warmdex.errors import WarmdexError, describe, shortage

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_FIRST_RETRY_S = 0.5
_LONGEST_RETRY_S = 60
_FAILURES_UNTIL_LASTING = 3

log = logging.getLogger(__name__)
_failing: set["Task"] = set()


class Failure(NamedTuple):
    task: str
    problem: str
    failures: int  # in a row
    retry_seconds: int


class Task:
    """Calls `work` in a background thread each time it is woken, one run at a time.

    If `work` raises, or no thread can be started, it is tried again after a pause that doubles each time, and
    `failures()` lists it until a run succeeds. Work that should go on calls `wake` before it returns.
    """

    def __init__(
        self,
        name: str,
        work: Callable[[], object],
        *,
        keep_thread: bool = False,
        on_failure: Callable[[], object] | None = None,
    ) -> None:
        """Without `keep_thread`, the thread ends whenever no run is due."""
        self.name = name
        self.problem = ""  # why the last run failed
        self.failures = 0  # in a row
        self._work: Callable[[], object] | None = work  # None once stopped, which also frees its owner
        self._keep_thread = keep_thread
        self._on_failure = on_failure
        self._changed = threading.Condition()
        self._due_at = math.inf
        self._retry_at = 0.0
        self._has_thread = self._is_running = self._skips_pause = False

    @property
    def is_idle(self) -> bool:
        """Whether no run is under way or due."""
        return not self._is_running and self._due_at == math.inf

    @property
    def has_thread(self) -> bool:
        return self._has_thread

    @property
    def keeps_failing(self) -> bool:
        """Whether it has failed so often that nobody should wait for it."""
        return self.failures >= _FAILURES_UNTIL_LASTING

    def wake(self, after: float = 0) -> bool:
        """Asks for a run in `after` seconds. Returns False if no thread could be started for it yet."""
        with self._changed:
            if self._work is None:
                return True
            self._due_at = min(self._due_at, time.monotonic() + after)
            self._changed.notify_all()
        return self._ensure_thread()

    def retry_now(self) -> bool:
        """Like `wake`, but skips the pause after a failure, because someone is waiting."""
        with self._changed:
            self.failures, self._retry_at, self._skips_pause = 0, 0.0, True
        return self.wake()

    def wait(self, timeout: float) -> bool:
        """Waits until it is idle, or pauses after a failure. Returns whether it is idle."""
        with self._changed:
            self._changed.wait_for(
                lambda: self.is_idle or (not self._is_running and self._retry_at > time.monotonic()), timeout
            )
            return self.is_idle

    def stop(self) -> None:
        """Ends it for good. A run that is under way goes on; `join` waits for that."""
        with self._changed:
            self._work = self._on_failure = None
            self._due_at = math.inf
            _failing.discard(self)
            self._changed.notify_all()

    def join(self) -> None:
        """Waits until no run is under way."""
        with self._changed:
            self._changed.wait_for(lambda: not self._is_running)

    def _ensure_thread(self) -> bool:
        try:
            with self._changed:
                if not self._has_thread and self._due_at < math.inf and time.monotonic() >= self._retry_at:
                    threading.Thread(target=self._loop, name=self.name, daemon=True).start()
                    self._has_thread = True
                return self._has_thread
        except Exception as error:
            self._note_failure(error)
            return False

    def _loop(self) -> None:
        while True:
            try:
                if (work := self._next_run()) is None:
                    return
                work()
                self._note_success()
            except BaseException as error:  # a panic in a Rust extension is not an `Exception`
                with suppress(Exception):
                    self._note_failure(error)

    def _next_run(self) -> Callable[[], object] | None:
        """Waits until a run is due, and returns the work. None means that the thread must end."""
        with self._changed:
            self._is_running = False
            self._changed.notify_all()
            while self._work and (self._keep_thread or self._due_at < math.inf):
                pause = max(self._due_at, self._retry_at) - time.monotonic()
                if pause <= 0:
                    self._due_at, self._is_running, self._skips_pause = math.inf, True, False
                    return self._work
                self._changed.wait(min(pause, threading.TIMEOUT_MAX))
            self._has_thread = False
            return None

    def _note_success(self) -> None:
        with self._changed:
            if self.problem:
                log.info("%s works again", self.name)
            self.problem, self.failures = "", 0
            _failing.discard(self)

    def _note_failure(self, error: BaseException) -> None:
        with self._changed:
            if self._work is None:
                return
            # Schedule the retry first: describing the problem needs memory, which may have run out.
            self._due_at = time.monotonic()
            if not (self._skips_pause and self._is_running):
                self._retry_at = self._due_at + min(_FIRST_RETRY_S * 2 ** min(self.failures, 16), _LONGEST_RETRY_S)
            self.failures += 1
            _failing.add(self)
            earlier, self.problem = self.problem, describe(error)
            on_failure = self._on_failure
            self._changed.notify_all()
        if self.problem != earlier:
            is_explained = isinstance(error, WarmdexError) or shortage(error)
            log.error("%s failed: %s", self.name, self.problem, exc_info=None if is_explained else error)
        if on_failure:
            on_failure()


def failures() -> list[Failure]:
    """Returns the tasks whose last run failed, by name."""
    now = time.monotonic()
    return sorted(
        Failure(it.name, it.problem, it.failures, math.ceil(max(it._retry_at - now, 0))) for it in _failing.copy()
    )


def start_missing_threads() -> None:
    """Starts the tasks that could not get a thread. The event loop calls this, as it needs no thread of its own."""
    for task in _failing.copy():
        task._ensure_thread()


class ThreadPool(ThreadPoolExecutor):
    """Threads for work whose result, or failure, a caller waits for. The work runs in the caller's context.

    When no thread can be started, `ThreadPoolExecutor.submit` raises but leaves the work queued, to run later
    unasked. Here, work that was refused never runs.
    """

    def submit(
        self, work: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        context, deciding, is_accepted = contextvars.copy_context(), threading.Lock(), False

        def run() -> Result:
            with deciding:
                if not is_accepted:
                    raise CancelledError
            return context.run(work, *args, **kwargs)

        with deciding:
            future = super().submit(run)
            is_accepted = True
        return future
