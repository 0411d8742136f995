"""Combines the user's `config.toml` with a project's `.warmdex.toml`."""

import os
from functools import lru_cache

from msgspec.structs import replace

from warmdex.config import project
from warmdex.config.files import SettingsFile
from warmdex.config.problems import Loaded, Problem
from warmdex.config.schema import Settings
from warmdex_shim import paths


class Config:
    def __init__(self) -> None:
        self._file = SettingsFile(paths.config_file(), Settings)
        self._embeddings_off = os.environ.get("WARMDEX_EMBEDDINGS", "").lower() in ("off", "0", "false", "no")
        self._refusing: set[str] = set()  # the paths of project files that refused calls when last read

    def user(self) -> Loaded[Settings]:
        settings, problems = self._file.current()
        if self._embeddings_off:
            settings = replace(settings, embedding=replace(settings.embedding, provider="off"))
        return Loaded(settings, problems)

    def of_project(self, root: str, top: str, *outer: str) -> Loaded[Settings]:
        """Return the user's settings, narrowed by the project files in `top`, `root` and `outer`."""
        settings, problems = self.user()
        for folder in dict.fromkeys((top, root, *outer)):
            loaded = self._read_project_file(os.path.join(folder, project.FILE_NAME))
            settings = project.narrow(settings, loaded.values, folder[len(top) + 1 :])
            problems = problems + loaded.problems
        return Loaded(settings, problems)

    def project_refusals(self) -> list[Problem]:
        """Return the problems that refuse calls in any project read so far, even one that never loaded."""
        files = [self._read_project_file(path) for path in sorted(self._refusing)]
        return [problem for loaded in files for problem in loaded.problems if problem.refuses_calls]

    def _read_project_file(self, path: str) -> Loaded[project.ProjectSettings]:
        loaded = _project_file(path).current()
        if loaded.is_reliable("access"):
            self._refusing.discard(path)
        else:
            self._refusing.add(path)
        return loaded


@lru_cache(maxsize=256)
def _project_file(path: str) -> SettingsFile[project.ProjectSettings]:
    return SettingsFile(path, project.ProjectSettings)
