"""Tells "nothing found" apart from "not looked at"."""

from collections import Counter
from collections.abc import Mapping

from warmdex.tools.call import Call
from warmdex.tools.reply import Reply, quoted
from warmdex.workspace import admission, patterns


def nothing_found(call: Call, verdict: str, file_pattern: str = "", *, unindexed_too: bool = False) -> Reply:
    files = {path: why for path, why in call.files().items() if not why or (unindexed_too and why != admission.BINARY)}
    searched = len(patterns.select(file_pattern, files))
    if files and not searched:
        extent = f"No indexed file matches {quoted(file_pattern)}, so nothing was searched. Check the pattern."
    else:
        extent = f"Searched {searched} file{'s' * (searched != 1)}."
    return Reply([verdict, f"{extent} {describe_left_out(call, files)}".rstrip()], found=False)


def describe_left_out(call: Call, covered: Mapping[str, str]) -> str:
    reasons = Counter(reason for path, reason in call.workspace.left_out() if path not in covered)
    listed = ", ".join(f"{reason} ({count})" for reason, count in sorted(reasons.items()))
    return f"Left out: {listed}; `warmdex status` lists them." if reasons else ""
