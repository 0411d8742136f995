"""One accepted connection, as lines of JSON."""

import asyncio
import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from warmdex_shim import wire
from warmdex_shim.wire import Json

# The shim's JSON is ASCII, so it may be six times the size of the client's message: DEL becomes `\u007f`.
MAX_LINE_BYTES = 6 * wire.MAX_MESSAGE_BYTES + 65536

_HEARTBEAT_S = 0.5
_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES = 0, 1, 76  # macOS: <sys/un.h> and <sys/ucred.h>


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, in_use: asyncio.Event) -> None:
        """`in_use` is set whenever a line comes, and for as long as one is being answered."""
        self._in_use = in_use
        self._reader = reader
        self._writer = writer

    def is_from_our_user(self) -> bool:
        peer = self._writer.get_extra_info("socket")
        if sys.platform == "linux":
            _, uid, _ = struct.unpack("iII", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        else:
            _, uid = struct.unpack_from("II", peer.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES))
        return bool(uid == os.getuid())

    async def receive(self) -> bytes:
        """Returns the next line. It is empty at the end of the stream, and after a line over the limit."""
        try:
            return await self._reader.readline()
        except (ConnectionError, ValueError):
            return b""
        finally:
            self._in_use.set()

    async def send(self, message: Json) -> None:
        if self._writer.is_closing():
            raise ConnectionResetError
        self._writer.write(wire.encode(message))
        await self._writer.drain()

    def notify(self, message: Json) -> None:
        """Sends a message that may be lost, such as progress. It is dropped while the other side is not reading."""
        if not self._writer.is_closing() and not self._writer.transport.get_write_buffer_size():
            self._writer.write(wire.encode(message))

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Sends heartbeats, so that the other side can tell a slow answer from a stuck daemon."""
        loop = asyncio.get_running_loop()
        timer: asyncio.TimerHandle

        def beat() -> None:
            nonlocal timer
            self._in_use.set()
            if not self._writer.is_closing():
                timer = loop.call_later(
                    _HEARTBEAT_S, beat
                )  # before the write, so that a failure does not end the beats
                self._writer.write(wire.HEARTBEAT)

        timer = loop.call_later(_HEARTBEAT_S, beat)
        try:
            yield
        finally:
            timer.cancel()

    def close(self) -> None:
        self._writer.close()
