"""Makes a process take only the CPU time that nothing else wants. On Linux, niceness alone falls short of that."""

import os
import sys
from contextlib import suppress
from pathlib import Path

NICENESS = 19
PROMPT_PASSAGES = 256  # a worker yields only after so many, so that an edit gets its vectors even during a build

_AUTOGROUP = Path("/proc/self/autogroup")


def yield_to_daemon() -> None:
    """For the calling thread: a query that wakes takes its core at once, and not at the end of a time slice."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def yield_to_other_sessions() -> None:
    """Linux may share the CPU evenly among sessions, whatever their processes' niceness.

    The daemon's session must keep its share, so the process takes one of its own. Call this again from time to time:
    the kernel takes only one such request in a tenth of a second.
    """
    with suppress(OSError):
        if not _AUTOGROUP.read_text().endswith(f" {NICENESS}\n"):
            if os.getsid(0) != os.getpid():
                os.setpgid(0, os.getpgid(os.getppid()))  # a worker leads its group, and no leader may start a session
                os.setsid()
            _AUTOGROUP.write_text(str(NICENESS))
