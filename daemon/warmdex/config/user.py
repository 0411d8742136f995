"""The user's settings: `config.toml`, overridden by the daemon's environment."""

import os

from msgspec.structs import replace

from warmdex.config.files import SettingsFile
from warmdex.config.schema import Settings
from warmdex_shim import paths


class UserConfig:
    def __init__(self) -> None:
        self._file = SettingsFile(paths.config_file(), Settings)
        self._embeddings_off = os.environ.get("WARMDEX_EMBEDDINGS", "").lower() in ("off", "0", "false", "no")

    def current(self) -> Settings:
        settings = self._file.current().values
        if self._embeddings_off:
            return replace(settings, embedding=replace(settings.embedding, provider="off"))
        return settings

    def problems(self) -> list[str]:
        return self._file.current().problems
