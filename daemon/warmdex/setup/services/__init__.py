"""The user service. Its manager listens on a socket, and starts the daemon when a session connects."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from warmdex.errors import WarmdexError
from warmdex.setup import own_files, programs
from warmdex.setup.services.launchd import Launchd
from warmdex.setup.services.manager import Manager, Service
from warmdex.setup.services.systemd import Systemd
from warmdex_shim import paths
from warmdex_shim.environment import daemon_environment

_OF_THE_LOGIN = ("USER", "LOGNAME", "TMPDIR", "LC_TERMINAL", "LC_TERMINAL_VERSION")


def manager() -> Manager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def is_installed() -> bool:
    """For this `WARMDEX_HOME`: the files alone may be another's."""
    return os.path.exists(paths.service_file())


def is_listening() -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return paths.is_own(json.loads(own_files.read(paths.service_file()) or b"")["socket"])
    return False


def is_current() -> bool:
    with suppress(WarmdexError):
        return is_listening() and all(own_files.read(path) == content for path, content in _files(_service()).items())
    return False


def install(stop_daemon: Callable[[], object]) -> None:
    manager().check_available()
    service = _service()
    files = _files(service)
    if any(map(os.path.exists, manager().files)):
        with suppress(WarmdexError):  # it may not be running
            manager().stop()
    for folder in (os.path.dirname(service.socket), os.path.dirname(paths.crash_file())):
        paths.make_private(folder)
    try:
        for path, content in files.items():
            own_files.write(path, content)
        manager().start()
    except WarmdexError:
        uninstall()
        raise
    stop_daemon()  # one that a session started; sessions move on to the service


def uninstall() -> None:
    own_files.remove(paths.service_file())
    with suppress(WarmdexError):  # it may not be running, nor its manager
        manager().stop()
    for path in manager().files:
        own_files.remove(path)


def lasting_environment() -> dict[str, str]:
    """A service inherits nothing from the shell, so these are written down. Tokens stay off the disk."""
    return {
        name: value
        for name, value in sorted(daemon_environment().items())
        if name not in _OF_THE_LOGIN
        and (name.endswith("_HOME") or not name.startswith("XDG_"))
        and not name.endswith(("_TOKEN", "_KEY"))
    }


def _service() -> Service:
    return Service(programs.path_of("warmdex"), paths.new_service_socket_path(), lasting_environment())


def _files(service: Service) -> dict[str, bytes]:
    note = json.dumps({"socket": service.socket, "installation": sys.prefix}).encode()
    return dict(zip(manager().files, manager().render(service), strict=True)) | {paths.service_file(): note}
