"""A workspace's files, with those that belong to the project but are not worth indexing."""

import os

from warmdex.index.workspace import Workspace
from warmdex.workspace import admission
from warmdex.workspace.policy import is_hidden

STILL_GREPPED = (admission.GENERATED, admission.MINIFIED, admission.TOO_LARGE)
_STILL_LISTED = (admission.BINARY, *STILL_GREPPED)


def files(workspace: Workspace, *, hidden: bool) -> dict[str, str]:
    """In order, each path with why it is not indexed, or nothing."""
    view = workspace.view

    def is_file_link(path: str, why: str) -> bool:
        return why == admission.LINK and os.path.isfile(f"{workspace.location.root}/{path}")

    def collect() -> dict[str, str]:
        listed = {
            path: why for path, why in workspace.left_out() if why in _STILL_LISTED or is_file_link(path, why)
        } | dict.fromkeys(view.files, "")
        return {path: listed[path] for path in sorted(listed) if hidden or not is_hidden(path)}

    with view.corpus.lock:
        return view.derive(("listing", workspace.rounds_with_changes, hidden), collect)
