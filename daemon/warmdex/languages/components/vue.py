"""Vue's markup: directives, names in kebab case, and the members of the component."""

import re

from tree_sitter import Node

from warmdex.languages.components.markup import Attribute, Element
from warmdex.languages.components.template import Template
from warmdex.languages.ecmascript.facts import VISITORS
from warmdex.languages.ecmascript.facts.walk import Site, Walk, instance
from warmdex.model.expressions import Alternatives, members, named
from warmdex.model.facts import NONE
from warmdex.model.span import Span

_DIRECTIVE = re.compile(r"(?P<name>v-[\w-]+|[:@#.]):?(?:\[(?P<code>[^\]]+)\]|(?P<argument>[^.]*))")
_LOOP = re.compile(rb"\s*\(?(.+?)\)?\s+(?:in|of)\s(.+)", re.DOTALL)
_IN_STYLE = re.compile(rb"""v-bind\(\s*["']?([^"')]+)""")
_BUILT_IN = re.compile(r"v-(?:bind|cloak|else|else-if|html|if|memo|model|on|once|pre|show|text)")


class VueTemplate(Template):
    def read(self) -> None:
        self._has_setup = any(script.attribute("setup") for script in self.markup.scripts)
        self.script.visitors |= dict.fromkeys(("identifier", "shorthand_property_identifier"), self._identifier)
        super().read()

    def element(self, element: Element) -> None:
        if element.text and element.name == "style":
            for found in _IN_STYLE.finditer(self.markup.source, element.text.start, element.text.end):
                self.expression(Span(*found.span(1)))
        elif element.text and element.name == "template":
            self.words(element.text)
        loop = element.attribute("v-for")
        slots = [it for it in element.attributes if it.name.startswith(("#", "v-slot", "slot-scope"))]
        with self.walk.block(self.root, is_needed=loop is not None):
            if loop and loop.value:
                self._loop(loop.value)
            properties = self.properties(element)
            for attribute in element.attributes:
                if attribute is not loop and attribute not in slots:
                    self.attribute(attribute, properties)
            with self.walk.block(self.root, is_needed=bool(slots)):
                for slot in slots:
                    if slot.value:
                        self.declare(slot.value)
                self.children(element.children)

    def tag(self, element: Element) -> Alternatives:
        if "-" not in element.name:
            return super().tag(element)
        name = _camel_case(element.name)
        if self.walk.declaring(name) == NONE:
            name = name[0].upper() + name[1:]
        if element.closer is not None:
            self._use_as(element.closer, element.name, name, Site())
        return self._use_as(element.start, element.name, name, Site("call"))

    def attribute(self, attribute: Attribute, properties: Alternatives) -> None:
        value = attribute.value
        if not (directive := _DIRECTIVE.match(attribute.name)):
            if attribute.name == "ref" and value and self._has_setup:
                name = self.markup.text(value).decode()
                if self.walk.declaring(name) == 0:
                    self.expression(value)
            elif attribute.name not in ("class", "key", "ref", "style"):
                self.use_property(attribute.start, attribute.name, properties, _camel_case(attribute.name))
            return
        kind, argument = directive["name"], directive["argument"] or ""
        expected: Alternatives = ()
        if directive["code"]:
            self.expression(Span(*(attribute.start + it for it in directive.span("code"))))
        elif kind in (":", "v-bind", "v-model") and argument not in ("", "class", "key", "ref", "style"):
            start = attribute.start + directive.start("argument")
            expected = self.use_property(start, argument, properties, _camel_case(argument))
            if not value:  # `:name` is short for `:name="name"`
                self._use_as(start, argument, _camel_case(argument), Site())
        if kind.startswith("v-") and not _BUILT_IN.fullmatch(kind):
            self._use_as(attribute.start, kind, _camel_case(kind), Site())
        if value and kind in ("@", "v-on") and (argument or directive["code"]):
            self.visit(self.fragments.statements(value))
        elif value:
            self.expression(value, Site(expected=expected))

    def _loop(self, span: Span) -> None:
        if found := _LOOP.fullmatch(self.markup.source, span.start, span.end):
            self.loop(Span(*found.span(1)), Span(*found.span(2)))
        else:
            self.words(span)

    def _use_as(self, start: int, written: str, name: str, site: Site) -> Alternatives:
        node = self.fragments.name(start, written)
        return self._use(node, name, site) if node else ()

    def _identifier(self, walk: Walk, node: Node, site: Site) -> Alternatives | None:
        name = walk.name_of(node)
        if walk.declaring(name) > 0 or not name:
            return VISITORS["identifier"](walk, node, site)
        return self._use(node, name, site)

    def _use(self, node: Node, name: str, site: Site) -> Alternatives:
        """Markup sees the component's members, and the names of its script only if that is `<script setup>`."""
        is_in_script = self._has_setup and self.walk.declaring(name) != NONE
        if is_in_script or not self.script.has_members:
            self.facts.use(node, site.kind, name=name)
            return self.script.unwrapped(name, (named(name),))
        component = instance(self.script.component)
        self.walk.use_member(node, component, site, name=name)
        return members(component, name)


def _camel_case(name: str) -> str:
    first, *others = name.split("-")
    return first + "".join(word[:1].upper() + word[1:] for word in others)
