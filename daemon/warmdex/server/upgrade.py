"""Notices that this daemon is out of date, and hands its lock and socket to a newer one.

Handing them over leaves no gap in which an old session could start the old version again.
"""

import os
import subprocess
from typing import NamedTuple

import warmdex
import warmdex_shim
from warmdex_shim import launch
from warmdex_shim.environment import daemon_environment

# Set for a successor. If it turns out older than the shim that asked for it, it must not be replaced for ever.
_STARTED_FOR = "WARMDEX_STARTED_FOR"


class Successor(NamedTuple):
    version: str
    python: str

    def start(self, claim: launch.Claim) -> None:
        descriptors = [claim.lock, claim.listener.fileno()]
        environment = daemon_environment() | {_STARTED_FOR: self.version}
        command = launch.daemon_command(self.python, descriptors)
        if claim.is_socket_activated:  # a service manager would end a child along with this process
            for descriptor in descriptors:
                os.set_inheritable(descriptor, True)
            os.execve(command[0], command, environment)
        subprocess.Popen(command, pass_fds=descriptors, env=environment, cwd="/", start_new_session=True)


def successor_in(hello: object) -> Successor | None:
    """Returns the newer version that sent this hello line, if any. It reads few fields, so later formats work too."""
    if not isinstance(hello, dict) or hello.get("command") in ("status", "stop"):
        return None
    version, python = hello.get("warmdex"), hello.get("python")
    if not (isinstance(version, str) and isinstance(python, str) and os.path.isabs(python) and os.path.isfile(python)):
        return None
    if version == warmdex_shim.__version__:
        return None
    from packaging.version import InvalidVersion, Version  # imported late, since versions seldom differ

    try:
        is_newer = Version(version) > max(Version(warmdex_shim.__version__), Version(os.environ.get(_STARTED_FOR, "0")))
    except InvalidVersion:
        return None
    return Successor(version, python) if is_newer else None


def installed_files() -> list[tuple[int, int]]:
    """Returns a value that changes when an installer replaces or removes warmdex's code."""
    try:
        return [(it.st_ino, it.st_mtime_ns) for it in map(os.stat, (warmdex.__file__, warmdex_shim.__file__))]
    except OSError:
        return []
