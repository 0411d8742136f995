"""Whether the machine runs on its battery."""

import math
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

_SUPPLIES = Path("/sys/class/power_supply")
_READ_EVERY_S = 5


class Battery:
    def __init__(self) -> None:
        self._is_draining = self._is_overruled = False
        self._read_at = -math.inf

    def must_be_spared(self) -> bool:
        if time.monotonic() > self._read_at + _READ_EVERY_S:
            self._read_at, self._is_draining = time.monotonic(), _is_draining()
            self._is_overruled &= self._is_draining
        return self._is_draining and not self._is_overruled

    def overrule(self) -> None:
        """Until the machine is next plugged in."""
        self._is_overruled = _is_draining()


def _is_draining() -> bool:
    if sys.platform != "linux":
        return (battery := psutil.sensors_battery()) is not None and battery.power_plugged is False
    # psutil would take a wireless mouse's battery for the machine's.
    return any(
        (_read(it / "type"), _read(it / "status")) == ("Battery", "Discharging") and _read(it / "scope") != "Device"
        for it in _SUPPLIES.glob("*")
    )


def _read(file: Path) -> str:
    with suppress(OSError):
        return file.read_text().strip()
    return ""
