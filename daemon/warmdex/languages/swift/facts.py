"""The extractor for Swift, and its part that reads declarations.

It is no query, since expected types flow down the tree. A file's private names are in its outermost scope. The others
are in a scope apart, which it sees only as a file of its module, so that overloads in several files add up.
"""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.swift.statements import Statements
from warmdex.languages.swift.types import TYPES, collection, types_in
from warmdex.languages.swift.vocabulary import INIT, ITEM_PARAMETERS, PROTOCOL, REEXPORTED, TESTABLE, VALUE
from warmdex.model.expressions import (
    SUPER,
    THIS,
    UNKNOWN,
    Expression,
    InstanceOf,
    ManyOf,
    Member,
    Name,
    ParameterOf,
    TypeOf,
    TypeVariable,
    Written,
    applied,
    bare_name,
    last_name,
    without,
)
from warmdex.model.facts import CALL, DELEGATE, ITEM, KEYWORD, NONE, Parameter, Passing, sensed

_PRIVATE = ("private", "fileprivate")
_PUBLIC = ("public", "open", "package")
_ACCESSORS = ("computed_getter", "computed_setter", "computed_modify", "willset_clause", "didset_clause")


@dataclass
class _Owner:
    """The type or extension that the walk is in."""

    kind: str  # its keyword
    is_private: bool = False  # whether its members are, unless they say otherwise
    fields: list[Parameter] = field(default_factory=list)  # what a memberwise initialiser would take


def extract(root: Node, facts: Builder) -> None:
    facts.exports, facts.public = facts.open("module", root), []
    _Swift(facts).visit_all(root.named_children)


