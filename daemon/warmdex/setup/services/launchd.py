"""A LaunchAgent with a socket."""

import os
import plistlib

from warmdex.errors import WarmdexError
from warmdex.setup.services.manager import Service, run, template
from warmdex_shim import paths

_LABEL = "dev.warmdex.daemon"


class Launchd:
    name = "launchd"

    def __init__(self) -> None:
        self.files = [os.path.expanduser(f"~/Library/LaunchAgents/{_LABEL}.plist")]
        self._domain = f"gui/{os.getuid()}"

    def render(self, service: Service) -> list[bytes]:
        job = plistlib.loads(template(self.files[0]))
        job["ProgramArguments"] = [service.program, "daemon"]
        job["EnvironmentVariables"] = service.environment
        job["StandardErrorPath"] = paths.crash_file()
        job["Sockets"]["Listener"]["SockPathName"] = service.socket
        try:
            return [plistlib.dumps(job)]
        except ValueError as error:
            raise WarmdexError(f"A path or a variable does not fit in a property list ({error}).") from None

    def check_available(self) -> None:
        run("launchctl", "print", self._domain)

    def start(self) -> None:
        run("launchctl", "bootstrap", self._domain, self.files[0])

    def stop(self) -> None:
        run("launchctl", "bootout", f"{self._domain}/{_LABEL}")

    def ends_at_logout(self) -> bool:
        return False  # every LaunchAgent does, and no setting changes that, so there is nothing to warn about
