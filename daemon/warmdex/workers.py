"""Child processes for work that may crash, hang or hold the interpreter's lock."""

import math
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec

from warmdex import deadlines
from warmdex.errors import WarmdexError

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Answering = tuple[type[Any], Callable[[Any], object]]  # the type of a worker's questions, and what answers them

_IDLE_TIMEOUT_S = 30
_GROWN_AFTER_BYTES = 4 << 20
_OVERTIME_S = 2  # extra time before a worker ends itself, so that a live daemon notices the time-out first
_WAITING_FOR = "a worker process"
_NUMBER = struct.Struct("<Q")
_QUESTION = 0  # in place of a reply's length, which is never zero


class WorkerLostError(Exception):
    """The worker died on this request, or was ended at its time limit."""


class _DiedError(WorkerLostError):
    pass


class _Worker:
    def __init__(self, module: str, arguments: tuple[str, ...], descriptors: tuple[int, ...]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", "-m", module, *arguments]
            # In a group of its own, a worker that is stopped when its daemon dies gets SIGHUP from the kernel.
            self.process = subprocess.Popen(command, stdin=theirs.fileno(), pass_fds=descriptors, process_group=0)
        self.idle_since = time.monotonic()
        self.bytes_taken = 0

    def ask(self, request: bytes, timeout: float, answering: Answering | None) -> bytearray:
        allowed = deadlines.current().remaining(at_most=timeout) or 0.001  # zero would make the socket non-blocking
        try:
            # A worker that hangs may do so with a request half taken in, or a reply half sent.
            self._socket.settimeout(allowed)
            self._socket.sendall(_NUMBER.pack(math.ceil(allowed)) + _NUMBER.pack(len(request)) + request)
            self.bytes_taken += len(request)
            while (length := _receive_number(self._socket)) == _QUESTION and answering:
                question, answer = answering
                _send(self._socket, answer(msgspec.msgpack.decode(_receive(self._socket), type=question)))
            return _receive_exactly(self._socket, length)
        except TimeoutError:
            if allowed < timeout:  # the request did not get its full time, so it is not to blame
                raise deadlines.DeadlineError(_WAITING_FOR) from None
            raise WorkerLostError(f"took over {timeout:.0f} s") from None
        except (EOFError, OSError) as error:
            raise _DiedError("crashed") from error

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self._socket.close()


class WorkerPool:
    """Runs up to `size + spare` processes of `python -m module`, on demand. The module must call `serve`."""

    def __init__(
        self,
        module: str,
        *arguments: str,
        size: int,
        spare: int = 0,
        keep_warm: int = 0,
        descriptors: tuple[int, ...] = (),
    ) -> None:
        self.size = size
        self._command = (module, arguments, descriptors)
        self._keep_warm = keep_warm
        self._slots = threading.Semaphore(size + spare)
        self._lock = threading.Lock()  # guards the lists only: processes are started and ended outside it
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False

    def ask(self, request: object, reply: type[Reply], timeout: float, answering: Answering | None = None) -> Reply:
        """Returns the reply. Raises `WorkerLostError` after `timeout`, or `DeadlineError` at the call's deadline.

        With `answering`, the worker may call `ask_daemon` meanwhile.
        """
        encoded = msgspec.msgpack.encode(request)
        with deadlines.current().holding(self._slots, _WAITING_FOR):
            try:
                answer = self._ask_one(encoded, timeout, answering)
            except _DiedError:  # it may have been killed, as when memory is short, through no fault of the request
                answer = self._ask_one(encoded, timeout, answering)
        return msgspec.msgpack.decode(answer, type=reply)

    def warm_up(self) -> None:
        """Starts a worker unless there is one."""
        if not (self._idle or self._busy):
            self._release(self._take())

    def trim(self, linger: float = _IDLE_TIMEOUT_S) -> bool:
        """Ends the workers that have been idle for `linger` seconds. Returns whether any is left."""
        expired = []
        with self._lock:
            while len(self._idle) > self._keep_warm and time.monotonic() - self._idle[0].idle_since > linger:
                expired.append(self._idle.pop(0))
            has_workers = bool(self._idle or self._busy)
        for worker in expired:
            worker.end()
        return has_workers

    def end_grown(self, linger: float = 0) -> bool:
        """Ends the idle workers that have done much, as a process keeps what it once took. Returns whether any did."""
        with self._lock:
            idle = [it for it in self._idle if time.monotonic() - it.idle_since >= linger]
            grown = [it for it in idle if it.bytes_taken > _GROWN_AFTER_BYTES]
            self._idle = [it for it in self._idle if it not in grown]
        for worker in grown:
            worker.end()
        return bool(grown)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, busy, self._idle = self._idle, list(self._busy), []
        for worker in idle:
            worker.end()
        for worker in busy:  # the thread that is asking it closes its socket
            worker.process.kill()
            worker.process.wait()

    def _ask_one(self, request: bytes, timeout: float, answering: Answering | None) -> bytearray:
        if deadlines.current().has_passed:
            raise deadlines.DeadlineError(_WAITING_FOR)
        worker = self._take()
        try:
            return worker.ask(request, timeout, answering)
        except BaseException:
            worker.end()  # or the next request would get the rest of this one's reply
            self._raise_if_closed()
            raise
        finally:
            self._release(worker)

    def _take(self) -> _Worker:
        self._raise_if_closed()
        worker = self._take_idle() or _Worker(*self._command)
        with self._lock:
            self._busy.add(worker)
        if self._closed:  # `close` may have missed it
            worker.end()
            self._raise_if_closed()
        return worker

    def _take_idle(self) -> _Worker | None:
        while True:
            with self._lock:
                worker = self._idle.pop() if self._idle else None
            if worker is None or worker.process.poll() is None:
                return worker
            worker.end()

    def _release(self, worker: _Worker) -> None:
        with self._lock:
            self._busy.discard(worker)
            if worker.process.returncode is None and not self._closed:
                worker.idle_since = time.monotonic()
                self._idle.append(worker)
                return
        worker.end()

    def _raise_if_closed(self) -> None:
        if self._closed:
            raise WarmdexError("This part of the warmdex daemon is shutting down. Call again.")


_shared: list[WorkerPool] = []


def shared_pool(module: str, *, size: int) -> WorkerPool:
    """Returns a pool that the daemon trims and closes. It has a spare worker, in case one hangs."""
    _shared.append(WorkerPool(module, size=size, spare=1))
    return _shared[-1]


def shared_pools() -> list[WorkerPool]:
    return list(_shared)


def serve(handle: Callable[[Request], object], request: type[Request], *, niceness: int = 0) -> None:
    """Runs a worker's main loop, until the daemon exits or is killed, or a request exceeds its time limit."""
    os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    connection, decoder = _daemon(), msgspec.msgpack.Decoder(request)
    try:
        while True:
            seconds = _receive_number(connection)
            asked = decoder.decode(_receive(connection))
            # Only the kernel can end a worker that hangs in C after its daemon was killed.
            signal.alarm(seconds + _OVERTIME_S)
            reply = msgspec.msgpack.encode(handle(asked))
            signal.alarm(0)
            connection.sendall(_NUMBER.pack(len(reply)) + reply)
    except (EOFError, ConnectionError):
        return


def ask_daemon(question: object, answer: type[Reply]) -> Reply:
    """In a worker, while it handles a request: asks for something that it has turned out to need."""
    _daemon().sendall(_NUMBER.pack(_QUESTION))
    _send(_daemon(), question)
    return msgspec.msgpack.decode(_receive(_daemon()), type=answer)


@cache
def _daemon() -> socket.socket:
    return socket.socket(fileno=0)


def _send(connection: socket.socket, message: object) -> None:
    encoded = msgspec.msgpack.encode(message)
    connection.sendall(_NUMBER.pack(len(encoded)) + encoded)


def _receive(connection: socket.socket) -> bytearray:
    return _receive_exactly(connection, _receive_number(connection))


def _receive_number(connection: socket.socket) -> int:
    return int(_NUMBER.unpack(_receive_exactly(connection, _NUMBER.size))[0])


def _receive_exactly(connection: socket.socket, size: int) -> bytearray:
    unfilled = memoryview(data := bytearray(size))
    while unfilled:
        if not (count := connection.recv_into(unfilled)):
            raise EOFError
        unfilled = unfilled[count:]
    return data
