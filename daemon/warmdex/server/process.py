"""Sets the process up before anything heavy is imported, and takes it down."""

import faulthandler
import gc
import logging
import os
import resource
import signal
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from typing import NoReturn

from warmdex.errors import WarmdexError
from warmdex.server import activation
from warmdex_shim import __version__, launch, paths

_LOG_BYTES = 2 * 1024 * 1024
_LOG_BACKUPS = 2
_SWITCH_INTERVAL_S = 0.001  # a query passes through three threads, and each may have to wait this long
_DESCRIPTOR_LIMIT = 8192
_GC_THRESHOLD = 20_000

log = logging.getLogger(__name__)


def run_in_foreground() -> NoReturn:
    """Runs the daemon in this process, for a user's terminal or a service manager."""
    if listener := activation.activated_socket():
        if claim := activation.claim(listener):
            run(claim)
        sys.exit()
    if claim := launch.claim():
        run(claim, foreground=True)
    raise WarmdexError(f"A daemon is already running (process {launch.recorded().get('pid')}). Run `warmdex stop`.")


def run(claim: launch.Claim, *, foreground: bool = False) -> NoReturn:
    """Runs the daemon, then ends the process.

    It uses `os._exit`, since a download or a native call may block a thread for ever, which would keep the lock held.
    """
    try:
        _set_up(claim, foreground)
        log.info("warmdex %s started as process %d", __version__, os.getpid())
        log.info("Exiting: %s", _serve(claim))
    except KeyboardInterrupt:
        os._exit(128 + signal.SIGINT)
    except Exception as error:
        log.error("The daemon failed: %s", error, exc_info=not isinstance(error, WarmdexError | OSError))
        # A client quotes the last line of standard error.
        print(f"warmdex: {type(error).__name__}: {error}", file=sys.stderr, flush=True)
        os._exit(2)
    os._exit(0)


def _set_up(claim: launch.Claim, foreground: bool) -> None:
    os.set_inheritable(claim.lock, False)
    claim.listener.set_inheritable(False)
    launch.record(claim, os.getpid())
    faulthandler.enable()
    # Both are inherited. With SIGCHLD ignored, every child would seem to have succeeded.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    _start_logging(foreground)
    _raise_descriptor_limit()
    # Queries are small and many. Thread pools inside the libraries would only spin, and OpenMP runtimes would clash.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_PROGRESS_BARS="1")
    # ONNX Runtime makes a device id and reports to its maker as it is imported, before its API can turn that off.
    os.environ.update(ORT_DISABLE_TELEMETRY="1")


def _serve(claim: launch.Claim) -> str:
    # What is imported lives for ever, so looking for garbage in it only slows the start, and later stalls calls.
    gc.disable()
    import uvloop

    from warmdex.server.daemon import Daemon

    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD)
    gc.enable()
    daemon = Daemon(claim)
    activation.announce_ready()
    # Not `uvloop.run`, which would wait for every thread that the loop has started.
    return uvloop.new_event_loop().run_until_complete(daemon.serve())


def _start_logging(foreground: bool) -> None:
    handlers: list[logging.Handler] = [
        RotatingFileHandler(
            paths.log_file(), maxBytes=_LOG_BYTES, backupCount=_LOG_BACKUPS, encoding="utf-8", errors="backslashreplace"
        )
    ]
    if foreground:
        handlers.append(logging.StreamHandler())
    logging.basicConfig(handlers=handlers, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("warmdex").setLevel(logging.INFO)
    logging.captureWarnings(True)
    logging.raiseExceptions = False


def _raise_descriptor_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        if 0 <= soft < _DESCRIPTOR_LIMIT:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (_DESCRIPTOR_LIMIT if hard < 0 else min(hard, _DESCRIPTOR_LIMIT), hard)
            )
