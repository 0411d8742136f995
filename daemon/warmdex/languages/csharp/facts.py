"""The extractor for C#.

A namespace's types are bound in a separate scope, which scope 0 binds under `holder_of(namespace)`. Code sees them as
it sees those of other files: through a star import of the namespace. The usings are in the scope around that import.
"""

import re

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.class_walker import MAX_ARGUMENTS, ClassWalker, Parameter, arities
from warmdex.languages.csharp.vocabulary import GLOBAL_USINGS, PART, holder_of
from warmdex.languages.language import words
from warmdex.languages.nodes import assigned_by, of_type, parts
from warmdex.languages.typed_walker import is_local
from warmdex.model.expressions import (
    SUPER,
    THIS,
    UNKNOWN,
    Expression,
    InstanceOf,
    ManyOf,
    Member,
    Name,
    dotted,
    named,
    only,
    without,
)
from warmdex.model.facts import UseKind, sensed

_DELEGATE = re.compile(r"\b(Action|Func|Predicate)\b|(Callback|Delegate|Handler)\b")


class CSharp(ClassWalker):
    names = words("identifier")
    members = words("member_access_expression qualified_name alias_qualified_name")
    generics = words("generic_name")
    blocks = words("""block for_statement using_statement fixed_statement catch_clause switch_body switch_expression_arm
        query_expression""")
    skipped = words("""comment string_literal goto_statement preproc_region preproc_endregion preproc_pragma
        preproc_define preproc_undef extern_alias_directive""")
    transparent = words("parenthesized_expression nullable_type ref_type scoped_type")
    casts = words("cast_expression")
    indexes = words("element_access_expression await_expression")
    arrays = {"array_type": "type"}  # noqa: RUF012
    types = words("array_type nullable_type type_argument_list")
    keywords = {"this": THIS, "base": SUPER}  # noqa: RUF012
    collections = words("""HashSet IAsyncEnumerable ICollection IEnumerable IList IReadOnlyCollection IReadOnlyList List
        Queue ReadOnlySpan Span Stack Task ValueTask""")
    item_methods = words("Dequeue First FirstOrDefault Last Peek Pop Single SingleOrDefault")
    object_methods = words("Equals GetHashCode GetType ToString")
    view_methods = words("ConfigureAwait OrderBy ToArray ToList Where")
    type_sense = "type"

    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._namespace = ""
        self._usings = 0  # the scope that holds the current using directives
        self._holders: dict[str, int] = {}
        self._conditional: Expression = UNKNOWN  # what stands before the `?.` around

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
            for sense in ("", self.type_sense):
                facts.bind(sensed(facts.text(alias), sense), [imported], 0, role="alias")

    def on_class_declaration(self, node: Node) -> None:
        facts, name, into = self.facts, node.child_by_field_name("name"), self._declaring(node)
        if name is None:
            return
        count = sum(len(parts(it)) for it in of_type(node, "type_parameter_list"))
        senses = [f"type{count}"] if count else ["type", ""]
        self.visit_all(of_type(node, "attribute_list"))
        with self.inside(self.open("block", node)):
            self.type_parameters(node)
            listed = [it for bases in of_type(node, "base_list") for it in parts(bases)]
            written = [it.child_by_field_name("type") or it for it in listed if it.type != "argument_list"]
            bases = [self.type(it, "subclass") for it in written]
            scope = self.open("type", node, name)
            if self._has(node, "partial"):
                whole = sensed(facts.text(name), f"{PART}{count}")
                facts.bind(whole, (), 0, into=into, body=scope)
                self.define(name, Name(whole), senses=senses, into=into)
                scope = self.open("extension", node)
                facts.scopes[scope].bases = [Name(whole)]
            else:
                self.define(name, body=scope, senses=senses, into=into)
            with self.class_body(scope, Name(sensed(facts.text(name), senses[0])), bases):
                declare = self.define if node.type == "record_declaration" else self.local
                self.type(node.child_by_field_name("type"))
                for parameter in self.parameters(node):
                    declare(parameter.name, parameter.value)
                for base in listed:
                    self.visit_all([base] if base.type == "argument_list" else of_type(base, "argument_list"))
                self.visit_all(of_type(node, "declaration_list", "enum_member_declaration_list"))

    on_struct_declaration = on_interface_declaration = on_record_declaration = on_class_declaration
    on_enum_declaration = on_delegate_declaration = on_class_declaration

    def on_enum_member_declaration(self, node: Node) -> None:
        self.define(name := node.child_by_field_name("name"), THIS)
        self.visit_all(parts(node), but=[name])

    def on_method_declaration(self, node: Node) -> None:
        facts, field, name = self.facts, node.child_by_field_name, node.child_by_field_name("name")
        self.visit_all(of_type(node, "attribute_list"))
        body = [it for it in (field("body"), field("value"), field("accessors")) if it]
        scope, parameters = self.function(
            node, field("returns") or field("type"), of_type(node, "constructor_initializer") + body
        )
        if node.type == "destructor_declaration" or self._is_explicit(node, str(len(parameters))):
            return
        self.method(node, scope, parameters)
        first = next(iter(parts(field("parameters"))), None)
        if first and parameters and self._has(first, "this") and not is_local(parameters[0].value):
            extension = self.open("extension", node)
            facts.scopes[extension].bases = [without(InstanceOf, parameters[0].value)]
            self.define(name, body=scope, senses=["", *arities(parameters[1:])], into=extension)

    on_constructor_declaration = on_destructor_declaration = on_local_function_statement = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_indexer_declaration = on_method_declaration

    def on_lambda_expression(self, node: Node) -> None:
        self.function(node, node.child_by_field_name("type"), parts(node)[-1:])

    on_anonymous_method_expression = on_lambda_expression

    def on_property_declaration(self, node: Node) -> None:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        declared = self.type(written)
        if not self._is_explicit(node, ""):
            self._field(name, written, declared)
            self.note_override(node)
        with self.inside(self.open("function", node)):
            self.locals["value"] = declared
            for part in parts(node):
                if part not in (name, written) and part.type != "explicit_interface_specifier":
                    self._value(part, declared)

    on_event_declaration = on_property_declaration

    def _is_explicit(self, node: Node, sense: str) -> bool:
        """Whether it is like `void IShape.Draw()`, which is no member of its type. If so, reports the override."""
        specifier, name = of_type(node, "explicit_interface_specifier"), node.child_by_field_name("name")
        for written in specifier:
            interface = self.reference(next(iter(parts(written)), None), "type", self.type_sense)
            if name:
                self.facts.use(name, "override", interface, senses=(sense,))
        return bool(specifier)

    def _field(self, name: Node | None, written: Node | None, declared: Expression) -> None:
        is_callable = written and _DELEGATE.search(self.facts.text(written).partition("<")[0])
        self.define(name, declared, senses=["", *map(str, range(MAX_ARGUMENTS + 1) if is_callable else ())])

    def _has(self, node: Node, *modifiers: str) -> bool:
        return any(self.facts.text(it) in modifiers for it in of_type(node, "modifier"))

    def may_override(self, node: Node) -> bool:
        return self._has(node, "override", "public") and not self._has(node, "static", "new")

    def type_parameters(self, node: Node) -> None:
        declared = (it for listed in of_type(node, "type_parameter_list") for it in parts(listed))
        bounds = [(name, list[Node]()) for it in declared for name in it.children_by_field_name("name")]
        for clause in of_type(node, "type_parameter_constraints_clause"):
            types = [it for constraint in parts(clause) for it in constraint.children_by_field_name("type")]
            bounds += [(name, types) for name in of_type(clause, "identifier")]
        self.type_variables(bounds)

    def parameters(self, node: Node) -> list[Parameter]:
        found = [Parameter(it) for it in of_type(node, "implicit_parameter")]
        for listed in of_type(node, "parameter_list", "bracketed_parameter_list"):
            # The grammar gives a `params` parameter no node: its fields are the list's.
            for parameter in (*of_type(listed, "parameter"), listed):
                if name := parameter.child_by_field_name("name"):
                    written, is_variadic = parameter.child_by_field_name("type"), parameter == listed
                    self.visit_all(() if is_variadic else parts(parameter), but=[name, written])
                    found.append(Parameter(name, self.type(written), bool(of_type(parameter, "=")), is_variadic))
        return found

    def on_variable_declaration(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        declared = self.declared_type(node)
        for declarator in of_type(node, "variable_declarator"):
            name = declarator.child_by_field_name("name")
            values = [self._value(it, declared or UNKNOWN) for it in parts(declarator) if it != name]
            if node.parent and node.parent.type.endswith("field_declaration"):
                self._field(name, written, declared or UNKNOWN)
            else:
                self.local(name, declared or [UNKNOWN, *values][-1])

    def on_declaration_expression(self, node: Node) -> None:
        name, declared = node.child_by_field_name("name"), self.declared_type(node) or UNKNOWN
        for part in parts(node):
            if part.type == "property_pattern_clause":
                self._named_values(parts(part), declared)
            elif part not in (name, node.child_by_field_name("type")):
                self.visit(part)
        self.local(name, declared)

    on_declaration_pattern = on_recursive_pattern = on_catch_declaration = on_declaration_expression
    on_from_clause = on_var_pattern = on_declaration_expression

    def on_tuple_pattern(self, node: Node) -> None:
        """Declares the variables that a pattern or a query clause starts with."""
        inner = parts(node)
        names = of_type(node, "identifier")[: 1 if node.type.endswith("clause") else None]
        self.visit_all(inner, but=names)
        for name in names:
            self.local(name)

    on_parenthesized_variable_designation = on_let_clause = on_join_clause = on_join_into_clause = on_tuple_pattern

    def on_foreach_statement(self, node: Node) -> None:
        self.for_each(node, node.child_by_field_name("left"), node.child_by_field_name("right"))

    def on_argument(self, node: Node) -> Expression:
        """Visits an argument or a tuple's element, but not its label."""
        written = node.child_by_field_name("type")
        self.type(written)
        name = node.child_by_field_name("name")
        return only([self.visit(it) for it in parts(node) if it not in (name, written)])

    on_tuple_element = on_attribute_argument = on_argument

    def on_preproc_if(self, node: Node) -> None:
        self.visit_all(parts(node)[1:])

    on_preproc_elif = on_labeled_statement = on_preproc_if

    def on_attribute(self, node: Node) -> None:
        self.type(name := node.child_by_field_name("name"))
        self.visit_all(parts(node), but=[name])

    def on_postfix_unary_expression(self, node: Node) -> Expression:
        if of_type(node, "++", "--"):
            self.facts.write(*assigned_by(node))
        return only([self.visit(it) for it in parts(node)])

    def on_prefix_unary_expression(self, node: Node) -> None:
        self.on_postfix_unary_expression(node)

    def on_as_expression(self, node: Node) -> Expression:
        self.visit(node.child_by_field_name("left"))
        return self.type(node.child_by_field_name("right"))

    def on_invocation_expression(self, node: Node) -> Expression:
        callee, arguments = node.child_by_field_name("function"), parts(node.child_by_field_name("arguments"))
        called = self.reference(callee, "call", str(len(arguments)), self.implied_receiver(callee))
        return self.called(called, [self.visit(it) for it in arguments])

    def on_constructor_initializer(self, node: Node) -> None:
        self.construct(node, self.own_type if of_type(node, "this") else self.base_type)
        self.visit_all(parts(node))

    def on_object_creation_expression(self, node: Node) -> Expression:
        return self._created(node, self.type(node.child_by_field_name("type"), "call"))

    def on_implicit_object_creation_expression(self, node: Node) -> None:
        self._created(node, UNKNOWN)

    def _value(self, node: Node, expected: Expression) -> Expression:
        if node.type != "implicit_object_creation_expression":
            return self.visit(node)
        self.construct(node, expected)
        return self._created(node, expected)

    def _created(self, node: Node, made: Expression) -> Expression:
        self.visit_all(of_type(node, "argument_list"))
        for initializer in of_type(node, "initializer_expression"):
            self._named_values(parts(initializer), made)
        return made

    def _named_values(self, entries: list[Node], owner: Expression) -> None:
        """Visits the entries of `{ Size = 1 }` or `{ Size: 1 }`, whose keys are members of `owner`."""
        for entry in entries:
            inner = parts(entry)
            is_named = entry.type in ("assignment_expression", "subpattern", "with_initializer") and inner[1:]
            if is_named and inner[0].type == "identifier":
                if entry.type != "subpattern":
                    self.facts.write(inner[0])
                self.name(inner[0], "other", receiver=owner)
                if inner[-1].type == "initializer_expression":
                    self._named_values(parts(inner[-1]), Member(owner, self.facts.text(inner[0])))
                else:
                    self.visit(inner[-1])
            else:
                self._value(entry, owner.of if isinstance(owner, ManyOf) else UNKNOWN)

    def on_with_expression(self, node: Node) -> Expression:
        self._named_values(parts(node)[1:], copied := self.visit(parts(node)[0]))
        return copied

    def on_anonymous_object_creation_expression(self, node: Node) -> None:
        self.visit_all(it for it in parts(node) if not (it.next_sibling and it.next_sibling.type == "="))

    def on_conditional_access_expression(self, node: Node) -> Expression:
        return self.reference(node, "other")

    def reference(
        self, node: Node | None, kind: UseKind, sense: str = "", receiver: Expression | None = None
    ) -> Expression:
        if node and node.type == "conditional_access_expression":
            inner = parts(node)
            self._conditional = self.visit(inner[0])
            return self.reference(inner[-1], kind, sense) if inner[1:] else UNKNOWN
        if node and node.type == "member_binding_expression":
            return self.reference(node.child_by_field_name("name"), kind, sense, self._conditional)
        if node and node.type == "member_access_expression":  # `this` and `base` are not among its parts
            owner = self.visit(node.child_by_field_name("expression"))
            return self.reference(node.child_by_field_name("name"), kind, sense, owner)
        return super().reference(node, kind, sense, receiver)

    def on_member_binding_expression(self, node: Node) -> Expression:
        return self.reference(node, "other")

    def member(self, node: Node, kind: UseKind, sense: str) -> Expression:
        inner = parts(node)
        is_global = node.type == "alias_qualified_name"
        owner = self.facts.module("") if is_global else self.reference(inner[0], "type", self.type_sense)
        return self.reference(inner[-1], kind, sense, owner)

    def generic_sense(self, node: Node, sense: str) -> str:
        return sense if sense.isdigit() else f"type{len(of_type(parts(node)[-1], ',')) + 1}"


extract = CSharp.extract
