"""An event that can be polled beside other descriptors."""

import socket
from contextlib import suppress


class Wakeup:
    """Uses sockets rather than a pipe, so that setting a closed event cannot write to a reused descriptor."""

    def __init__(self) -> None:
        self._reader, self._writer = socket.socketpair()
        self._reader.setblocking(False)
        self._writer.setblocking(False)

    def set(self) -> None:
        with suppress(OSError):
            self._writer.send(b"!")

    def clear(self) -> None:
        with suppress(OSError):
            self._reader.recv(1 << 16)

    def fileno(self) -> int:
        return self._reader.fileno()

    def setter_fileno(self) -> int:
        """For a child process, which sets the event by writing a byte."""
        return self._writer.fileno()

    def close(self) -> None:
        self._reader.close()
        self._writer.close()
