"""Formats what an edit's reply shows: the diff, or the text most like one that was not found."""

import difflib
from itertools import islice

from rapidfuzz import fuzz, process

from warmdex.editing.text_file import common_ends
from warmdex.text.clipping import clip
from warmdex.text.encoding import split_lines

_CONTEXT = 2
_MAX_DIFF_LINES = 40
_MAX_COMPARED_LINES = 3000
_MAX_COMPARED_LENGTH = 2000
_ANCHORS = 3
_MIN_SIMILARITY = 50


def diff(old_text: str, new_text: str) -> list[str]:
    """Return a unified diff without file names, truncated if it is long."""
    old, new = split_lines(old_text), split_lines(new_text)
    head, tail = common_ends(old, new)
    skipped, ending = max(head - _CONTEXT, 0), max(tail - _CONTEXT, 0)
    old, new = old[skipped : len(old) - ending], new[skipped : len(new) - ending]
    if max(len(old), len(new)) > _MAX_COMPARED_LINES:
        return [f"(the changes lie between lines {head + 1} and {skipped + len(new)}, too far apart to show)"]
    lines = []
    for steps in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        lines.append(f"@@ line {skipped + steps[0][3] + 1} @@")
        for tag, old_start, old_end, new_start, new_end in steps:
            removed = old[old_start:old_end]
            added = [] if tag == "equal" else new[new_start:new_end]
            column = common_ends(removed[0], added[0])[0] if removed and added else 0
            lines += [(" " if tag == "equal" else "-") + clip(line, column) for line in removed]
            lines += [f"+{clip(line, column)}" for line in added]
    if old_text.endswith("\n") != new_text.endswith("\n") and old_text and new_text:
        lines.append(
            "(the file now ends with a line break)" if new_text[-1] == "\n" else "(the final line break is gone)"
        )
    if len(lines) > _MAX_DIFF_LINES:
        return [*lines[:_MAX_DIFF_LINES], f"... ({len(lines) - _MAX_DIFF_LINES} more lines of diff)"]
    return lines


def nearest(lines: list[str], wanted: str) -> range | None:
    """Return the line numbers of the passage most like `wanted`, ignoring indentation."""
    asked = [line.strip()[:_MAX_COMPARED_LENGTH] for line in wanted.strip().split("\n")]
    stripped = [line.strip()[:_MAX_COMPARED_LENGTH] for line in lines]
    scorer = fuzz.ratio if len(asked) > 1 else fuzz.WRatio
    longest = sorted(range(len(asked)), key=lambda index: -len(asked[index]))
    starts = [
        max(found - anchor, 0)
        for anchor in islice(longest, _ANCHORS)
        for _, _, found in process.extract(asked[anchor][:200], stripped, scorer=scorer, score_cutoff=_MIN_SIMILARITY)
    ]

    def similarity(start: int) -> float:
        passages = ("\n".join(it)[:_MAX_COMPARED_LENGTH] for it in (asked, stripped[start : start + len(asked)]))
        return float(scorer(*passages) + fuzz.ratio(asked[0], stripped[start]) / 2)

    start = max(starts, key=similarity, default=None)
    return None if start is None else range(start + 1, min(start + len(asked), len(lines)) + 1)
