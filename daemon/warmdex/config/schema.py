"""Every setting, with its default. Each struct is a table of `config.toml`."""

import os
from typing import Annotated, Literal

from msgspec import Meta, Struct

Positive = Annotated[int, Meta(gt=0)]
Seconds = Annotated[float, Meta(gt=0)]

_MIB = 1024 * 1024


class DaemonSettings(Struct, frozen=True):
    exit_after_idle_seconds: Seconds = 1800
    unload_after_idle_seconds: Seconds = 3600
    disk_budget_mb: Positive = 4096


class IndexSettings(Struct, frozen=True):
    watcher: Literal["auto", "inotify", "watchfiles", "polling"] = "auto"
    wait_seconds: Seconds = 10
    max_file_bytes: Positive = 2 * _MIB
    exclude: tuple[str, ...] = ()
    dependency_folders: tuple[str, ...] = ("node_modules", ".venv", "venv", "__pycache__", ".pytest_cache")


class EmbeddingSettings(Struct, frozen=True):
    provider: Literal["local", "off"] = "local"
    model: str = ""
    threads: Positive = 2 if (os.cpu_count() or 1) < 8 else 4
    max_chunks: Positive = 200_000


class AccessSettings(Struct, frozen=True):
    shared_folders: tuple[str, ...] = ()
    read_secrets: bool = False
    max_file_bytes: Positive = 10 * _MIB


class Settings(Struct, frozen=True):
    daemon: DaemonSettings = DaemonSettings()
    index: IndexSettings = IndexSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    access: AccessSettings = AccessSettings()
