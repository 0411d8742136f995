"""The hello line, with which a connection describes itself. Unknown fields, from a newer shim, are ignored."""

import os

from msgspec import Struct, field


class Flags(Struct, frozen=True):
    workspace: str | None = None
    read_only: bool = False
    debug: bool = False
    jina_api_key: str = ""
    openai_api_key: str = ""
    terminal: bool = False  # a person's command, rather than a client's session


class Hello(Struct, frozen=True):
    warmdex: str
    command: str
    session: str
    directory: str
    environment: dict[str, str] = field(default_factory=dict)
    flags: Flags = Flags()
    manifest: str = ""
    until: str = "vectors"

    def __post_init__(self) -> None:
        for folder in (self.directory, self.flags.workspace, self.environment.get("CLAUDE_PROJECT_DIR")):
            if b"\0" in os.fsencode(folder or ""):  # fsencode raises ValueError for a lone surrogate
                raise ValueError("a folder's name holds a zero byte")
