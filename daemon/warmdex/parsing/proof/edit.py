"""Checks an edit of a definition: its range before, and what is left of the code around it afterwards."""

import re
from functools import lru_cache
from typing import NamedTuple

from warmdex.languages import registry
from warmdex.languages.prose import headings
from warmdex.languages.syntax import UnparsableError
from warmdex.model.outline import Definition
from warmdex.parsing.proof.targets import assignment_targets, other_targets
from warmdex.parsing.proof.tokens import Source, Token, outside_brackets
from warmdex.parsing.proof.whole import doubt_about, has_open_heredoc

_OPENS_TEXT = re.compile(rb"""\w{0,3}#*["'`]+|/\*|<<[-~]?["']?[A-Z]\w*""")

# An edit's result is as a rule what the next one starts from.
_source = lru_cache(maxsize=2)(Source)


class _Splice(NamedTuple):
    """Replaces the bytes from `start` to `end` with those that then stand from `start` to `new_end`."""

    start: int
    end: int
    new_end: int

    def moved(self, start: int, end: int) -> tuple[int, int]:
        """Where a range stands afterwards, whose ends both lie outside the splice."""
        shift = self.new_end - self.end
        return start + shift if start >= self.end else start, end + shift if end > self.start else end


def objection(path: str, text: str, name: str, position: int, start: int, end: int, code: str) -> str:
    """Why it could harm other code to put `code` in place of the bytes from `start` to `end`, or "" if it cannot.

    The edit is meant for the definition called `name` that starts at the byte `position`.
    """
    old = text.encode()
    new = old[:start] + code.encode() + old[end:]
    splice = _Splice(start, end, start + len(code.encode()))
    language = registry.refine(registry.language_of(path), old)
    if language not in registry.LANGUAGES:
        return _lost_section(headings.find_sections(old, language), headings.find_sections(new, language), splice)
    if registry.LANGUAGES[language].has("scanner"):
        return "no parser for this kind of file can check it"
    try:
        before = _source(old, language)
        target = next((it for it in before.parsed.outline if (it.name, it.start_byte) == (name, position)), None)
        if target is None:
            return "a second parse does not find it there"
        if doubt := doubt_about(before, target):
            return f"the parser takes lines {target.start_line}-{target.end_line} for it, but {doubt}"
        if new == old:
            return ""
        after = _source(new, language)
    except UnparsableError as error:
        return f"the result cannot be checked, since {error}"
    return (
        _crosses_host_text(old, new, before, after, splice)
        or _removed_code(before, target, splice)
        or _unclosed(before, after, splice)
        or _lost_target(before, after, target, splice)
        or _changed_definition(before, after, target, splice)
        or _changed_neighbour(before, after, target, splice)
        or _fault_outside(before, after, splice)
    )


def _lost_section(before: list[Definition], after: list[Definition], splice: _Splice) -> str:
    """Only headings are compared, since text that is put beside a section rightly becomes part of one."""
    kept = {(it.name, it.start_byte) for it in after}
    for section in before:
        if not splice.start <= section.start_byte < splice.end:
            start, _ = splice.moved(section.start_byte, section.end_byte)
            if (section.name, start) not in kept:
                return f"the section {section.name} (line {section.start_line}) would be lost"
    return ""


def _crosses_host_text(old: bytes, new: bytes, before: Source, after: Source, splice: _Splice) -> str:
    """In a host such as a template, the edit must replace code with code, and leave the rest what it was."""
    start, end, new_end = splice
    if old[start:end] != before.data[start:end]:
        return "its lines hold markup or other text that is not code"
    if after.data != before.data[:start] + new[start:new_end] + before.data[end:]:
        return "the new code would change where the file's code ends and its other text begins"
    return ""


def _removed_code(source: Source, target: Definition, splice: _Splice) -> str:
    """Beside the definition, only its comments and its separator may go."""
    beside = [token for token in source.code(splice.start, target.start_byte) if token.node is None]
    if splice.end > target.end_byte:
        beside += source.code(target.end_byte, splice.end)
    for token in beside:
        if token.text not in (b",", b";") and splice.start < splice.end:
            return f"other code on line {source.line_number(token.start)} would go with it"
    return ""


