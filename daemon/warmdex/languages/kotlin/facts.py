"""The extractor for Kotlin. Its outermost scopes give the order in which a name is looked up, the last first:
wildcard imports, the package, single imports, the file's own definitions.
"""

import re
from collections.abc import Iterable
from typing import cast

from msgspec.structs import replace
from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.class_walker import Parameter
from warmdex.languages.jvm_names import FACADE, FIELD, METHOD, OF_TYPES, PROPERTY, TYPE, getter_of, holder_of, setter_of
from warmdex.languages.jvm_walker import ARRAY
from warmdex.languages.kotlin.calls import TYPES
from warmdex.languages.kotlin.flow import KotlinFlow
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import (
    SUPER,
    THIS,
    UNKNOWN,
    Expression,
    InstanceOf,
    ManyOf,
    Name,
    Written,
    without,
)
from warmdex.model.facts import CALL, CONSTRUCTOR, KEYWORD, NONE, Role, as_extension, sensed

_JVM_NAME = re.compile(r'JvmName\("(\w+)"\)')
_BODIES = ("class_body", "enum_class_body")


class Kotlin(KotlinFlow):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._top = self._facade = NONE
        self._initializer = NONE  # the scope of the class's primary constructor
        self._initializer_locals: dict[str, Expression] = {}

    def file(self, root: Node) -> None:
        facts = self.facts
        for header in of_type(root, "package_header"):
            facts.package = ".".join(facts.text(it) for path in of_type(header, "identifier") for it in parts(path))
        facts.current = facts.open("module", root)
        facts.scope.stars.append(facts.module(facts.package))
        facts.current = facts.open("module", root)
        self.visit_all(imports := of_type(root, "import_list"))
        facts.exports, self._facade, self._top = (facts.open("module", root) for _ in range(3))
        facts.bind(holder_of(facts.package), (), 0, into=0, body=facts.exports)
        facts.bind(FACADE, (), 0, into=0, body=self._facade)
        facts.current = self._top
        self.visit_all(root.named_children, but=imports)

    def on_file_annotation(self, node: Node) -> None:
        self.visit_all(parts(node))
        for name in _JVM_NAME.findall(self.facts.text(node)):
            self.facts.bind(sensed(name, FACADE), (), 0, into=0)

    def on_import_header(self, node: Node) -> None:
        path = [it for written in of_type(node, "identifier") for it in parts(written)]
        source = self.import_path(path[:-1], self.facts.module(""))
        if path and of_type(node, "wildcard_import"):
            self.facts.scopes[0].stars.append(self.import_path(path[-1:], source))
        elif path:
            aliases = [it for one in of_type(node, "import_alias") for it in parts(one)]
            self.import_name(source, path[-1], aliases[0] if aliases else None)

    def _define(
        self,
        node: Node,
        name: Node,
        senses: Iterable[str],
        *values: Expression,
        into: int,
        body: int = NONE,
        known_as: str = "",
        role: Role = "value",
    ) -> None:
        """Binds a declaration's name, and at the top level also exports it."""
        is_private = self._has(node, "private")
        for scope in (into, self.facts.exports) if into == self._top and not is_private else (into,):
            self.bind(name, senses, *values, into=scope, body=body, known_as=known_as, role=role, is_private=is_private)

    def _has(self, node: Node, *modifiers: str) -> bool:
        written = (it for listed in of_type(node, "modifiers") for it in parts(listed))
        return any(self.facts.text(it) in modifiers for it in written)

    def _type_variables(self, node: Node) -> list[Expression]:
        declared = [it for listed in of_type(node, "type_parameters") for it in parts(listed)]
        constraints = [it for listed in of_type(node, "type_constraints") for it in parts(listed)]
        return self.type_variables(
            (name, of_type(it, *TYPES)) for it in declared + constraints for name in of_type(it, "type_identifier")
        )

    # Types

    def on_class_declaration(self, node: Node) -> InstanceOf:
        facts, outer, name = self.facts, self.facts.current, _child(node, "type_identifier")
        text = facts.text(name) if name else ""
        self.visit_all(of_type(node, "modifiers"))
        with self.inside(self.open("block", node)):
            variables = self._type_variables(node)
            specifiers = [it for one in of_type(node, "delegation_specifier") for it in parts(one)]
            bases = [self.type(it if it.type in TYPES else _child(it, *TYPES), "subclass") for it in specifiers]
            scope = self.open("type", node, None if node.type == "companion_object" else name)
            instance = InstanceOf(Written(scope))
            if name and node.type == "class_declaration":
                self._define(node, name, OF_TYPES, body=scope, into=outer)
            elif name and node.type == "object_declaration":
                self._define(node, name, [TYPE, FIELD], body=scope, into=outer)
                self._define(node, name, [PROPERTY, METHOD], instance, into=outer)
                facts.bind("INSTANCE", [instance], 0, into=scope)
            own_type = Name(sensed(text, TYPE)) if text else UNKNOWN
            with self.class_body(scope, own_type, bases):
                facts.scope.type_parameters += variables
                self.locals["this"], self.locals[f"this@{text}"] = THIS, instance
                self._members(node, dict(zip(specifiers, bases, strict=True)))
        return instance

    on_object_declaration = on_object_literal = on_class_declaration

    def on_companion_object(self, node: Node) -> None:
        """Its members pass for those of its class."""
        facts, name = self.facts, _child(node, "type_identifier")
        instance = self.on_class_declaration(node)
        scope = cast(Written, instance.of)
        for key, bindings in facts.scopes[scope.scope].names.items():
            if key not in (CONSTRUCTOR, CALL):
                facts.scope.names.setdefault(key, []).extend(bindings)
        for sense in OF_TYPES:
            known_as = sensed(facts.text(name) if name else "Companion", sense)
            facts.bind(known_as, [scope if sense == TYPE else instance], 0)

    def _members(self, node: Node, bases: dict[Node, Expression]) -> None:
        facts, owner, primary = self.facts, self.facts.current, _child(node, "primary_constructor")
        outer, body = (self._initializer, self._initializer_locals), _child(node, *_BODIES)
        with self.inside(self.open("function", node)) as initializer:
            self.visit_all(of_type(primary, "modifiers"))
            for parameter in of_type(primary, "class_parameter"):
                self._class_parameter(parameter, owner)
            for specifier, base in bases.items():
                if specifier.type == "constructor_invocation":
                    self._delegate(specifier, base)
                elif specifier.type == "explicit_delegation":
                    body = self._delegation(specifier) or body
            self._initializer, self._initializer_locals = initializer, dict(self.locals.maps[0])
        if primary or not of_type(body, "secondary_constructor"):
            self.constructor(None, initializer)
        if self._has(node, "data"):
            self.copy_method(initializer)
        if body and body.type == "enum_class_body":
            self.enum_methods(node)
            facts.bind(sensed("entries", PROPERTY), [self.many(THIS)], 0)
        self.visit_all(parts(body))
        if of_type(node, "fun"):
            abstract = (it for it in of_type(body, "function_declaration") if not of_type(it, "function_body"))
            self.functional([name for it in abstract for name in of_type(it, "simple_identifier")])
        self._initializer, self._initializer_locals = outer

    def _delegation(self, node: Node) -> Node | None:
        """Visits `I by x`. Returns the class's body if the grammar has taken that for a lambda which `x` is given."""
        call = _child(node, "call_expression")
        suffix = _child(call, "call_suffix")
        body = _child(_child(suffix, "annotated_lambda"), "lambda_literal")
        if not (call and suffix and body) or of_type(node.parent and node.parent.parent, *_BODIES):
            self.visit_all(parts(node)[1:])
            return None
        if of_type(suffix, "value_arguments"):
            self.called_with(parts(call)[0], [suffix], but=body.parent)
        else:
            self.visit(parts(call)[0])
        return _child(body, "statements")

    def _class_parameter(self, node: Node, owner: int) -> None:
        name, value = _child(node, "simple_identifier"), self.type_in(node)
        if name is None:
            return
        self.visit_all(parts(node), but=[name, *of_type(node, *TYPES, "type_modifiers")])
        is_variadic = self._has(node, "vararg")
        value = ManyOf(value, ARRAY) if is_variadic else value
        self.take(Parameter(name, value, bool(of_type(node, "=")), is_variadic))
        if of_type(node, "binding_pattern_kind"):
            for sense in ("", METHOD):  # its uses are the property's
                self.locals.maps[0].pop(sensed(self.facts.text(name), sense), None)
            self.bind(name, [KEYWORD])
            self._property(node, name, value, owner)

    def _delegate(self, node: Node, type_: Expression) -> None:
        """Visits the call of another constructor, whose arguments are among the node's children."""
        callee = without(InstanceOf, type_)
        arguments, is_spread = self.passed(of_type(node, "value_arguments"), callee)
        self.call(None, callee, arguments, is_spread)
        self.delegate(_child(node, "value_arguments") or node, type_, None if is_spread else arguments)

    def on_constructor_invocation(self, node: Node) -> None:
        """Visits an annotation that has arguments."""
        self.passed(of_type(node, "value_arguments"), without(InstanceOf, self.type_in(node)))

    def on_enum_entry(self, node: Node) -> None:
        self.visit_all(of_type(node, "modifiers"))
        for name in of_type(node, "simple_identifier"):
            self.bind(name, [FIELD, PROPERTY], THIS)
        self._delegate(node, self.own_type)
        for body in of_type(node, "class_body"):
            with self.inside(self.open("block", body)), self.class_body(self.open("type", body), UNKNOWN, [THIS]):
                self._members(node, {})

    def on_type_alias(self, node: Node) -> None:
        outer = self.facts.current
        self.visit_all(of_type(node, "modifiers"))
        with self.inside(self.open("block", node)):
            self._type_variables(node)
            for name in of_type(node, "type_identifier"):
                self._define(node, name, OF_TYPES, without(InstanceOf, self.type_in(node)), into=outer)

    def on_anonymous_initializer(self, node: Node) -> None:
        with self.inside(self.facts.current if self._initializer == NONE else self._initializer):
            self.locals.update(self._initializer_locals)
            self.visit_all(parts(node))

    # Functions

    def on_function_declaration(self, node: Node) -> Expression:
        facts, outer = self.facts, self.facts.current
        name = _child(node, "constructor" if node.type == "secondary_constructor" else "simple_identifier")
        self.visit_all(of_type(node, "modifiers"))
        with self.inside(self.open("function", node, name)) as scope:
            facts.scope.type_parameters += self._type_variables(node)
            receiver, defaults = self._receiver(node), self._take_parameters(node)
            declared = self.type_in(node) if of_type(node, *TYPES) else None
            if declared:
                self.returns(declared)
            with self.receiving(node, receiver, facts.text(name) if name else ""):
                self.visit_all(defaults)
                for call in of_type(node, "constructor_delegation_call"):
                    self._delegate(call, self.own_type if of_type(call, "this") else self.base_type)
                for body in of_type(node, "function_body", "statements", "ERROR"):
                    value = self._expecting(body, declared)
                    if not declared and of_type(body, "="):
                        self.yields(scope, value)
        if name and node.type == "secondary_constructor":
            self.constructor(name, scope)
        elif name:
            sense = as_extension(METHOD) if receiver else METHOD
            self._define(node, name, [sense], body=scope, into=outer)
            self._note_override(node, name, sense, outer)
            if receiver:
                self._add_to_facade(node, name, scope, facts.text(name))
            elif facts.text(name) == "invoke":
                facts.bind(CALL, (), 0, body=scope)
        return Written(scope)

    on_anonymous_function = on_secondary_constructor = on_function_declaration

    def _receiver(self, node: Node) -> Name | None:
        written = node.child_by_field_name("receiver")
        return self.take(Parameter(None, self.type(written), is_receiver=True)) if written else None

    def _take_parameters(self, node: Node) -> list[Node]:
        """Returns the default values, which the grammar puts beside the parameters, as it does their modifiers."""
        listed = [it for one in of_type(node, "function_value_parameters") for it in one.children if not it.is_extra]
        inherits_defaults = self._has(node, "override", "actual")
        for before, part, after in zip([None, *listed], listed, [*listed[1:], None], strict=False):
            if part.type == "parameter":
                modifiers = parts(before) if before and before.type == "parameter_modifiers" else []
                is_variadic, value = "vararg" in map(self.facts.text, modifiers), self.type_in(part)
                is_optional = inherits_defaults or (after is not None and after.type == "=")
                value = ManyOf(value, ARRAY) if is_variadic else value
                self.take(Parameter(_child(part, "simple_identifier"), value, is_optional, is_variadic))
        return [it for it in listed if it.is_named and it.type != "parameter"]

    def _expecting(self, node: Node, declared: Expression | None) -> Expression:
        value = self.visit(node)
        if declared and isinstance(value, Written):
            self.expect(value, declared)
        return value

    def _note_override(self, node: Node, name: Node, sense: str, owner: int) -> None:
        if self._has(node, "override"):
            with self.facts.inside(owner):
                self.facts.use(name, "override", SUPER, senses=(sense,))

    def _add_to_facade(self, node: Node, name: Node, extension: int, known_as: str) -> None:
        if self.facts.current == self._top and not self._has(node, "private"):
            receiver, *others = self.facts.scopes[extension].parameters
            static = self.variant(extension, [replace(receiver, passing="position"), *others])
            self.bind(name, [METHOD], body=static, known_as=known_as, into=self._facade)

    # Properties

    def on_property_declaration(self, node: Node) -> None:
        facts, outer = self.facts, self.facts.current
        variable = _child(node, "variable_declaration")
        name = _child(variable, "simple_identifier")
        self.visit_all(of_type(node, "modifiers"))
        if variable is None or name is None:
            self.visit_all(_initializers(node))
            for variables in of_type(node, "multi_variable_declaration"):
                self.destructure(variables)
        elif node.child_by_field_name("receiver"):
            with self.inside(self.open("function", node, name)) as scope:
                facts.scope.type_parameters += self._type_variables(node)
                with self.receiving(node, self._receiver(node), facts.text(name)):
                    self.yields(scope, self._value(node, variable))
            self._define(node, name, [as_extension(PROPERTY)], body=scope, into=outer, role="property")
            self._note_override(node, name, as_extension(PROPERTY), outer)
            self._add_to_facade(node, name, scope, getter_of(facts.text(name)))
        elif facts.scope.kind == "type":
            with self.inside(self._initializer):
                self._property(node, name, self._value(node, variable, self._initializer_locals), outer)
        elif outer == self._top and facts.is_definition(name):
            self._property(node, name, self._value(node, variable), outer)
        else:
            self.declare(name, self._value(node, variable))

    def _value(self, node: Node, variable: Node, parameters: dict[str, Expression] | None = None) -> Expression:
        """Visits a property's type, initializer and accessors. The initializer sees the constructor's parameters."""
        declared = self.type_in(variable) if of_type(variable, *TYPES) else None
        with self.block():
            self.locals.update(parameters or {})
            values = [self._initial(it, declared) for it in _initializers(node)]
        for accessor in _accessors(node):
            with self.block():
                self.locals["field"] = declared or UNKNOWN
                for parameter in of_type(accessor, "parameter_with_optional_type"):
                    self.type_in(parameter)
                    self.local(_child(parameter, "simple_identifier"), declared or UNKNOWN)
                self.type_in(accessor)
                values += [self.visit(it) for it in of_type(accessor, "function_body", "modifiers")][-1:]
        return declared or [*values, UNKNOWN][0]

    def _initial(self, node: Node, declared: Expression | None) -> Expression:
        if node.type != "property_delegate":
            return self._expecting(node, declared)
        delegate = [UNKNOWN, *map(self.visit, parts(node))][-1]
        return delegate if self.facts.text(node).split(maxsplit=1)[-1].startswith("lazy") else UNKNOWN

    def on_getter(self, node: Node) -> None:
        """It is visited with its property, if it follows one."""
        if not self._follows_property(node):
            self.visit_all(parts(node))

    on_setter = on_getter

    def _follows_property(self, accessor: Node) -> bool:
        before = accessor.prev_named_sibling
        while before and (before.is_extra or before.type in ("getter", "setter")):
            before = before.prev_named_sibling
        return before is not None and before.type == "property_declaration"

    def _property(self, node: Node, name: Node, value: Expression, owner: int) -> None:
        text = self.facts.text(name)
        is_field = self._has(node, "const", "lateinit", "@JvmField")
        self._define(node, name, [PROPERTY, FIELD] if is_field else [PROPERTY], value, into=owner)
        self._note_override(node, name, PROPERTY, owner)
        if isinstance(value, Written):
            self._define(node, name, [METHOD], value, into=owner)
        if not self._has(node, "private", "const", "@JvmField"):
            getter, into = self.function_type(name, [], value).scope, self._facade if owner == self._top else owner
            self.bind(name, [METHOD], body=getter, known_as=getter_of(text), into=into)
            if any(of_type(it, "var") for it in of_type(node, "binding_pattern_kind")):
                setter = self.function_type(name, [value], UNKNOWN).scope
                self.bind(name, [METHOD], body=setter, known_as=setter_of(text), into=into)


def _child(node: Node | None, *types: str) -> Node | None:
    return next(iter(of_type(node, *types)), None)


def _initializers(declaration: Node) -> list[Node]:
    """What follows a property's name, apart from its accessors."""
    inner = parts(declaration)
    start = next((index + 1 for index, it in enumerate(inner) if it.type.endswith("variable_declaration")), 0)
    return [it for it in inner[start:] if it.type not in ("getter", "setter", "type_constraints")]


def _accessors(declaration: Node) -> list[Node]:
    """On a line of its own, an accessor is the property's sibling."""
    found, after = of_type(declaration, "getter", "setter"), declaration.next_named_sibling
    while after and (after.is_extra or after.type in ("getter", "setter")):
        if not after.is_extra:
            found.append(after)
        after = after.next_named_sibling
    return found


extract = Kotlin.extract
