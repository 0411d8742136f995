"""What `install --print` gives to those who write a client's configuration themselves."""

from warmdex.errors import WarmdexError
from warmdex.setup import clients
from warmdex.setup.clients import Target
from warmdex.setup.documents import ConfigFile, Document
from warmdex.setup.plans import Wishes


def render(kind: str, target: Target, wishes: Wishes) -> str:
    if kind != "mcp-config" and target.client != clients.CLAUDE_CODE:
        raise WarmdexError(f"--print {kind} is for Claude Code. Leave out --client.")
    if kind == "settings":
        document = Document(ConfigFile(kind), "{}\n")
        for setting in [clients.hook_setting(target)] * wishes.hook + clients.allow_rules(target) * wishes.allow_rules:
            document.append(setting.keys, setting.value)
        return document.text
    server = clients.server(target, wishes.arguments, always_load=wishes.always_load)
    document = Document(server.file, "")
    if kind == "policy":
        document.append(["allowedMcpServers"], {"serverCommand": [server.value["command"], *wishes.arguments]})
    else:  # --mcp-config and managed-mcp.json take the same
        document.put(server.keys[-2:], server.value)
    return document.text
