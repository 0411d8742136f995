"""Makes a process use only idle CPU time. On Linux, niceness alone does not achieve that."""

import os
import sys
from contextlib import suppress
from pathlib import Path

NICENESS = 19
# A worker embeds this many passages before it yields to other sessions, so an edit gets vectors even during a build.
PASSAGES_BEFORE_YIELDING = 256

_AUTOGROUP = Path("/proc/self/autogroup")


def yield_to_daemon() -> None:
    """Give the calling thread idle priority, so that a query preempts it at once rather than after a time slice."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def yield_to_other_sessions() -> None:
    """Move the process into a Unix session of its own, and give that session the lowest priority.

    With autogroups, Linux shares the CPU evenly among sessions whatever their processes' niceness, and the daemon's
    session must keep its share. Call this repeatedly: the kernel accepts only one such request every 0.1 s.
    """
    with suppress(OSError):
        if not _AUTOGROUP.read_text().endswith(f" {NICENESS}\n"):
            if os.getsid(0) != os.getpid():
                os.setpgid(0, os.getpgid(os.getppid()))  # a group leader, as a worker is, cannot call setsid
                os.setsid()
            _AUTOGROUP.write_text(str(NICENESS))
