"""Starts the server as a client would, and times its handshake."""

import json
import subprocess
import time
from collections.abc import Iterator
from typing import Literal

from warmdex.setup.doctor.findings import Finding
from warmdex.tools.reply import estimate_tokens
from warmdex_shim import __version__, wire
from warmdex_shim.manifest import ALWAYS_LOAD_KEY, CORE_KEY
from warmdex_shim.wire import Json

Loading = Literal["deferred", "always", "no tool search"]

_TIMEOUT_S = 5
_CLIENT = {"name": "warmdex doctor", "version": __version__}
_INITIALIZE_PARAMS = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": _CLIENT}
_MESSAGES = (
    {"id": 1, "method": "initialize", "params": _INITIALIZE_PARAMS},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def examine(command: list[str], environment: dict[str, str], loading: Loading, install: str) -> Iterator[Finding]:
    """Check that the server lists its tools in time, and report how many tokens they cost.

    `install` is the command line to suggest for changing the entry in use.
    """
    opening = b"".join(wire.encode({"jsonrpc": "2.0", **message}) for message in _MESSAGES)
    started = time.monotonic()
    try:
        # Run in `/`, which is never indexed.
        done = subprocess.run(
            command, input=opening, capture_output=True, cwd="/", env=environment, timeout=_TIMEOUT_S, check=False
        )
    except subprocess.TimeoutExpired:
        detail = f"no tools within {_TIMEOUT_S} s, so a session would begin without them"
        yield Finding("handshake", "fault", detail, f"Install warmdex on a local disk, then run `{install}`.")
        return
    except (OSError, ValueError) as error:
        yield Finding("handshake", "fault", f"{command[0]} cannot be run: {error}", f"Run `{install}`.")
        return
    took = time.monotonic() - started
    try:
        tools = next(it for it in map(json.loads, done.stdout.splitlines()) if it["id"] == 2)["result"]["tools"]
        loaded = [tool for tool in tools if tool["_meta"][ALWAYS_LOAD_KEY]]
        core = [tool for tool in tools if tool in loaded or tool["_meta"].get(CORE_KEY)]
    except (ValueError, LookupError, TypeError, StopIteration):
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300] or "it said nothing"
        yield Finding("handshake", "fault", f"{command[0]} lists no tools: {said}", "Correct the entry.")
        return
    yield Finding("handshake", "ok", f"{len(tools)} tools in {took * 1000:.0f} ms, of the {_TIMEOUT_S} s allowed")
    yield _cost(_tokens(loaded), _tokens(core), _tokens(tools), loading, install)


def _cost(loaded_tokens: int, core_tokens: int, all_tokens: int, loading: Loading, install: str) -> Finding:
    if loading == "deferred":
        return Finding("tokens", "ok", f"about {loaded_tokens} in each request, {all_tokens} with every tool loaded")
    if core_tokens == all_tokens:
        return Finding("tokens", "ok", f"about {core_tokens} in each request")
    if loading == "always":
        advice = f"`{install}` makes that {loaded_tokens}, and keeps every tool within reach."
        return Finding("tokens", "ok", f"about {all_tokens} in each request, since alwaysLoad loads every tool", advice)
    detail = f"tool search is off, so each request carries about {all_tokens}"
    return Finding("tokens", "warning", detail, f"`{install} --tools core` makes that {core_tokens}.")


def _tokens(tools: list[Json]) -> int:
    shown = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools]
    return estimate_tokens(json.dumps(shown, separators=(",", ":")))
