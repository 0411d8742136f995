"""What a daemon holds of the machine."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Usage(NamedTuple):
    memory: int
    descriptors: int  # less the one that leads to each worker, since workers come and go
    threads: int
    workers: int
    watches: int


def usage_of(daemon):
    workers = len(daemon.children())
    return Usage(daemon.memory_info().rss, daemon.num_fds() - workers, daemon.num_threads(), workers, watches(daemon))


def watches(daemon):
    """As the kernel counts them; none where there is no inotify."""
    count = 0
    for process in (daemon, *daemon.children()):
        with suppress(OSError):
            for descriptor in Path(f"/proc/{process.pid}/fdinfo").iterdir():
                with suppress(OSError):
                    count += descriptor.read_text().count("inotify wd:")
    return count


def processes_of(machine):
    """Every live process that was started, however indirectly, for this machine's scratch state folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get("WARMDEX_HOME") == str(machine.state):
                found.append(process)
    return found
