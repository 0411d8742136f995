import subprocess
import sys
from textwrap import dedent

import pytest

from harness import wait_until


@pytest.fixture
def start_altered(machine):
    """Starts the machine's daemon after some code has changed what the system looks like to it, and to it alone."""
    daemons = []

    def start(code):
        program = f"{dedent(code)}\nfrom warmdex.cli.main import main\nmain()"
        command = [sys.executable, "-c", program, "daemon"]
        daemons.append(subprocess.Popen(command, env=machine.env, stderr=subprocess.DEVNULL))
        wait_until(lambda: f"started as process {daemons[-1].pid}" in machine.logs())

    yield start
    machine.shut_down()
    for daemon in daemons:
        daemon.wait()
