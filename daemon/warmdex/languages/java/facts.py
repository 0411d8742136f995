"""The extractor for Java. Its outermost scopes give the order in which a name is looked up, the last first:
wildcard imports, the package, single imports, the file's own types.
"""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.class_walker import Parameter
from warmdex.languages.java import lombok
from warmdex.languages.java.expressions import JavaExpressions
from warmdex.languages.jvm_names import (
    FIELD,
    METHOD,
    OF_TYPES,
    OWN_CONSTRUCTOR,
    PROPERTY,
    SETTER,
    TYPE,
    properties_set_by,
    property_of,
)
from warmdex.languages.jvm_walker import ARRAY
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import THIS, UNKNOWN, Call, Expression, ManyOf, Member, TypeOf, Written, last_name, named
from warmdex.model.facts import CONSTRUCTOR, sensed


class Java(JavaExpressions):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._standard_imports: set[str] = set()  # with "*" for a wildcard
        self._fields: list[lombok.Field] = []  # of the class around
        # For each class around: the scope that it stands in, and the variables that are visible there
        self._outside: list[tuple[int, ChainMap[str, Expression]]] = []
        self._has_lombok = b"lombok" in facts.source

    def file(self, root: Node) -> None:
        facts, imports = self.facts, of_type(root, "import_declaration")
        for declaration in of_type(root, "package_declaration"):
            facts.package = "".join("".join(map(facts.text, parts(declaration)[-1:])).split())
        with facts.inside(facts.open("module", root)) as package:
            package.stars.append(facts.module(facts.package))
            with facts.inside(facts.open("module", root)):
                self.visit_all(imports)
                facts.exports = facts.open("module", root)
        with facts.inside(facts.exports):
            self.visit_all(root.named_children, but=imports)

    def on_import_declaration(self, node: Node) -> None:
        facts, path = self.facts, of_type(node, "identifier", "scoped_identifier")
        while path and path[0].type == "scoped_identifier":
            path[:1] = parts(path[0])
        is_wildcard = bool(of_type(node, "asterisk"))
        if path and facts.text(path[0]) == "java":
            self._standard_imports.add("*" if is_wildcard else facts.text(path[-1]))
        source: Expression = facts.module("")
        for name in path:
            text, is_last = facts.text(name), name == path[-1] and not is_wildcard
            senses = (FIELD, TYPE, METHOD) if is_last and of_type(node, "static") else (FIELD, TYPE)
            if is_last or text[:1].isupper():
                facts.use(name, "import", source, senses=senses)
            for sense in senses if is_last else ():
                facts.bind(sensed(text, sense), [Member(source, sensed(text, sense))], 0, role="alias")
            source = Member(source, text)
        if is_wildcard:
            facts.scopes[0].stars.append(source)

    def is_imported_from_java(self, name: str) -> bool:
        return not self._standard_imports.isdisjoint((name, "*"))

    # Types

    @contextmanager
    def class_body(self, scope: int, own_type: Expression, bases: list[Expression]) -> Iterator[None]:
        self._outside.append((self.facts.current, self.locals))
        outer_fields, self._fields, self.locals = self._fields, [], ChainMap()
        with super().class_body(scope, own_type, bases):
            yield
        self._fields, self.locals = outer_fields, self._outside.pop()[1]

    def local_named(self, name: str, sense: str) -> Expression | None:
        """A class's fields, even inherited ones, hide the variables around it. So the resolver must look those up."""
        if found := super().local_named(name, sense):
            return found
        for scope, variables in reversed(self._outside) if sense != METHOD else ():
            if (value := variables.get(name)) and isinstance(value, TypeOf) == (sense == TYPE):
                if sense == TYPE:
                    return value
                if name not in self.facts.scopes[scope].names:
                    with self.facts.inside(scope):
                        self.facts.bind(name, [value], 0)
                break
        return None

    def on_class_declaration(self, node: Node) -> None:
        facts, name, outer = self.facts, node.child_by_field_name("name"), self.facts.current
        self.visit_all(of_type(node, "modifiers"))
        if name is None:
            return
        with self.inside(self.open("block", node)):
            variables = self._type_variables(node)
            listed = [
                it for one in of_type(node, "superclass", "super_interfaces", "extends_interfaces") for it in parts(one)
            ]
            written = [base for it in listed for base in (parts(it) if it.type == "type_list" else [it])]
            bases = [self.type(base, "subclass") for base in written]
            self.bind(name, OF_TYPES, body=(scope := self.open("type", node, name)), into=outer)
            with self.class_body(scope, named(facts.text(name)), bases):
                facts.scope.type_parameters += variables
                self._members(node)

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _members(self, node: Node) -> None:
        facts, body = self.facts, node.child_by_field_name("body")
        components = self.parameters(node)
        self._fields += [lombok.Field(it.name, it.value, node) for it in components if it.name]
        self.visit_all(of_type(node, "permits"))
        self.visit(body)
        if node.type == "record_declaration":
            self._record(node, components)
        elif node.type == "enum_declaration":
            self.enum_methods(node)
        elif node.type == "interface_declaration":
            abstract = (it for it in of_type(body, "method_declaration") if not it.child_by_field_name("body"))
            self.functional([name for it in abstract for name in it.children_by_field_name("name")])
        if self._has_lombok:
            lombok.generate(self, node, self._fields)
        if CONSTRUCTOR not in facts.scope.names:
            facts.bind(CONSTRUCTOR, [UNKNOWN], 0)  # it inherits none

    def _record(self, node: Node, components: list[Parameter]) -> None:
        facts = self.facts
        for name, value, *_ in components:
            if name:
                self.bind(name, [FIELD, PROPERTY], value)
                written = facts.scope.names.get(sensed(facts.text(name), METHOD), ())
                if all(facts.scopes[it.body].parameters for it in written):
                    self.bind(name, [METHOD], body=self.function_type(name, [], value).scope)
                    if facts.scope.bases:
                        facts.use(name, "override", senses=(METHOD,))
        compact = of_type(node.child_by_field_name("body"), "compact_constructor_declaration")
        name = compact[0].child_by_field_name("name") if compact else None
        with self.inside(self.open("function", compact[0] if compact else node, name)) as canonical:
            for component in components:
                self.take(component)
            for declaration in compact:
                self.visit_all(of_type(declaration, "modifiers", "block"))
        if name:
            self.constructor(name, canonical)
        elif all(
            len(facts.scopes[it.body].parameters) != len(components) for it in facts.scope.names.get(CONSTRUCTOR, ())
        ):
            self.constructor(None, canonical)

    def on_compact_constructor_declaration(self, node: Node) -> None:
        """It is visited with its record's components."""

    def on_enum_constant(self, node: Node) -> None:
        self.visit_all(of_type(node, "modifiers"))
        if name := node.child_by_field_name("name"):
            self.bind(name, [FIELD, PROPERTY], THIS)
            self.delegate(name, self.own_type, self.argument_list(node))
        self.anonymous_class(node, THIS)

    def anonymous_class(self, node: Node, base: Expression) -> None:
        for body in of_type(node, "class_body"):
            with self.inside(self.open("block", body)), self.class_body(self.open("type", body), UNKNOWN, [base]):
                self.visit(body)

    # Methods

    def on_method_declaration(self, node: Node) -> None:
        facts, field = self.facts, node.child_by_field_name
        self.visit_all(of_type(node, "modifiers"))
        body = [*of_type(node, "throws"), *node.children_by_field_name("body"), *node.children_by_field_name("value")]
        scope, parameters = self.function(node, field("type"), body)
        if (name := field("name")) is None:
            return
        if node.type == "constructor_declaration":
            self.constructor(name, scope)
            return
        is_private = _has(node, "private")
        self.bind(name, [METHOD], body=scope, is_private=is_private)
        self.note_override(node, METHOD)
        if node.type == "annotation_type_element_declaration" and facts.text(name) == "value":
            self.bind(name, [OWN_CONSTRUCTOR], known_as=last_name(self.own_type))
        if not is_private and not parameters:  # Scala may leave out the brackets
            for known_as in dict.fromkeys(filter(None, (facts.text(name), property_of(facts.text(name))))):
                self.bind(name, [PROPERTY], Call(Written(scope)), known_as=known_as)
        elif not is_private and len(parameters) == 1:
            for known_as in properties_set_by(facts.text(name)):
                self.bind(name, [SETTER], known_as=known_as)

    on_constructor_declaration = on_annotation_type_element_declaration = on_method_declaration

    def may_override(self, node: Node) -> bool:
        return not _has(node, "static", "private")

    def type_parameters(self, node: Node) -> None:
        self.facts.scope.type_parameters += self._type_variables(node)

    def _type_variables(self, node: Node) -> list[Expression]:
        return self.type_variables(
            [
                (name, [it for bound in of_type(parameter, "type_bound") for it in parts(bound)])
                for parameter in parts(node.child_by_field_name("type_parameters"))
                for name in of_type(parameter, "type_identifier")
            ]
        )

    def parameters(self, node: Node) -> list[Parameter]:
        listed, found = node.child_by_field_name("parameters"), []
        for parameter in [listed] if listed and listed.type == "identifier" else parts(listed):
            self.visit_all(modifiers := of_type(parameter, "modifiers"))
            inner = [it for it in parts(parameter) if it not in modifiers]
            if parameter.type == "identifier":
                found.append(Parameter(parameter))
            elif parameter.type == "spread_parameter" and inner:
                name = inner[-1].child_by_field_name("name")
                found.append(Parameter(name, ManyOf(self.type(inner[0]), ARRAY), is_variadic=True))
            elif name := parameter.child_by_field_name("name"):
                found.append(Parameter(name, self.with_dimensions(parameter, self.declared_type(parameter) or UNKNOWN)))
        return found

    # Variables

    def on_local_variable_declaration(self, node: Node) -> None:
        self.visit_all(of_type(node, "modifiers"))
        declared = self.declared_type(node)
        if node.type == "resource" and not node.child_by_field_name("name"):
            self.visit_all(parts(node))
        for declarator in node.children_by_field_name("declarator") or [node]:
            name, given = declarator.child_by_field_name("name"), self.visit(declarator.child_by_field_name("value"))
            if declared and isinstance(given, Written):
                self.expect(given, declared)
            value = self.with_dimensions(declarator, declared or given)
            if node.type not in ("field_declaration", "constant_declaration"):
                self.local(name, value)
            elif name:
                is_private = _has(node, "private")
                self.bind(name, [FIELD] if is_private else [FIELD, PROPERTY], value, is_private=is_private)
                self._fields.append(lombok.Field(name, value, node))

    on_field_declaration = on_constant_declaration = on_resource = on_local_variable_declaration


def _has(node: Node, *modifiers: str) -> bool:
    return any(of_type(it, *modifiers) for it in of_type(node, "modifiers"))


extract = Java.extract
