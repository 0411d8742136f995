"""The extractor for PHP, and its part that reads declarations.

It is no query, since types stand in comments and a variable's type changes from statement to statement.
"""

from collections.abc import Mapping, Sequence

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.php.docblocks import Docblock
from warmdex.languages.php.expressions import NAMES
from warmdex.languages.php.names import Class
from warmdex.languages.php.statements import Statements
from warmdex.languages.php.variables import Variables
from warmdex.languages.php.vocabulary import CONSTANT, CONSTRUCT, FUNCTION, PROPERTY
from warmdex.model.expressions import (
    ANYTHING,
    SUPER,
    THIS,
    UNKNOWN,
    Alternatives,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Member,
    ParameterOf,
    Plain,
    Written,
    erased,
    few,
    named,
    then,
    without,
)
from warmdex.model.facts import CALL, END, ITEM, KEYWORD, NONE, Parameter, sensed

Tags = Mapping[tuple[str, str], Alternatives]

_IMPORT_SENSES = {"function": FUNCTION, "const": CONSTANT}


def extract(root: Node, facts: Builder) -> None:
    _Php(facts, root).visit_all(root.named_children)


class _Php(Statements):
    # Namespaces

    def on_namespace_definition(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        self.names.enter("".join(self.facts.text(name).split()) if name else "")
        self.visit(node.child_by_field_name("body"))

    def on_namespace_use_declaration(self, node: Node) -> None:
        text = self.facts.text
        prefix = "".join(map(text, of_type(node, "namespace_name")))
        clauses = of_type(node.child_by_field_name("body") or node, "namespace_use_clause")
        # The word in `use function a, b` is part of the first clause, but counts for all.
        shared = (node if prefix or not clauses else clauses[0]).child_by_field_name("type")
        for clause in clauses:
            keyword, alias = clause.child_by_field_name("type") or shared, clause.child_by_field_name("alias")
            for name in of_type(clause, *NAMES)[:1]:
                sense = _IMPORT_SENSES.get(keyword.type, "") if keyword else ""
                self.names.bring_in(name, prefix, sense, text(alias) if alias else "")

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        scope = self._class(node, name)
        if name:
            self.names.define(name, "", body=scope)

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration

    def anonymous_class(self, node: Node) -> Expression:
        made = Written(self._class(node, None))
        self.call(node, None, Member(made, CONSTRUCT))
        return InstanceOf(made)

    def _class(self, node: Node, name: Node | None) -> int:
        facts, names, body = self.facts, self.names, node.child_by_field_name("body")
        header = facts.open("block", node)  # for its templates, which its bases see and its heirs do not
        with facts.inside(header):
            scope = facts.open("type", node, facts.definition(name) if name else NONE)
        owner = Class(scope, facts.text(name) if name else "")
        with names.inside(header, owner):
            docblock = self.docblock(node)
            self.visit_all(of_type(node, "attribute_list", "ERROR"))
            traits = [it for use in of_type(body, "use_declaration") for it in self._bases(use, None)]
            parents = [it for clause in of_type(node, "base_clause") for it in self._bases(clause, docblock)]
            interfaces = [it for one in of_type(node, "class_interface_clause") for it in self._bases(one, docblock)]
            facts.scopes[scope].bases += [*traits, *parents, *interfaces]
            owner.has_bases = bool(facts.scopes[scope].bases)
            owner.parent = without(InstanceOf, parents[0]) if parents else UNKNOWN
            with facts.inside(scope):
                if docblock:
                    self._document_class(docblock, owner)
                if node.type == "enum_declaration":
                    self._enum_methods(node)
                self.visit(body)
                self._infer_properties(owner)
        return scope

    def _bases(self, clause: Node, docblock: Docblock | None) -> list[Expression]:
        """An instance of each class that the clause names, with the type arguments that the docblock gives it."""
        generic = {erased(it): it for it in docblock.bases} if docblock else {}
        written = [InstanceOf(self.names.refer(it, "subclass")) for it in of_type(clause, *NAMES)]
        return [generic.get(it, it) for it in written]

    def _document_class(self, docblock: Docblock, owner: Class) -> None:
        self.facts.scope.type_parameters += docblock.templates
        for (tag, name), values in docblock.types.items():
            if tag == "property":
                owner.typed.add(name)
                self.facts.bind(sensed(name, PROPERTY), values, 0, role="field")

    def _enum_methods(self, node: Node) -> None:
        """Declares those that every enum has."""
        facts = self.facts
        for name in ("cases", "from", "tryFrom"):
            scope = facts.open("function", node)
            facts.scopes[scope].returns.append((ManyOf(THIS) if name == "cases" else THIS, scope, 0))
            facts.scopes[scope].parameters += [] if name == "cases" else [Parameter("value", "value")]
            facts.bind(name, [UNKNOWN], 0, since=END, into=facts.current, body=scope)

    def _infer_properties(self, owner: Class) -> None:
        """A property without a type holds what the class's methods assign to it."""
        for name, value, scope in dict.fromkeys(owner.assigned):
            is_own = name in owner.untyped or not (owner.has_bases or "->" in name)
            if is_own and name not in owner.typed:
                with self.facts.inside(scope):
                    self.facts.bind(sensed(name, PROPERTY), [value], 0, into=owner.scope, role="field")

    def on_use_declaration(self, node: Node) -> None:
        """Reads `Trait::method insteadof Other` and `method as alias`. The traits themselves are among the bases."""
        facts = self.facts
        self.docblock(node)
        for clause in (it for listed in of_type(node, "use_list") for it in parts(listed) if parts(it)):
            first, *rest = parts(clause)
            *traits, method = parts(first) or [first]
            trait = self.class_named(traits[0]) if traits else SUPER
            alias = "".join(facts.text(it) for it in rest if it.type == "name" and clause.type == "use_as_clause")
            facts.use(method, "other", trait, alias=alias)
            if clause.type == "use_instead_of_clause":
                for other in rest:
                    self.class_named(other)
            if alias or clause.type == "use_instead_of_clause":
                chosen = named(facts.text(method), trait)
                facts.bind(alias or facts.text(method), [chosen], 0, since=END, into=facts.current, role="alias")

    # Members

    def on_property_declaration(self, node: Node) -> None:
        docblock, declared = self.docblock(node), self.type(node.child_by_field_name("type"))
        tags: Tags = docblock.types if docblock else {}
        self.visit_all(of_type(node, "attribute_list"))
        for element in of_type(node, "property_element"):
            self.visit(element.child_by_field_name("default_value"))
            for name in of_type(element.child_by_field_name("name"), "name"):
                self._property(
                    node, name, tags.get(("var", self.facts.text(name))) or tags.get(("var", "")) or declared
                )
        self._hooks(node, declared)

    def _property(self, node: Node, name: Node, values: Alternatives) -> None:
        if owner := self.names.owner:
            (owner.untyped if _is_vague(values) else owner.typed).add(self.facts.text(name))
        self._member_definition(node, name, PROPERTY, values)

    def _hooks(self, node: Node, declared: Alternatives) -> None:
        for hook in (it for listed in of_type(node, "property_hook_list") for it in of_type(listed, "property_hook")):
            variables = Variables(self)
            variables.assign("value", declared)
            self._function(hook, variables)

    def on_const_declaration(self, node: Node) -> None:
        self.docblock(node)
        self.type(node.child_by_field_name("type"))
        self.visit_all(of_type(node, "attribute_list"))
        for element in of_type(node, "const_element"):
            name, *rest = parts(element)
            value = self.visit(next(iter(rest), None))
            if self.facts.scope.kind == "type":
                self._member_definition(node, name, CONSTANT, (value,))
            else:
                self.names.define(name, CONSTANT, value)

    def on_enum_case(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        self.visit_all(it for it in parts(node) if it != name)
        if name:
            self._member_definition(node, name, CONSTANT, (THIS,))

    def on_method_declaration(self, node: Node) -> None:
        name, owner = node.child_by_field_name("name"), self.names.owner
        text = self.facts.text(name) if name else ""
        inherits = owner and owner.has_bases and text != CONSTRUCT
        overridden = named(text, SUPER) if inherits else UNKNOWN
        scope = self._function(node, Variables(self), name, type_=overridden)
        if name:
            self._member_definition(node, name, "", ANYTHING, scope)
        if owner and text in ("current", "getIterator"):
            result = Call(Written(scope))
            self.facts.bind(ITEM, [result if text == "current" else ItemOf(result)], 0, since=END, into=owner.scope)
        if owner and text == "__invoke":
            self.facts.bind(CALL, ANYTHING, 0, since=END, into=owner.scope, body=scope)

    def _member_definition(self, node: Node, name: Node, sense: str, values: Alternatives, body: int = NONE) -> None:
        facts, owner, text = self.facts, self.names.owner, self.facts.text(name)
        if owner is None:
            return
        key, definition = sensed(text, sense), facts.definition(name)
        facts.bind(key, values, name.start_byte, since=END, into=owner.scope, definition=definition, body=body)
        is_private = any(facts.text(it) == "private" for it in of_type(node, "visibility_modifier"))
        if owner.has_bases and not is_private and text != CONSTRUCT:
            facts.use(name, "override", SUPER, senses=(sense,) if sense else ())

    # Functions

    def on_function_definition(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        scope = self._function(node, Variables(self), name)
        if name:
            self.names.define(name, FUNCTION, body=scope)

    def on_anonymous_function(self, node: Node) -> Expression:
        return self.closure(node)

    on_arrow_function = on_anonymous_function

    def closure(self, node: Node, given: Sequence[Expression] = (), type_: Expression = UNKNOWN) -> Expression:
        variables = Variables(self, self.variables if node.type == "arrow_function" else None)
        for captured in (it for clause in of_type(node, "anonymous_function_use_clause") for it in parts(clause)):
            name, value = self.facts.text(captured).lstrip("&$ "), self.visit(captured)
            if captured.type == "by_ref":  # either side may assign to it later
                self.variables.assign(name, few([value, UNKNOWN]))
            variables.assign(name, self.variables.get(name) or ANYTHING)
            if name in self.variables.defined or self.facts.current == self.names.scope:
                variables.defined.add(name)
        return Written(self._function(node, variables, None, given, type_))

    def _function(
        self,
        node: Node,
        variables: Variables,
        name: Node | None = None,
        given: Sequence[Expression] = (),
        type_: Expression = UNKNOWN,
    ) -> int:
        """Returns its scope. `type_` is the function whose types it has where it declares none, such as its base's."""
        facts, field = self.facts, node.child_by_field_name
        scope = facts.open("function", node, facts.definition(name) if name else NONE)
        outer = self.variables, self.results, self.annotated
        self.variables, self.results, self.annotated = variables, [], {}
        with self.names.inside(scope, self.names.owner):
            docblock = self.docblock(node)
            tags: Tags = docblock.types if docblock else {}
            facts.scope.type_parameters += docblock.templates if docblock else []
            self.visit_all(of_type(node, "attribute_list", "ERROR"))
            parameters = field("parameters")
            for index, parameter in enumerate(self.documented(parameters.named_children if parameters else ())):
                passed = given[index] if index < len(given) else ParameterOf(type_, index)
                self._parameter(parameter, tags, UNKNOWN if type_ is UNKNOWN and index >= len(given) else passed)
            declared = self.type(field("return_type"))
            value = self.visit(field("body"))
            results = tags.get(("return", "")) or declared
            if _is_vague(results):
                inferred = [value] if node.type == "arrow_function" else self.results
                # An override may return an object where this returns a placeholder.
                results = few(UNKNOWN if isinstance(it, Plain) else it for it in inferred) or results
                if name and type_ is not UNKNOWN and not inferred:
                    results = (Call(type_),)
            facts.scope.returns += [(it, scope, END) for it in results]
        self.variables, self.results, self.annotated = outer
        return scope

    def _parameter(self, node: Node, tags: Tags, passed: Expression) -> None:
        facts, field = self.facts, node.child_by_field_name
        name = field("name")
        while name and name.type != "name":
            name = next(iter(parts(name)), None)
        if name is None:
            self.visit(node)
            return
        text, docblock, declared = facts.text(name), self.docblock(node), self.type(field("type"))
        self.visit_all([*of_type(node, "attribute_list"), *node.children_by_field_name("default_value")])
        values = (docblock and docblock.types.get(("var", ""))) or tags.get(("param", text)) or declared
        is_rest = node.type == "variadic_parameter"
        if _is_vague(values) and passed is not UNKNOWN:
            values = (passed,)
        held = self.hold(then(values, ManyOf) if is_rest else values, text)
        self.variables.assign(text, (held,))
        self.variables.defined.discard(text)
        is_optional = is_rest or field("default_value") is not None
        facts.scope.parameters.append(Parameter(held.name, text, is_optional, "rest" if is_rest else "position"))
        if node.type == "property_promotion_parameter":
            self._property(node, name, values)
            self._hooks(node, values)
            self.variables.promoted.add(text)
            facts.bind(sensed(text, KEYWORD), [Member(THIS, sensed(text, PROPERTY))], 0, role="alias")


def _is_vague(values: Alternatives) -> bool:
    """Whether a declared type says nothing of objects, as `mixed` and `array` do."""
    return bool(values) and all(it in (UNKNOWN, ManyOf(UNKNOWN)) for it in values)
