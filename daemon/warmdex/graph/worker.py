"""The graph worker: resolves whole files of one snapshot, and asks the daemon for whatever else it must read."""

import gc
from collections.abc import Collection
from functools import lru_cache
from sys import intern
from typing import Literal

import msgspec

from warmdex import workers
from warmdex.graph import packing
from warmdex.graph.project import FileChangedError, Memos, Project
from warmdex.lazy import cached_property
from warmdex.model.facts import Facts

MAX_MEMOS = 60_000
_MAX_FACTS_BYTES = 16 << 20
_MAX_CACHED_NAMES = 20_000
_BATCHES_PER_COLLECTION = 16


class Job(msgspec.Struct, array_like=True, frozen=True):
    identities: dict[str, int]  # of the files to resolve
    facts: dict[str, Facts]  # theirs, unless they have changed


class Question(msgspec.Struct, array_like=True, frozen=True):
    """Stands for a call of `Files`. The answer is None for a file that has changed."""

    about: Literal["paths", "facts", "text", "mentioning", "defining", "extending"]
    subject: str = ""


class _DaemonFiles:
    def __init__(self) -> None:
        self._facts: dict[str, Facts] = {}
        self._size = 0

    @cached_property
    def paths(self) -> Collection[str]:
        return dict.fromkeys(workers.ask_daemon(Question("paths"), list[str]))

    def keep(self, facts: dict[str, Facts]) -> None:
        if self._size > _MAX_FACTS_BYTES:
            self._facts, self._size = {}, 0
        self._facts |= facts
        self._size += sum(len(it.scopes.data) + len(it.uses.data) for it in facts.values())

    def facts_of(self, path: str) -> Facts:
        if (facts := self._facts.get(path)) is None:
            if (facts := workers.ask_daemon(Question("facts", path), Facts | None)) is None:  # type: ignore[arg-type]
                raise FileChangedError(path)
            self.keep({path: facts})
        return facts

    def text_of(self, path: str) -> str:
        text: str | None = workers.ask_daemon(Question("text", path), str | None)  # type: ignore[arg-type]
        if text is None:
            raise FileChangedError(path)
        return text

    def mentioning(self, name: str) -> list[str]:
        return list(_files_with(Question("mentioning", name)))

    def defining(self, name: str) -> list[str]:
        return list(_files_with(Question("defining", name)))

    def extending(self, name: str) -> list[str]:
        return list(_files_with(Question("extending", name)))


@lru_cache(_MAX_CACHED_NAMES)
def _files_with(question: Question) -> tuple[str, ...]:
    return tuple(map(intern, workers.ask_daemon(question, list[str])))


def main() -> None:
    files, memos, done = _DaemonFiles(), Memos(MAX_MEMOS), 0

    def resolve(job: Job) -> packing.Packed:
        nonlocal done
        if (done := done + 1) % _BATCHES_PER_COLLECTION == 0:
            gc.collect()
        files.keep(job.facts)
        return packing.pack(Project(files, memos), job.identities)

    gc.freeze()
    gc.disable()  # resolving makes few cycles, and a collection has to walk every memo
    workers.serve(resolve, Job, niceness=5)


if __name__ == "__main__":
    main()
