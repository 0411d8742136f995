"""Claude Code's `PreToolUse` hook. A subagent shares its parent's connection, so only a hook sees its worktree.

It runs before every call, so it is as light as the shim. It decides nothing about permission.
"""

import json
import os

from warmdex.git import worktree

TOOL_PREFIX = "mcp__warmdex__"
PLUGIN_TOOL_PREFIX = "mcp__plugin_warmdex_warmdex__"


def respond(event_text: bytes) -> str:
    """What to print; nothing leaves the call as it is."""
    try:
        event = json.loads(event_text)
        arguments = event["tool_input"]
        if not event["tool_name"].startswith((TOOL_PREFIX, PLUGIN_TOOL_PREFIX)) or arguments.get("workspace"):
            return ""
        workspace = _counterpart(os.environ["CLAUDE_PROJECT_DIR"], event["cwd"])
    except Exception:  # whatever went wrong, the call must go ahead
        return ""
    output = {"hookEventName": "PreToolUse", "updatedInput": {**arguments, "workspace": workspace}}
    return json.dumps({"hookSpecificOutput": output}) if workspace else ""


def _counterpart(session_folder: str, cwd: str) -> str:
    """The session's folder as the worktree around `cwd` has it, if that is another one of the same repository."""
    session_folder = os.path.realpath(session_folder)
    ours, theirs = worktree.enclosing(session_folder), worktree.enclosing(os.path.realpath(cwd))
    if not ours or not theirs or ours.root == theirs.root or ours.common_dir != theirs.common_dir:
        return ""
    folder = theirs.root + session_folder[len(ours.root) :]
    return folder if os.path.isdir(folder) else theirs.root
