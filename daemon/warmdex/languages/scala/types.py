"""Scala's types, names and patterns."""

from tree_sitter import Node

from warmdex.languages.jvm_names import METHOD, PROPERTY, TYPE, java_type
from warmdex.languages.jvm_walker import BOOLEAN, STRING, JvmWalker
from warmdex.languages.language import words
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import SUPER, THIS, UNKNOWN, Expression, InstanceOf, ParameterOf, named, split
from warmdex.model.facts import UseKind, plain, sensed

FIELDS = "<fields>"  # of a case class: a function that takes what a pattern takes out of it


class ScalaTypes(JvmWalker):
    names = words("identifier operator_identifier type_identifier")
    members = generics = casts = indexes = blocks = frozenset()
    skipped = words("block_comment comment modifiers")
    transparent = words("parenthesized_expression")
    arrays = {}  # noqa: RUF012
    types = words("""annotated_type compound_type function_type generic_type infix_type projected_type singleton_type
        stable_type_identifier tuple_type type_identifier""")
    keywords = {"boolean_literal": BOOLEAN, "character_literal": java_type("char"), "string": STRING}  # noqa: RUF012
    value_sense = PROPERTY
    has_named_arguments = True

    def local_named(self, name: str, sense: str) -> Expression | None:
        return super().local_named(name, PROPERTY if sense == METHOD else sense)

    def on_identifier(self, node: Node) -> Expression:
        text = self.facts.text(node)
        if text == "_root_":
            return self.facts.module("")
        if text in ("this", "super", "_"):
            return {"this": THIS, "super": SUPER}.get(text, UNKNOWN)
        return self.name(node, "other", PROPERTY)

    on_operator_identifier = on_identifier

    def on_stable_identifier(self, node: Node) -> Expression:
        return self._path(node, "other", PROPERTY)

    def _path(self, node: Node, kind: UseKind, sense: str) -> Expression:
        """Reports `a.b.C`, whose last name has this kind and sense."""
        if node.type in self.names:
            return self.name(node, kind, sense)
        inner = parts(node)
        if node.type in ("stable_identifier", "stable_type_identifier") and inner[1:]:
            return self.name(inner[-1], kind, sense, self.visit(inner[0]))
        self.visit_all(inner)
        return UNKNOWN

    def in_sense(self, written: Expression, sense: str) -> Expression:
        """The same name in another sense, such as the class for its companion."""
        receiver, name = split(written)
        return named(sensed(plain(name), sense), receiver) if name else UNKNOWN

    # Types

    def type(self, node: Node | None, kind: UseKind = "type") -> Expression:
        if node is None or node.type in self.skipped:
            return UNKNOWN
        field, inner = node.child_by_field_name, parts(node)
        if node.type in ("type_identifier", "stable_type_identifier"):
            return self.instance(self._path(node, kind, TYPE), [])
        if node.type == "generic_type" and inner:
            return self.instance(self._path(inner[0], kind, TYPE), self.type_arguments(field("type_arguments")))
        if node.type == "function_type":
            taken = [self.type(it) for it in parts(field("parameter_types"))]
            return self.function_type(node, taken, self.type(field("return_type")))
        if node.type == "repeated_parameter_type":
            return self.many(self.type(field("type")))
        if node.type == "projected_type" and inner[1:]:
            return InstanceOf(self.name(inner[-1], kind, TYPE, self.type(inner[0])))
        if node.type == "singleton_type" and inner:
            return self.visit(inner[0])
        if not node.type.endswith(("_type", "_bound", "wildcard")):
            self.visit_all([] if node.type in self.names else inner)
            return UNKNOWN
        found = [self.type(it, kind if node.type == "compound_type" else "type") for it in inner]
        is_like_first = node.type in ("annotated_type", "compound_type", "lazy_parameter_type", "upper_bound")
        return found[0] if found and (is_like_first or (node.type == "tuple_type" and not found[1:])) else UNKNOWN

    def declared_variables(self, node: Node) -> list[Expression]:
        """Declares a definition's type parameters. A bound stands after its parameter, or with it in one node."""
        listed = [it for one in of_type(node, "type_parameters") for it in parts(one)]
        listed = [it for one in listed for it in (parts(one) if one.type.endswith("variant_type_parameter") else [one])]
        declared: list[tuple[Node, list[Node]]] = []
        for part in listed:
            if part.type == "identifier":
                declared.append((part, []))
            elif part.type == "upper_bound" and declared:
                declared[-1][1].append(part)
        variables = self.type_variables(declared)
        for part in listed:
            if part.type in ("context_bound", "lower_bound", "view_bound", "annotation"):
                self.type(part)
        return variables

    # Patterns

    def pattern(self, node: Node, subject: Expression) -> Expression:
        """Declares a pattern's variables, and returns the subject as the pattern narrows it."""
        field, inner = node.child_by_field_name, parts(node)
        if node.type == "identifier" and not self.facts.text(node)[:1].isupper() and "`" not in self.facts.text(node):
            self.variable(node, subject)
        elif node.type == "typed_pattern" and inner:
            return self.pattern(inner[0], self.type(field("type")))
        elif node.type == "capture_pattern" and inner:
            self.variable(inner[0], subject := self.pattern(inner[-1], subject) if inner[1:] else subject)
        elif node.type == "case_class_pattern" and inner:
            return self._extractor(inner[0], inner[1:], subject)
        elif node.type == "infix_pattern" and len(inner) == 3:
            is_list = self.facts.text(inner[1]) in ("::", "+:")
            self.visit(inner[1])
            self.pattern(inner[0], self.item_of(subject) if is_list else UNKNOWN)
            self.pattern(inner[2], subject if is_list else UNKNOWN)
        elif node.type == "identifiers":
            for name in inner:
                self.variable(name, subject)
        elif node.type.endswith("_pattern"):
            for part in inner:
                self.pattern(part, UNKNOWN)
        else:
            self.visit(node)
        return subject

    def variable(self, name: Node, value: Expression) -> None:
        self.local(name, value)

    def _extractor(self, written: Node, patterns: list[Node], subject: Expression) -> Expression:
        type_, text = self.in_sense(self._path(written, "other", PROPERTY), TYPE), self.facts.text(written)
        for index, part in enumerate(patterns):
            is_item = text in ("Some", "Right", "Success", "List", "Seq")
            self.pattern(part, self.item_of(subject) if is_item else ParameterOf(named(FIELDS, type_), index))
        return InstanceOf(type_)
