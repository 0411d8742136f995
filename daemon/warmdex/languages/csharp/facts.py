"""The extractor for C#.

A namespace's types are bound in a separate scope, which scope 0 binds under `holder_of(namespace)`. Code sees them as
it sees those of other files: through a star import of the namespace. The usings are in the scope around that import.
"""

from msgspec.structs import replace
from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.class_walker import MAX_ARGUMENTS, Parameter, arities
from warmdex.languages.csharp.expressions import Expressions
from warmdex.languages.csharp.vocabulary import (
    ATTRIBUTE,
    ATTRIBUTE_SUFFIX,
    GLOBAL_USINGS,
    INDEXED,
    PART,
    QUALIFIER,
    TYPE,
    holder_of,
)
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import (
    THIS,
    UNKNOWN,
    Expression,
    ItemOf,
    ManyOf,
    Name,
    Plain,
    applied,
    bounded,
    dotted,
    named,
)
from warmdex.model.facts import CALL, CONSTRUCTOR, ITEM, NONE, as_extension, sensed


class CSharp(Expressions):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._namespace = ""
        self._path = ""  # the full name of the type around
        self._usings = 0  # the scope that holds the current using directives
        self._holders: dict[str, int] = {}

    def file(self, root: Node) -> None:
        self.facts.scope.stars.append(self.facts.module(GLOBAL_USINGS))
        self._enter(root, "")
        self.visit_all(root.named_children)

    def _enter(self, node: Node, namespace: str) -> None:
        facts, self._namespace = self.facts, namespace
        facts.current = self._usings = facts.open("module", node)
        facts.current = facts.open("module", node)
        facts.scope.stars.append(facts.module(namespace))

    def _holder(self, node: Node, namespace: str) -> int:
        if namespace not in self._holders:
            self._holders[namespace] = self.facts.open("module", node)
            self.facts.bind(holder_of(namespace), (), 0, into=0, body=self._holders[namespace])
        return self._holders[namespace]

    def _declaring(self, node: Node) -> int:
        """The scope in which a type's name is bound."""
        return self._holder(node, self._namespace) if self.facts.scope.kind == "module" else self.facts.current

    def on_file_scoped_namespace_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        for step in self.facts.text(name or node).split("."):
            self._enter(node, f"{self._namespace}.{step.strip()}".lstrip("."))
        self.visit_all(parts(node), but=[name])

    def on_namespace_declaration(self, node: Node) -> None:
        outer = self._namespace, self._usings, self.facts.current
        self.on_file_scoped_namespace_declaration(node)
        self._namespace, self._usings, self.facts.current = outer

    def on_using_directive(self, node: Node) -> None:
        facts, alias, path = self.facts, node.child_by_field_name("name"), parts(node)[-1:]
        while path and path[0].type in self.members:
            path[:1] = parts(path[0])[path[0].type == "alias_qualified_name" :]
        with facts.inside(self._holder(node, GLOBAL_USINGS) if of_type(node, "global") else self._usings) as scope:
            if not path or not (alias or of_type(node, "static")):
                scope.stars.append(facts.module(".".join(map(facts.text, path))))
                return
            source = dotted(map(facts.text, path[:-1]), facts.module(""))
            if alias and path[-1].type == "identifier":
                facts.use(path[-1], "import", source, alias=facts.text(alias))
                imported = named(facts.text(path[-1]), source)
            else:
                imported = self.reference(path[-1], "import", self.type_sense, source)
            if alias is None:
                scope.stars.append(imported)
                return
            for sense in ("", TYPE, QUALIFIER, ATTRIBUTE):
                facts.bind(sensed(facts.text(alias), sense), [imported], 0, role="alias")

    def on_class_declaration(self, node: Node) -> None:
        facts, name, into = self.facts, node.child_by_field_name("name"), self._declaring(node)
        if name is None:
            return
        self.own_names.add(text := facts.text(name))
        count = sum(len(parts(it)) for it in of_type(node, "type_parameter_list"))
        path = f"{self._path or self._namespace}.{text}`{count}"
        senses = [f"{TYPE}{count}"] if count else [TYPE, QUALIFIER, ""]
        self.visit_all(of_type(node, "attribute_list"))
        with self.inside(self.open("block", node)):
            variables = self._type_variables(node)
            listed = [it for bases in of_type(node, "base_list") for it in parts(bases)]
            written = [it.child_by_field_name("type") or it for it in listed if it.type != "argument_list"]
            bases = [self.type(it, "subclass") for it in written]
            body = scope = self.open("type", node, name)
            facts.scopes[scope].type_parameters += variables
            value: Expression = UNKNOWN
            if self._has(node, "partial"):
                # Even a nested type's is bound in the namespace, where one file's binding stands for all.
                value, holder = Name(sensed(text, f"{PART} {path}")), self._holder(node, self._namespace)
                if value.name not in facts.scopes[holder].names:
                    facts.bind(value.name, (), 0, into=holder, body=scope)
                body, scope = NONE, self.open("extension", node)
                facts.scopes[scope].bases = [applied(value, variables) if variables else value]
            self.define(name, value, body=body, senses=senses, into=into)
            if written and any(facts.text(it).endswith(ATTRIBUTE_SUFFIX) for it in (name, written[0])):
                for known_as in dict.fromkeys(filter(None, (text, text.removesuffix(ATTRIBUTE_SUFFIX)))):
                    self.define(name, value, body=body, senses=[ATTRIBUTE], into=into, known_as=known_as)
            outer, self.declared, self._path = (self.declared, self._path), {}, path
            with self.class_body(scope, Name(sensed(text, senses[0])), bases):
                self._header(node)
                for collection in (it for it in bases if isinstance(it, ManyOf)):
                    facts.bind(ITEM, [collection.of], node.start_byte)
                for base in listed:
                    self.visit_all([base] if base.type == "argument_list" else of_type(base, "argument_list"))
                self.visit_all(of_type(node, "declaration_list", "enum_member_declaration_list"))
            self.declared, self._path = outer

    def _header(self, node: Node) -> None:
        """Binds a delegate's signature, or a primary constructor and the fields or variables that it declares."""
        if not of_type(node, "parameter_list"):
            return
        with self.inside(self.open("function", node)) as function:
            self.returns(self.type(node.child_by_field_name("type")))
            parameters = self.parameters(node)
            for parameter in parameters:
                self.take(parameter)
        if node.type == "delegate_declaration":
            self.facts.bind(CALL, (), 0, body=function)
            return
        self.facts.bind(CONSTRUCTOR, (), 0, body=function)
        declare = self._field if node.type == "record_declaration" else self.local
        for parameter in parameters:
            declare(parameter.name, parameter.value)

    on_struct_declaration = on_interface_declaration = on_record_declaration = on_class_declaration
    on_enum_declaration = on_delegate_declaration = on_class_declaration

    def on_enum_member_declaration(self, node: Node) -> None:
        self.define(name := node.child_by_field_name("name"), THIS)
        self.visit_all(parts(node), but=[name])

    def on_method_declaration(self, node: Node) -> None:
        facts, field, name = self.facts, node.child_by_field_name, node.child_by_field_name("name")
        self.visit_all(of_type(node, "attribute_list"))
        with self.inside(self.open("function", node, name)) as scope:
            self.type_parameters(node)
            self.returns(result := self.type(field("returns") or field("type")))
            parameters = self.parameters(node)
            for parameter in parameters:
                self.take(parameter)
            with self.returning(result.of if self._has(node, "async") and isinstance(result, ManyOf) else result):
                self.visit_all(of_type(node, "constructor_initializer"))
                self.visit_all(it for it in (field("body"), field("value"), field("accessors")) if it)
        if node.type == "indexer_declaration":
            facts.bind(INDEXED, [result], node.start_byte)
        is_implicit = node.type == "destructor_declaration" or (
            "constructor" in node.type and self._has(node, "static")
        )
        if is_implicit or self._is_explicit(node, str(len(parameters))):
            return
        if parameters and parameters[0].is_receiver:
            self._extension_method(node, scope, parameters)
        else:
            self.method(node, scope, parameters)

    def _extension_method(self, node: Node, scope: int, parameters: list[Parameter]) -> None:
        """Binds a method for the code that uses its namespace, and as the static method that it also is."""
        name, scopes = node.child_by_field_name("name"), self.facts.scopes
        senses = [as_extension(it) for it in arities(parameters[1:])]
        self.define(name, body=scope, senses=senses, into=self._holder(node, self._namespace))
        self.define(name, body=scope, senses=senses)  # for `using static`
        receiver, *others = scopes[scope].parameters
        keyword = self.facts.text(parameters[0].name) if parameters[0].name else ""
        first = replace(receiver, keyword=keyword, passing="position")
        scopes.append(replace(scopes[scope], definition=NONE, parameters=[first, *others]))
        self.define(name, body=len(scopes) - 1, senses=["", *arities(parameters)])

    on_constructor_declaration = on_destructor_declaration = on_local_function_statement = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_indexer_declaration = on_method_declaration

    def on_property_declaration(self, node: Node) -> None:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        declared = self.type(written)
        if not self._is_explicit(node, ""):
            self._field(name, declared)
            self.note_override(node)
        with self.inside(self.open("function", node)), self.returning(declared):
            self.locals["value"] = declared
            for part in parts(node):
                if part not in (name, written) and part.type != "explicit_interface_specifier":
                    self.value(part, declared)

    on_event_declaration = on_property_declaration

    def _is_explicit(self, node: Node, sense: str) -> bool:
        """Whether it is like `void IShape.Draw()`, which is no member of its type. If so, reports the override."""
        specifier, name = of_type(node, "explicit_interface_specifier"), node.child_by_field_name("name")
        for written in specifier:
            interface = self.reference(next(iter(parts(written)), None), "type", self.type_sense)
            if name:
                self.facts.use(name, "override", interface, senses=(sense,))
        return bool(specifier)

    def _field(self, name: Node | None, declared: Expression) -> None:
        """Binds a field. One of any type but a collection or a built-in one may hold a delegate, and so be called."""
        counts = () if isinstance(declared, ManyOf | Plain) else range(MAX_ARGUMENTS + 1)
        self.define(name, declared, senses=["", *map(str, counts)])
        if name:
            self.declared[Name(self.facts.text(name))] = self.declared[named(self.facts.text(name), THIS)] = declared

    def _has(self, node: Node, *modifiers: str) -> bool:
        return any(self.facts.text(it) in modifiers for it in of_type(node, "modifier"))

    def may_override(self, node: Node) -> bool:
        return self._has(node, "override", "public") and not self._has(node, "static", "new")

    def type_parameters(self, node: Node) -> None:
        self.facts.scope.type_parameters += self._type_variables(node)

    def _type_variables(self, node: Node) -> list[Expression]:
        declared = (it for listed in of_type(node, "type_parameter_list") for it in parts(listed))
        bounds = [(name, list[Node]()) for it in declared for name in it.children_by_field_name("name")]
        for clause in of_type(node, "type_parameter_constraints_clause"):
            types = [it for constraint in parts(clause) for it in constraint.children_by_field_name("type")]
            bounds += [(name, types) for name in of_type(clause, "identifier")]
        return self.type_variables(bounds)

    def parameters(self, node: Node) -> list[Parameter]:
        found = [Parameter(it) for it in of_type(node, "implicit_parameter")]
        for listed in of_type(node, "parameter_list", "bracketed_parameter_list"):
            # The grammar gives a `params` parameter no node: its fields are the list's.
            for parameter in (*of_type(listed, "parameter"), listed):
                if name := parameter.child_by_field_name("name"):
                    written, is_variadic = parameter.child_by_field_name("type"), parameter == listed
                    self.visit_all(() if is_variadic else parts(parameter), but=[name, written])
                    is_optional, is_receiver = bool(of_type(parameter, "=")), self._has(parameter, "this")
                    found.append(Parameter(name, self.type(written), is_optional, is_variadic, is_receiver))
        return found

    def on_variable_declaration(self, node: Node) -> None:
        declared = self.declared_type(node)
        for declarator in of_type(node, "variable_declarator"):
            name = declarator.child_by_field_name("name")
            values = [self.value(it, declared or UNKNOWN) for it in parts(declarator) if it != name]
            if node.parent and node.parent.type.endswith("field_declaration"):
                self._field(name, declared or UNKNOWN)
            else:
                self.local(name, declared or [UNKNOWN, *values][-1])
                if name and declared and isinstance(local := self.locals[self.facts.text(name)], Name):
                    self.declared[local] = declared

    def on_declaration_expression(self, node: Node) -> None:
        name, declared = node.child_by_field_name("name"), self.declared_type(node) or UNKNOWN
        for part in parts(node):
            if part.type == "property_pattern_clause":
                self.named_values(parts(part), declared)
            elif part not in (name, node.child_by_field_name("type")):
                self.visit(part)
        self.local(name, declared)

    on_declaration_pattern = on_recursive_pattern = on_catch_declaration = on_declaration_expression
    on_var_pattern = on_declaration_expression

    def on_from_clause(self, node: Node) -> None:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        items = [self.visit(it) for it in parts(node) if it not in (name, written)]
        self.local(name, self.type(written) if written else bounded(ItemOf([UNKNOWN, *items][-1])))

    def on_let_clause(self, node: Node) -> None:
        if inner := parts(node):
            self.local(inner[0], [UNKNOWN, *map(self.visit, inner[1:])][-1])

    def on_tuple_pattern(self, node: Node) -> None:
        """Declares the variables that a pattern or a query clause starts with."""
        inner = parts(node)
        names = of_type(node, "identifier")[: 1 if node.type.endswith("clause") else None]
        self.visit_all(inner, but=names)
        for name in names:
            self.local(name)

    on_parenthesized_variable_designation = on_join_clause = on_join_into_clause = on_tuple_pattern

    def on_foreach_statement(self, node: Node) -> None:
        self.for_each(node, node.child_by_field_name("left"), node.child_by_field_name("right"))

    def on_preproc_if(self, node: Node) -> None:
        self.visit_all(parts(node)[1:])

    on_preproc_elif = on_labeled_statement = on_preproc_if


extract = CSharp.extract
