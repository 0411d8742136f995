"""The daemon as the shim starts it, with the descriptors of the lock and the listening socket."""

import socket
import sys

from warmdex.server.process import run
from warmdex_shim.launch import Claim, is_socket_activated

run(Claim(int(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])), is_socket_activated()))
