"""The daemon's side of a service manager: the socket that it passes, and the notice that the daemon is ready."""

import ctypes
import os
import socket
import sys
import time
from contextlib import suppress

from warmdex_shim import launch

_FIRST_DESCRIPTOR = 3  # sd_listen_fds(3)
_LAUNCHD_SOCKET = b"Listener"


def activated_socket() -> socket.socket | None:
    """Returns the socket that a service manager passed, or None if none started this process."""
    if sys.platform == "darwin":
        descriptors, count = ctypes.POINTER(ctypes.c_int)(), ctypes.c_size_t()
        failed = ctypes.CDLL(None).launch_activate_socket(
            _LAUNCHD_SOCKET, ctypes.byref(descriptors), ctypes.byref(count)
        )
        return None if failed or not count.value else socket.socket(fileno=descriptors[0])
    process, passed = os.environ.pop("LISTEN_PID", ""), os.environ.pop("LISTEN_FDS", "0")
    return socket.socket(fileno=_FIRST_DESCRIPTOR) if process == str(os.getpid()) and passed != "0" else None


def claim(listener: socket.socket) -> launch.Claim | None:
    """Takes the lock, and waits for it if another daemon is exiting.

    Returns None if another daemon is serving. Waiting clients are then disconnected, so that they connect to that one.
    """
    while (won := launch.claim(listener)) is None:
        if launch.recorded().get("socket") != listener.getsockname() and (other := launch.connect_if_running()):
            other.close()
            # Connections left waiting would make the manager start this process again and again.
            listener.setblocking(False)
            with suppress(BlockingIOError):
                while True:
                    listener.accept()[0].close()
            announce_ready()
            return None
        time.sleep(launch.RETRY_S)
    return won


def announce_ready() -> None:
    """Tells systemd that the daemon is ready, as in sd_notify(3). Child processes do not inherit the address."""
    if address := os.environ.pop("NOTIFY_SOCKET", ""):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.sendto(b"READY=1", "\0" + address[1:] if address.startswith("@") else address)
