"""`view_code`."""

from typing import Annotated

from msgspec import Meta

from warmdex.errors import WarmdexError
from warmdex.search import symbols
from warmdex.tools import reply
from warmdex.tools.base import FilePath, LineNumber, Offset, Tool
from warmdex.tools.call import Call
from warmdex.tools.named_file import NamedFile, Row
from warmdex.tools.reply import Reply

_MAX_LINES_SHOWN_WHOLE = 1000
_PREVIEW_LINES = 100


class ViewCode(Tool, kw_only=True, frozen=True):
    """Show named definitions, a line range or the outline of a file, with line numbers. Prefer this to reading a
    whole file: ask for the outline, then for just the definitions that you need.
    """

    tool_name = "view_code"
    is_core = True

    file_path: FilePath
    span_ids: Annotated[tuple[str, ...], Meta(max_length=100, description="Names: Cart, Cart.total")] = ()
    start_line: Annotated[LineNumber | None, Meta(description="Without end_line, just this line")] = None
    end_line: LineNumber | None = None
    outline: Annotated[bool, Meta(description="List the file's definitions")] = False
    offset: Offset = 0

    def run(self, call: Call) -> Reply:
        file = NamedFile(call, self.file_path)
        head = [f"Code view for {file.path} (Total lines: {len(file.lines)}):"]
        if self.span_ids:
            return self._spans(file, head)
        if self.outline:
            entries = [reply.location(file.path, it.start_line, it.end_line, it) for it in file.outline]
            if not entries:
                head.append(_unparsed(file) or "No definitions or headings. View it by lines.")
            return Reply(head, entries[self.offset :], len(entries), self.offset, "definitions", found=bool(entries))
        start, end = self._range(len(file.lines))
        rows = file.rows(start, end)
        is_preview = self.start_line is None and not self.offset and min(end, len(rows)) > _MAX_LINES_SHOWN_WHOLE
        if self.end_line and not self.start_line:
            call.notes.append("Note: end_line has no effect without start_line.")
        if page := rows[self.offset : _PREVIEW_LINES if is_preview else None]:
            head.append(f"=== Lines {page[0].number}-{page[-1].number} ===")
        elif file.view and not rows:
            head.append("These lines hold no cell's text. read_file shows them.")
        return Reply(head, map(_numbered, page), len(rows), self.offset, "lines", on_shown=file.read_recorder(page))

    def _range(self, total: int) -> tuple[int, int]:
        if self.start_line is None:
            return 1, total
        start, end = self.start_line, self.end_line or self.start_line
        if start > total:
            raise WarmdexError(f"Start line {start} exceeds file length {total}. Ask for less, or for no range.")
        if start > end:
            raise WarmdexError(f"Start line ({start}) cannot be greater than end line ({end}). Swap them.")
        return start, min(end, total)

    def _spans(self, file: NamedFile, head: list[str]) -> Reply:
        rows: list[Row] = []
        titles, missing = {}, []
        for name in dict.fromkeys(self.span_ids):
            found = symbols.named_in(file.outline, name, file.path)
            if not found:
                missing.append(name[:80])
            for it in found:
                titles[len(rows)] = (
                    f"=== {it.kind.capitalize()}: {it.qualified_name} ===\nLines {it.start_line}-{it.end_line}:\n"
                )
                rows += file.rows(it.start_line, it.end_line)
        if missing:
            near = dict.fromkeys(near for name in missing[:5] for near in symbols.nearest_names(name, file.outline))
            head.append(f"No code blocks found matching: {' '.join(', '.join(missing[:20]).split())}")
            step = f"Suggestions: {', '.join(near)}" if near else "Ask with outline=true for the names."
            head.append(_unparsed(file) or step)
        page = rows[self.offset :]
        blocks = (titles.get(index, "") + _numbered(row) for index, row in enumerate(page, self.offset))
        return Reply(head, blocks, len(rows), self.offset, "lines", found=bool(rows), on_shown=file.read_recorder(page))


def _unparsed(file: NamedFile) -> str:
    if not (reason := file.why_unparsed):
        return ""
    return f"{file.path} is not parsed, since {reason}, so its names are unknown. Use grep, then view it by lines."


def _numbered(row: Row) -> str:
    return f"  {row.number}+ {row.text}" if row.is_continuation else reply.numbered(row.number, row.text)
