"""Reads a component's markup into elements and code. The grammars of Svelte and Astro fail on common files."""

import re
from collections import Counter
from dataclasses import dataclass, field

from warmdex.languages.language import words
from warmdex.model.span import Span

_VOID = words("area base br col embed hr img input link meta source track wbr")
_ENDS_AT_SIBLING = words("dd dt li option p td th tr")
_RAW = words("script style")
_MAX_DEPTH = 50  # of code in markup in code

_FRONT_MATTER = re.compile(rb"\s*(?:<!--.*?-->\s*)?---(.*?)^[ \t]*---", re.DOTALL | re.MULTILINE)
_NEXT = re.compile(rb"<!--|<(/?)([A-Za-z][\w.:$-]*|(?=>))|\{")
_ATTRIBUTE = re.compile(rb"[\s/]*?(?:(/?>)|(\{)|([^\s=>/{]+)(\s*=\s*)?)")
_UNQUOTED = re.compile(rb"(?:[^\s>/]|/(?!>))*")
_IN_QUOTES = {b'"': re.compile(rb'["{]'), b"'": re.compile(rb"['{]")}
_IN_BACKTICKS = re.compile(rb"\\.|`|\$\{", re.DOTALL)
_IN_CODE = re.compile(
    rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
    rb"|(?<=[(,=])[ ]*/(?![/*])(?:\\.|[^/\\\n])++/"  # a regular expression
    rb"|(?P<sign>[{}`])|(?:(?<=[{(\[,?:&|>])|(?<=return))(?:\s|//.*|/\*(?s:.*?)\*/)*+(?P<tag><(?=[A-Za-z>]))"
)
_SIBLING = re.compile(rb"\s*+(?:<!--.*?-->\s*+)*+(?=<[A-Za-z])", re.DOTALL)


@dataclass
class Braces:
    """The code between braces."""

    span: Span
    # Astro's markup inside that code, each with the elements that stand side by side there.
    markup: list[tuple[Span, list["Child"]]] = field(default_factory=list)


@dataclass
class Attribute:
    name: str  # empty for `{name}` and `{...all}`
    start: int
    value: Span | None = None
    code: list[Braces] = field(default_factory=list)


@dataclass
class Element:
    name: str
    start: int  # of the name
    attributes: list[Attribute] = field(default_factory=list)
    children: list["Child"] = field(default_factory=list)
    text: Span | None = None  # of a script, a style sheet or anything else that is not markup
    closer: int | None = None  # where the name stands in the end tag

    def attribute(self, name: str) -> Attribute | None:
        return next((it for it in self.attributes if it.name == name), None)


Child = Element | Braces


class _UnclosedError(Exception):
    pass


