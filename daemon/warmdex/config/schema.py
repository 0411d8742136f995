"""Every setting, with its default. The fields of `Settings` are the tables of `config.toml`."""

import os
from typing import Annotated, Literal

from msgspec import Meta, Struct

Positive = Annotated[int, Meta(gt=0)]
Seconds = Annotated[float, Meta(gt=0)]

# Forbidden by default, except where git tracks one: then it is the project's own code.
DEPENDENCY_FOLDERS = ("node_modules", ".venv", "venv", "__pycache__", ".pytest_cache")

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


class EmbeddingSettings(Struct, frozen=True):
    provider: Literal["local", "off"] = "local"
    model: str = ""
    threads: Positive = 2 if (os.cpu_count() or 1) < 8 else 4
    max_chunks: Positive = 200_000


class AccessSettings(Struct, frozen=True):
    shared_folders: tuple[str, ...] = ()
    forbidden_folders: tuple[str, ...] = DEPENDENCY_FOLDERS
    allowed_extensions: tuple[str, ...] | None = None
    max_file_bytes: Positive = 10 * _MIB
    hidden_files: bool = True
    read_secrets: bool = False
    read_version_control: bool = True
    write_version_control: bool = False
    read_only: bool = False


class SearchSettings(Struct, frozen=True):
    max_results: Positive = 1000
    timeout_seconds: Seconds = 30


class TestSettings(Struct, frozen=True):
    command: str | tuple[str, ...] = ()
    timeout_seconds: Seconds = 300


class Settings(Struct, frozen=True):
    daemon: DaemonSettings = DaemonSettings()
    index: IndexSettings = IndexSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    access: AccessSettings = AccessSettings()
    search: SearchSettings = SearchSettings()
    tests: TestSettings = TestSettings()


def bare_extension(written: str) -> str:
    """People write `py`, `.py` or `*.PY`."""
    return written.lstrip("*.").lower()
