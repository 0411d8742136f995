"""The reply for a name that has no known definition: where it does occur, and whether it may be defined there."""

from collections.abc import Callable, Iterator

from warmdex.index.segment import Document
from warmdex.index.snapshot import Snapshot
from warmdex.languages import views
from warmdex.model.answer import Cause, Gap
from warmdex.search import symbols
from warmdex.text import words
from warmdex.text.clipping import clip
from warmdex.tools import gaps
from warmdex.tools.call import Call
from warmdex.workspace import patterns
from warmdex.workspace.roles import has_grammar, is_prose, may_be_code

_MAX_FILES = 5
_HEADING = "Uncertain (the name occurs here):"


def describe(call: Call, name: str, file_pattern: str, shown: Callable[[str], str]) -> list[str]:
    """Lines that show the first occurrence of a plain name in a few files. Adds the gaps that it finds to the call."""

    def select(paths: list[str]) -> list[str]:
        return [path for path in patterns.select(file_pattern, paths) if call.may_see(path)]

    def ask(snapshot: Snapshot) -> list[tuple[str, Document]]:
        found = symbols.files_with_word(snapshot, name, call.rows(snapshot, file_pattern))
        return sorted(found, key=lambda it: (not _may_hide_definitions(*it), is_prose(it[0]), it[0]))

    found_gaps, lines = gaps.left_out_with(call, [name], select), []
    for count, (path, document, number, text) in enumerate(_first_lines(call, name, call.query(ask))):
        if count == _MAX_FILES:
            lines.append("More files have it; grep lists them.")
            break
        if _may_hide_definitions(path, document):
            found_gaps.add(Gap(Cause.NOT_PARSED, path))
        lines += [f"{shown(path)}:{number} mention", f"  {clip(text, text.find(name))}"]
    gaps.report(call, found_gaps, shown)
    return [_HEADING, *lines] if lines else []


def _may_hide_definitions(path: str, document: Document) -> bool:
    return bool(document.unparsed) or (may_be_code(path) and not has_grammar(path, document.has_outline))


def _first_lines(call: Call, name: str, files: list[tuple[str, Document]]) -> Iterator[tuple[str, Document, int, str]]:
    for path, document in files:
        call.check_cancelled()
        text = views.text_of(path, call.workspace.read(path, document) or b"")
        if numbers := words.lines_with(text, name):
            yield path, document, numbers[0], text.split("\n", numbers[0])[numbers[0] - 1].strip()
