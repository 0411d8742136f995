"""Tells "nothing found" apart from "not looked at"."""

from collections import Counter
from collections.abc import Sequence

from warmdex.tools.call import Call
from warmdex.tools.reply import Reply, quoted


def nothing_found(call: Call, verdict: str, file_pattern: str = "", notes: Sequence[str] = ()) -> Reply:
    view = call.workspace.view
    with view.corpus.lock:
        indexed = len(view.files)
        searched = len(call.paths(view, file_pattern))
    if file_pattern and indexed and not searched:
        extent = f"No indexed file matches {quoted(file_pattern)}, so nothing was searched. Check the pattern."
    else:
        extent = f"Searched {searched} file{'s' * (searched != 1)}."
    reasons = Counter(reason for _, reason in call.workspace.left_out())
    if reasons:
        listed = ", ".join(f"{reason} ({count})" for reason, count in sorted(reasons.items()))
        extent += f" Not indexed: {listed}; `warmdex status` lists them."
    return Reply([verdict, extent], found=False, notes=list(notes))
