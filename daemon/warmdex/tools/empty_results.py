"""Builds the reply for an empty result, which tells "nothing found" apart from "not searched"."""

from collections import Counter
from collections.abc import Callable, Container

from warmdex.sync.listing import STILL_GREPPED
from warmdex.text.plurals import plural
from warmdex.tools.call import Call
from warmdex.tools.nearest_paths import nearest_pattern
from warmdex.tools.reply import Reply, quoted
from warmdex.workspace import patterns

_INCONCLUSIVE = "Inconclusive: nothing matches in the files that could be searched."


def nothing_found(
    call: Call, verdict: str, file_pattern: str = "", *, inconclusive: str = _INCONCLUSIVE, unindexed_too: bool = False
) -> Reply:
    """Return the reply for an empty result. If the call has gaps, `inconclusive` replaces the verdict."""
    files = {path: why for path, why in call.files().items() if not why or (unindexed_too and why in STILL_GREPPED)}
    searched = len(patterns.select(file_pattern, files))
    if files and not searched:
        extent = f"No indexed file matches {quoted(file_pattern)}, so nothing was searched."
    else:
        extent = f"Searched {plural(searched, 'file')}."
    left_out = describe_left_out(call, files, lambda paths: patterns.select(file_pattern, paths), file_pattern)
    if files and not searched and not left_out:
        extent += f" {nearest_pattern(call, file_pattern)}"
    return Reply([verdict if call.is_complete else inconclusive, f"{extent} {left_out}".rstrip()], found=False)


def describe_left_out(
    call: Call, covered: Container[str] = (), select: Callable[[list[str]], list[str]] = list, asked: str = ""
) -> str:
    """Summarise the files left out of the index: those that `select` keeps, and folders that contain `asked`."""
    reasons = {path: why for path, why in call.workspace.left_out() if path not in covered and path.isprintable()}
    relevant = {*select(list(reasons)), *(path for path in reasons if path[-1] == "/" and f"{asked}/".startswith(path))}
    counts = Counter(reasons[path] for path in relevant)
    listed = ", ".join(f"{reason} ({count})" for reason, count in sorted(counts.items()))
    return f"Left out: {listed}; `warmdex status` lists them." if counts else ""
