"""Reads past commits' messages and changed files. It needs no blobs, so it works in a partial clone."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from warmdex.git import command
from warmdex.git.worktree import WorkTree

_STATUS_LENGTH = 1


class Change(NamedTuple):
    message: str
    paths: list[str]  # from the repository's root


def head_files(tree: WorkTree) -> list[str]:
    """Return files of which at least one changes whenever the checked-out commit's history does."""
    shared = (f"refs/heads/{tree.branch()}", "packed-refs", "reftable/tables.list", "shallow")
    own = ("HEAD", "reftable/tables.list")
    return [f"{tree.git_dir}/{name}" for name in own] + [f"{tree.common_dir}/{name}" for name in shared]


def recent(tree: WorkTree, count: int) -> list[str]:
    """Returns the ids of the checked-out commit and its ancestors, without merges."""
    arguments = ("rev-list", "--no-merges", "--ignore-missing", f"--max-count={count}", "HEAD", "--")
    return command.run(tree.root, tree.git_dir, *arguments).decode().split()


def changes(tree: WorkTree, commits: Sequence[str]) -> dict[str, Change]:
    """Return each commit's message and files, except for root commits, whose files are unrelated to the message."""
    options = ("--stdin", "-r", "-z", "--no-renames", "--name-status", "--encoding=UTF-8", "--format=%H %B")
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    fields = iter(command.run(tree.root, tree.git_dir, "diff-tree", *options, stdin=asked).split(b"\0")[:-1])
    found: dict[str, Change] = {}
    paths: list[str] = []
    for field in fields:
        if len(field.strip()) == _STATUS_LENGTH:
            paths.append(os.fsdecode(next(fields)))
        else:
            commit, _, message = field.decode(errors="replace").lstrip().partition(" ")
            found[commit] = Change(message, paths := [])
    return found
