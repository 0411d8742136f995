"""Compares an answer of `find_references` with the lines of a workspace that are marked as uses."""

import re

_MARK = re.compile(r"\S(?:  #| //) (\w+)$")
_PLACE = re.compile(r"^(\S+):(\d+) (\w+)", re.MULTILINE)


def listed(answer):
    sure, _, uncertain = answer.partition("\nUncertain")
    found = {(path, int(line)): kind for path, line, kind in _PLACE.findall(sure)}
    return found | {(path, int(line)): "uncertain" for path, line, _ in _PLACE.findall(uncertain)}


def marked(tree, files):
    """The lines that end in a comment of one word: a use's kind, or `uncertain`."""
    return {
        (path, number): mark[1]
        for path, content in files.items()
        for number, line in enumerate(
            (tree / path).read_text("utf-16" if isinstance(content, bytes) else "utf-8").split("\n"), 1
        )
        if (mark := _MARK.search(line))
    }