class Markup:
    def __init__(self, source: bytes, language: str) -> None:
        self.source = source
        self._language = language
        self._depth = 0
        front = _FRONT_MATTER.match(source) if language == "astro" else None
        self.front_matter = Span(*front.span(1)) if front else None
        self.children: list[Child] = []
        self.scripts: list[Element] = []
        self.unread_from = front.end() if front else 0  # before the file's end only if something is left open
        try:
            self.unread_from = self._read(self.unread_from, self.children)
        except _UnclosedError:
            self._find_later_scripts()

    def value(self, element: Element, name: str) -> str:
        attribute = element.attribute(name)
        return self.text(attribute.value).decode(errors="replace") if attribute and attribute.value else ""

    def text(self, span: Span) -> bytes:
        return self.source[span.start : span.end]

    def _find_later_scripts(self) -> None:
        known = {script.start for script in self.scripts}
        position = self.unread_from
        while (position := self.source.find(b"\n<script", position)) >= 0:
            position += len(b"\n<")
            if position not in known:
                try:
                    position, _ = self._open(Element("script", position), is_top=True)
                except _UnclosedError:
                    return

    def _read(self, position: int, into: list[Child], *, is_single: bool = False) -> int:
        """Reads to the file's end, or with `is_single` to that of one element, and returns where that is."""
        around: list[Element] = []
        open_names = Counter[str]()
        while found := _NEXT.search(self.source, position):
            if not self._depth:
                self.unread_from = found.start()
            position, name = found.end(), (found[2] or b"").decode()
            if found[0] == b"<!--":
                position = self._after(b"-->", position)
            elif found[0] == b"{":
                position = self._interpolation(position, around[-1].children if around else into)
            elif found[1]:
                position = self._after(b">", position)
                while open_names[name]:
                    open_names[(closed := around.pop()).name] -= 1
                    if closed.name == name:
                        closed.closer = found.start(2)
                        break
            else:
                if name in _ENDS_AT_SIBLING and around and around[-1].name == name:
                    open_names[around.pop().name] -= 1
                (around[-1].children if around else into).append(element := Element(name, found.start(2)))
                position, is_open = self._open(element, is_top=not around)
                if is_open:
                    around.append(element)
                    open_names[name] += 1
            if is_single and not around:
                return position
        if is_single:
            raise _UnclosedError
        return len(self.source)

    def _interpolation(self, position: int, into: list[Child]) -> int:
        if self._language != "vue":
            into.append(braces := self._braces(position))
            return braces.span.end + 1
        if not self.source.startswith(b"{", position):
            return position
        end = self._after(b"}}", position)
        into.append(Braces(Span(position + 1, end - 2)))
        return end

    def _open(self, element: Element, *, is_top: bool) -> tuple[int, bool]:
        """Reads a start tag from its name on. Returns where to go on, and whether the element's children follow."""
        position = element.start + len(element.name)
        while True:
            if not (found := _ATTRIBUTE.match(self.source, position)):
                raise _UnclosedError
            position = found.end()
            if found[1]:
                break
            element.attributes.append(attribute := Attribute((found[3] or b"").decode(), max(found.start(3), 0)))
            if found[2] or found[4]:
                position = self._value(attribute, position - 1 if found[2] else position)
        if found[1] == b"/>" or element.name in _VOID:
            return position, False
        if not self._holds_text(element, is_top=is_top):
            return position, True
        end = self.source.find(f"</{element.name}".encode(), position)
        if element.name == "script":
            self.scripts.append(element)
            end = end if end >= 0 else len(self.source)
        elif end < 0:
            raise _UnclosedError
        element.text = Span(position, end)
        return self.source.find(b">", end) + 1 or len(self.source), False

    def _holds_text(self, element: Element, *, is_top: bool) -> bool:
        if self._language == "vue" and is_top:  # a block, such as translations, or a template in Pug
            return element.name != "template" or self.value(element, "lang") not in ("", "html")
        return element.name in _RAW or bool(element.attribute("is:raw") or element.attribute("v-pre"))

    def _value(self, attribute: Attribute, start: int) -> int:
        first = self.source[start : start + 1]
        if first == b"{" and self._language != "vue":
            attribute.code.append(self._braces(start + 1))
            return attribute.code[-1].span.end + 1
        if first == b"`" and self._language == "astro":
            end = self._after_backticks(start + 1, Braces(Span(start, start)))
            attribute.code.append(Braces(Span(start, end)))
            return end
        if first not in _IN_QUOTES:
            unquoted = _UNQUOTED.match(self.source, start)
            attribute.value = Span(start, unquoted.end() if unquoted else start)
            return attribute.value.end
        position = start + 1
        while found := _IN_QUOTES[first].search(self.source, position):
            position = found.end()
            if found[0] == first:
                attribute.value = Span(start + 1, found.start())
                return position
            if self._language == "svelte":
                attribute.code.append(self._braces(position))
                position = attribute.code[-1].span.end + 1
        raise _UnclosedError

    def _braces(self, start: int) -> Braces:
        braces = Braces(Span(start, start))
        braces.span = Span(start, self._closing_brace(start, braces))
        return braces

    def _closing_brace(self, position: int, braces: Braces) -> int:
        self._depth += 1
        level = 0
        while self._depth < _MAX_DEPTH and (found := _IN_CODE.search(self.source, position)):
            position = found.end()
            if found["tag"] and self._language == "astro":
                position = self._nested_markup(found.start("tag"), braces)
            elif found["sign"] == b"`":
                position = self._after_backticks(position, braces)
            elif found["sign"] == b"{":
                level += 1
            elif found["sign"] == b"}":
                if not level:
                    self._depth -= 1
                    return found.start()
                level -= 1
        raise _UnclosedError

    def _nested_markup(self, start: int, braces: Braces) -> int:
        elements: list[Child] = []
        end = self._read(start, elements, is_single=True)
        while sibling := _SIBLING.match(self.source, end):
            end = self._read(sibling.end(), elements, is_single=True)
        braces.markup.append((Span(start, end), elements))
        return end

    def _after_backticks(self, position: int, braces: Braces) -> int:
        while found := _IN_BACKTICKS.search(self.source, position):
            position = found.end()
            if found[0] == b"`":
                return position
            if found[0] == b"${":
                position = self._closing_brace(position, braces) + 1
        raise _UnclosedError

    def _after(self, closer: bytes, position: int) -> int:
        if (found := self.source.find(closer, position)) < 0:
            raise _UnclosedError
        return found + len(closer)
