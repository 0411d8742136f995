"""The CLI's side of the socket."""

import json
import socket
from collections.abc import Callable, Iterator

from warmdex.errors import WarmdexError
from warmdex_shim import launch, wire
from warmdex_shim.relay import GREETING_TIMEOUT_S, NOT_ANSWERING
from warmdex_shim.wire import Json

OnProgress = Callable[[Json], None]

_ATTEMPTS = 3


class HungUpError(WarmdexError):
    def __init__(self) -> None:
        super().__init__(f"The warmdex daemon exited before it answered.{launch.why_it_died()}")


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._lines = connection.makefile("rb")

    def send(self, message: Json) -> None:
        try:
            self._connection.sendall(wire.encode(message))
        except ConnectionError:
            raise HungUpError from None

    def messages(self, timeout: float | None) -> Iterator[Json]:
        """Never ends but by an exception."""
        self._connection.settimeout(timeout)
        try:
            yield from map(json.loads, self._lines)
        except TimeoutError:
            raise WarmdexError(NOT_ANSWERING) from None
        except (ConnectionError, ValueError):
            pass
        raise HungUpError

    def greet(self, hello: Json, on_progress: OnProgress | None = None, timeout: float = GREETING_TIMEOUT_S) -> Json:
        self.send(hello)
        messages = self.messages(timeout)
        while "progress" in (message := next(messages)):
            if on_progress:
                on_progress(message["progress"])
        if "error" in message:
            raise WarmdexError(message["error"])
        return message


def command(name: str, workspace: str | None = None, on_progress: OnProgress | None = None, **fields: str) -> Json:
    return _open(wire.hello(name, flags={"workspace": workspace, "terminal": True}, **fields), on_progress)[1]


def call_tool(name: str, arguments: Json, workspace: str | None, on_progress: OnProgress) -> Json:
    channel, _ = _open(wire.hello("session", flags={"workspace": workspace, "terminal": True}))
    channel.send(wire.request(1, "tools/call", {"name": name, "arguments": arguments}, {"progressToken": 1}))
    messages = channel.messages(None)
    while "method" in (message := next(messages)):
        news = message["params"]
        on_progress({"phase": news.get("message", ""), "done": news["progress"], "total": news.get("total")})
    if "error" in message:
        raise WarmdexError(message["error"]["message"])
    return dict(message["result"])


def _open(hello: Json, on_progress: OnProgress | None = None) -> tuple[Channel, Json]:
    for _ in range(_ATTEMPTS):
        channel = Channel(launch.connect())
        try:
            return channel, channel.greet(hello, on_progress)
        except HungUpError:
            continue  # it may have been exiting just then
    raise HungUpError
