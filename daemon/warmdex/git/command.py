"""Runs git."""

import os
import subprocess

from warmdex import deadlines
from warmdex.errors import WarmdexError

_TIMEOUT_S = 120
_SAFE_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "core.bare=false")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_FLUSH": "0"}


class GitError(WarmdexError):
    """Git ran, and failed."""


def run(root: str, git_dir: str, *arguments: str, stdin: bytes = b"", success: tuple[int, ...] = (0,)) -> bytes:
    command = ["git", "-C", root, f"--git-dir={git_dir}", f"--work-tree={root}", *_SAFE_OPTIONS, *arguments]
    # A daemon started from a git hook would otherwise inherit GIT_INDEX_FILE and the like.
    inherited = {name: value for name, value in os.environ.items() if _is_passed_on(name)}
    timeout = deadlines.current().remaining(at_most=_TIMEOUT_S)
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=inherited | _ENVIRONMENT, timeout=timeout, check=False
        )
    except FileNotFoundError as error:
        raise WarmdexError("git is not on the daemon's PATH. Install git, then run `warmdex stop`.") from error
    except subprocess.TimeoutExpired as error:
        if timeout < _TIMEOUT_S:
            raise deadlines.DeadlineError(f"git {arguments[0]}") from error
        raise GitError(f"git {arguments[0]} took over {_TIMEOUT_S} s in {root}. Check that git works there.") from error
    if done.returncode < 0:  # not a GitError, which would suggest a fault in the repository
        raise WarmdexError(f"git {arguments[0]} was ended by signal {-done.returncode} in {root}. Call again.")
    if done.returncode not in success:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GitError(f"git {arguments[0]} failed in {root}: {reason}")
    return done.stdout


def _is_passed_on(variable: str) -> bool:
    return not variable.startswith("GIT_") or variable.startswith("GIT_CONFIG")


def null_separated(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
