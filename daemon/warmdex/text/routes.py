"""Terms for the string literals that look like the path of a URL, such as "/owners/{id}/edit"."""

import re

from warmdex.text import terms

LITERAL = re.compile(r"""["'`](\^?[\w{}<>:-]{0,60}+/[^\s"'`]{0,200}+)["'`]""")

_PLACEHOLDER = re.compile(r"[:*{<(\[$].*|\d+")


def of_code(text: str) -> set[int]:
    return {term(segments(path)) for path in LITERAL.findall(text)}


def segments(path: str) -> list[str]:
    """Return a path's parts, with one mark for any placeholder or number, such as `{id}`, `:id` or `42`."""
    parts = path.removeprefix("^").removesuffix("$").lower().split("/")
    return ["*" if _PLACEHOLDER.fullmatch(part) else part for part in parts if part]


def term(parts: list[str]) -> int:
    return terms.route("/".join(parts))