def _lost_target(before: Source, after: Source, target: Definition, splice: _Splice) -> str:
    """The new code must still assign to whatever else the definition's statement does, as `b` in `a = b = 1`."""
    if splice.start == splice.end:
        return ""
    others = other_targets(assignment_targets(before, target.start_byte, target.end_byte), target.name)
    if not others:
        return ""
    end = max(splice.end, target.end_byte) + splice.new_end - splice.end
    kept = assignment_targets(after, min(splice.start, target.start_byte), end)
    if lost := [other for other in others if other not in kept]:
        return f"its statement also assigns to {', '.join(lost)}, which would be lost"
    return ""


def _unclosed(before: Source, after: Source, splice: _Splice) -> str:
    if splice.start == splice.new_end:
        return ""
    tokens = after.code(splice.start, splice.new_end)
    if after.faulty_lines(splice.start, splice.new_end) - before.faulty_lines(splice.start, splice.end):
        return "the new code has a syntax error that would affect what follows it"
    if outside_brackets(tokens) is None:
        return "the new code's brackets or #if lines do not pair up"
    if has_open_heredoc(tokens) or any(_opens_text(after, token) for token in tokens):
        return "the new code leaves a string or a comment open"
    return ""


def _opens_text(source: Source, token: Token) -> bool:
    """Whether a token starts a string or a comment whose end the parser did not find."""
    if token.node is None or not source.faults or not _OPENS_TEXT.match(source.data, token.start):
        return False
    if token.text == b"/" or token.node.is_error:
        return True
    parent = token.node.parent
    is_opener = _OPENS_TEXT.fullmatch(token.text) is not None
    return is_opener and parent is not None and (parent.is_error or parent.children[-1].is_missing)


def _changed_definition(before: Source, after: Source, target: Definition, splice: _Splice) -> str:
    """Every other definition must keep its full name and its text, apart from the edit itself if it holds that."""
    ends: dict[tuple[str, int], set[int]] = {}
    for definition in after.parsed.outline:
        ends.setdefault((definition.qualified_name, definition.start_byte), set()).add(definition.end_byte)
    _, edited_end = splice.moved(0, max(target.end_byte, splice.end))
    for definition in before.parsed.outline:
        is_inside = target.start_byte <= definition.start_byte and definition.end_byte <= target.end_byte
        if is_inside and splice.start < splice.end:
            continue
        name = definition.qualified_name
        start, end = splice.moved(definition.start_byte, definition.end_byte)
        found = ends.get((name, start), set())
        if definition.start_byte == target.start_byte and splice.end <= target.start_byte:
            # An inserted decorator becomes part of the definition.
            found = {it.end_byte for it in after.parsed.outline if it.qualified_name == name and it.start_byte <= start}
        if definition.start_byte <= target.start_byte and definition.end_byte == target.end_byte:
            # Without a closing token, as in Python, a class ends wherever its last member does.
            is_kept = any(found_end <= max(edited_end, splice.new_end) for found_end in found)
        else:
            is_kept = end in found
        if not is_kept:
            return f"{name} (line {definition.start_line}) would no longer be read as it is"
    return ""


def _changed_neighbour(before: Source, after: Source, target: Definition, splice: _Splice) -> str:
    """The tokens on both sides must keep their place in the syntax. This covers code that defines nothing."""
    start, end = min(splice.start, target.start_byte), max(splice.end, target.end_byte)
    new_end = end + splice.new_end - splice.end
    for old, new in (before.before(start), after.before(start)), (before.after(end), after.after(new_end)):
        if old is None or old.node is None:
            continue
        is_same = new is not None and (new.start, new.end) == splice.moved(old.start, old.end)
        # A lone semicolon has no fixed place, and a place that borders on a fault is only a guess.
        if is_same and new and old.text != b";" and not before.has_fault(old.start, old.end):
            is_same = new.ancestry == old.ancestry
        if not is_same:
            return f"the code on line {before.line_number(old.start)} would no longer be read as it is"
    return ""


def _fault_outside(before: Source, after: Source, splice: _Splice) -> str:
    """A syntax error may be saved only inside the new code. A file that had faults is not judged by them."""
    if before.faults or before.faulty_lines(0, len(before.data)):
        return ""
    previous, following = after.before(splice.start), after.after(splice.new_end)
    is_in_list = any(token and token.text == b"," for token in (previous, following))
    is_outside = any(it.start_byte < splice.start or it.end_byte > splice.new_end for it in after.faults)
    if is_outside or after.faulty_lines(0, len(after.data)) or (after.faults and splice.start == splice.new_end):
        return "it would bring a syntax error into the code around it"
    if after.faults and is_in_list:
        return "the new code does not fit into the list that it stands in"
    return ""
