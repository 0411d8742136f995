"""An index as the first release left it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from xxhash import xxh3_64_digest

from harness.tree import Tree

RELEASED_FILES = {
    "lib/cart.py": "def total(prices):\n    return sum(prices)\n",
    "lib/notes.md": "# Refunds\n\nThey take a week.\n",
    "main.py": "from lib.cart import total\n\nprint(total([1]))\n",
}
_DUMPS = Path(__file__).parents[1] / "store"


def released_index(machine, folder):
    """Writes the index, and its three workspaces in `folder`. Returns those by name."""
    trees = {name: Tree(folder / name).write(RELEASED_FILES) for name in ("narrowed", "cleared", "other_model")}
    (machine.state / "store").mkdir(0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(machine.state / "store/index-v1.sqlite")) as index:
        index.create_function("root", 1, lambda name: str(trees[name]))
        index.create_function("hash_of", 1, lambda text: int.from_bytes(xxh3_64_digest(text.encode()), signed=True))
        for dump in ("format-1.sql", "format-1-rows.sql"):
            index.executescript((_DUMPS / dump).read_text())
    return trees
