"""The commands that steer the daemon."""

import json
import os
import signal
import time
from argparse import Namespace
from contextlib import suppress

from warmdex.cli import client, output, status_text
from warmdex.cli.commands import Commands
from warmdex.errors import WarmdexError
from warmdex_shim import launch, wire
from warmdex_shim.wire import Json

_PATIENCE_S = 15


def add_to(commands: Commands) -> None:
    index = commands.add("index", "wait until a workspace is indexed", _index, workspace=True)
    index.add_argument("--until", choices=("text", "vectors"), default="vectors", help="text: until it is searchable")
    status = commands.add("status", "show the daemon, its sessions and its workspaces", _status)
    status.add_argument("--json", action="store_true", help="as JSON, with more of the skipped paths")
    commands.add("pause", "stop embedding in bulk; answers stay fresh", lambda _: _steer("pause", "paused"))
    commands.add("resume", "go on embedding", lambda _: _steer("resume", "resumed"))
    commands.add("forget", "drop a workspace's data", _forget).add_argument("folder", metavar="DIR")
    commands.add("stop", "stop the daemon", _stop)
    commands.add("daemon", "run the daemon in the foreground", _daemon)


def _index(given: Namespace) -> int:
    with output.ProgressBar() as bar:
        done = client.command("index", given.workspace, bar, until=given.until)
    print(f"{done['root']}: {done['files']} files indexed; vectors {status_text.vectors(done['vectors'])}")
    return output.FOUND


def _status(given: Namespace) -> int:
    status = _ask_if_running("status") or {"pid": None, "sessions": [], "workspaces": []}
    output.show(json.dumps(status, indent=2) if given.json else status_text.render(status))
    return output.FOUND


def _steer(command: str, outcome: str) -> int:
    client.command(command)
    print(f"Embedding is {outcome}.")
    return output.FOUND


def _forget(given: Namespace) -> int:
    done = client.command("forget", given.folder or ".")
    print(f"Forgot {done['root']}." if done["known"] else f"Nothing is stored for {done['root']}.")
    return output.FOUND if done["known"] else output.NOTHING_FOUND


def _stop(_: Namespace) -> int:
    try:
        pid = (_ask_if_running("stop") or {}).get("pid")
    except WarmdexError:
        pid = None
    if pid is None and not launch.is_locked():
        print("No daemon is running.")
        return output.FOUND
    pid = pid or launch.recorded().get("pid")
    if not _wait_for_exit(pid):
        # It still holds the lock, so that process id is still its own.
        if pid:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if not _wait_for_exit(pid):
            raise WarmdexError(f"The daemon (process {pid}) does not exit. End it by hand.")
    print("Stopped the daemon.")
    return output.FOUND


def _daemon(_: Namespace) -> int:
    if (claim := launch.claim()) is None:
        raise WarmdexError(f"A daemon is already running (process {launch.recorded().get('pid')}). Run `warmdex stop`.")
    from warmdex.server.process import run

    run(claim, foreground=True)


def _ask_if_running(command: str) -> Json | None:
    if connection := launch.connect_if_running():
        with suppress(client.HungUpError):
            return client.Channel(connection).greet(wire.hello(command), timeout=_PATIENCE_S)
    return None


def _wait_for_exit(pid: int | None) -> bool:
    """An open session may start the next daemon at once, so a held lock alone does not show that this one lives."""
    deadline = time.monotonic() + _PATIENCE_S
    while launch.is_locked() and launch.recorded().get("pid") == pid:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
