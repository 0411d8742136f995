"""Where the code stands in each kind of template."""

import re
from collections.abc import Generator, Iterator

Range = tuple[int, int]

_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_BRACKET = re.compile(rf"{_STRING}|([(\[{{])|([)\]}}])")
_QUOTED_VALUE = r"""\s*=\s*(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)')"""

_SCRIPT = re.compile(r"<script\b[^<>]*>(?P<script>(?s:.*?))(?:</script|\Z)")
_HANDLER = re.compile(rf"\s(?:on[a-z]+|(?:[@:*(\[#]|(?:x|v|ng|hx)-|data-action)[^\s=<>]*+){_QUOTED_VALUE}")

_JINJA = re.compile(r"\{%[-~]?\s*(?P<skipped>comment|raw|verbatim)\b|\{[{%#]")
_JINJA_CLOSERS = {"{{": "}}", "{%": "%}"}

_BLADE = re.compile(
    r"\{\{--|@?\{\{|\{!!|<\?php|<\?=|@verbatim|@php\b(?!\s*\()|(?<![\w@])@\w+[ \t]*(?P<bracket>\()"
    rf"|\s(?::|wire:)[\w.:-]++{_QUOTED_VALUE}"
)
_BLADE_CLOSERS = {"{{": "}}", "{!!": "!!}", "@php": "@endphp"}
_BLADE_SKIPPED = {"{{--": "--}}", "@{{": "}}", "@verbatim": "@endverbatim"}

_HEEX = re.compile(r"<%!--|<!--|<%[%#]|<%|<(?:script|style)\b[^<>]*>|(?P<bracket>\{)|</?(?P<tag>[.A-Z][\w.]*[?!]?)")
_HEEX_SKIPPED = {"<%!--": "--%>", "<!--": "-->", "<%#": "%>", "<%%": "%>"}

_RAZOR = re.compile(
    r"@@|@\*"
    r"|^[ \t]*@(?P<line>(?:attribute|implements|inherits|inject|layout|model|namespace|typeparam|using(?!\s*\())\b.*)"
    rf"|\s(?:asp-(?:action|for|page-handler|validation-for|items)|@[\w:-]++){_QUOTED_VALUE}"
    r"|(?<!\w)@(?P<code>)(?=[\w({])|</?(?P<tag>[A-Z][\w.]*)",
    re.MULTILINE,
)
_RAZOR_COMPONENT = re.compile(rf"\s+(?P<name>[A-Z]\w*)(?:{_QUOTED_VALUE})?|\s+[^\s=<>/]+(?:\s*=\s*\"[^\"]*\")?")
_RAZOR_MEMBERS = re.compile(r"(?:code|functions)\s*(?=\{)")
_RAZOR_STATEMENT = re.compile(r"(?:do|for|foreach|if|lock|switch|try|using|while)\b|\{")
_RAZOR_NAME = re.compile(r"(?:await\s+|[?!]?\.)?\w+(?:<[\w.,<> ]+>(?=\())?")
_RAZOR_CONTINUATION = re.compile(r"\s*(?:else|catch|finally)\b")
_IN_RAZOR_CODE = re.compile(
    rf"{_STRING}|(?P<comment>//.*|/\*(?s:.*?)\*/|@\*(?s:.*?)\*@)|(?P<sign>[{{}}])"
    r"|(?P<markup>(?:^|(?<=[{};>]))[ \t]*<[A-Za-z]|@<[A-Za-z]|@:)",
    re.MULTILINE,
)
_TAG = re.compile(r"""<(/?)([A-Za-z][\w.:-]*)(?:"[^"]*"|[^"<>]|(?<==)>)*+>""")
_VOID = frozenset({"br", "hr", "img", "input", "link", "meta", "source"})


class UnclosedError(Exception):
    """A template leaves a tag or a bracket open."""


def browser(text: str) -> Iterator[Range]:
    """A page's scripts and event handlers."""
    for pattern in (_SCRIPT, _HANDLER):
        yield from (found.span(found.lastindex or 0) for found in pattern.finditer(text))


def jinja(text: str) -> Iterator[Range]:
    """Also serves for Django and Twig."""
    position = 0
    while found := _JINJA.search(text, position):
        if found["skipped"]:
            position = _end(text, f"end{found['skipped']}", found.end())
        elif found[0] == "{#":
            position = _end(text, "#}", found.end())
        else:
            position = _end(text, _JINJA_CLOSERS[found[0]], found.end())
            yield found.end(), position