class _Swift(Statements):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._owner = _Owner("")

    def on_import_declaration(self, node: Node) -> None:
        facts, path = self.facts, [it for name in of_type(node, "identifier") for it in parts(name)]
        attributes = " ".join(map(facts.text, of_type(node, "modifiers"))) + " "
        form = next((it for it in (REEXPORTED, TESTABLE) if it in attributes), "")
        if path:
            module = facts.module(form + facts.text(path[0]))
            for name in path[1:2]:
                facts.use(name, "import", module)

    def _define(self, node: Node, name: Node, sense: str, value: Expression = UNKNOWN, body: int = NONE) -> None:
        """Binds what this declaration defines, in the current scope."""
        facts, text, modifiers = self.facts, self.name_of(name), self._modifiers(node)
        is_member, is_private = facts.scope.kind in ("type", "extension"), not modifiers.isdisjoint(_PRIVATE)
        into = facts.exports if facts.current == 0 and not is_private else facts.current
        if into == facts.exports and facts.public is not None and not modifiers.isdisjoint(_PUBLIC):
            facts.public.append(text)
        keys = [sensed(text, sense)]
        if node.type == "protocol_declaration":
            keys.append(sensed(text, PROTOCOL))
        if is_member and text == "callAsFunction":
            keys.append(CALL)
        for key in keys:
            facts.bind(
                key,
                [value],
                name.start_byte,
                into=into,
                definition=self._definition(name),
                body=body,
                is_private=is_member and (is_private or self._owner.is_private),
            )
        if is_member and "private" not in modifiers and text.isidentifier() and text != "deinit":
            # Any extension may add a conformance. One of a protocol may give a default for its own requirement.
            receiver = THIS if facts.scope.kind == "extension" else SUPER
            self.use(name, "override", receiver, sense)

    def _definition(self, name: Node) -> int:
        return self.facts.definition(name, self.name_of(name))

    def _modifiers(self, node: Node) -> set[str]:
        """As they are written, so that `private(set)` is not `private`."""
        return {self.facts.text(it) for listed in of_type(node, "modifiers") for it in parts(listed)}

    # Types

    def on_class_declaration(self, node: Node) -> None:
        facts, name, keyword = (
            self.facts,
            node.child_by_field_name("name"),
            node.child_by_field_name("declaration_kind"),
        )
        self.visit_all(of_type(node, "modifiers", "attribute", "ERROR"))
        if name is None or keyword is None:
            self.visit(node.child_by_field_name("body"))
        elif keyword.type == "extension":
            self._extension(node, name)
        else:
            with facts.inside(facts.open("block", node)):  # its bases see its type parameters
                variables = self.type_parameters(node)
                bindings = {it: facts.scope.names[it] for it in variables}
                scope = facts.open("type", node, self._definition(name))
                facts.scopes[scope].names.update(bindings)  # and so do its extensions
                facts.scopes[scope].type_parameters += variables.values()
                facts.scopes[scope].bases += self._bases(node)
            with self._members(scope, _Owner(keyword.type), self.name_of(name)):
                self.visit(node.child_by_field_name("body"))
                if InstanceOf(Name("OptionSet")) in facts.scope.bases:  # its literals list values of its own type
                    facts.bind(ITEM, [THIS], 0)
                if keyword.type == "struct" and INIT not in facts.scope.names:
                    self._memberwise_initialiser(node)
            self._define(node, name, "", body=scope)

    on_protocol_declaration = on_class_declaration

    def _extension(self, node: Node, name: Node) -> None:
        facts, item = self.facts, None
        with facts.inside(facts.open("block", node)):
            if name.type == "user_type":
                extended, arguments = self.type_name(name, "type")
                item = arguments[-1] if arguments else None
            elif isinstance(many := self.type(name), ManyOf) and many.collection:
                extended, item = Name(many.collection.name), many.of
            else:
                extended = UNKNOWN
            constraints = dict(self.constraints(node, extended))
            if parameter := ITEM_PARAMETERS.get(bare_name(extended)):
                bound = item or constraints.pop(parameter, None)
                item = InstanceOf(self.type_variable(parameter, name.start_byte, [bound] if bound else []))
                extended = applied(Name(last_name(extended)), [item])
            scope = facts.open("extension", node)
            if own_bound := constraints.pop("Self", None):  # its members are in scope too
                facts.bind(unique := self.new_name(), [own_bound], 0, into=scope, is_private=True)
                facts.scopes[scope].stars.append(Name(unique))
            facts.scopes[scope].bases += [extended, *self._bases(node)]
            if parameter and item:
                facts.scopes[scope].type_parameters.append(Name(parameter))
                facts.bind(ITEM, [item], 0, into=scope)
        is_private = not self._modifiers(node).isdisjoint(_PRIVATE)
        with self._members(scope, _Owner("extension", is_private), last_name(extended)):
            if own_bound:
                self.locals["self"] = self.either([THIS, own_bound])
            self.locals.update({it: TypeOf(bound) for it, bound in constraints.items() if bound is not UNKNOWN})
            self.visit(node.child_by_field_name("body"))

    def _bases(self, node: Node) -> list[Expression]:
        written = [it for specifier in of_type(node, "inheritance_specifier") for it in types_in(specifier)]
        return [self.type(it, "subclass") for it in written]

    @contextmanager
    def _members(self, scope: int, owner: _Owner, name: str) -> Iterator[None]:
        outer = self._owner, self.locals, self.own_type, self.own_name
        self._owner, self.locals, self.own_type, self.own_name = owner, ChainMap(), TypeOf(THIS), name
        with self.facts.inside(scope):
            yield
        self._owner, self.locals, self.own_type, self.own_name = outer

    def _memberwise_initialiser(self, node: Node) -> None:
        facts = self.facts
        with self.function(node) as scope:
            facts.scope.returns.append((THIS, scope, 0))
            for parameter in self._owner.fields:
                member = Member(THIS, sensed(parameter.keyword, VALUE))
                facts.bind(parameter.name, [member], 0, role="alias")
                facts.scope.parameters.append(parameter)
        facts.bind(INIT, [UNKNOWN], 0, body=scope)

    def on_typealias_declaration(self, node: Node) -> None:
        self.visit_all(of_type(node, "modifiers", "attribute"))
        with self.block():
            for parameter in (it for listed in of_type(node, "type_parameters") for it in parts(listed)):
                bounds = tuple(self.type(it) for it in types_in(parameter))
                for name in of_type(parameter, "type_identifier"):
                    self.locals[self.facts.text(name)] = TypeVariable(name.start_byte, bounds)
            aliased = self.type_in(node) or UNKNOWN
        for name in of_type(node, "type_identifier"):
            self._define(node, name, "", without(InstanceOf, aliased))

    def on_associatedtype_declaration(self, node: Node) -> None:
        default = next((it.start_byte for it in of_type(node, "=")), node.end_byte)
        bounds = [bound for it in types_in(node) if (bound := self.type(it)) and it.start_byte < default]
        list(self.constraints(node))
        for name in of_type(node, "type_identifier"):
            self._define(node, name, "", TypeVariable(name.start_byte, tuple(bounds)))

    def on_enum_entry(self, node: Node) -> None:
        facts, children = self.facts, parts(node)
        names = node.children_by_field_name("name")
        self.visit_all(it for it in children if it not in names and it.type != "enum_type_parameters")
        for name, following in zip(children, [*children[1:], node], strict=True):
            if name in names and following.type != "enum_type_parameters":
                self._define(node, name, VALUE, THIS)
            elif name in names:
                with self.function(following, self._definition(name)) as scope:
                    facts.scope.returns.append((THIS, scope, 0))
                    self._payload(following)
                self._define(node, name, "", body=scope)

    def _payload(self, node: Node) -> None:
        """A pattern takes these by position, whatever their labels."""
        label, parameters = "", self.facts.scope.parameters
        type_: Expression = UNKNOWN
        for before, part in zip([node, *node.children], node.children, strict=False):
            if before.type == "=" and parameters:
                self.value(part, type_)
                parameters[-1] = Parameter(parameters[-1].name, parameters[-1].keyword, is_optional=True)
            elif part.type == "simple_identifier":
                label = self.name_of(part)
            elif part.type in TYPES:
                type_ = self.type(part)
                parameters.append(Parameter(self.hold([type_]).name, label))
                label = ""

    # Functions

    def on_function_declaration(self, node: Node) -> None:
        facts = self.facts
        name = node.child_by_field_name("name") if node.type != "subscript_declaration" else None
        name = next(iter(of_type(node, "subscript", "deinit", "init", "simple_identifier")), name)
        self.visit_all(of_type(node, "modifiers", "attribute"))
        with self.function(node, self._definition(name) if name else NONE) as scope:
            facts.scope.type_parameters += self.type_parameters(node).values()
            self._parameters(node)
            result = THIS if node.type == "init_declaration" else self.type_in(node) or UNKNOWN
            facts.scope.returns.append((result, scope, 0))
            self.visit_all(of_type(node, "ERROR", "throws_clause"))
            self.body(node.child_by_field_name("body"), result)
            self._accessors(node, result)
        if name:
            self._define(node, name, "", body=scope)
        if node.type == "subscript_declaration":
            self._delegate(node)
        for parameter in facts.scopes[scope].parameters:
            if parameter.keyword == "arrayLiteral" and facts.scope.kind in ("type", "extension"):
                facts.bind(ITEM, [ParameterOf(Written(scope), parameter.keyword)], 0)

    on_protocol_function_declaration = on_init_declaration = on_deinit_declaration = on_function_declaration
    on_subscript_declaration = on_macro_declaration = on_function_declaration

    def _parameters(self, node: Node) -> None:
        facts, children, own_type = self.facts, node.children, self.own_type
        if self._owner.kind == "protocol":  # so that a requirement's `Self` fits each conforming type
            self.own_type = self.hold([TypeVariable(node.start_byte, (THIS,))])
        # The labels of a subscript are only those that it gives apart, and an operator has none.
        has_labels = bool(of_type(node, "simple_identifier", "init"))
        declared = []
        for index, parameter in enumerate(children):
            if parameter.type != "parameter" or not (names := of_type(parameter, "simple_identifier")):
                continue
            type_, is_rest = self.type_in(parameter) or UNKNOWN, bool(of_type(parameter, "..."))
            following = children[index + 1 : index + 3]
            default = following[1:] if following and following[0].type == "=" else []
            for value in default:
                self.value(value, type_)
            label = self.name_of(names[0]) if has_labels or names[1:] else "_"
            held = self.hold([collection("Array", type_) if is_rest else type_], self.name_of(names[-1]))
            declared.append((self.name_of(names[-1]), held))
            passing: Passing = "rest" if is_rest else "position" if label == "_" else "keyword"
            facts.scope.parameters.append(
                Parameter(held.name, "" if label == "_" else label, bool(default) or is_rest, passing)
            )
        self.locals.update(declared)  # only now, since a default value sees no parameter
        self.own_type = own_type

    def _delegate(self, subscript: Node) -> None:
        """With `subscript(dynamicMember: KeyPath<Root, Value>)`, a type has the members of `Root`."""
        for parameter in of_type(subscript, "parameter"):
            arguments = [it for type_ in types_in(parameter) for it in of_type(type_, "type_arguments")]
            if arguments and self.facts.text(parameter).startswith("dynamicMember"):
                for root in types_in(arguments[0])[:1]:
                    self.facts.bind(DELEGATE, [InstanceOf(Name(self.facts.text(root)))], 0)

    # Variables

    def on_property_declaration(self, node: Node) -> None:
        self.visit_all(of_type(node, "modifiers", "attribute", "ERROR"))
        groups: list[list[Node]] = []
        for part in parts(node):
            if part.type == "pattern":
                groups.append([])
            if groups and not part.is_error:
                groups[-1].append(part)
        values = {it.id for it in node.children_by_field_name("value")}
        has_value = bool(of_type(node, "="))  # `nil` is no named node
        later: Expression | None = None  # in `var a, b: Int`, the type of both
        found = []
        for pattern, *rest in reversed(groups):
            declared = next((self.type_in(it) for it in rest if it.type == "type_annotation"), None)
            later = declared or (None if rest else later)
            found.append((pattern, rest, later))
        for pattern, rest, declared in reversed(found):
            given = [self.value(it, declared or UNKNOWN) for it in rest if it.id in values]
            type_ = declared or (given[-1] if given else UNKNOWN)
            self._variable(node, pattern, type_, has_value)
        self._accessors(node, type_ if found else UNKNOWN)

    on_protocol_property_declaration = on_property_declaration

    def _variable(self, node: Node, pattern: Node, type_: Expression, has_value: bool) -> None:
        facts, names = self.facts, of_type(pattern, "simple_identifier")
        is_local = facts.scope.kind == "function" or len(self.locals.maps) > 1
        if not names or (is_local and not facts.is_definition(names[0])):
            self.pattern([pattern], type_, binds=True)
            return
        self._define(node, names[0], VALUE, type_)
        is_constant = any(facts.text(it) == "let" for it in of_type(node, "value_binding_pattern"))
        is_stored = not of_type(node, "computed_property") and self._modifiers(node).isdisjoint(("static", "class"))
        if facts.scope.kind == "type" and is_stored and not (is_constant and has_value):
            is_optional = any(facts.text(it).endswith(("?", "!")) for it in of_type(node, "type_annotation"))
            is_wrapped = any(it.startswith("@") for it in self._modifiers(node))
            label, may_be_omitted = self.name_of(names[0]), has_value or is_wrapped or (is_optional and not is_constant)
            self._owner.fields.append(Parameter(sensed(label, KEYWORD), label, may_be_omitted, "keyword"))

    def _accessors(self, node: Node, type_: Expression) -> None:
        for block in of_type(node, "computed_property", "willset_didset_block"):
            for accessor in (block, *of_type(block, *_ACCESSORS)):
                with self.function(accessor):
                    self.locals.update(newValue=type_, oldValue=type_)
                    for name in of_type(accessor, "simple_identifier"):
                        self.declare(name, type_)
                    self.body(accessor, type_)
