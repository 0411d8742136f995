"""The extractor for Go. Scope 0 has the file's imports, and the next its part of the package."""

import re
from itertools import zip_longest

from tree_sitter import Node

from warmdex.languages.language import words
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.typed_walker import TypedWalker
from warmdex.model.expressions import (
    UNKNOWN,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Written,
    bare_name,
    last_name,
    named,
    without,
)
from warmdex.model.facts import END

_VERSION = re.compile(r"[/.]v\d+$")


class Go(TypedWalker):
    names = words("identifier type_identifier field_identifier package_identifier")
    members = words("selector_expression qualified_type")
    generics = words("generic_type")
    blocks = words("""block if_statement for_statement expression_switch_statement expression_case default_case
        communication_case""")
    skipped = words("comment package_clause interpreted_string_literal raw_string_literal")
    transparent = words("parenthesized_expression parenthesized_type pointer_type type_elem type_constraint")
    casts = words("type_assertion_expression type_conversion_expression")
    indexes = words("index_expression")
    arrays = {  # noqa: RUF012
        "array_type": "element",
        "channel_type": "value",
        "implicit_length_array_type": "element",
        "map_type": "value",
        "slice_type": "element",
    }
    types = words("type_identifier qualified_type generic_type pointer_type") | frozenset(arrays)

    def file(self, root: Node) -> None:
        facts = self.facts
        facts.package = "".join(facts.text(it) for clause in of_type(root, "package_clause") for it in parts(clause))
        imports = of_type(root, "import_declaration")
        self.visit_all(imports)
        facts.exports = facts.open("module", root)
        with facts.inside(facts.exports):
            self.visit_all(root.named_children, but=imports)

    def on_import_spec(self, node: Node) -> None:
        facts, alias = self.facts, node.child_by_field_name("name")
        path = facts.text(node.child_by_field_name("path") or node).strip('"`')
        name = facts.text(alias) if alias else _VERSION.sub("", path).rpartition("/")[2].removeprefix("go-")
        if name == ".":
            facts.scope.stars.append(facts.module(path))
        else:
            facts.bind(name, [facts.module(path)], node.start_byte, role="alias")

    def on_type_spec(self, node: Node) -> None:
        name, shape, outer = node.child_by_field_name("name"), node.child_by_field_name("type"), self.facts.current
        with self.inside(self.open("block", node)):
            self._type_parameters(node)
            self.define(name, body=(body := self.open("type", node, name)), into=outer)
            if shape and shape.type in ("struct_type", "interface_type"):
                self._members(shape, body)
            else:
                self.type(shape)

    def on_type_alias(self, node: Node) -> None:
        with self.block():
            self._type_parameters(node)
            aliased = self.type(node.child_by_field_name("type"))
        self.define(node.child_by_field_name("name"), without(InstanceOf, aliased))

    def on_struct_type(self, node: Node) -> Expression:
        self._members(node, body := self.open("type", node))
        return InstanceOf(Written(body))

    on_interface_type = on_struct_type

    def _members(self, shape: Node, body: int) -> None:
        facts = self.facts
        for member in parts(next(iter(of_type(shape, "field_declaration_list")), shape)):
            names = member.children_by_field_name("name")
            if member.type == "method_elem" and names:
                self._function(member, into=body)
                # No type declares that it implements an interface, so a call may reach any method of this name.
                facts.bind(facts.text(names[0]), [UNKNOWN], 0, since=END, into=body, role="alias")
            elif names:
                declared = self.type(member.child_by_field_name("type"))
                for name in names:
                    self.define(name, declared, into=body)
            else:
                embedded = self.type(member.child_by_field_name("type") or member, "subclass")
                facts.scopes[body].bases.append(embedded)
                own_name = last_name(without(InstanceOf, embedded))
                facts.bind(own_name, [embedded], member.start_byte, since=END, into=body, role="alias")

    def on_function_declaration(self, node: Node) -> None:
        self._function(node, into=self.facts.current)

    def on_method_declaration(self, node: Node) -> None:
        receiver = next(iter(parts(node.child_by_field_name("receiver"))), None)
        owner = receiver and receiver.child_by_field_name("type")
        with self.block():
            while owner and (inner := parts(owner)):
                self.type_variables((it, []) for it in parts(inner[1] if inner[1:] else None))
                owner = inner[0]
            extension = self.open("extension", node)
            self.facts.scopes[extension].bases = [named(self.facts.text(owner)) if owner else UNKNOWN]
            self._function(node, into=extension)

    def on_func_literal(self, node: Node) -> Expression:
        return Written(self._function(node))

    on_function_type = on_func_literal

    def _function(self, node: Node, into: int | None = None) -> int:
        field = node.child_by_field_name
        self.define(field("name"), body=(body := self.open("function", node, field("name"))), into=into)
        with self.inside(body):
            self._type_parameters(node)
            result = field("result")
            results = parts(result) if result and result.type == "parameter_list" else []
            declarations = [*results, *parts(field("receiver")), *parts(field("parameters"))]
            # All types are read first, since a parameter is often named as its type's package is.
            types = [self.type(it.child_by_field_name("type")) for it in declarations]
            self.returns(types[0] if results else self.type(result))
            for declaration, declared in zip(declarations, types, strict=True):
                for name in declaration.children_by_field_name("name"):
                    self.local(name, ManyOf(declared) if declaration.type.startswith("variadic") else declared)
            self.visit(field("body"))
        return body

    def _type_parameters(self, node: Node) -> None:
        self.type_variables(
            (name, declaration.children_by_field_name("type") if not index else [])
            for declaration in parts(node.child_by_field_name("type_parameters"))
            for index, name in enumerate(of_type(declaration, "identifier"))
        )

    def on_var_spec(self, node: Node) -> None:
        names, declared = of_type(node, "identifier"), node.child_by_field_name("type")
        values = [self.visit(it) for it in parts(node.child_by_field_name("value"))]
        self._declare(names, [self.type(declared)] * len(names) if declared else values)

    on_const_spec = on_var_spec

    def on_short_var_declaration(self, node: Node) -> None:
        left, right = parts(node.child_by_field_name("left")), node.child_by_field_name("right")
        values = [self.visit(it) for it in parts(right)] if node.type.startswith("short") else [self.visit(right)]
        if node.type == "range_clause":
            values = [UNKNOWN, ItemOf(values[0])]
        if of_type(node, ":="):
            self._declare(left, values)
        else:
            self.visit_all(left)

    on_range_clause = on_receive_statement = on_short_var_declaration

    def _declare(self, names: list[Node], values: list[Expression]) -> None:
        for name, value in zip_longest(names, values[: len(names)]):
            if self.facts.current == self.facts.exports:
                self.define(name, value or UNKNOWN)
            else:
                self.local(name, value or UNKNOWN)

    def on_type_switch_statement(self, node: Node) -> None:
        alias, cases = node.child_by_field_name("alias"), of_type(node, "type_case", "default_case")
        with self.block():
            self.visit_all(parts(node), but=[alias, *cases])
            for case in cases:
                listed = [it for it in case.children_by_field_name("type") if it.is_named]
                types = [self.type(it) for it in listed]
                with self.block():
                    self._declare(parts(alias), types if len(types) == 1 else [])
                    self.visit_all(parts(case), but=listed)

    def on_unary_expression(self, node: Node) -> Expression:
        operand = self.visit(node.child_by_field_name("operand"))
        return ItemOf(operand) if of_type(node, "<-") else operand

    def on_call_expression(self, node: Node) -> Expression:
        callee = self.reference(node.child_by_field_name("function"), "call")
        self.type(node.child_by_field_name("type_arguments"))
        arguments = [self.visit(it) for it in parts(node.child_by_field_name("arguments"))]
        if arguments and bare_name(callee) in ("new", "make", "append"):
            return arguments[0]
        return self.called(callee, arguments)

    def on_composite_literal(self, node: Node) -> Expression:
        made = self.type(node.child_by_field_name("type"))
        self._elements(node.child_by_field_name("body"), made)
        return made

    def _elements(self, literal: Node | None, made: Expression) -> None:
        is_collection = isinstance(made, ManyOf)
        for element in parts(literal):
            inner = [
                it for part in parts(element) for it in (parts(part) if part.type == "literal_element" else [part])
            ]
            for index, part in enumerate(inner, 1):
                is_key = index < len(inner)
                if part.type == "literal_value":
                    item = without(ManyOf, made) if is_collection and not is_key else UNKNOWN
                    self._elements(part, item)
                elif is_key and part.type == "identifier" and not is_collection:
                    self.facts.write(part)
                    self.name(part, "other", receiver=made)
                else:
                    self.visit(part)


extract = Go.extract
