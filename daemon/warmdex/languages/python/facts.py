"""The extractor for Python."""

from collections.abc import Callable, Iterable, Sequence

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import assigned_by
from warmdex.languages.python.expressions import annotated, quoted_names, value, values
from warmdex.model.expressions import (
    SUPER,
    THIS,
    UNKNOWN,
    Alternatives,
    Call,
    Expression,
    InstanceOf,
    ItemOf,
    Member,
    Name,
    TypeOf,
    apart_from,
    last_name,
    members,
    named,
    then,
)
from warmdex.model.facts import NONE, Parameter, Role, UseKind

_PATTERNS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "tuple", "list", "list_splat"}
)
_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


def extract(root: Node, facts: Builder) -> None:
    _Walker(facts).visit(root)


class _Walker:
    def __init__(self, facts: Builder) -> None:
        self._facts = facts
        self._instance = ("", NONE)  # the enclosing method's name for `self`, and its class's scope
        self._outer_names: dict[tuple[int, str], str] = {}  # by scope and name: "global" or "nonlocal"
        self._infers_returns = False
        self._visitors: dict[str, Callable[[Node], None]] = {
            "assignment": self._assignment,
            "as_pattern": self._as_pattern,
            "augmented_assignment": self._augmented_assignment,
            "block": self._block,
            "call": self._call,
            "case_pattern": self._case_pattern,
            "class_definition": self._class,
            "decorated_definition": self._decorated,
            "for_statement": self._for,
            "function_definition": self._function,
            "future_import_statement": lambda _: None,
            "global_statement": self._declaration,
            "import_from_statement": self._import_from,
            "import_statement": self._import,
            "keyword_argument": lambda node: self.visit(node.child_by_field_name("value")),
            "lambda": self._lambda,
            "named_expression": self._walrus,
            "nonlocal_statement": self._declaration,
            "return_statement": self._return,
            "type": lambda node: self._visit_all(node.named_children, "type"),
            "type_alias_statement": self._type_alias,
            "yield": self._yield,
        } | dict.fromkeys(_COMPREHENSIONS, self._comprehension)

    def visit(self, node: Node | None, kind: UseKind = "other") -> None:
        """Reports a node's uses. `kind` applies to its last name, or in an annotation to all its names."""
        if node is None:
            return
        facts, node_type = self._facts, node.type
        if node_type == "identifier":
            facts.use(node, kind)
        elif node_type == "attribute":
            receiver = node.child_by_field_name("object")
            self.visit(receiver)
            if attribute := node.child_by_field_name("attribute"):
                facts.use(attribute, kind, value(receiver, facts))
        elif visitor := self._visitors.get(node_type):
            visitor(node)
        elif kind == "type":
            self._annotation(node)
        elif node_type == "subscript" and kind == "subclass":
            self.visit(node.named_children[0], kind)
            self._visit_all(node.named_children[1:], "type")
        else:
            for child in node.named_children:
                self.visit(child)

    def _visit_all(self, nodes: Iterable[Node], kind: UseKind = "other") -> None:
        for node in nodes:
            self.visit(node, kind)

    def _annotation(self, node: Node) -> None:
        facts, parts = self._facts, node.named_children
        if node.type == "string_content":
            for receiver, name, offset in quoted_names(facts.text(node)):
                facts.use(node, "type", receiver, name=name, offset=offset)
        elif node.type == "member_type" and parts:
            self._visit_all(parts[:-1], "type")
            facts.use(parts[-1], "type", UNKNOWN)
        elif node.type in ("generic_type", "subscript") and parts:
            generic = facts.text(parts[0]).rpartition(".")[2]
            arguments = parts[1].named_children if node.type == "generic_type" and parts[1:] else parts[1:]
            types = {"Literal": 0, "Annotated": 1}.get(generic, len(arguments))  # their other strings are just text
            self._visit_all([parts[0], *arguments[:types]], "type")
            for argument in arguments[types:]:
                self._visit_all(argument.named_children if argument.type == "type" else [argument])
        else:
            self._visit_all(parts, "type")

    def _call(self, node: Node) -> None:
        self.visit(node.child_by_field_name("function"), "call")
        self.visit(node.child_by_field_name("arguments"))

    def _block(self, node: Node) -> None:
        if node.parent and node.parent.type == "with_statement":
            self._visit_all(node.named_children)
        else:
            with self._facts.branch(node):
                self._visit_all(node.named_children)

    def _import(self, node: Node) -> None:
        facts = self._facts
        for name, alias in self._imported(node):
            path = "".join(facts.text(name).split())
            top, module = path.partition(".")[0], facts.module(path)
            bound = module if alias else facts.module(top)
            facts.bind(alias or top, [bound], node.start_byte, since=node.end_byte, role="alias")

    def _import_from(self, node: Node) -> None:
        facts, source = self._facts, node.child_by_field_name("module_name")
        module = facts.module("".join(facts.text(source).split())) if source else UNKNOWN
        if any(child.type == "wildcard_import" for child in node.named_children):
            facts.scope.stars.append(module)
        for name, alias in self._imported(node):
            text = facts.text(name)
            facts.use(name, "import", module, alias=alias)
            facts.bind(alias or text, [Member(module, text)], node.start_byte, since=node.end_byte, role="alias")

    def _imported(self, statement: Node) -> Iterable[tuple[Node, str]]:
        for node in statement.children_by_field_name("name"):
            alias = node.child_by_field_name("alias")
            yield node.child_by_field_name("name") or node, self._facts.text(alias) if alias else ""

    def _decorated(self, node: Node) -> None:
        decorators = []
        for child in node.named_children:
            if child.type == "decorator" and child.named_children:
                self.visit(child.named_children[0], "call")
                decorators.append(value(child.named_children[0], self._facts))
            elif child.type == "function_definition":
                self._function(child, decorators)
            elif child.type == "class_definition":
                self._class(child, decorators)
            else:
                self.visit(child)

    def _class(self, node: Node, decorators: Sequence[Expression] = ()) -> None:
        facts, bases = self._facts, []
        arguments = node.child_by_field_name("superclasses")
        for base in arguments.named_children if arguments else ():
            self.visit(base, "subclass")
            if base.type not in ("keyword_argument", "comment"):
                bases.append(value(base.named_children[0] if base.type == "subscript" else base, facts))
        with facts.inside(self._define(node, decorators, "value")) as scope:
            scope.bases = bases
            self._body(node)

    def _function(self, node: Node, decorators: Sequence[Expression] = ()) -> None:
        facts, name, returned = self._facts, node.child_by_field_name("name"), node.child_by_field_name("return_type")
        marks = set(map(last_name, decorators))
        is_property = any(mark.endswith("property") or mark in ("reify", "setter", "deleter") for mark in marks)
        body = self._define(node, decorators, "property" if is_property else "value")
        first: Expression = UNKNOWN
        if facts.scope.kind == "type" and "staticmethod" not in marks:
            takes_class = "classmethod" in marks or (name and facts.text(name) in _IMPLICIT_CLASS_METHODS)
            first = TypeOf(THIS) if takes_class else THIS
        self._parameters(node, body, first)
        self.visit(returned)
        scope, outer = facts.scopes[body], (self._instance, self._infers_returns)
        if returned:
            scope.returns = [(found, facts.current, node.start_byte) for found in annotated(facts.text(returned))]
        if facts.scope.kind == "type":
            self._instance = (scope.parameters[0].name if scope.parameters and first == THIS else "", facts.current)
        self._infers_returns = not returned
        with facts.inside(body):
            self._body(node)
        self._instance, self._infers_returns = outer

    def _define(self, node: Node, decorators: Sequence[Expression], role: Role) -> int:
        facts, name = self._facts, node.child_by_field_name("name")
        definition = facts.definition(name) if name else NONE
        body = facts.open("type" if node.type == "class_definition" else "function", node, definition)
        facts.scopes[body].decorators = list(decorators)
        self.visit(node.child_by_field_name("type_parameters"))
        if name:
            self._note_override(name)
            at = node.start_byte
            facts.bind(facts.text(name), (), at, since=node.end_byte, definition=definition, body=body, role=role)
        return body

    def _body(self, definition: Node) -> None:
        for child in definition.named_children:
            if child.type in ("block", "ERROR"):
                self._visit_all(child.named_children)

    def _note_override(self, name: Node) -> None:
        if self._facts.scope.bases:
            self._facts.use(name, "override", SUPER)

    def _parameters(self, function: Node, body: int, first: Expression = UNKNOWN) -> None:
        facts, parameters = self._facts, function.child_by_field_name("parameters")
        for parameter in parameters.named_children if parameters else ():
            annotation = parameter.child_by_field_name("type")
            self.visit(annotation)
            self.visit(parameter.child_by_field_name("value"))
            name, is_splat = parameter, False
            while name.named_children:
                is_splat |= "splat" in name.type
                name = name.named_children[0]
            if name.type == "identifier":
                declared = annotated(facts.text(annotation)) if annotation else [UNKNOWN]
                found = [UNKNOWN] if is_splat else declared if first == UNKNOWN else [first]
                facts.bind(facts.text(name), found, function.start_byte, into=body)
                facts.scopes[body].parameters.append(Parameter(facts.text(name)))
                first = UNKNOWN

    def _lambda(self, node: Node) -> None:
        body = self._facts.open("function", node)
        self._parameters(node, body)
        with self._facts.inside(body):
            self.visit(node.child_by_field_name("body"))

    def _return(self, node: Node) -> None:
        self._visit_all(node.named_children)
        if node.named_children:
            self._note_result(values(node.named_children[0], self._facts), node)

    def _yield(self, node: Node) -> None:
        self._visit_all(node.named_children)
        self._note_result([UNKNOWN], node)

    def _note_result(self, results: Alternatives, node: Node) -> None:
        facts = self._facts
        if self._infers_returns:
            own = (THIS if self._is_own_instance(found) else found for found in results)
            facts.scope.returns += [(found, facts.current, node.start_byte) for found in own]

    def _is_own_instance(self, result: Expression) -> bool:
        return result == Name(self._instance[0]) or (isinstance(result, Call) and result.of == Name("cls"))

    def _augmented_assignment(self, node: Node) -> None:
        self._facts.write(*assigned_by(node))
        self._visit_all(node.named_children)

    def _assignment(self, node: Node) -> None:
        facts, field = self._facts, node.child_by_field_name
        left, annotation, right = field("left"), field("type"), field("right")
        self.visit(annotation)
        self.visit(right)
        declared = facts.text(annotation) if annotation else ""
        says_type = declared.rpartition(".")[2] not in ("", "Final", "ClassVar", "TypeAlias")
        self._assign(left, annotated(declared) if says_type else values(right, facts), node)
        if left and right and not facts.current and facts.text(left) == "__all__":
            self._note_public(right)

    def _note_public(self, names: Node) -> None:
        """Records `__all__`, unless it is computed or added to later."""
        facts = self._facts
        items = [item for item in names.named_children if not item.is_extra]
        is_plain = names.type in ("list", "tuple") and all(item.type == "string" for item in items)
        if is_plain and facts.source.count(b"__all__") == 1:
            facts.public = [facts.text(item).strip("'\"") for item in items]

    def _assign(self, target: Node | None, assigned: Alternatives, after: Node) -> None:
        facts = self._facts
        if target is None:
            return
        facts.write(target)
        if target.type in _PATTERNS:
            for part in target.named_children:
                self._assign(part, [UNKNOWN], after)
        elif target.type != "identifier":
            self.visit(target)
            field = value(target, facts)
            if isinstance(field, Member) and field.of == Name(self._instance[0]):
                facts.bind(
                    field.name, apart_from(field, assigned), after.start_byte, into=self._instance[1], role="field"
                )
        elif declared := self._outer_names.get((facts.current, facts.text(target))):
            facts.use(target, "other")
            if declared == "global":
                facts.bind(facts.text(target), assigned, after.start_byte, since=after.end_byte, into=0)
        else:
            definition = facts.definition(target)
            if definition != NONE:
                self._note_override(target)
            facts.bind(facts.text(target), assigned, after.start_byte, since=after.end_byte, definition=definition)

    def _walrus(self, node: Node) -> None:
        self.visit(assigned := node.child_by_field_name("value"))
        self._assign(node.child_by_field_name("name"), values(assigned, self._facts), node)

    def _type_alias(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        self.visit(right)
        while left and left.named_children:
            left = left.named_children[0]
        aliased = annotated(self._facts.text(right)) if right else ()
        self._assign(left, then(aliased, TypeOf), node)

    def _declaration(self, node: Node) -> None:
        for name in node.named_children:
            if name.type == "identifier":
                self._outer_names[self._facts.current, self._facts.text(name)] = node.type.partition("_")[0]
                self._facts.use(name, "other")

    def _for(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        with self._facts.branch(node):
            self._assign(left, then(values(right, self._facts), ItemOf), right or node)
            self._visit_all(child for child in node.named_children if child != left)

    def _comprehension(self, node: Node) -> None:
        facts = self._facts
        inner, reading = facts.open("block", node), facts.current  # only the first iterable is read outside
        for clause in node.named_children:
            if clause.type != "for_in_clause":
                with facts.inside(inner):
                    self.visit(clause)
                continue
            left, right = clause.child_by_field_name("left"), clause.child_by_field_name("right")
            with facts.inside(reading):
                self._visit_all(child for child in clause.named_children if child != left)
                if left and left.type == "identifier":
                    items = then(values(right, facts), ItemOf)
                    facts.bind(facts.text(left), items, clause.start_byte, into=inner)
                else:
                    with facts.inside(inner):
                        self._assign(left, [UNKNOWN], clause)
            reading = inner

    def _as_pattern(self, node: Node) -> None:
        subject, target = node.named_children[0], node.named_children[-1]
        self.visit(subject)
        found = values(subject, self._facts)
        place = node.parent.type if node.parent else ""
        if place == "except_clause":
            found = then(then(found, ItemOf) if subject.type == "tuple" else found, InstanceOf)
        elif place == "with_item":
            statement = node.parent and node.parent.parent and node.parent.parent.parent
            is_async = statement and self._facts.source.startswith(b"async", statement.start_byte)
            found = then(members(found, "__aenter__" if is_async else "__enter__"), Call)
        else:
            found = [UNKNOWN]
        is_wrapped = target.type == "as_pattern_target" and target.named_children
        self._assign(target.named_children[0] if is_wrapped else target, found, node)

    def _case_pattern(self, node: Node) -> None:
        facts = self._facts
        for index, part in enumerate(node.named_children):
            if part.type == "dotted_name" and (part.named_child_count > 1 or node.type == "class_pattern"):
                receiver = None
                for name in part.named_children:
                    facts.use(name, "other", receiver)
                    receiver = named(facts.text(name), receiver)
            elif part.type != "identifier":
                self._case_pattern(part)
            elif index or node.type != "keyword_pattern":
                self._assign(part, [UNKNOWN], part)