def blade(text: str) -> Iterator[Range]:
    position = 0
    while found := _BLADE.search(text, position):
        position = found.end()
        if found["bracket"]:
            position = _after_brackets(text, found.start("bracket"))
            yield found.start(), position
        elif found.lastindex:
            yield found.span(found.lastindex)
        elif found[0].startswith("<?"):
            position = end if (end := text.find("?>", position)) >= 0 else len(text)
            yield found.end(), position
        else:
            position = _end(text, (_BLADE_CLOSERS | _BLADE_SKIPPED)[found[0]], position)
            if found[0] in _BLADE_CLOSERS:
                yield found.end(), position


def heex(text: str) -> Iterator[Range]:
    position = raw_end = 0  # braces in a script or a style sheet are no code
    while found := _HEEX.search(text, position):
        position = found.end()
        if found["tag"]:
            yield found.span("tag")
        elif found["bracket"]:
            if position > raw_end:
                position = _after_brackets(text, found.start())
                yield found.end(), position
        elif found[0] == "<%":
            position = _end(text, "%>", position)
            yield found.end(), position
        elif found[0] in _HEEX_SKIPPED:
            position = _end(text, _HEEX_SKIPPED[found[0]], position)
        else:
            raw_end = _end(text, "</s", position)


def razor(text: str) -> Iterator[Range]:
    try:
        yield from _razor_markup(text, 0, len(text))
    except RecursionError:
        raise UnclosedError from None


def _razor_markup(text: str, position: int, end: int) -> Iterator[Range]:
    while found := _RAZOR.search(text, position, end):
        position = found.end()
        if found[0] == "@*":
            position = _end(text, "*@", position) + 2
        elif found["code"] is not None:
            position = yield from _razor_code(text, position)
        elif found["tag"]:
            yield found.span("tag")
            after = position
            while attribute := _RAZOR_COMPONENT.match(text, after):  # a parameter's value may be code without an `@`
                after = attribute.end()
                if attribute["name"]:
                    yield attribute.span("name")
                    if attribute["double"] and " " not in attribute["double"]:
                        yield attribute.span("double")
        elif found.lastgroup:
            yield found.span(found.lastgroup)


def _razor_code(text: str, start: int) -> Generator[Range, None, int]:
    """Reads the code after an `@`, and returns where it ends."""
    if _RAZOR_MEMBERS.match(text, start) or _RAZOR_STATEMENT.match(text, start):
        position = yield from _razor_block(text, start)
        while _RAZOR_CONTINUATION.match(text, position):
            position = yield from _razor_block(text, position)
        return position
    position = start
    while True:
        if text.startswith(("(", "["), position):
            position = _after_brackets(text, position)
            if text[start] == "(":
                break
        elif (name := _RAZOR_NAME.match(text, position)) and (position == start or "." in name[0][:2]):
            position = name.end()
        else:
            break
    yield start, position
    return position


def _razor_block(text: str, start: int) -> Generator[Range, None, int]:
    """Reads a statement up to the brace that closes it. An element in it is markup again."""
    position, depth = start, 0
    while found := _IN_RAZOR_CODE.search(text, position):
        position = found.end()
        if found["sign"]:
            depth += 1 if found["sign"] == "{" else -1
            if not depth:
                yield start, position
                return position
        elif found["comment"] or found["markup"]:
            yield start, found.start()
            if found[0] == "@:":
                start, position = position, _end(text, "\n", position)
                yield from _razor_markup(text, start, position)
            elif found["markup"]:
                start, position = position - 2, _after_element(text, position - 2)
                yield from _razor_markup(text, start, position)
            start = position
    raise UnclosedError


def _after_element(text: str, start: int) -> int:
    name, depth = "", 0
    for tag in _TAG.finditer(text, start):
        name = name or tag[2]
        if tag[2] == name:
            if not tag[0].endswith("/>") and name not in _VOID:
                depth += -1 if tag[1] else 1
            if depth <= 0:
                return tag.end()
    raise UnclosedError


def _after_brackets(text: str, start: int) -> int:
    depth = 0
    for found in _BRACKET.finditer(text, start):
        depth += bool(found[1]) - bool(found[2])
        if not depth:
            return found.end()
    raise UnclosedError


def _end(text: str, closer: str, position: int) -> int:
    if (found := text.find(closer, position)) < 0:
        raise UnclosedError
    return found
