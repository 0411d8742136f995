"""The commands that steer the daemon."""

import json
import sys
from argparse import Namespace

from warmdex.cli import client, output, status_text
from warmdex.cli.commands import Commands
from warmdex.errors import WarmdexError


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
    if problems := done.get("problems"):
        print(*problems, sep="\n", file=sys.stderr)
    elif not done["files"]:
        print("If it has files, `warmdex status` says why they were left out.")
    return output.FOUND


def _status(given: Namespace) -> int:
    status = client.command_if_running("status") or {"pid": None, "sessions": [], "workspaces": []}
    if status["pid"] is None:
        status["problems"] = _bad_settings()
    output.show(json.dumps(status, indent=2) if given.json else status_text.render(status))
    return output.FOUND


def _bad_settings() -> list[str]:
    """What a daemon would report about the settings that govern the current folder."""
    # Imported here, so that a query does not pay for them.
    from warmdex.config.layers import Config
    from warmdex.workspace.location import locate

    try:
        here = locate(".")
    except WarmdexError:  # the current folder is gone
        return [problem.describe() for problem in Config().user().problems]
    return [problem.describe() for problem in Config().of_project(here.root, here.top).problems]


def _steer(command: str, outcome: str) -> int:
    client.command(command)
    print(f"Embedding is {outcome}.")
    return output.FOUND


def _forget(given: Namespace) -> int:
    done = client.command("forget", given.folder or ".")
    print(f"Forgot {done['root']}." if done["known"] else f"Nothing is stored for {done['root']}.")
    return output.FOUND if done["known"] else output.NOTHING_FOUND


def _stop(_: Namespace) -> int:
    from warmdex.cli.stop import stop  # psutil, which a query never pays for

    print("Stopped the daemon." if stop() else "No daemon is running.")
    return output.FOUND


def _daemon(_: Namespace) -> int:
    from warmdex.server.process import run_in_foreground

    run_in_foreground()
