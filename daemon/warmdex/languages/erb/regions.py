"""The Ruby between `<%` and `%>`."""

import re

from warmdex.languages.regions import Embedded, separated
from warmdex.languages.syntax import UnparsableError
from warmdex.model.span import Span

_TAG = re.compile(rb"<%(?:%|(?P<sign>#|==?|-)?(?P<code>.*?)(?P<end>-?%>|\Z))", re.DOTALL)
# A comment ends with its tag, where Ruby would read on to the end of the line.
_LAST_COMMENT = re.compile(rb"""(?:[^#"'\n]|"[^"\n]*"|'[^'\n]*')*+(#)""")


def find(source: bytes, _language: str) -> Embedded:
    regions = []
    for tag in _TAG.finditer(source):
        if tag["end"] == b"":
            raise UnparsableError("a `<%` in it is never closed")
        if tag["code"] and tag["sign"] != b"#":
            start, end = tag.span("code")
            comment = _LAST_COMMENT.match(source, max(source.rfind(b"\n", start, end) + 1, start), end)
            regions.append(Span(start, comment.start(1) if comment else end))
    return separated("ruby", regions)
