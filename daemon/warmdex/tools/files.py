"""Reads a file that a call names. It need not be indexed, and no call waits for the index to read it."""

import os
from functools import cached_property

from warmdex.errors import WarmdexError
from warmdex.parsing.content import decode_outline
from warmdex.parsing.outline import Definition
from warmdex.text import encoding
from warmdex.tools.call import Call
from warmdex.workspace import admission, policy


class NamedFile:
    def __init__(self, call: Call, file_path: str) -> None:
        self._call = call
        location, settings = call.grant.location, call.settings.access
        self.real_path = policy.resolve(location, settings, file_path)
        self.path = os.path.relpath(self.real_path, location.root)
        try:
            self.data, self.status = admission.read(self.real_path, settings.max_file_bytes)
        except FileNotFoundError:
            raise WarmdexError(f"File not found: {file_path}. Paths are relative to {location.root}.") from None
        except admission.SkippedError as error:
            raise WarmdexError(_why_not(str(error), file_path, settings.max_file_bytes)) from None
        is_secret = admission.is_secret_name(os.path.basename(self.real_path)) or admission.holds_private_key(self.data)
        if is_secret and not settings.read_secrets:
            raise WarmdexError(
                f"File access not allowed: {file_path} is a likely secret. "
                "The user can allow it with `access.read_secrets = true` in warmdex's config.toml."
            )
        if encoding.is_binary(self.data):
            raise WarmdexError(f"{file_path} is a binary file. Name a text file.")

    @cached_property
    def lines(self) -> list[str]:
        return encoding.split_lines(encoding.readable(self.data))

    @cached_property
    def outline(self) -> list[Definition]:
        content = self._call.indexes.contents.of_loose_file(self.path, self.data)
        if content.unparsed:
            self._call.notes.append(f"Note: {self.path} was not parsed, since {content.unparsed}.")
        return decode_outline(content.outline)


def _why_not(reason: str, file_path: str, max_bytes: int) -> str:
    if reason == admission.TOO_LARGE:
        return f"File too large: {file_path} is over {max_bytes} bytes. The limit is `access.max_file_bytes`."
    if reason == admission.UNREADABLE:
        return f"File access not allowed: {file_path} is not readable. Check its name and its permissions."
    return f"Path is not a file: {file_path}. Name a regular file."
