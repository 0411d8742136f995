"""Which workspace a call means."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from warmdex.config.schema import AccessSettings
from warmdex.errors import WarmdexError
from warmdex.git import worktree
from warmdex.tools.hello import Hello
from warmdex.workspace.location import Location, is_too_broad, is_within, locate


class Grant(NamedTuple):
    location: Location
    is_writable: bool = True
    outer: Location | None = None  # the allowed folder that a named workspace lies in, whose rules hold too


def default_folder(hello: Hello, roots: Sequence[str] = ()) -> str:
    folder = hello.flags.workspace or (roots[0] if roots else None)
    if not folder and hello.flags.terminal and hello.directory:
        tree = worktree.enclosing(hello.directory)
        folder = tree.root if tree and not is_too_broad(tree.root) else hello.directory
    folder = folder or hello.environment.get("CLAUDE_PROJECT_DIR") or "."
    folder = os.path.normpath(os.path.join(hello.directory, os.path.expanduser(folder)))
    if not os.path.isabs(folder):
        raise WarmdexError("The session's folder no longer exists. Start in a project, or pass --workspace.")
    return folder


def grant(hello: Hello, roots: Sequence[str], named: str, settings: AccessSettings) -> Grant:
    default = default_folder(hello, roots)
    if not named:
        return Grant(locate(default))
    location = locate(os.path.join(default, os.path.expanduser(named) if "\0" not in named else named))
    own = [os.path.realpath(folder) for folder in (default, *roots)]
    if any(_in_sibling_worktree(location, folder) for folder in own):
        own.append(location.top)
    shared = [os.path.realpath(os.path.expanduser(folder)) for folder in settings.shared_folders if "\0" not in folder]
    for folders, is_writable in ((own, True), (shared, False)):
        if around := [folder for folder in folders if is_within(location.root, folder)]:
            return Grant(location, is_writable, locate(max(around, key=len)))
    raise WarmdexError(
        f"The workspace {location.root} is outside this session's folders. Name a folder inside {default}, one of "
        "the client's roots or another worktree of the repository, or ask the user to add it to "
        "`access.shared_folders` in warmdex's config.toml."
    )


def _in_sibling_worktree(location: Location, folder: str) -> bool:
    theirs, ours = location.tree, worktree.enclosing(folder)
    return bool(theirs and ours and theirs.common_dir == ours.common_dir and not is_too_broad(theirs.root))
