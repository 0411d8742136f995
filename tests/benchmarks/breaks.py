"""What the suites of `affected_tests.py` share."""

from contextlib import contextmanager
from typing import NamedTuple


class Break(NamedTuple):
    """A statement that makes a function fail, and where it goes."""

    path: str
    name: str
    line: int
    offset: int
    statement: str

    def insert(self, root):
        content = (root / self.path).read_bytes()
        (root / self.path).write_bytes(content[: self.offset] + self.statement.encode() + content[self.offset :])

    @contextmanager
    def made_in(self, root):
        original = (root / self.path).read_bytes()
        self.insert(root)
        try:
            yield
        finally:
            (root / self.path).write_bytes(original)


def is_in(test, ids):
    """Whether one of the ids names the test, or its class, file or folder."""
    return any(f"{test}::".startswith((f"{it}::", f"{it}/")) for it in ids)
