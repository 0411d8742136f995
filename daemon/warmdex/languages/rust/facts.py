"""The extractor for Rust. Modules, macros and fields have senses, since they share names with functions."""

from tree_sitter import Node

from warmdex.languages import syntax
from warmdex.languages.builder import Builder
from warmdex.languages.language import words
from warmdex.languages.nodes import of_type, parts
from warmdex.languages.rust.imports import ModuleTree
from warmdex.languages.rust.vocabulary import MACRO, MOD
from warmdex.languages.typed_walker import TypedWalker
from warmdex.model.expressions import (
    THIS,
    UNKNOWN,
    Expression,
    InstanceOf,
    ItemOf,
    ManyOf,
    Member,
    TypeOf,
    Written,
    bare_name,
    last_name,
    split,
)
from warmdex.model.facts import UseKind, plain, sensed

_FIELD = "field"
# A smart pointer is treated as its target, but these methods may be the pointer's own.
_POINTER_METHODS = words("as_mut as_ref clone get_mut get_ref")
_QUOTING_MACROS = words("parse_quote parse_quote_spanned quote quote_spanned stringify")
_MAX_MACRO_DEPTH = 4


class Rust(TypedWalker):
    names = words("identifier type_identifier field_identifier shorthand_field_identifier")
    members = words("scoped_identifier scoped_type_identifier field_expression")
    generics = words("generic_type generic_function generic_type_with_turbofish")
    blocks = words("block while_expression")
    skipped = words("""line_comment block_comment string_literal raw_string_literal lifetime label visibility_modifier
        inner_attribute_item""")
    transparent = words("""parenthesized_expression reference_expression unary_expression reference_type
        dynamic_type abstract_type bracketed_type""")
    casts = words("type_cast_expression")
    indexes = words("index_expression try_expression await_expression")
    arrays = {"array_type": "element"}  # noqa: RUF012
    types = words("type_identifier scoped_type_identifier generic_type reference_type array_type")
    collections = words("BTreeSet HashSet Option RefCell Result Vec VecDeque")
    pointers = words("Arc Box MutexGuard Pin Rc")
    item_methods = words("borrow borrow_mut expect unwrap")
    view_methods = words("as_mut as_ref into_iter iter iter_mut map_err ok take")

    def __init__(self, facts: Builder) -> None:
        super().__init__(facts)
        self._tree = ModuleTree(facts)
        self._trait: Expression | None = None  # the one that the enclosing block implements
        self._macro_depth = 0
        self._ended_source = facts.source + b";"

    def file(self, root: Node) -> None:
        self.visit_all(root.named_children)
        self._tree.bind_imports()

    def on_use_declaration(self, node: Node) -> None:
        self._tree.note_import(node)

    on_extern_crate_declaration = on_use_declaration

    def on_mod_item(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            with self._tree.inline(name), self.block():
                self.visit(body)
        elif name:
            self._tree.declare(node, name)

    def on_struct_item(self, node: Node) -> None:
        name, body, outer = node.child_by_field_name("name"), node.child_by_field_name("body"), self.facts.current
        with self.inside(self.open("block", node)):
            self._type_parameters(node)
            bases = [self.type(it, "subclass") for it in parts(node.child_by_field_name("bounds"))]
            self.define(name, body=(scope := self.open("type", node, name)), into=outer)
            self.facts.scopes[scope].bases = bases
            with self.inside(scope):
                self._members(body, None)

    on_union_item = on_enum_item = on_trait_item = on_struct_item

    def on_enum_variant(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body:
            self.define(name, body=(scope := self.open("type", node, name)))
            self.facts.scopes[scope].bases = [THIS]
            self._define_fields(body, scope)
        else:
            self.define(name, THIS)
        self.visit(node.child_by_field_name("value"))

    def on_impl_item(self, node: Node) -> None:
        written, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
        with self.inside(self.open("block", node)):
            self._type_parameters(node)
            while written and written.type in self.transparent:
                written = parts(written)[-1]
            owner = self.reference(written, "type")
            bases = [owner if last_name(owner) else UNKNOWN]
            if trait:
                bases.append(self.reference(trait, "subclass"))
            self.facts.scopes[scope := self.open("extension", node)].bases = bases
            with self.inside(scope):
                self._members(node.child_by_field_name("body"), bases[1] if trait else None)

    def _members(self, body: Node | None, trait: Expression | None) -> None:
        outer, self._trait = self._trait, trait
        if body and body.type.endswith("field_declaration_list"):
            self._define_fields(body, self.facts.current)
        else:
            self.visit(body)
        self._trait = outer

    def _define_fields(self, body: Node, into: int) -> None:
        for index, written in enumerate(body.children_by_field_name("type")):
            self.define(written.next_sibling, self.type(written), senses=[_FIELD], into=into, known_as=str(index))
        for field in of_type(body, "field_declaration"):
            declared = self.type(field.child_by_field_name("type"))
            self.define(field.child_by_field_name("name"), declared, senses=[_FIELD], into=into)

    def _note_override(self, name: Node | None) -> None:
        if name and self._trait and self.facts.scope.kind == "extension":
            self.facts.use(name, "override", self._trait)

    def on_const_item(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        with self.block():
            self._type_parameters(node)
            declared = self.type(node.child_by_field_name("type"))
            self.visit_all(of_type(node, "trait_bounds"))
        self.define(name, TypeOf(declared) if node.type == "type_item" else declared)
        self._note_override(name)
        self.visit(node.child_by_field_name("value"))

    on_static_item = on_type_item = on_associated_type = on_const_item

    def on_function_item(self, node: Node) -> None:
        field, name = node.child_by_field_name, node.child_by_field_name("name")
        self.define(name, body=(scope := self.open("function", node, name)))
        self._note_override(name)
        with self.inside(scope):
            self._type_parameters(node)
            result = self.type(field("return_type"))
            is_async = any(of_type(it, "async") for it in of_type(node, "function_modifiers"))
            self.returns(ManyOf(result) if is_async else result)
            for parameter in parts(field("parameters")):
                if parameter.type == "parameter":
                    self._match(
                        parameter.child_by_field_name("pattern"), self.type(parameter.child_by_field_name("type"))
                    )
                elif node.type == "closure_expression":
                    self._match(parameter, UNKNOWN)
            self.visit(field("body"))

    on_function_signature_item = on_closure_expression = on_function_item

    def _type_parameters(self, node: Node) -> None:
        declared = parts(node.child_by_field_name("type_parameters"))
        predicates = [it for clause in of_type(node, "where_clause") for it in parts(clause)]
        named = [(it.child_by_field_name("name") or it.child_by_field_name("left"), it) for it in declared + predicates]
        variables = {*self.locals, *(self.facts.text(name) for name, it in named if name and it in declared)}
        bounded = [(name, it) for name, it in named if name and self.facts.text(name) in variables]
        self.type_variables((name, parts(it.child_by_field_name("bounds"))) for name, it in bounded)
        self.visit_all(predicates, but=[it for _, it in bounded])
        for parameter in declared:
            self.type(parameter.child_by_field_name("default_type"))

    def on_bounded_type(self, node: Node) -> Expression:
        return self.either([self.type(it) for it in parts(node)])

    def on_tuple_type(self, node: Node) -> Expression:
        scope = self.open("type", node)
        for index, written in enumerate(parts(node)):
            self.facts.bind(sensed(str(index), _FIELD), [self.type(written)], 0, into=scope)
        return InstanceOf(Written(scope))

    def on_qualified_type(self, node: Node) -> Expression:
        self.type(node.child_by_field_name("type"))
        return self.type(node.child_by_field_name("alias"))

    def on_type_binding(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.name(name, "type", receiver=UNKNOWN)
        self.type(node.child_by_field_name("type"))

    def on_self(self, node: Node) -> Expression:
        return THIS

    def local_named(self, name: str, sense: str) -> Expression | None:
        if name == "Self":
            return TypeOf(THIS)
        return None if sense else super().local_named(name, sense)

    def member(self, node: Node, kind: UseKind, sense: str) -> Expression:
        owner, name = parts(node)[0], parts(node)[-1]
        if node.type != "field_expression":
            return self.reference(name, kind, sense, self._path(owner))
        receiver, text = self.visit(owner), self.facts.text(name)
        if name.type == "integer_literal":
            return Member(receiver, sensed(text, _FIELD))
        if last_name(receiver)[:1].isupper():  # a library's constant may implement one of the workspace's traits
            receiver = self.either([receiver, UNKNOWN])
        if kind == "call" and text in _POINTER_METHODS:
            self.name(name, kind, receiver=UNKNOWN)
            return Member(receiver, text)
        return self.reference(name, kind, "" if kind == "call" else _FIELD, receiver)

    def _path(self, node: Node) -> Expression:
        """Visits what stands before `::`. By Rust's conventions, that is a module unless it has a capital."""
        text = self.facts.text(node)
        if module := self._tree.keyword(text.replace(" ", "").split("::")):
            return module
        if text.startswith("::") and text[2:].isidentifier():
            return self.facts.module(f"extern {text[2:]}")
        if node.type == "bracketed_type":
            return self.type(node)
        is_module = node.type in ("identifier", "scoped_identifier") and text.rpartition("::")[2].islower()
        return self.reference(node, "other", MOD if is_module else "")

    def on_call_expression(self, node: Node) -> Expression:
        callee = self.reference(node.child_by_field_name("function"), "call")
        arguments = [self.visit(it) for it in parts(node.child_by_field_name("arguments"))]
        owner, method = split(callee)
        if arguments and bare_name(owner) in self.pointers and method in ("new", "pin", "clone"):
            return arguments[0]
        return owner if owner and method == "clone" and not arguments else self.called(callee, arguments)

    def on_struct_expression(self, node: Node) -> Expression:
        made = InstanceOf(self.reference(node.child_by_field_name("name"), "call"))
        for entry in parts(node.child_by_field_name("body")):
            inner = [it for it in parts(entry) if it.type != "attribute_item"]
            if inner and entry.type.endswith("field_initializer") and not entry.type.startswith("base"):
                self.facts.write(inner[0])
                self.reference(inner[0], "other", _FIELD, made)
            self.visit_all(inner[-1:])
        return made

    def on_let_declaration(self, node: Node) -> None:
        field = node.child_by_field_name
        value = self.visit(field("value"))
        self.visit(field("alternative"))
        self._match(field("pattern"), self.type(field("type")) if field("type") else value)

    on_let_condition = on_let_declaration

    def on_if_expression(self, node: Node) -> None:
        otherwise = node.child_by_field_name("alternative")
        with self.block():
            self.visit_all(parts(node), but=[otherwise])
        self.visit(otherwise)

    def on_for_expression(self, node: Node) -> None:
        items = self.visit(node.child_by_field_name("value"))
        with self.block():
            self._match(node.child_by_field_name("pattern"), ItemOf(items))
            self.visit(node.child_by_field_name("body"))

    def on_match_expression(self, node: Node) -> None:
        subject = self.visit(node.child_by_field_name("value"))
        for arm in parts(node.child_by_field_name("body")):
            pattern = arm.child_by_field_name("pattern")
            guard = pattern and pattern.child_by_field_name("condition")
            with self.block():
                for part in parts(pattern):
                    if part == guard:
                        self.visit(part)
                    else:
                        self._match(part, subject)
                self.visit(arm.child_by_field_name("value") if pattern else arm)

    def _match(self, pattern: Node | None, value: Expression) -> None:
        if pattern is None:
            return
        node_type, written = pattern.type, pattern.child_by_field_name("type")
        inner = [it for it in parts(pattern) if it != written]
        if node_type == "identifier" and not self.facts.text(pattern)[:1].isupper():
            self.local(pattern, value)
        elif node_type in ("tuple_pattern", "tuple_struct_pattern"):
            owner = self.reference(written, "other") if written else value
            inner = [it for it in pattern.children if it in inner or it.type == "_"]
            for index, part in enumerate(inner):
                is_placed = "remaining_field_pattern" not in (it.type for it in inner[:index])
                field: Expression = Member(owner, sensed(str(index), _FIELD)) if is_placed else UNKNOWN
                self._match(part, ItemOf(value) if bare_name(owner) in ("Some", "Ok") else field)
        elif node_type == "struct_pattern":
            owner = self.reference(written, "other")
            for entry in of_type(pattern, "field_pattern"):
                name, nested = entry.child_by_field_name("name"), entry.child_by_field_name("pattern")
                field = self.reference(name, "other", _FIELD, owner)
                if nested:
                    self._match(nested, field)
                else:
                    self.local(name, field)
        elif node_type.endswith("_pattern"):
            for part in inner:
                self._match(part, UNKNOWN if node_type == "slice_pattern" else value)
        else:
            self.visit(pattern)

    def on_macro_definition(self, node: Node) -> None:
        self.define(node.child_by_field_name("name"), senses=[MACRO])
        for rule in of_type(node, "macro_rule"):
            self.visit(rule.child_by_field_name("right"))

    def on_macro_invocation(self, node: Node) -> None:
        """Visits a macro call. Its arguments are read as code if they parse, and else as loose names."""
        macro = self.reference(node.child_by_field_name("macro"), "call", MACRO)
        is_code = plain(last_name(macro)) not in _QUOTING_MACROS
        for tokens in of_type(node, "token_tree"):
            code = is_code and self._macro_depth < _MAX_MACRO_DEPTH and self._parsed(tokens)
            self._macro_depth += 1
            self.visit(code or tokens)
            self._macro_depth -= 1

    def _parsed(self, tokens: Node) -> Node | None:
        """Parses a macro's arguments: as statements in braces, and else as a tuple or an array with a `;` added."""
        first, last, end = tokens.children[0], tokens.children[-1], len(self.facts.source)
        if first.type == "{":
            spans = [(first.end_byte, last.start_byte, first.end_point, last.start_point)]
        else:
            spans = [(tokens.start_byte, tokens.end_byte, tokens.start_point, tokens.end_point)]
        spans.append((end, end + 1, tokens.end_point, tokens.end_point))
        root = syntax.parse_spans(self._ended_source, "rust", spans)
        return None if root.has_error else root

    def on_token_tree(self, node: Node) -> None:
        before = ""
        for token in node.children:
            if token.type != "identifier":
                if token.named_child_count:
                    self.visit(token)
            elif before in (".", "::") or (before != "fn" and self.facts.text(token) not in self.locals):
                self.facts.use(token, "other", UNKNOWN)
            before = token.type

    on_token_repetition = on_token_tree

    def on_attribute_item(self, node: Node) -> None:
        for attribute in parts(node):
            if self.facts.text(attribute).startswith("derive"):
                self.visit(attribute.child_by_field_name("arguments"))


extract = Rust.extract
