"""What the scanner needs of a watcher. Paths are as in `scanner`."""

from typing import NamedTuple, Protocol


class Events(NamedTuple):
    paths: set[str]
    written: frozenset[str] = frozenset()  # those whose times need not show it, as after a write through `mmap`
    lost: bool = False
    needs_sweep: bool = False  # nothing proves that these are all, so every stamp must be compared


class Watcher(Protocol):
    name: str

    @property
    def watches(self) -> int: ...

    @property
    def condition(self) -> str:
        """What has gone wrong, for `status`."""

    def watch(self, folder: str) -> bool:
        """Returns whether `drain` is now sure to report every change in the folder. If not, it must be swept."""

    def unwatch(self, folder: str) -> None: ...

    def is_quiet(self) -> bool:
        """Whether it is sure, without waiting, that `drain` would report nothing. Any thread may ask."""

    def drain(self, *, is_awaited: bool) -> Events:
        """The events so far. If a call awaits them, they are all that there were, or else they say so."""

    def fileno(self) -> int:
        """A descriptor that is readable while there is something to drain."""

    def close(self) -> None: ...
