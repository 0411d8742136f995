"""Reports the uses in a component's markup. This is all of Astro's rules; Vue and Svelte add theirs."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from warmdex.languages import names
from warmdex.languages.components.fragments import Fragments
from warmdex.languages.components.markup import Attribute, Braces, Child, Element, Markup
from warmdex.languages.components.script import PROPERTIES, Script
from warmdex.languages.ecmascript.facts import VISITORS, variables
from warmdex.languages.ecmascript.facts.walk import PLAIN, Frame, Site, Walk, parameters
from warmdex.languages.nodes import parts
from warmdex.model.expressions import ANYTHING, Alternatives, ItemOf, Name, few, members, then
from warmdex.model.span import Span

_NAME = re.compile(r"[A-Za-z_$][\w$]*")


class Template:
    def __init__(self, markup: Markup, script: Script, root: Node) -> None:
        self.markup = markup
        self.script = script
        self.root = root
        self.walk = script.walk
        self.facts = script.walk.facts
        self.fragments = Fragments(markup.source, self.facts.language)
        self._holes: dict[int, list[Child]] = {}  # markup inside code, by its start

    def read(self) -> None:
        self.script.visitors["number"] = self._number
        # As in a function, all the script's names are bound by the time that the markup runs.
        scope = self.facts.open("function", self.root)
        with self.facts.inside(scope), self.walk.within(Frame(scope)):
            self.children(self.markup.children)
        self.words(Span(self.markup.unread_from, len(self.markup.source)))

    def children(self, children: Sequence[Child]) -> None:
        for child in children:
            if isinstance(child, Braces):
                self.code(child)
            else:
                self.element(child)

    def element(self, element: Element) -> None:
        properties = self.properties(element)
        for attribute in element.attributes:
            self.attribute(attribute, properties)
        self.children(element.children)

    def properties(self, element: Element) -> Alternatives:
        """Reports the tag, and returns what its attributes set: of a component's file, or else of a function."""
        if not (component := self.tag(element)):
            return ()
        name = f"<properties of {element.start}>"
        self.facts.bind(name, [*members(component, PROPERTIES), *parameters(component, 0)], element.start, role="first")
        return (Name(name),)

    def tag(self, element: Element) -> Alternatives:
        """The component that a tag names. A built-in tag names none."""
        if not element.name[:1].isupper() and "." not in element.name:
            return ()
        if element.closer is not None:
            self.walk.visit(self.fragments.name(element.closer, element.name))
        return self.walk.visit(self.fragments.name(element.start, element.name), Site("call"))

    def attribute(self, attribute: Attribute, properties: Alternatives) -> None:
        name, start = attribute.name, attribute.start
        if not name and attribute.code:  # `{name}` is short for `name={name}`
            span = attribute.code[0].span
            name, start = self.markup.text(span).decode(), span.start
        expected = self.use_property(start, name, properties)
        for braces in attribute.code:
            self.code(braces, Site(expected=expected))

    def use_property(self, start: int, written: str, properties: Alternatives, name: str = "") -> Alternatives:
        """Reports an attribute as a use of the component's property, and returns that property's type."""
        name = name or written
        if not properties or not _NAME.fullmatch(name) or not (node := self.fragments.name(start, written)):
            return ()
        self.walk.use_member(node, properties, name=name)
        return members(properties, name)

    def code(self, braces: Braces, site: Site = PLAIN) -> Alternatives:
        self._holes.update((span.start, children) for span, children in braces.markup)
        found = self.visit(self.fragments.expression(braces.span, (span for span, _ in braces.markup)), site)
        for span, _ in braces.markup:  # those that a syntax error hid
            self.children(self._holes.pop(span.start, ()))
        return found

    def expression(self, span: Span, site: Site = PLAIN) -> Alternatives:
        return self.code(Braces(span), site)

    def visit(self, fragment: Node, site: Site = PLAIN) -> Alternatives:
        names.extract_skipped(fragment, self.facts)
        statements = parts(fragment)
        return self.walk.visit_all(
            (it for part in statements for it in (parts(part) if part.type == "expression_statement" else [part])), site
        )

    def declare(self, span: Span, values: Alternatives = ANYTHING) -> None:
        """Binds a list of patterns in the current scope. The first takes the values."""
        for parameter in self.fragments.parameters(span):
            field = parameter.child_by_field_name
            default = self.walk.field(parameter, "value") if field("value") else ()
            declared = self.walk.field(parameter, "type") if field("type") else ()
            variables.declare(self.walk, field("pattern") or parameter, declared or few([*values, *default]))
            values = ANYTHING

    def loop(self, patterns: Span, collection: Span) -> None:
        """Binds a loop's variables in the current scope. Its collection lies outside: `item in item.children`."""
        item = f"<item of {collection.start}>"
        with self.facts.inside(self.facts.scope.parent):
            self.facts.bind(item, then(self.expression(collection), ItemOf), collection.start)
        self.declare(patterns, (Name(item),))

    def words(self, span: Span) -> None:
        """Reports each word of markup that cannot be read as an uncertain use."""
        self.facts.use_words_between(span.start, span.end, self.fragments.line_at(span.start))

    def _number(self, walk: Walk, node: Node, site: Site) -> Alternatives | None:
        if node.start_byte not in self._holes:
            return VISITORS["number"](walk, node, site)
        self.children(self._holes.pop(node.start_byte))
        return ANYTHING
