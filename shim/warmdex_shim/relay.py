"""The shim's side of the socket: sends requests, and sees each to an answer even if the daemon dies."""

import json
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from warmdex_shim import launch, wire
from warmdex_shim.wire import Json

GREETING_TIMEOUT_S = 60
NOT_ANSWERING = "The warmdex daemon does not answer. Run `warmdex stop`, then try again."
_MAX_CUTS = 3


class Request:
    def __init__(self, message: Json, *, repeatable: bool, done: Callable[[Json], None]) -> None:
        self.id = message["id"]
        self.line = wire.encode(message)
        self.repeatable = repeatable
        self.done = done
        self.delivered = False
        self.cuts = 0

    def fail(self, text: str) -> None:
        self.done({"result": {"resultType": "complete", "content": [{"type": "text", "text": text}], "isError": True}})


class Relay:
    """Never blocks on the socket: its owner selects on `connection`, then calls `read` or `write`."""

    def __init__(
        self, hello: Json, on_welcome: Callable[[Json], None], on_notification: Callable[[Json], None]
    ) -> None:
        self.connection: socket.socket | None = None
        self.pending: dict[object, Request] = {}
        self._hello = hello
        self._on_welcome = on_welcome
        self._on_notification = on_notification
        self._lines = wire.Lines()
        self._outbox: deque[tuple[memoryview, Request | None]] = deque()
        self._welcome_due: float | None = None

    @property
    def wants_to_write(self) -> bool:
        return bool(self._outbox)

    def connect(self) -> None:
        if self.connection:
            return
        try:
            self.connection = launch.connect()
        except launch.UnreachableError as error:
            self._fail_all(str(error))
            return
        self.connection.setblocking(False)
        self._welcome_due = time.monotonic() + GREETING_TIMEOUT_S
        self._queue(wire.encode(self._hello))

    def submit(self, request: Request) -> None:
        self.pending[request.id] = request
        if not self.connection:
            self.connect()
        elif self._welcome_due is None:
            self._queue(request.line, request)

    def cancel(self, request_id: object) -> None:
        if self.pending.pop(request_id, None) and self.connection and self._welcome_due is None:
            notice = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}}
            self._queue(wire.encode(notice))

    def write(self) -> None:
        # A broken pipe is left for `read`, which first takes the answers that did arrive.
        with suppress(OSError):
            while self.connection and self._outbox:
                data, request = self._outbox[0]
                sent = self.connection.send(data)
                if sent < len(data):
                    self._outbox[0] = (data[sent:], request)
                    return
                self._outbox.popleft()
                if request:
                    request.delivered = True

    def read(self) -> None:
        assert self.connection
        try:
            block = self.connection.recv(1 << 18)
        except BlockingIOError:
            return
        except OSError:
            block = b""
        if not block:
            self._recover()
        for line in self._lines.feed(block):
            self._receive(json.loads(line))

    def check_deadline(self) -> None:
        if self._welcome_due is not None and time.monotonic() > self._welcome_due:
            self._disconnect()
            self._fail_all(NOT_ANSWERING)

    def _receive(self, message: Json) -> None:
        if self._welcome_due is not None:
            self._greeted(message)
        elif "method" in message:
            self._on_notification(message)
        elif request := self.pending.pop(message.get("id"), None):
            request.done(message)

    def _greeted(self, welcome: Json) -> None:
        if "error" in welcome:
            self._disconnect()
            self._fail_all(welcome["error"])
            return
        self._welcome_due = None
        self._on_welcome(welcome)
        # Requests wait for the welcome, so none is lost to a daemon that was just exiting.
        for request in self.pending.values():
            self._queue(request.line, request)

    def _recover(self) -> None:
        self._disconnect()
        for request in list(self.pending.values()):
            request.cuts += 1
            if request.delivered and not request.repeatable:
                self.pending.pop(request.id).fail(
                    "The warmdex daemon stopped during this call, which may or may not have taken effect. "
                    "Check its outcome before you repeat it."
                )
            elif request.cuts >= _MAX_CUTS:
                self.pending.pop(request.id).fail(f"The warmdex daemon keeps exiting.{launch.why_it_died()}")
        if self.pending:
            self.connect()

    def _queue(self, line: bytes, request: Request | None = None) -> None:
        self._outbox.append((memoryview(line), request))
        self.write()

    def _disconnect(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = self._welcome_due = None
        self._lines = wire.Lines()
        self._outbox.clear()

    def _fail_all(self, text: str) -> None:
        while self.pending:
            self.pending.popitem()[1].fail(text)
