"""Compares two versions of a file's facts, as other files see them.

An edit moves all that follows it. But resolution only ever compares positions with each other, so a scope whose
positions have moved is the same, as long as they keep their order.
"""

from itertools import pairwise

from msgspec import Struct, structs

from warmdex.model.expressions import TypeVariable
from warmdex.model.facts import END, Binding, Facts, Scope, Symbol

_POSITIONS = {(Scope, "start"), (Binding, "at"), (Symbol, "start"), (TypeVariable, "at")}
_LIMITS = {(Binding, "since"), (Binding, "until")}  # these are compared with positions, and never with each other
_NOT_IN_HEADER = ("regions", "scopes", "uses", "names_by_user")

_Move = tuple[int, int, bool]  # from where, to where, and whether it is a limit


def changed_scopes(old: Facts, new: Facts) -> list[int] | None:
    """Returns the numbers of the old scopes that differ, or None if more than scopes do."""
    moves: list[_Move] = [(0, 0, True), (END, END, False)]
    header = (it for it in old.__struct_fields__ if it not in _NOT_IN_HEADER)
    if not all(_is_same(getattr(old, it), getattr(new, it), moves) for it in header):
        return None
    changed, kept = [], set(new.scopes)
    for key in old.scopes:
        number, count = int(key), len(moves)
        if key not in kept or not _is_same(old.scope(number), new.scope(number), moves):
            changed.append(number)
            del moves[count:]
    return changed if _keep_their_order(moves) else None


def _is_same(old: object, new: object, moves: list[_Move]) -> bool:
    """Whether two values differ only in their positions, which it adds to `moves`."""
    if type(old) is not type(new):
        return False
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return len(old) == len(new) and all(_is_same(*pair, moves) for pair in zip(old, new, strict=True))
    if isinstance(old, dict) and isinstance(new, dict):
        return list(old) == list(new) and all(_is_same(old[key], new[key], moves) for key in old)
    if isinstance(old, Struct) and isinstance(new, Struct):
        return _has_same_fields(old, new, moves)
    return old == new


def _has_same_fields(old: Struct, new: Struct, moves: list[_Move]) -> bool:
    for name, before, after in zip(old.__struct_fields__, structs.astuple(old), structs.astuple(new), strict=True):
        field = type(old), name
        if field in _POSITIONS or field in _LIMITS:
            moves.append((before, after, field in _LIMITS))
        elif field == (Scope, "returns"):
            if not _is_same([it[:2] for it in before], [it[:2] for it in after], moves):
                return False
            moves += [(one[2], other[2], False) for one, other in zip(before, after, strict=True)]
        elif not before or isinstance(before, int | str):
            if before != after:
                return False
        elif not _is_same(before, after, moves):
            return False
    return True


def _keep_their_order(moves: list[_Move]) -> bool:
    """Two limits may part or meet, as when a statement is added at the end of a function."""
    only_limits: dict[tuple[int, int], bool] = {}
    for old, new, is_limit in moves:
        only_limits[old, new] = is_limit and only_limits.get((old, new), True)
    for first, second in pairwise(sorted(only_limits)):
        is_tie = first[0] == second[0] or first[1] == second[1]
        if second[1] < first[1] or (is_tie and not (only_limits[first] and only_limits[second])):
            return False
    return True
