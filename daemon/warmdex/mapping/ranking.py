"""Ranks files and definitions with PageRank, overall or around a focus."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from warmdex.mapping.dependencies import Dependencies
from warmdex.model.outline import Definition
from warmdex.model.values import Node

# The weight of PageRank on the reversed graph. Forward rank collects in small helpers; reversed rank finds the files
# that tie others together.
_REVERSE_WEIGHT = 0.5
_DAMPING = 0.8
_FOCUSED_DAMPING = 0.5  # short walks stay near their start
_SINK_WEIGHT = 4.0  # the weight of each file's edge to a sink, so that a lone helper does not get all its user's rank
# The share of its teleport rank that a file keeps, so that a small script does not outrank what it uses.
_TELEPORT_SHARE = 0.15
_SAME_FILE_WEIGHT = 0.1  # the weight of a use in the file that has the definition
_PRIVATE_WEIGHT = 0.2
_TOLERANCE = 1e-10  # per node
_MAX_ITERATIONS = 200
_MINOR_KINDS = {"field": 0.2, "variable": 0.5, "constant": 0.4, "macro": 0.5, "module": 0.1}


class Ranking(NamedTuple):
    files: list[str]  # best first
    users: Mapping[str, int]  # by file, how many others use it
    scores: Mapping[str, Mapping[str, float]]  # by file and qualified name


def rank(dependencies: Dependencies, focus: Collection[Node] = ()) -> Ranking:
    files, edges = dependencies.files, dependencies.between_files()
    focused = {node.path for node in focus}
    # Start more walks at files that use more, or many tiny files would outweigh the large ones.
    breadths = (1 + sum(node.path != path for node in dependencies.uses.get(path, ())) for path in files)
    starts = [path in focused for path in files] if focused else list(breadths)
    damping, reverse_weight = (_FOCUSED_DAMPING, 1.0) if focused else (_DAMPING, _REVERSE_WEIGHT)
    forward = _page_ranks(edges, starts, damping)
    backward = _page_ranks({(used, user): weight for (user, used), weight in edges.items()}, starts, damping)
    ranks = [one + reverse_weight * other for one, other in zip(forward, backward, strict=True)]
    scores: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for path, share in zip(files, ranks, strict=True):
        used = [
            (node, weight * (_SAME_FILE_WEIGHT if node.path == path else 1))
            for node, weight in dependencies.weighted(path)
        ]
        total = sum(weight for _, weight in used) + 1
        for node, weight in used:
            scores[node.path][node.name] += share * weight / total
    for node in focus:
        scores[node.path][node.name] += 1
    # Rounded, so that ties are ordered by path on any processor.
    order = sorted(zip(files, ranks, strict=True), key=lambda it: (it[0] not in focused, -round(it[1], 10), it[0]))
    return Ranking([path for path, _ in order], Counter(files[used] for _, used in edges), scores)


def top_definitions(outline: Sequence[Definition], scores: Mapping[str, float]) -> list[Definition]:
    """Return a file's definitions, best first but each after its parents, without locals or repeated overloads."""
    first: dict[str, int] = {}
    worth: dict[int, float] = {}
    for index, definition in enumerate(outline):
        parent = definition.parent
        is_local = parent >= 0 and (parent not in worth or outline[parent].kind in ("function", "method"))
        if not is_local:
            factor = _MINOR_KINDS.get(definition.kind, 1) * (
                _PRIVATE_WEIGHT if definition.name.startswith(("_", "#")) else 1
            )
            # Length breaks ties among definitions that nothing here uses, such as a library's entry points.
            length = 1e-9 * (1 + definition.end_line - definition.start_line)
            worth[index] = factor * (scores.get(definition.qualified_name, 0) + length)
            first.setdefault(definition.qualified_name, index)
    chosen: dict[int, None] = {}
    for index in sorted(first.values(), key=lambda it: -worth[it]):
        around = [index]
        while outline[around[-1]].parent >= 0:
            around.append(outline[around[-1]].parent)
        chosen.update(dict.fromkeys(reversed(around)))
    return [outline[index] for index in chosen]


def _page_ranks(edges: Mapping[tuple[int, int], float], starts: Sequence[float], damping: float) -> list[float]:
    """Return each file's PageRank. `starts` has the relative chance of a walk starting at each file."""
    sink = len(starts)  # one more node, which every file has an edge to, and from which walks start again
    sources = np.array([*(user for user, _ in edges), *range(sink)], np.intp)
    targets = np.array([*(used for _, used in edges), *repeat(sink, sink)], np.intp)
    weights = np.array([*edges.values(), *repeat(_SINK_WEIGHT, sink)])
    weights /= np.bincount(sources, weights)[sources]
    start_chances = np.array([*starts, 0]) / sum(starts)
    ranks = np.full(sink + 1, 1 / (sink + 1))
    for _ in range(_MAX_ITERATIONS):
        teleported = (1 - damping + damping * ranks[sink]) * start_chances
        updated = teleported + damping * np.bincount(targets, weights * ranks[sources])
        if np.abs(updated - ranks).sum() < len(ranks) * _TOLERANCE:
            break
        ranks = updated
    return list((ranks - (1 - _TELEPORT_SHARE) * teleported)[:sink].tolist())
