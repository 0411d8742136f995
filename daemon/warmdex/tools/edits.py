"""The steps that all editing tools share: locking, writing and reporting."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from warmdex import workers
from warmdex.config import project
from warmdex.editing import disk, reports
from warmdex.editing.text_file import Splice, TextFile, ViewedFile
from warmdex.errors import WarmdexError
from warmdex.impact.versions import differing, version_of
from warmdex.languages import views
from warmdex.languages.registry import language_of
from warmdex.model.outline import Definition
from warmdex.parsing.generated import is_generated
from warmdex.text import encoding
from warmdex.tools import parallel_work
from warmdex.tools.call import Call
from warmdex.tools.named_file import NamedFile
from warmdex.tools.reply import Reply
from warmdex.workspace import policy

_ATTEMPTS = 3
_CHECK_DEADLINE_S = 10
_SIBLINGS_DEADLINE_S = 2

_checkers = workers.shared_pool("warmdex.parsing.edit_checks", size=1)


class Change(NamedTuple):
    splices: list[Splice]
    summary: Callable[[bytes], list[str]]  # given the file's new bytes


Plan = Callable[[NamedFile, TextFile], Change]


def edit(
    call: Call, file_path: str, plan: Plan, *, create: bool = False, fits_view: Callable[[str], bool] = lambda _: True
) -> Reply:
    """Edits a file that has a view through that, if `fits_view` accepts its text, and otherwise as it is stored."""
    real_path = policy.resolve(call.grant.location, call.settings.access, file_path, writing=True)
    with disk.lock_for(real_path):
        for _ in range(_ATTEMPTS):
            file = NamedFile(call, file_path, may_be_new=create)
            if os.path.basename(real_path) == project.FILE_NAME and project.sets_access(file.text):
                raise WarmdexError(f"File access not allowed: {file.path} limits what tools may do. Ask the user.")
            view = file.view if file.view and fits_view(file.text) else None
            change = plan(file, text := ViewedFile(file.data, view) if view else TextFile(file.data))
            new = text.apply(change.splices)
            if file.view and not views.view_of(language_of(file.path), encoding.readable(new)):
                raise WarmdexError(
                    f"This edit would damage the JSON of {file.path}, so it is unchanged. "
                    "Change a cell's text as view_code shows it, or the JSON as read_file does."
                )
            if len(new) > (limit := call.settings.access.max_file_bytes):
                raise WarmdexError(f"File too large: {file.path} would be over {limit} bytes, `access.max_file_bytes`.")
            call.check_cancelled()
            with suppress(disk.ChangedMeanwhileError):
                if new != file.data or not file.exists:
                    disk.write(real_path, file.data if file.exists else None, new)
                call.read_log.record_edit(real_path, file.data, new)
                break
        else:
            raise WarmdexError(f"Another program keeps writing {file.path}, so the edit was not made. Call again.")
    return Reply([*change.summary(new), *_parallel_work(call, file, new), *_report(file, text, new)])


def _parallel_work(call: Call, file: NamedFile, new: bytes) -> list[str]:
    if new == file.data:
        return []
    return parallel_work.notice(
        call,
        [call.grant.location.prefix + file.path],
        lambda path, now: differing(version_of(call.indexes.contents, path, file.data), now),
        _SIBLINGS_DEADLINE_S,
    )


def lines_in_strings(path: str, code: str) -> list[int]:
    try:
        return _checkers.ask(("lines_in_strings", path, code), list[int], _CHECK_DEADLINE_S)
    except workers.WorkerLostError:
        raise WarmdexError("The new code could not be parsed to indent it. Send it indented as in the file.") from None


def prove_harmless(path: str, text: str, definition: Definition, splice: Splice) -> None:
    """Refuses a splice of `text` unless the definition's range is right and the code around it stays as it is."""
    start, end = (len(text[:offset].encode()) for offset in (splice.start, splice.end))
    request = ("objection", path, text, definition.name, definition.start_byte, start, end, splice.new)
    try:
        reason = _checkers.ask(request, str, _CHECK_DEADLINE_S)
    except workers.WorkerLostError as error:
        raise WarmdexError(
            f"The edit of {definition.qualified_name} could not be checked, since the parser {error}, so {path} is "
            "unchanged. Call again. If that fails too, make the change with string_replace."
        ) from None
    if reason:
        raise WarmdexError(
            f"The edit of {definition.qualified_name} could harm other code, so {path} is unchanged: {reason}. "
            "If the change is right, make it with string_replace."
        )


def _report(file: NamedFile, edited: TextFile, new: bytes) -> list[str]:
    if file.exists and new == file.data:
        return ["Nothing changed: the file had this text, and keeps its own line endings and encoding."]
    lines, text = [], views.text_of(file.path, new)
    if is_generated(file.text):
        lines.append(f"Note: {file.path} is generated, so this edit may be overwritten. Change its source too.")
    try:
        if fault := _checkers.ask(("new_fault", file.path, file.text, text), int, _CHECK_DEADLINE_S):
            lines.append(f"Warning: the edit brought in a syntax error near line {fault}. It was saved all the same.")
    except (workers.WorkerLostError, WarmdexError, OSError):
        lines.append("Note: the syntax could not be checked.")  # the edit is saved, so this must not read as a failure
    diff = reports.diff(edited.text, text if isinstance(edited, ViewedFile) else encoding.readable(new))
    return lines + [f"  {line}" for line in diff if file.exists]
