"""The error class whose messages users see, and descriptions of other errors."""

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
    """Returns what to tell a caller if the machine ran short of something, or else an empty string."""
    found = _shortage(error)
    return f"{found}, then call again." if found else ""


def describe(error: BaseException) -> str:
    """Words any failure of background work so that it can follow a colon or "since". It has no full stop."""
    if isinstance(error, WarmdexError):
        return str(error).rstrip(".")
    if found := _shortage(error):
        return found[0].lower() + found[1:]
    return f"an internal error occurred ({type(error).__name__}). The daemon's log has details"


def gist(error: Exception) -> str:
    """Shortens a library's error so that it can stand inside a sentence."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")


def _shortage(error: BaseException) -> str:
    match error:
        case OSError(errno=int(code)) if code in _SHORTAGES:
            return _SHORTAGES[code]
        case MemoryError():
            return _SHORTAGES[errno.ENOMEM]
        case RuntimeError(args=("can't start new thread",)):
            return _SHORTAGES[errno.EAGAIN]
        case _:
            return ""
