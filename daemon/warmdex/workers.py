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
from typing import TypeVar

import msgspec

from warmdex.errors import WarmdexError

Request = TypeVar("Request")
Reply = TypeVar("Reply")

_LINGER_S = 30
_OVERTIME_S = 2  # so that a living daemon is the first to notice a missed deadline
_NUMBER = struct.Struct("<Q")


class WorkerLostError(Exception):
    """The worker died on this request, or was ended at its deadline."""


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

    def ask(self, request: bytes, timeout: float) -> bytearray:
        try:
            # A worker that hangs may do so with a request half taken in, or a reply half sent.
            self._socket.settimeout(timeout)
            self._socket.sendall(_NUMBER.pack(math.ceil(timeout)) + _NUMBER.pack(len(request)) + request)
            return _receive(self._socket)
        except TimeoutError:
            raise WorkerLostError(f"took over {timeout:.0f} s") from None
        except (EOFError, OSError) as error:
            raise _DiedError("crashed") from error

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self._socket.close()


class WorkerPool:
    """Runs `python -m module` on demand, `size + spare` times at most; the module calls `serve`."""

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
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False

    def ask(self, request: object, reply: type[Reply], timeout: float) -> Reply:
        encoded = msgspec.msgpack.encode(request)
        with self._slots:
            try:
                answer = self._ask_one(encoded, timeout)
            except _DiedError:  # it may have been killed, as when memory is short, through no fault of the request
                answer = self._ask_one(encoded, timeout)
        return msgspec.msgpack.decode(answer, type=reply)

    def warm_up(self) -> None:
        self._give_back(self._take())

    def trim(self, linger: float = _LINGER_S) -> bool:
        """End the workers that have been idle for so long. Returns whether any is left."""
        with self._lock:
            while len(self._idle) > self._keep_warm and time.monotonic() - self._idle[0].idle_since > linger:
                self._idle.pop(0).end()
            return bool(self._idle or self._busy)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().end()
            for worker in self._busy:
                worker.process.kill()
                worker.process.wait()

    def _ask_one(self, request: bytes, timeout: float) -> bytearray:
        worker = self._take()
        try:
            return worker.ask(request, timeout)
        except WorkerLostError:
            worker.end()
            self._refuse_if_closed()
            raise
        finally:
            self._give_back(worker)

    def _take(self) -> _Worker:
        with self._lock:
            self._refuse_if_closed()
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().end()
            worker = self._idle.pop() if self._idle else _Worker(*self._command)
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: _Worker) -> None:
        with self._lock:
            self._busy.discard(worker)
            if worker.process.returncode is None:
                worker.idle_since = time.monotonic()
                self._idle.append(worker)

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise WarmdexError("This part of the warmdex daemon is shutting down. Call again.")


_shared: list[WorkerPool] = []


def shared_pool(module: str, *, size: int) -> WorkerPool:
    """A pool that lives as long as the daemon, which trims and closes it."""
    _shared.append(WorkerPool(module, size=size))
    return _shared[-1]


def shared_pools() -> list[WorkerPool]:
    return list(_shared)


def serve(handle: Callable[[Request], object], request: type[Request], *, niceness: int = 0) -> None:
    """A worker's main loop. It ends with the daemon, even if that is killed, or else by its request's deadline."""
    os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    connection, decoder = socket.socket(fileno=0), msgspec.msgpack.Decoder(request)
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
