"""Formats the notice that other worktrees have changed the same definitions."""

import logging
import time
from collections import defaultdict
from collections.abc import Collection

from warmdex.impact.siblings import Siblings, Touched
from warmdex.tools.call import Call
from warmdex.workspace.roles import has_grammar

_MAX_LISTED = 3

log = logging.getLogger(__name__)


def notice(call: Call, paths: Collection[str], touched: Touched, seconds: float) -> list[str]:
    """Return a line naming other worktrees that changed the same definitions, if there are any.

    Paths are relative to the work tree's root. It never raises, since it may run after an edit has been written.
    """
    tree, sources = call.grant.location.tree, [path for path in paths if has_grammar(path)]
    if not tree or not sources:
        return []
    deadline = min(time.monotonic() + seconds, call.deadline.at)
    siblings = Siblings(tree, call.indexes.contents, call.settings.index.max_file_bytes, deadline)
    found = defaultdict(list)
    try:
        for sibling, name in siblings.overlaps(sources, touched) if tree.has_siblings() else ():
            found[f"{sibling.root} ({sibling.branch()})"].append(name[:80])
    except Exception as error:
        log.warning("Other worktrees were not compared: %r", error)
        siblings.is_cut_short = True
    parts = [f"{where} has also changed {_join_first(names, ', ')}" for where, names in found.items()]
    if not parts:
        return ["Note: not all other worktrees could be checked for parallel work."] if siblings.is_cut_short else []
    return [" ".join(f"Parallel work: {_join_first(parts, '; ')}.".splitlines())]


def _join_first(items: list[str], separator: str) -> str:
    shown = items[:_MAX_LISTED]
    if len(items) > _MAX_LISTED:
        shown.append(f"and {len(items) - _MAX_LISTED} more")
    return separator.join(shown)
