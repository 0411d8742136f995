"""A workspace's files, with those that belong to the project but are not worth indexing."""

import os

from warmdex import deadlines
from warmdex.sync.workspace import Workspace
from warmdex.workspace import admission
from warmdex.workspace.policy import is_hidden

STILL_GREPPED = (admission.GENERATED, admission.MINIFIED, admission.TOO_LARGE)
_STILL_LISTED = (admission.BINARY, *STILL_GREPPED)


def files(workspace: Workspace, *, hidden: bool) -> dict[str, str]:
    """In order, each path with why it is not indexed, or nothing."""
    view = workspace.view

    def find_links() -> list[str]:
        return [path for path, why in workspace.left_out() if why == admission.LINK]

    def collect() -> dict[str, str]:
        listed = {path: why for path, why in workspace.left_out() if why in _STILL_LISTED or path in file_links}
        listed |= dict.fromkeys(view.files, "")
        return {path: listed[path] for path in sorted(listed) if hidden or not is_hidden(path)}

    with deadlines.current().holding(view.corpus.lock, "the index"):
        links = view.derive(("links", workspace.rounds_with_changes), find_links)
        # Asked each time, since a link's target may lie where nothing is watched.
        file_links = frozenset(path for path in links if os.path.isfile(f"{workspace.location.root}/{path}"))
        return view.derive(("listing", workspace.rounds_with_changes, hidden, file_links), collect)
