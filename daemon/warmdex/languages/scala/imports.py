"""Scala's packages, imports and blocks.

An import counts from where it stands, so each run of imports opens a scope that lasts until its block ends.
"""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.jvm_names import METHOD, PROPERTY, TYPE, holder_of
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.scala.expressions import ScalaExpressions
from warmdex.model.expressions import UNKNOWN, Expression, Name, Written
from warmdex.model.facts import NONE, sensed

_RENAMES = ("arrow_renamed_identifier", "as_renamed_identifier")
_NEED_SCOPE = ("import_declaration", "function_definition", "class_definition", "object_definition", "type_definition")


class ScalaImports(ScalaExpressions):
    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._package = ""
        self._owners: dict[int, int] = {}  # for a scope that only adds imports, the one that takes its definitions
        self._run = NONE  # the scope of the last imports, if nothing has come since

    @property
    def owner(self) -> int:
        """The scope that takes a definition."""
        return self._owners.get(self.facts.current, self.facts.current)

    def open_imports(self, node: Node) -> int:
        scope = self.open("block", node)
        self._owners[scope] = self.owner
        return scope

    def file(self, root: Node) -> None:
        facts = self.facts
        if all(it.child_by_field_name("body") for it in of_type(root, "package_clause")):
            self._enter(root, "")
        self.visit_members(root)
        for scope, owner in self._owners.items():
            if facts.scopes[owner].kind == "module" and facts.scopes[scope].stars:  # they hide a wildcard's names
                facts.scopes[scope].names = facts.scopes[owner].names | facts.scopes[scope].names

    def visit_members(self, body: Node | None) -> None:
        for member in parts(body):
            self._statement(member)

    def _statement(self, node: Node) -> Expression:
        if node.type != "import_declaration":
            self._run = NONE
        return self.visit(node)

    def statements(self, node: Node, statements: list[Node]) -> Expression:
        facts, outer = self.facts, self.facts.current
        if statements[1:] and statements[0].type == "lambda_expression":  # the rest of the block is its body
            declared = statements[0].children_by_field_name("parameters")
            body = [it for it in parts(statements[0]) if it not in declared] + statements[1:]
            return self.lambda_of(node, declared, body)
        with self.inside(self.open("block", node) if any(it.type in _NEED_SCOPE for it in statements) else outer):
            value = [UNKNOWN, *map(self._statement, statements)][-1]
            if facts.current == outer or value is UNKNOWN or isinstance(value, Written):
                return value
            result = Name(f"<result at {node.end_byte}>")
            facts.bind(result.name, [value], 0, into=outer)
            return result

    # Packages

    def _enter(self, node: Node, package: str) -> None:
        facts, self._package = self.facts, package
        facts.exports = facts.current = facts.open("module", node)
        facts.scope.stars.append(facts.module(package))
        facts.bind(holder_of(package), (), 0, into=0, body=facts.current)

    def on_package_clause(self, node: Node) -> None:
        facts, name, body = self.facts, node.child_by_field_name("name"), node.child_by_field_name("body")
        outer = self._package, facts.current
        self.visit_all(parts(node), but=[name, body])
        self._enter(node, f"{self._package}.{''.join(facts.text(name or node).split())}".lstrip("."))
        self.visit_members(body)
        if body:
            self._package, facts.current = outer
        else:
            facts.package = self._package

    on_package_object = on_package_clause

    # Imports

    def on_import_declaration(self, node: Node) -> None:
        path: list[Node] = []
        for part in node.children:
            if part.type in ("identifier", "operator_identifier"):
                path.append(part)
            elif part.type == "," and path:
                self._import(path[:-1], path[-1:])
                path = []
            elif part.is_named and not part.is_extra:
                self._import(path, parts(part) if part.type == "namespace_selectors" else [part])
                path = []
        if path:
            self._import(path[:-1], path[-1:])

    on_export_declaration = on_import_declaration

    def _import(self, path: list[Node], selectors: list[Node]) -> None:
        facts = self.facts
        head = facts.text(path[0]) if path else "_root_"
        if self._run != facts.current or self._may_come_from_run(head):
            facts.current = self._run = self.open_imports(path[0] if path else selectors[0])
        scope = facts.scope
        with facts.inside(scope.parent):
            start = facts.module("") if head == "_root_" else self._head(path[0])
            source = self.import_path(path[1:], start, PROPERTY)
            for selector in selectors:
                if selector.type in _RENAMES and (inner := parts(selector))[1:]:
                    self.import_name(source, inner[0], inner[-1], self._run)
                    for sense in (TYPE, METHOD, PROPERTY):
                        scope.hidden.setdefault(sensed(facts.text(inner[0]), sense), []).append(len(scope.stars))
                elif selector.type in ("identifier", "operator_identifier"):
                    self.import_name(source, selector, None, self._run)
                elif selector.type != "namespace_wildcard":
                    self.visit(selector)
                elif not of_type(selector, "given"):
                    self.star(self._run, source)

    def _head(self, name: Node) -> Expression:
        return self.visit(name) if self.facts.text(name) == "this" else self.name(name, "import", PROPERTY)

    def _may_come_from_run(self, head: str) -> bool:
        scope = self.facts.scope
        return sensed(head, PROPERTY) in scope.names or (bool(scope.stars) and head[:1].isupper())
