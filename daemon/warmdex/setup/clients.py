"""Where each client keeps its servers, and what warmdex puts there."""

import os
import shlex
import sys
from typing import Any

from msgspec import Struct

from warmdex.errors import WarmdexError
from warmdex.git import worktree
from warmdex.setup import hook, programs
from warmdex.setup.documents import ConfigFile
from warmdex_shim import paths
from warmdex_shim.manifest import Manifest
from warmdex_shim.wire import Json

NAME = "warmdex"
CLAUDE_CODE = "claude-code"
WITHOUT_ROOTS = ("cline", "claude-desktop")  # these tell a server of no project

_HOOK_TIMEOUT_S = 5


class Target(Struct, frozen=True):
    client: str
    scope: str
    project: str = ""  # for the local and project scopes


class Setting(Struct, frozen=True):
    """A value under some keys of a file, or one item of the list there."""

    file: ConfigFile
    keys: tuple[str, ...]
    value: Any
    is_item: bool = False


def target(client: str, scope: str) -> Target:
    if scope not in ("local", "project"):
        return Target(client, scope)
    tree = worktree.enclosing(here := os.getcwd())
    return Target(client, scope, tree.root if tree and tree.root != _home() else here)


def server(where: Target, arguments: list[str], *, always_load: bool) -> Setting:
    file, keys = servers_place(where)
    entry: Json = {"command": _command(where, programs.SERVER), "args": arguments}
    if where.client in (CLAUDE_CODE, "cursor", "vscode"):
        entry = {"type": "stdio", **entry}
    if where.client == CLAUDE_CODE and always_load:
        entry["alwaysLoad"] = True
    if os.environ.get("WARMDEX_HOME") and where.scope != "project":  # a client may never see this shell's variables
        entry["env"] = {"WARMDEX_HOME": paths.state_folder()}
    return Setting(file, (*keys, NAME), entry)


def servers_place(where: Target) -> tuple[ConfigFile, tuple[str, ...]]:
    project, servers = where.project, ("mcpServers",)
    match where.client, where.scope:
        case "claude-code", "user":
            return _claude_json(), servers
        case "claude-code", "local":
            return _claude_json(), (*project_keys(project), *servers)
        case "claude-code", "project":
            return ConfigFile(f"{project}/.mcp.json"), servers
        case "cursor", "user" | "project":
            return ConfigFile(f"{project or _home()}/.cursor/mcp.json", "jsonc"), servers
        case "vscode", "user" | "project":
            folder = f"{project}/.vscode" if project else f"{_applications()}/Code/User"
            return ConfigFile(f"{folder}/mcp.json", "jsonc"), ("servers",)
        case "codex", "user" | "project":
            folder = f"{project}/.codex" if project else _path_in("CODEX_HOME") or f"{_home()}/.codex"
            return ConfigFile(f"{folder}/config.toml", "toml"), ("mcp_servers",)
        case "cline", "user":
            return ConfigFile(_cline_file()), servers
        case "claude-desktop", "user":
            return ConfigFile(f"{_applications()}/Claude/claude_desktop_config.json"), servers
    raise WarmdexError(f"{where.client} has no {where.scope} scope. Leave out --scope.")


def project_keys(project: str) -> tuple[str, str]:
    """Claude Code files all worktrees of a repository under the main one."""
    tree = worktree.at(project)
    is_linked = tree and tree.is_linked and os.path.basename(tree.common_dir) == ".git"
    return "projects", os.path.dirname(tree.common_dir) if tree and is_linked else project


def hook_setting(where: Target) -> Setting:
    # Exit code 2 would block the call, and any other but 0 is shown: so it stays quiet even once warmdex is gone.
    command = f"{shlex.quote(_command(where, NAME))} hook 2>/dev/null || true"
    handler = {"type": "command", "command": command, "timeout": _HOOK_TIMEOUT_S}
    matcher = {"matcher": f"{tool_prefix(where.scope)}.*", "hooks": [handler]}
    return Setting(claude_settings(where), ("hooks", "PreToolUse"), matcher, is_item=True)


def allow_rules(where: Target) -> list[Setting]:
    names = [tool["name"] for tool in Manifest({"tools": "all", "read_only": True}).listed("tools")]
    keys = ("permissions", "allow")
    return [Setting(claude_settings(where), keys, tool_prefix(where.scope) + name, is_item=True) for name in names]


def tool_prefix(scope: str) -> str:
    return hook.PLUGIN_TOOL_PREFIX if scope == "plugin" else hook.TOOL_PREFIX


def claude_settings(where: Target) -> ConfigFile:
    folder = f"{where.project}/.claude" if where.project else _path_in("CLAUDE_CONFIG_DIR") or f"{_home()}/.claude"
    return ConfigFile(f"{folder}/settings{'.local' * (where.scope == 'local')}.json")


def managed_folder() -> str:
    default = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
    return _path_in("CLAUDE_CODE_MANAGED_SETTINGS_PATH") or default


def xdg_config_folder() -> str:
    return folder if os.path.isabs(folder := os.environ.get("XDG_CONFIG_HOME", "")) else f"{_home()}/.config"


def _command(where: Target, name: str) -> str:
    """A project's files are for teammates too, who have warmdex in other places."""
    return name if where.scope in ("project", "plugin") else programs.path_of(name)


def _claude_json() -> ConfigFile:
    return ConfigFile(f"{_path_in('CLAUDE_CONFIG_DIR') or _home()}/.claude.json")


def _cline_file() -> str:
    """The documented one, unless only the VS Code extension's own exists."""
    name = "settings/cline_mcp_settings.json"
    files = [
        f"{_home()}/.cline/data/{name}",
        f"{_applications()}/Code/User/globalStorage/saoudrizwan.claude-dev/{name}",
    ]
    return _path_in("CLINE_MCP_SETTINGS_PATH") or next(filter(os.path.exists, files), files[0])


def _applications() -> str:
    return f"{_home()}/Library/Application Support" if sys.platform == "darwin" else xdg_config_folder()


def _home() -> str:
    return os.path.expanduser("~")


def _path_in(variable: str) -> str:
    return os.path.abspath(os.path.expanduser(path)) if (path := os.environ.get(variable)) else ""
