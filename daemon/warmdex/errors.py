"""The one error that users are meant to see, and words for the others."""

import errno

_SHORTAGES = {
    errno.EMFILE: "The warmdex daemon is out of file descriptors. Close some sessions or raise `ulimit -Hn`",
    errno.ENFILE: "The system is out of file descriptors. Close some programs",
    errno.ENOMEM: "The system is out of memory. Close some programs",
    errno.EAGAIN: "No more processes or threads can be started. Close some programs or raise `ulimit -u`",
    errno.ENOSPC: "The disk is full. Free some space",
    errno.EDQUOT: "The disk quota is used up. Free some space",
}


class WarmdexError(Exception):
    """A refusal or a failure whose message names the cause and the next step."""


def shortage(error: BaseException) -> str:
    """What to tell the user if the machine ran short of something, which says nothing about a file; else nothing."""
    match error:
        case OSError(errno=int(code)) if code in _SHORTAGES:
            found = _SHORTAGES[code]
        case MemoryError():
            found = _SHORTAGES[errno.ENOMEM]
        case RuntimeError(args=("can't start new thread",)):
            found = _SHORTAGES[errno.EAGAIN]
        case _:
            return ""
    return f"{found}, then call again."


def gist(error: Exception) -> str:
    """A library's error, short enough to stand inside a sentence."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
