"""Decodes files as people save them. Decoding never fails and loses nothing: encoding gives the same bytes back."""

import codecs
import re
from typing import NamedTuple

SNIFF_BYTES = 8192

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DECLARATION = re.compile(
    rb"(?:.*\n)?[ \t]*(?:#|<\?xml).*?coding[:=][ \t\"']*"
    rb"((?:iso-?8859|latin|cp|windows-|koi8|shift.?jis|sjis|euc|gb|big5)[\w-]*)",
    re.IGNORECASE,
)


class Decoded(NamedTuple):
    text: str  # with the file's own line endings, and without its byte order mark
    encoding: str
    mark: bytes


def is_binary(data: bytes) -> bool:
    head = data[:SNIFF_BYTES]
    if b"\0" not in head:
        return b"\0" in data and _announced(head)[1] == "utf-8"
    mark, encoding = _announced(head)
    text = head[len(mark) :].decode(encoding, "replace")
    return "\0" in text or (not mark and not "".join(text.split()).isprintable())


def decode(data: bytes) -> Decoded:
    mark, announced = _announced(data)
    body = data[len(mark) :]
    if (declared := not mark and _declared(body)) and _is_reversible(body, declared):
        return Decoded(body.decode(declared), declared, mark)
    for encoding in (announced, "cp1252"):
        try:
            return Decoded(body.decode(encoding), encoding, mark)
        except UnicodeDecodeError:
            if _is_damaged_utf8(body):
                return Decoded(body.decode("utf-8", "surrogateescape"), "utf-8", mark)
    return Decoded(body.decode("latin-1"), "latin-1", mark)


def line_feeds(text: str) -> str:
    """A lone carriage return ends a line only in a file without line feeds, so line numbers agree with grep's."""
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def readable(data: bytes) -> str:
    """The text that is parsed, searched and shown: LF line endings, and `?` for a byte that is no character."""
    text = line_feeds(decode(data).text)
    return text if text.isascii() else text.encode(errors="replace").decode()


def readable_bytes(data: bytes) -> bytes:
    """`readable` as UTF-8. Most files are that already."""
    return data if data.isascii() and b"\r" not in data and b"\0" not in data else readable(data).encode()


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this takes no form feed or U+2028 for a line's end."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def _announced(data: bytes) -> tuple[bytes, str]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return mark, encoding
    # Source code is mostly ASCII, so UTF-16 without a mark shows as a zero in every second byte.
    head = data[:SNIFF_BYTES]
    if b"\0" in head and len(head) % 2 == 0:
        even, odd = head[0::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) * 0.35 and min(even, odd) < len(head) * 0.02:
            return b"", "utf-16-le" if odd > even else "utf-16-be"
    return b"", "utf-8"


def _declared(data: bytes) -> str:
    """The encoding that a `coding:` comment or an XML declaration names, unless the file has since become UTF-8."""
    found = _DECLARATION.match(data[:400])
    return found[1].decode().lower() if found and (data.isascii() or not _is_reversible(data, "utf-8")) else ""


def _is_reversible(data: bytes, encoding: str) -> bool:
    try:
        return data.decode(encoding).encode(encoding) == data
    except (LookupError, UnicodeError):
        return False


def _is_damaged_utf8(data: bytes) -> bool:
    """Valid multi-byte sequences hardly occur by chance, so a majority of them outweighs a few stray bytes."""
    text = data.decode("utf-8", "replace")
    invalid = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - invalid > invalid
