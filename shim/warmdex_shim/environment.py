"""What leaves this process of its environment. A shim inherits its client's secrets, so both lists are allow-lists."""

import os

from warmdex_shim import paths

_DAEMON_NAMES = {"HOME", "USER", "LOGNAME", "PATH", "LANG", "TZ", "TMPDIR", "DEVELOPER_DIR", "LD_LIBRARY_PATH"}
_GIT_CONFIG_NAMES = {"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}
_DAEMON_PREFIXES = ("WARMDEX_", "HF_", "XDG_", "LC_", "SSL_CERT_")
_DAEMON_SUFFIXES = ("_PROXY", "_proxy", "_CA_BUNDLE")

_SESSION_NAMES = {"CLAUDE_PROJECT_DIR", "MAX_MCP_OUTPUT_TOKENS", "JINA_API_KEY", "OPENAI_API_KEY"}
_SESSION_PREFIXES = ("MOATLESS_",)


def daemon_environment() -> dict[str, str]:
    """What a daemon starts with. It outlives this session, and serves others."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in _DAEMON_NAMES | _GIT_CONFIG_NAMES
        or name.startswith(_DAEMON_PREFIXES)
        or name.endswith(_DAEMON_SUFFIXES)
    }
    if environment.get("WARMDEX_HOME"):
        environment["WARMDEX_HOME"] = os.path.dirname(paths.store_folder())
    return environment


def session_environment() -> dict[str, str]:
    """What goes in the hello line, for this session's calls alone."""
    return {
        name: value
        for name, value in os.environ.items()
        if name in _SESSION_NAMES or name.startswith(_SESSION_PREFIXES)
    }
