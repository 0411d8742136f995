"""Which model serves each workspace. Workspaces that choose alike share one, and one that none chooses is closed."""

import threading
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from warmdex.config.layers import Config
from warmdex.config.problems import Loaded
from warmdex.config.schema import EmbeddingSettings, Settings
from warmdex.embedding import runtime
from warmdex.embedding.battery import Battery
from warmdex.embedding.local import LocalProvider
from warmdex.embedding.provider import Provider
from warmdex.sync import consent
from warmdex.sync.consent import Keys
from warmdex.sync.coverage import Job
from warmdex.sync.embedding_model import EmbeddingModel
from warmdex.sync.plans import Plans
from warmdex.sync.workspace import Workspace


class ModelRegistry:
    def __init__(self, config: Config, plans: Plans, on_change: Callable[[], None]) -> None:
        self.keys: dict[str, Keys] = {}  # by open session
        self.battery = Battery()
        self._config = config
        self._plans = plans
        self._on_change = on_change
        self._lock = threading.Lock()  # guards the next two only: every search takes it
        self._loaded: dict[EmbeddingSettings, EmbeddingModel] = {}
        self._in_use: set[EmbeddingSettings] = set()  # those asked for since `tidy` last began
        self._jobs: list[Job] = []

    def settings_for(self, workspace: Workspace) -> EmbeddingSettings:
        chosen = self._chosen_settings(workspace, self._of_project(workspace))
        return replace(chosen, provider="off") if _lacks_runtime(chosen) else chosen

    def lacks_runtime(self, workspace: Workspace) -> bool:
        """Whether vectors are off only because the local model cannot run."""
        return _lacks_runtime(self._chosen_settings(workspace, self._of_project(workspace)))

    def _of_project(self, workspace: Workspace) -> Loaded[Settings]:
        return self._config.of_project(workspace.location.root, workspace.location.top)

    def _chosen_settings(self, workspace: Workspace, of_project: Loaded[Settings]) -> EmbeddingSettings:
        repository = workspace.location.repository
        settings = consent.settings_for(repository, self._config.user(), of_project, list(self.keys.values()))
        model = self._plans.model_of(repository, settings.provider)
        return settings.with_model(model) if model not in ("", settings.model) else settings

    def job_of(self, workspace: Workspace) -> Job | None:
        """Returns what to embed, and with which model. None where vectors are off, cleared or not wanted."""
        of_project = self._of_project(workspace)
        settings, plan = self._chosen_settings(workspace, of_project), self._plans.of(workspace.location.root)
        if settings.provider == "off" or _lacks_runtime(settings) or plan.is_cleared or not workspace.wants_vectors:
            return None
        access = of_project.values.access
        model, is_local = self._model_for(settings), settings.provider == "local"
        spares_battery = is_local and self.battery.should_pause()
        return Job(workspace, model, settings.max_chunks, plan, access.hidden_files, spares_battery, is_local)

    def tidy(self, workspaces: Iterable[Workspace]) -> None:
        """Closes the models that none of these workspaces uses, and retries those that have failed."""
        with self._lock:
            self._in_use.clear()
        jobs = [job for workspace in workspaces if (job := self.job_of(workspace))]
        if jobs != self._jobs:
            self._jobs = jobs
            self._on_change()
        with self._lock:
            unused = [self._loaded.pop(settings) for settings in self._loaded.keys() - self._in_use]
            used = list(self._loaded.values())
        for model in unused:
            model.close()
        for model in used:
            model.retry()
            model.provider.trim()

    def close(self) -> None:
        with self._lock:
            models, self._loaded = list(self._loaded.values()), {}
        for model in models:
            model.close()

    def _model_for(self, settings: EmbeddingSettings) -> EmbeddingModel:
        with self._lock:
            self._in_use.add(settings)
            earlier = self._loaded.get(settings)
        if earlier and not earlier.is_outdated:
            return earlier
        model = EmbeddingModel(_provider(settings), self._on_change)
        with self._lock:
            if (winner := self._loaded.get(settings)) and winner is not earlier:  # another thread was quicker
                return winner
            self._loaded[settings] = model
        model.load_in_background()
        if earlier:
            earlier.close()
        return model


def _lacks_runtime(settings: EmbeddingSettings) -> bool:
    return settings.provider == "local" and not runtime.is_installed()


def _provider(settings: EmbeddingSettings) -> Provider:
    if settings.provider == "local":
        return LocalProvider(settings)
    from warmdex.embedding.remote import RemoteProvider  # most daemons never need an HTTP client

    return RemoteProvider(settings)
