"""What tests use to drive warmdex as its users do: real commands, a real daemon, real files and real git."""

from harness.machine import Machine, is_running, wait_until
from harness.session import Answer, Hit, Session
from harness.tree import Tree

__all__ = ["Answer", "Hit", "Machine", "Session", "Tree", "is_running", "wait_until"]
