"""Which model serves each workspace. Workspaces that choose alike share one, and one that none chooses is closed."""

import threading
from collections.abc import Callable, Iterable

from warmdex.config.layers import Config
from warmdex.config.schema import EmbeddingSettings
from warmdex.embedding.battery import Battery
from warmdex.embedding.local import LocalProvider
from warmdex.embedding.provider import Provider
from warmdex.index import consent
from warmdex.index.consent import Keys
from warmdex.index.embedder import Job
from warmdex.index.model import Model
from warmdex.index.plans import Plans
from warmdex.index.workspace import Workspace


class Models:
    def __init__(self, config: Config, plans: Plans, on_change: Callable[[], None]) -> None:
        self.keys: dict[str, Keys] = {}  # by open session
        self.battery = Battery()
        self._config = config
        self._plans = plans
        self._on_change = on_change
        self._lock = threading.RLock()
        self._loaded: dict[EmbeddingSettings, Model] = {}
        self._jobs: list[Job] = []

    def settings_for(self, workspace: Workspace) -> EmbeddingSettings:
        repository = workspace.location.repository
        of_project = self._config.of_project(workspace.location.root, workspace.location.top)
        settings = consent.settings_for(repository, self._config.user(), of_project, list(self.keys.values()))
        model = self._plans.model_of(repository, settings.provider)
        return settings.with_model(model) if model not in ("", settings.model) else settings

    def job_of(self, workspace: Workspace) -> Job | None:
        """None where vectors are turned off, cleared or not wanted."""
        with self._lock:
            settings, plan = self.settings_for(workspace), self._plans.of(workspace.location.root)
            if settings.provider == "off" or plan.is_cleared or not workspace.wants_vectors:
                return None
            if (model := self._loaded.get(settings)) is None or model.is_outdated:
                if model:
                    model.provider.close()
                model = self._loaded[settings] = Model(_provider(settings), self._on_change)
            access = self._config.of_project(workspace.location.root, workspace.location.top).values.access
            spares_battery = settings.provider == "local" and self.battery.must_be_spared()
            return Job(workspace, model, settings.max_chunks, plan, access.hidden_files, spares_battery)

    def tidy(self, workspaces: Iterable[Workspace]) -> None:
        with self._lock:
            jobs = [job for workspace in workspaces if (job := self.job_of(workspace))]
            if jobs != self._jobs:
                self._jobs = jobs
                self._on_change()
            for settings, model in list(self._loaded.items()):
                if any(job.model is model for job in jobs):
                    model.retry()
                    model.provider.trim()
                else:
                    self._loaded.pop(settings).provider.close()


def _provider(settings: EmbeddingSettings) -> Provider:
    if settings.provider == "local":
        return LocalProvider(settings)
    from warmdex.embedding.remote import RemoteProvider  # most daemons never need an HTTP client

    return RemoteProvider(settings)
