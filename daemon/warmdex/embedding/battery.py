"""Detects whether the machine is running on battery."""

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
        self._is_discharging = self._is_overridden = False
        self._read_at = -math.inf

    def should_pause(self) -> bool:
        """Whether the machine is on battery, and the user has not overridden the pause."""
        if time.monotonic() > self._read_at + _READ_EVERY_S:
            self._read_at, self._is_discharging = time.monotonic(), _is_discharging()
            self._is_overridden &= self._is_discharging
        return self._is_discharging and not self._is_overridden

    def override(self) -> None:
        """Ignore the battery until the machine is next plugged in."""
        self._is_overridden = _is_discharging()


def _is_discharging() -> bool:
    if sys.platform != "linux":
        return (battery := psutil.sensors_battery()) is not None and battery.power_plugged is False
    # psutil would mistake a wireless mouse's battery for the machine's.
    return any(
        (_read(it / "type"), _read(it / "status")) == ("Battery", "Discharging") and _read(it / "scope") != "Device"
        for it in _SUPPLIES.glob("*")
    )


def _read(file: Path) -> str:
    with suppress(OSError):
        return file.read_text().strip()
    return ""
