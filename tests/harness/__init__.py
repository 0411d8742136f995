"""What tests use to drive warmdex as its users do: real commands, a real daemon, real files and real git."""

from harness.machine import BIN, Machine, frozen, is_running, wait_until
from harness.session import Answer, Hit, Session
from harness.tree import Tree

__all__ = ["BIN", "Answer", "Hit", "Machine", "Session", "Tree", "frozen", "is_running", "wait_until"]
