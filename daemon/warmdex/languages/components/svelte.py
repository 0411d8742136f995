"""Svelte's markup: blocks such as `{#each}`, and directives such as `use:`."""

import re
from collections.abc import Sequence
from contextlib import ExitStack

from warmdex.languages.components.markup import Attribute, Braces, Child, Element
from warmdex.languages.components.template import Template
from warmdex.languages.ecmascript.facts.walk import Site
from warmdex.model.expressions import ANYTHING, Alternatives
from warmdex.model.span import Span

_TAG = re.compile(rb"\s*([#:/@][a-z]+)(?:\s+if\b)?")
_EACH = re.compile(rb"(?P<code>.+)\sas\s(?P<names>.+?)(?:(?<=[\w$\]}])\s*\((?P<key>.+)\)\s*)?", re.DOTALL)
_AWAIT = re.compile(rb"(?P<code>.+?)\s(?:then|catch)(?:\s(?P<names>.*))?", re.DOTALL)
_SNIPPET = re.compile(rb"\s*(?P<name>[\w$]+)\s*(?:<.*?>)?\((?P<names>.*)\)\s*", re.DOTALL)
_CALLING_DIRECTIVES = ("animate", "in", "out", "transition", "use")


class SvelteTemplate(Template):
    def children(self, children: Sequence[Child]) -> None:
        blocks: list[ExitStack] = []
        for child in children:
            if isinstance(child, Element):
                self.element(child)
            elif not (tag := _TAG.match(self.markup.source, child.span.start, child.span.end)):
                self.code(child)
            else:
                keyword, rest = tag[1].decode(), Span(tag.end(), child.span.end)
                if keyword[0] in ":/" and blocks:
                    blocks.pop().close()
                if keyword[0] in "#:":
                    blocks.append(block := ExitStack())
                    block.enter_context(self.walk.block(self.root))
                self._tag(keyword, rest)
        while blocks:
            blocks.pop().close()

    def element(self, element: Element) -> None:
        slots = [it for it in element.attributes if it.name.startswith("let:")]
        with self.walk.block(self.root, is_needed=bool(slots)):
            for slot in slots:
                own_name = Span(slot.start + len("let:"), slot.start + len(slot.name.encode()))
                self.declare(slot.code[0].span if slot.code else own_name)
            super().element(element)

    def attribute(self, attribute: Attribute, properties: Alternatives) -> None:
        directive, colon, rest = attribute.name.partition(":")
        name, start = rest.partition("|")[0], attribute.start + len(directive) + 1
        if not attribute.name and attribute.code and _TAG.match(self.markup.text(attribute.code[0].span)):
            self.children(attribute.code)  # `{@attach ...}`
        elif not colon:
            super().attribute(attribute, properties)
        elif directive != "let":
            if directive == "bind":
                self.use_property(start, name, properties)
            if directive in _CALLING_DIRECTIVES:
                self.walk.visit(self.fragments.name(start, name), Site("call"))
            elif directive in ("bind", "class", "style") and not attribute.code and not attribute.value:
                self.walk.visit(self.fragments.name(start, name))
            for braces in attribute.code:
                self.code(braces)

    def _tag(self, keyword: str, rest: Span) -> None:
        """Reads what follows a keyword, inside the block that this opens."""
        source = self.markup.source
        if not self.markup.text(rest).strip():
            return
        if keyword == "@const":
            self.declare(rest, ())
        elif keyword in (":then", ":catch"):
            self.declare(rest)
        elif keyword == "#snippet" and (found := _SNIPPET.fullmatch(source, rest.start, rest.end)):
            self.facts.bind(found["name"].decode(), ANYTHING, rest.start, into=self.facts.scope.parent)
            self.declare(Span(*found.span("names")))
        elif keyword == "#await" and (found := _AWAIT.fullmatch(source, rest.start, rest.end)):
            self.expression(Span(*found.span("code")))
            if found["names"]:
                self.declare(Span(*found.span("names")))
        elif keyword == "#each" and (found := _EACH.fullmatch(source, rest.start, rest.end)):
            self.loop(Span(*found.span("names")), Span(*found.span("code")))
            if found["key"]:
                self.expression(Span(*found.span("key")))
        else:
            self.code(Braces(rest))
