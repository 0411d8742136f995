"""What the frameworks' compilers add to a component's script: its properties, its state, and Vue's `this`."""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.ecmascript.facts import VISITORS
from warmdex.languages.ecmascript.facts.walk import Site, Visitor, Walk, instance, scope_of, type_key
from warmdex.languages.nodes import parts
from warmdex.model.expressions import ANYTHING, Alternatives, Call, Expression, Member, Name, members, then
from warmdex.model.facts import DEFAULT, NONE

PROPERTIES = "<properties>"  # the export that has what a tag's attributes set

_REFERENCES = ("ref", "shallowRef", "computed")  # their value is in `.value`, and markup leaves that out
_WRAPPERS = ("$derived", "$state", "defineProps", "reactive", "withDefaults")  # they return what they are given
_OPTION_OBJECTS = ("methods", "computed", "props", "components", "directives")
_OPTION_FUNCTIONS = ("data", "setup")


class Script:
    """Walks a component's script. `visitors` then serve for its markup too."""

    def __init__(self, root: Node, facts: Builder) -> None:
        self._facts = facts
        self._root = root
        self._properties: list[Expression] = []
        self._references: set[int] = set()  # scopes
        self._options = _options_in(root) if facts.host == "vue" else None
        self._options_scope = NONE
        self._own_objects: set[int] = set()  # the starts of the objects in whose methods `this` is the component
        self._mixins: list[Expression] = []
        self.component = facts.open("type", root)
        self.visitors: dict[str, Visitor] = VISITORS | {"call_expression": self._call}
        if self._options:
            self.visitors |= {"object": self._object, "this": self._this}
        if facts.host == "svelte":
            self.visitors |= dict.fromkeys(("identifier", "shorthand_property_identifier"), _store_or_name)
        if facts.host == "astro":
            self.visitors["member_expression"] = self._member
        self.walk = Walk(root, facts, self.visitors)

    def read(self) -> None:
        exports = self.walk.exports()
        self.walk.visit(self._root)
        if self._facts.host != "vue":
            self._properties += self._declared_properties()
        self._facts.scopes[self.component].bases = [*self._properties, *self._option_members()]
        self._export_component(exports)

    @property
    def has_members(self) -> bool:
        return bool(self._facts.scopes[self.component].bases)

    def unwrapped(self, name: str, values: Alternatives) -> Alternatives:
        """What Vue's markup gets for a name of the script."""
        bindings = self._facts.scopes[0].names.get(name, [])
        return members(values, "value") if bindings and scope_of(bindings[0].values) in self._references else values

    def _export_component(self, exports: int) -> None:
        """The default export stands for the file, so that its tags are uses of that."""
        facts, own = self._facts, self.walk.own_module()
        properties = list(self._properties)
        if self._options_scope != NONE:
            properties.append(Member(instance(self._options_scope)[0], "props"))
        elif facts.host == "svelte":  # each exported variable is a property
            properties.append(own)
        facts.bind(PROPERTIES, properties, 0, into=exports)
        facts.bind(DEFAULT, [own], 0, into=exports, role="alias")

    def _declared_properties(self) -> Alternatives:
        return (Call(Name(type_key("Props"))),) if type_key("Props") in self._facts.scopes[0].names else ()

    def _option_members(self) -> list[Expression]:
        if self._options_scope == NONE:
            return []
        own, keys = instance(self._options_scope)[0], self._facts.scopes[self._options_scope].names
        return [
            Call(Member(options, key)) if key in _OPTION_FUNCTIONS else Member(options, key)
            for options in (own, *self._mixins)
            for key in (*_OPTION_OBJECTS, *_OPTION_FUNCTIONS)
            if options is not own or key in keys
        ]

    def _call(self, walk: Walk, node: Node, site: Site) -> Alternatives | None:
        callee = node.child_by_field_name("function")
        name = walk.name_of(callee) if callee and callee.type == "identifier" else ""
        if name not in (*_REFERENCES, *_WRAPPERS):
            return VISITORS["call_expression"](walk, node, site)
        walk.visit(callee, Site("call"))
        declared = walk.visit_all(parts(node.child_by_field_name("type_arguments")))
        arguments = parts(node.child_by_field_name("arguments"))
        given = walk.visit_all(arguments[:1], Site(expected=() if name == "computed" else declared))
        walk.visit_all(arguments[1:], Site(expected=given if name == "withDefaults" else ()))
        values = declared or (then(given, Call) if name == "computed" else given) or ANYTHING
        if name == "defineProps":
            self._properties += values
        if name in _WRAPPERS:
            return values
        self._references.add(reference := walk.facts.open("type", node))
        walk.facts.bind("value", values, node.start_byte, into=reference)
        return instance(reference)

    def _member(self, walk: Walk, node: Node, site: Site) -> Alternatives | None:
        is_properties = node.end_byte - node.start_byte == len("Astro.props") and walk.facts.text(node) == "Astro.props"
        return (is_properties and self._declared_properties()) or VISITORS["member_expression"](walk, node, site)

    def _object(self, walk: Walk, node: Node, site: Site) -> Alternatives | None:
        if node != self._options:
            return VISITORS["object"](walk, node, site)
        self._own_objects.add(node.start_byte)
        for pair in parts(node):
            key, value = walk.name_of(pair.child_by_field_name("key")), pair.child_by_field_name("value")
            if value and key in ("methods", "computed", "watch"):
                inner = (it.child_by_field_name("value") for it in parts(value))  # `{ get, set }` or `{ handler }`
                self._own_objects.update(it.start_byte for it in (value, *inner) if it and it.type == "object")
            elif value and key in ("mixins", "extends"):
                self._mixins += [Name(walk.name_of(it)) for it in (value, *parts(value)) if it.type == "identifier"]
        found = VISITORS["object"](walk, node, site)
        self._options_scope = scope_of(found or ())
        return found

    def _this(self, walk: Walk, node: Node, site: Site) -> Alternatives | None:
        scope = scope_of(walk.frame.this)
        if scope != NONE and walk.facts.scopes[scope].start in self._own_objects:
            return instance(self.component)
        return VISITORS["this"](walk, node, site)


def _options_in(root: Node) -> Node | None:
    """The object in `export default { ... }`, also inside a call such as `defineComponent`."""
    for statement in parts(root):
        value = statement.child_by_field_name("value") if statement.type == "export_statement" else None
        if value and value.type == "call_expression":
            value = next(iter(parts(value.child_by_field_name("arguments"))), None)
        if value and value.type == "object":
            return value
    return None


def _store_or_name(walk: Walk, node: Node, site: Site) -> Alternatives | None:
    """In Svelte, `$cart` is the value of the store `cart`."""
    name = walk.name_of(node)
    if name.startswith("$") and walk.declaring(name) == NONE and walk.declaring(name[1:]) != NONE:
        walk.facts.use(node, "other", name=name[1:], offset=1)
        return ANYTHING
    return VISITORS["identifier"](walk, node, site)
