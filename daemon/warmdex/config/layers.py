"""The settings in force: the user's `config.toml`, then a project's `.warmdex.toml`."""

import os
from functools import lru_cache

from msgspec.structs import replace

from warmdex.config import project
from warmdex.config.files import Loaded, SettingsFile
from warmdex.config.schema import Settings
from warmdex_shim import paths


class Config:
    def __init__(self) -> None:
        self._file = SettingsFile(paths.config_file(), Settings)
        self._embeddings_off = os.environ.get("WARMDEX_EMBEDDINGS", "").lower() in ("off", "0", "false", "no")

    def user(self) -> Loaded[Settings]:
        settings, problems = self._file.current()
        if self._embeddings_off:
            settings = replace(settings, embedding=replace(settings.embedding, provider="off"))
        return Loaded(settings, problems)

    def of_project(self, root: str, top: str, *outer: str) -> Loaded[Settings]:
        """The file at the work tree's top applies, and so do those in the workspace's own root and in `outer`."""
        settings, problems = self.user()
        for folder in dict.fromkeys((top, root, *outer)):
            loaded = _project_file(f"{folder}/{project.FILE_NAME}").current()
            settings = project.narrow(settings, loaded.values, folder[len(top) + 1 :])
            problems = problems + loaded.problems
        return Loaded(settings, problems)


@lru_cache(maxsize=256)
def _project_file(path: str) -> SettingsFile[project.ProjectSettings]:
    return SettingsFile(path, project.ProjectSettings)
