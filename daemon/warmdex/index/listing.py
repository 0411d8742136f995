"""A workspace's files, with those that belong to the project but are not worth indexing."""

from warmdex.index.workspace import Workspace
from warmdex.workspace import admission
from warmdex.workspace.policy import is_hidden

_STILL_LISTED = (admission.BINARY, admission.GENERATED, admission.MINIFIED, admission.TOO_LARGE)


def files(workspace: Workspace, *, hidden: bool) -> dict[str, str]:
    """In order, each path with why it is not indexed, or nothing."""
    view = workspace.view

    def collect() -> dict[str, str]:
        listed = {path: why for path, why in workspace.left_out() if why in _STILL_LISTED} | dict.fromkeys(
            view.files, ""
        )
        return {path: listed[path] for path in sorted(listed) if hidden or not is_hidden(path)}

    with view.corpus.lock:
        return view.derive(("listing", workspace.rounds_with_changes, hidden), collect)
