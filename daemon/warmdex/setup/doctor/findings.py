"""What a check reports."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "warning", "fault"]  # warmdex works despite a warning
    detail: str
    remedy: str = ""
