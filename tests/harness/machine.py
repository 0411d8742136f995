"""One user's warmdex, with a scratch home folder and a daemon of its own."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from textwrap import dedent

import psutil

from harness.session import Session
from warmdex_shim import wire

BIN = Path(sys.executable).parent
# For `start_altered`: any tree is like a large one between two sweeps, so that calls rely on watchfiles' events.
BETWEEN_SWEEPS = "from warmdex.workspace import sweeps; sweeps.CHEAP_ENTRIES, sweeps.MAX_AGE_S = -1, 600"

_HANG_S = 120
_PASSED_ON = ("PATH", "LANG", "HF_", "SSL_CERT_", "REQUESTS_CA_", "CURL_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_PASSED_ON += ("WARMDEX_TEST_COVERAGE",)
_MODEL_CACHE = os.environ.get("HF_HOME") or Path(
    os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface"
)


def wait_until(condition):
    """Returns the condition's first true value. The deadline only guards against a hang."""
    deadline = time.monotonic() + _HANG_S / 2
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def frozen(*processes):
    """Holds processes still: a stuck daemon, or workers that keep a call waiting for as long as a test needs."""
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


class Machine:
    def __init__(self, folder, *, vectors=False):
        self.home = Path(folder, "home")
        self.state = Path(folder, "warmdex")
        self.home.mkdir(parents=True)
        self.env = {name: value for name, value in os.environ.items() if name.upper().startswith(_PASSED_ON)}
        self.env |= {"HOME": str(self.home), "WARMDEX_HOME": str(self.state), "HF_HOME": str(_MODEL_CACHE)}
        self.env |= {"GIT_CONFIG_NOSYSTEM": "1"} | ({} if vectors else {"WARMDEX_EMBEDDINGS": "off"})
        self.env["CLAUDE_CODE_MANAGED_SETTINGS_PATH"] = str(Path(folder, "managed"))
        self._sessions = []
        self._altered = []

    def configure(self, toml):
        self.state.mkdir(parents=True, exist_ok=True)
        (self.state / "config.toml").write_bytes(toml if isinstance(toml, bytes) else toml.encode())

    def start_under(self, *wrapper):
        """Starts the daemon through a command that takes something away from it."""
        subprocess.run([*wrapper, BIN / "warmdex", "resume"], env=self.env, check=True, capture_output=True)

    def start_altered(self, code):
        """Starts the daemon after some code has changed what the system looks like to it, and to it alone."""
        program = f"{dedent(code)}\nfrom warmdex.cli.main import main\nmain()"
        daemon = subprocess.Popen([sys.executable, "-c", program, "daemon"], env=self.env, stderr=subprocess.DEVNULL)
        self._altered.append(daemon)
        wait_until(lambda: f"started as process {daemon.pid}" in self.logs())

    def spawn(self, cwd, *flags, env=None, roots=None):
        """A shim that has not been spoken to yet."""
        self._sessions.append(Session([BIN / "warmdex-mcp", *flags], cwd, self.env | (env or {}), roots))
        return self._sessions[-1]

    def session(self, cwd, *flags, env=None, roots=None):
        return self.spawn(cwd, *flags, env=env, roots=roots).open()

    def cli(self, *arguments, cwd=None, env=None, stdin="", code=0):
        """Runs `warmdex`, and checks its exit code unless that is given as None."""
        options = {"cwd": cwd or self.home, "env": self.env | (env or {}), "input": stdin, "timeout": _HANG_S}
        done = subprocess.run([BIN / "warmdex", *arguments], capture_output=True, text=True, check=False, **options)
        assert code in (None, done.returncode), f"exit code {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def index(self, tree, until="vectors"):
        self.cli("index", "--until", until, "--workspace", tree)

    def status(self, tree=None):
        """The daemon's, or one workspace's; None if that is not loaded."""
        status = self._status_from_socket() or json.loads(self.cli("status", "--json").stdout)
        if tree is None:
            return status
        return next((workspace for workspace in status["workspaces"] if workspace["root"] == str(tree)), None)

    def _status_from_socket(self):
        """What `warmdex status --json` prints, if a daemon answers. Tests ask so often that a process each is slow."""
        with suppress(OSError, ValueError, KeyError), socket.socket(socket.AF_UNIX) as daemon:
            recorded = json.loads((self.state / "store/daemon.lock").read_bytes())
            if not recorded["pid"] or not is_running(recorded["pid"]):  # connecting would wake a service
                return None
            daemon.settimeout(_HANG_S)
            daemon.connect(recorded["socket"])
            daemon.sendall(wire.encode(wire.hello("status")))
            with daemon.makefile("rb") as lines:
                # To the end, so that the daemon has closed its descriptor before a test counts them.
                for reply in map(json.loads, filter(bytes.strip, lines.readlines())):
                    if "workspaces" in reply:
                        return reply
        return None

    def daemon(self):
        return psutil.Process(self.status()["pid"])

    def parsers(self):
        alive = (it for it in self.daemon().children() if is_running(it.pid))
        return [it for it in alive if "warmdex.parsing.extract" in it.cmdline()]

    def idle_parsers(self, tree):
        """For a test to hold still. A graph that was still due would take one, and an edit would start another."""
        self.index(tree, until="graph")
        return self.parsers()

    def skipped(self, tree):
        """The reason for each path that is not indexed."""
        return {path: reason for reason, some in self.status(tree)["skipped"].items() for path in some["paths"]}

    def logs(self):
        return "".join(log.read_text() for log in sorted(self.state.glob("logs/*")))

    def close_sessions(self):
        while self._sessions:
            self._sessions.pop().close()

    def shut_down(self):
        try:
            self.close_sessions()
        finally:
            self.cli("stop")
            while self._altered:
                self._altered.pop().wait()
