"""The extractor for Java. Its outermost scopes give the order in which a name is looked up, the last first:
wildcard imports, the package, single imports, the file's own types.
"""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.class_walker import MAX_ARGUMENTS, ClassWalker, Parameter
from warmdex.languages.language import words
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import SUPER, THIS, UNKNOWN, Expression, InstanceOf, ManyOf, Member, named
from warmdex.model.facts import UseKind, sensed


class Java(ClassWalker):
    names = words("identifier type_identifier")
    members = words("field_access scoped_identifier scoped_type_identifier")
    generics = words("generic_type")
    blocks = words("block for_statement catch_clause try_with_resources_statement switch_block switch_rule")
    skipped = words("line_comment block_comment string_literal break_statement continue_statement package_declaration")
    transparent = words("parenthesized_expression annotated_type")
    casts = words("cast_expression")
    indexes = words("array_access")
    arrays = {"array_type": "element"}  # noqa: RUF012
    types = words("type_identifier scoped_type_identifier generic_type array_type")
    keywords = {"this": THIS, "super": SUPER}  # noqa: RUF012
    collections = words("ArrayDeque ArrayList Collection Deque Iterable Iterator LinkedList List Optional Queue Set")
    item_methods = words("get getFirst getLast next orElseThrow peek poll pop")
    object_methods = words("clone equals getClass hashCode notify notifyAll toString wait")
    view_methods = words("iterator")
    method_sense = "method"

    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._subject: Expression = UNKNOWN  # of the switch around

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
        source: Expression = facts.module("")
        for name in path:
            text, is_last = facts.text(name), name == path[-1] and not is_wildcard
            senses = ("", self.method_sense) if is_last and of_type(node, "static") else ("",)
            if is_last or text[:1].isupper():
                facts.use(name, "import", source, senses=senses)
            if is_last:
                for sense in (*senses, *map(str, range(MAX_ARGUMENTS + 1) if senses[1:] else ())):
                    facts.bind(sensed(text, sense), [Member(source, sensed(text, sense))], 0, role="alias")
            source = Member(source, text)
        if is_wildcard:
            facts.scopes[0].stars.append(source)

    def on_class_declaration(self, node: Node) -> None:
        facts, name, outer = self.facts, node.child_by_field_name("name"), self.facts.current
        self.visit_all(of_type(node, "modifiers"))
        with self.inside(self.open("block", node)):
            self.type_parameters(node)
            listed = [
                it for one in of_type(node, "superclass", "super_interfaces", "extends_interfaces") for it in parts(one)
            ]
            written = [base for it in listed for base in (parts(it) if it.type == "type_list" else [it])]
            bases = [self.type(base, "subclass") for base in written]
            self.define(name, body=(scope := self.open("type", node, name)), into=outer)
            with self.class_body(scope, named(facts.text(name)) if name else UNKNOWN, bases):
                for component in self.parameters(node):
                    self.define(component.name, component.value)
                    with self.inside(self.open("function", node)) as accessor:
                        self.returns(component.value)
                    self.define(component.name, body=accessor, senses=("0", self.method_sense))
                self.visit_all(of_type(node, "permits"))
                self.visit(node.child_by_field_name("body"))

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def on_enum_constant(self, node: Node) -> None:
        self.define(node.child_by_field_name("name"), THIS)
        self.visit_all(of_type(node, "modifiers", "argument_list"))
        self._anonymous(node, THIS)

    def _anonymous(self, node: Node, base: Expression) -> None:
        for body in of_type(node, "class_body"):
            with self.class_body(self.open("type", body), UNKNOWN, [base]):
                self.visit(body)

    def on_method_declaration(self, node: Node) -> None:
        self.visit_all(of_type(node, "modifiers"))
        body = [*of_type(node, "throws"), *node.children_by_field_name("body"), *node.children_by_field_name("value")]
        self.method(node, *self.function(node, node.child_by_field_name("type"), body))

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_lambda_expression(self, node: Node) -> None:
        self.function(node, None, node.children_by_field_name("body"))

    def may_override(self, node: Node) -> bool:
        return not any(of_type(it, "static", "private") for it in of_type(node, "modifiers"))

    def type_parameters(self, node: Node) -> None:
        self.type_variables(
            (name, [it for bound in of_type(parameter, "type_bound") for it in parts(bound)])
            for parameter in parts(node.child_by_field_name("type_parameters"))
            for name in of_type(parameter, "type_identifier")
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
                found.append(Parameter(name, ManyOf(self.type(inner[0])), is_variadic=True))
            elif name := parameter.child_by_field_name("name"):
                found.append(Parameter(name, self.declared_type(parameter) or UNKNOWN))
        return found

    def on_local_variable_declaration(self, node: Node) -> None:
        self.visit_all(of_type(node, "modifiers"))
        declared = self.declared_type(node)
        declare = self.define if node.type in ("field_declaration", "constant_declaration") else self.local
        if node.type == "resource" and not node.child_by_field_name("name"):
            self.visit_all(parts(node))
        for declarator in node.children_by_field_name("declarator") or [node]:
            value = self.visit(declarator.child_by_field_name("value"))
            value = declared or value
            declare(
                declarator.child_by_field_name("name"),
                ManyOf(value) if of_type(declarator, "dimensions") else value,
            )

    on_field_declaration = on_constant_declaration = on_resource = on_local_variable_declaration

    def on_enhanced_for_statement(self, node: Node) -> None:
        self.for_each(node, node.child_by_field_name("name"), node.child_by_field_name("value"))

    def on_catch_formal_parameter(self, node: Node) -> None:
        caught = [self.type(it) for types in of_type(node, "catch_type") for it in parts(types)]
        self.local(node.child_by_field_name("name"), self.either(caught))

    def on_instanceof_expression(self, node: Node) -> None:
        name, tested = node.child_by_field_name("name"), node.child_by_field_name("right")
        self.visit_all(parts(node), but=[name, tested])
        self.local(name, self.type(tested))

    def on_type_pattern(self, node: Node) -> None:
        if (inner := parts(node))[1:]:
            self.local(inner[-1], self.type(inner[-2]))

    on_record_pattern_component = on_type_pattern

    def on_switch_expression(self, node: Node) -> None:
        outer, self._subject = self._subject, self.visit(node.child_by_field_name("condition"))
        self.visit(node.child_by_field_name("body"))
        self._subject = outer

    def on_switch_label(self, node: Node) -> None:
        for label in parts(node):
            if label.type == "identifier":  # an enum's constant, or else one that is in scope
                self.name(label, "other", receiver=self._subject)
            self.visit(label)

    def on_labeled_statement(self, node: Node) -> None:
        self.visit_all(parts(node)[1:])

    def on_annotation(self, node: Node) -> None:
        annotation = self.reference(node.child_by_field_name("name"), "type")
        for argument in parts(node.child_by_field_name("arguments")):
            if key := argument.child_by_field_name("key"):
                self.name(key, "other", "0", annotation)
            self.visit(argument.child_by_field_name("value") if key else argument)

    on_marker_annotation = on_annotation

    def on_method_invocation(self, node: Node) -> Expression:
        field = node.child_by_field_name
        name, owner, arguments = field("name"), field("object"), parts(field("arguments"))
        receiver = self.visit(owner) if owner else self.implied_receiver(name)
        self.type(field("type_arguments"))
        values = [self.visit(it) for it in arguments]
        return self.called(self.reference(name, "call", str(len(arguments)), receiver), values)

    def on_method_reference(self, node: Node) -> None:
        inner = parts(node)
        if of_type(node, "new"):
            self.type(inner[0], "call")
        elif inner[1:]:
            self.reference(inner[-1], "other", self.method_sense, self.visit(inner[0]))

    def on_object_creation_expression(self, node: Node) -> Expression:
        written = node.child_by_field_name("type")
        made = self.type(written, "call")
        self.visit_all(parts(node), but=[written, *of_type(node, "class_body")])
        self._anonymous(node, made)
        return made

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        keyword = node.child_by_field_name("constructor")
        self.construct(node, self.own_type if keyword and keyword.type == "this" else self.base_type)
        self.visit_all(parts(node))

    def member(self, node: Node, kind: UseKind, sense: str) -> Expression:
        if parts(node)[-1].type == "this":
            return InstanceOf(self.reference(parts(node)[0], "type"))
        return super().member(node, kind, sense)

    def local_named(self, name: str, sense: str) -> Expression | None:
        return None if sense else super().local_named(name, sense)  # no variable hides a method


extract = Java.extract
