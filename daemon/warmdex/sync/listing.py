"""A workspace's files, with those that belong to the project but are not worth indexing."""

import os

from warmdex.sync.workspace import Workspace
from warmdex.workspace import admission
from warmdex.workspace.policy import is_hidden

STILL_GREPPED = (admission.GENERATED, admission.MINIFIED, admission.TOO_LARGE)
_STILL_LISTED = (admission.BINARY, *STILL_GREPPED)


def files(workspace: Workspace, *, hidden: bool) -> dict[str, str]:
    """Returns each path in order, with the reason why it is not indexed, or an empty string."""
    rounds, snapshot = workspace.rounds_with_changes, workspace.swept_snapshot

    def find_links() -> list[str]:
        return [path for path, why in workspace.left_out() if why == admission.LINK]

    def collect() -> dict[str, str]:
        listed = {path: why for path, why in workspace.left_out() if why in _STILL_LISTED or path in file_links}
        listed |= dict.fromkeys(snapshot.files, "")
        return {path: listed[path] for path in sorted(listed) if hidden or not is_hidden(path)}

    workspace.barrier.check_open()
    links = snapshot.derive(("links", rounds), find_links)
    # Asked each time, since a link's target may lie where nothing is watched.
    file_links = frozenset(path for path in links if os.path.isfile(f"{workspace.location.root}/{path}"))
    return snapshot.derive(("listing", rounds, hidden, file_links), collect)
