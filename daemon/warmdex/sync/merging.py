"""Chooses which of a workspace's segments to merge, and merges them.

A segment is merged with the smaller ones unless it is much larger than they are together. So the number of segments
stays logarithmic, and so does the number of times that a document is copied.
"""

from collections.abc import Container, Sequence
from typing import NamedTuple

from warmdex.index.arrays import Array
from warmdex.index.file_table import FileTable
from warmdex.index.segment import Segment
from warmdex.index.vectors import SegmentVectors
from warmdex.text.terms import MAX_ROWS

_SIZE_RATIO = 4
_MAX_SMALL_SEGMENTS = 8
_MIN_LIVE_SHARE = 0.75  # a segment with less of it in use is written again
_MIN_LIVE_SHARE_IF_SHARED = 0.5
_MIN_SHARED_SIZE = 2000  # a copy of a smaller one costs less than one more segment to search


class Part(NamedTuple):
    segment: Segment
    live: Array  # by document: whether the workspace uses it
    size: int  # the rows and documents in use

    @property
    def live_share(self) -> float:
        return self.size / (self.segment.row_count + len(self.live))


def is_crowded(files: FileTable) -> bool:
    """Whether there are so many small segments that searching slows down."""
    return sum(segment.row_count < MAX_ROWS // 2 for segment in files.segments) > _MAX_SMALL_SEGMENTS


def plan(files: FileTable, shared: Container[Segment]) -> list[list[Part]]:
    """Returns the groups to merge. `shared` has the segments that other worktrees use, which a merge would copy."""
    groups: list[list[Part]] = []
    size = 0
    for part in sorted((_part(files, segment) for segment in files.segments), key=lambda it: it.size):
        if part.segment.arrays.is_damaged() or (part.segment in shared and _is_worth_sharing(part)):
            continue
        if groups and part.size <= _SIZE_RATIO * size and size + part.size <= MAX_ROWS:
            groups[-1].append(part)
            size += part.size
        else:
            groups.append([part])
            size = part.size
    return [it for it in groups if len(it) > 1 or it[0].segment.is_retired or it[0].live_share < _MIN_LIVE_SHARE]


def merge(parts: Sequence[Part], model: str) -> Segment:
    """Returns one segment of the live documents. It has this model's vectors if all the parts have them loaded."""
    merged = Segment.merge([(part.segment, part.live) for part in parts])
    loaded = [
        (vectors, live, live.repeat(segment.documents["file_rows"]))
        for segment, live, _ in parts
        if (vectors := segment.vectors) and vectors.model == model
    ]
    if len(loaded) == len(parts):
        merged.vectors = SegmentVectors.merge(loaded)
    return merged


def _part(files: FileTable, segment: Segment) -> Part:
    live = files.mask_in(segment)
    return Part(segment, live, int(segment.documents["file_rows"][live].sum() + live.sum()))


def _is_worth_sharing(part: Part) -> bool:
    is_large = part.size >= _MIN_SHARED_SIZE and part.live_share >= _MIN_LIVE_SHARE_IF_SHARED
    return is_large and not part.segment.is_retired
