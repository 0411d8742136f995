"""Imports and exports, of ES modules and of CommonJS alike."""

from collections.abc import Iterable
from itertools import islice

from tree_sitter import Node

from warmdex.languages.ecmascript.facts.walk import Site, Visitor, Walk, scope_of, type_key
from warmdex.languages.nodes import of_type, parts
from warmdex.model.expressions import UNKNOWN, Alternatives, Expression, Imported, Member, named
from warmdex.model.facts import DEFAULT, NONE, plain, sensed

# The export that `require` gives: what was assigned to `module.exports`, or else the module itself.
_WHOLE = sensed(DEFAULT, "whole")
_EXPORTS = "module.exports"


def _export_key(name: str) -> str:
    return DEFAULT if name == "default" else name


def _program(walk: Walk, node: Node, _: Site) -> None:
    """Visits the file. `export { x }` goes last, when it is known whether `x` is a type, a value or both."""
    facts = walk.facts
    walk.visit_all(sorted(node.named_children, key=_exports_by_name))
    if not facts.exports:
        return
    names = facts.scopes[facts.exports].names
    if _WHOLE not in names or len(names) > len(_value_and_type(_WHOLE)):
        _alias(walk, _WHOLE, walk.own_module(), node, facts.exports)
    if walk.is_commonjs and DEFAULT not in names:
        _alias(walk, DEFAULT, Member(walk.own_module(), _WHOLE), node, facts.exports)


def _exports_by_name(node: Node) -> bool:
    return node.type == "export_statement" and not node.child_by_field_name("declaration")


def _value_and_type(name: str) -> tuple[str, str]:
    return name, type_key(name)


def _senses(keys: Iterable[str]) -> tuple[str, ...]:
    return tuple(key.partition("/")[2] for key in keys)


def _alias(walk: Walk, name: str, source: Expression, node: Node, into: int | None = None) -> None:
    """Makes the name, as a value and as a type, stand for a module or for one of its exports."""
    as_type = Member(source.of, type_key(source.name)) if isinstance(source, Member) else source
    for key, value in zip(_value_and_type(name), (source, as_type), strict=True):
        walk.facts.bind(key, (value,), node.start_byte, into=into, role="alias")


def _import_name(walk: Walk, node: Node, module: Expression, key: str, name: str, into: int | None = None) -> None:
    """Imports or re-exports the module's `key` under this name."""
    alias = "" if name == key != DEFAULT else name
    walk.facts.use(node, "import", module, name=plain(key), alias=alias, senses=_senses(_value_and_type(key)))
    _alias(walk, name, Member(module, key), node, into)


def _module(walk: Walk, source: Node | None) -> Expression:
    walk.exports()
    specifier = walk.facts.text(source)[1:-1] if source and source.type in ("string", "template_string") else ""
    return walk.facts.module(specifier) if specifier and "${" not in specifier else UNKNOWN


def _names(walk: Walk, specifier: Node) -> tuple[Node, str, str]:
    """For `a as b`, returns the node and the key of `a`, and the key of `b`."""
    name = specifier.child_by_field_name("name") or specifier
    alias = specifier.child_by_field_name("alias") or name
    return name, _export_key(walk.name_of(name)), _export_key(walk.name_of(alias))


def _import(walk: Walk, node: Node, _: Site) -> None:
    clause = next(iter(parts(node)), node)
    module = _module(walk, node.child_by_field_name("source") or clause.child_by_field_name("source"))
    for part in parts(clause):
        if part.type == "identifier":
            _import_name(
                walk, part, module, _WHOLE if clause.type == "import_require_clause" else DEFAULT, walk.name_of(part)
            )
        elif part.type == "namespace_import":
            for name in parts(part):
                _alias(walk, walk.name_of(name), module, part)
        elif part.type == "named_imports":
            for used, key, alias in (_names(walk, specifier) for specifier in parts(part)):
                _import_name(walk, used, module, key, alias)


def _import_alias(walk: Walk, node: Node, _: Site) -> None:
    """Visits `import Short = Long.Name`."""
    name = walk.name_of(parts(node)[0])
    for found in walk.visit(parts(node)[-1], Site("import", alias=name)):
        _alias(walk, name, found, node)


def _export(walk: Walk, node: Node, _: Site) -> None:
    facts, field = walk.facts, node.child_by_field_name
    if facts.current:  # a namespace shares all its names
        walk.visit_all(node.named_children)
        return
    walk.visit_all(node.children_by_field_name("decorator"))
    if declaration := field("declaration"):
        _export_declaration(walk, declaration, is_default=bool(of_type(node, "default")))
    elif value := field("value"):
        _export_value(walk, DEFAULT, value, next(child for child in node.children if child.type == "default"))
    elif of_type(node, "="):
        _export_whole(walk, parts(node)[-1])
    elif source := field("source"):
        _export_from(walk, node, _module(walk, source))
    else:
        walk.exports()
        for name, _key, alias in (_names(walk, it) for clause in parts(node) for it in parts(clause)):
            _export_name(walk, alias, name)


def _export_declaration(walk: Walk, node: Node, *, is_default: bool) -> None:
    facts, exports = walk.facts, walk.exports()
    names = facts.scope.names
    known = len(names)
    walk.visit(node)
    for key in list(islice(reversed(names), len(names) - known)):
        exported = DEFAULT + key.removeprefix(plain(key)) if is_default else key
        facts.bind(exported, (named(key),), node.start_byte, into=exports, role="alias")


def _export_from(walk: Walk, node: Node, module: Expression) -> None:
    exports = walk.exports()
    if of_type(node, "*"):
        walk.facts.scopes[exports].stars.append(module)
    for clause in parts(node):
        if clause.type == "namespace_export":
            _alias(walk, _export_key(walk.name_of(clause.children[-1])), module, clause, exports)
        elif clause.type == "export_clause":
            for used, key, alias in (_names(walk, specifier) for specifier in parts(clause)):
                _import_name(walk, used, module, key, alias, exports)


def _export_name(walk: Walk, exported: str, node: Node) -> None:
    facts, name = walk.facts, walk.name_of(node)
    pairs = [
        it for it in zip(_value_and_type(exported), _value_and_type(name), strict=True) if walk.declaring(it[1]) != NONE
    ]
    alias = "" if exported == name else plain(exported)
    facts.use(node, "import", alias=alias, senses=_senses(key for _, key in pairs))
    for outer, key in pairs or [(exported, name)]:
        facts.bind(outer, (named(key),), node.start_byte, into=walk.exports(), role="alias")


def _export_value(walk: Walk, exported: str, value: Node, name: Node) -> Alternatives:
    """Exports a value. `name` is the node at which the outline may list it."""
    facts, exports = walk.facts, walk.exports()
    if value.type == "identifier":
        _export_name(walk, exported, value)
        return (named(walk.name_of(value)),)
    is_alias = is_loaded(walk, value) or value.type == "member_expression"
    site = Site(alias=plain(exported) if is_alias or value.type == "object" else "", this=(walk.own_module(),))
    found = walk.visit(value, site)
    if own_name := value.child_by_field_name("name"):
        name = own_name if facts.definition(own_name) != NONE else name
    is_class = value.type == "class"
    for key in _value_and_type(exported) if is_class else (exported,):
        walk.define(name, found, key=key, into=exports, role="alias" if is_alias and len(found) == 1 else "value")
    return found


def _export_whole(walk: Walk, value: Node) -> Alternatives:
    """Exports the value of `module.exports`, and its members too."""
    walk.is_commonjs = True
    found = _export_value(walk, _WHOLE, value, value)
    if not walk.facts.current or scope_of(found) != NONE:
        walk.facts.scopes[walk.exports()].stars += [it for it in found if it != walk.own_module()]
    return found


def is_whole_export(walk: Walk, node: Node | None) -> bool:
    return node is not None and node.end_byte - node.start_byte == len(_EXPORTS) and walk.facts.text(node) == _EXPORTS


def assign_export(walk: Walk, target: Node, value: Node) -> Alternatives | None:
    """The value of an assignment to `module.exports` or `exports.x`. None for any other."""
    if is_whole_export(walk, target):
        return _export_whole(walk, value)
    owner, member = target.child_by_field_name("object"), target.child_by_field_name("property")
    is_export = is_whole_export(walk, owner) or (walk.name_of(owner) == "exports" and walk.declaring("exports") == NONE)
    if not is_export or not member or not (name := walk.name_of(member)):
        return None
    walk.is_commonjs = True
    return _export_value(walk, _export_key(name), value, member)


def is_loaded(walk: Walk, node: Node | None) -> bool:
    """Whether it is `require(...)` or `import(...)`, awaited or not."""
    call = _unwrapped(node)
    callee = call.child_by_field_name("function") if call else None
    return callee is not None and not callee.named_child_count and walk.facts.text(callee) in ("require", "import")


def is_module(walk: Walk, node: Node | None) -> bool:
    """Whether it is loaded here, or is the name of a whole module."""
    name = walk.name_of(node) if node and node.type == "identifier" else ""
    if not name or (scope := walk.declaring(name)) == NONE:
        return is_loaded(walk, node)
    values = walk.facts.scopes[scope].names[name][0].values
    return any(isinstance(it.of if isinstance(it, Member) and it.name == _WHOLE else it, Imported) for it in values)


def _unwrapped(node: Node | None) -> Node | None:
    while node and node.type in ("await_expression", "parenthesized_expression"):
        node = next(iter(parts(node)), None)
    return node


def load(walk: Walk, call: Node, alias: str = "") -> Alternatives:
    arguments = parts(call.child_by_field_name("arguments"))
    walk.visit_all(arguments)
    module = _module(walk, arguments[0] if arguments else None)
    if call.children[0].type == "import":
        if call.parent and call.parent.type == "arrow_function":  # as in `lazy(() => import("./page"))`
            walk.facts.use(call, "import", module, name=DEFAULT)
        return (module,)
    walk.facts.use(call, "import", module, name=DEFAULT, alias=alias, senses=_senses([_WHOLE]))
    return (Member(module, _WHOLE),)


def bind_loaded(walk: Walk, pattern: Node, value: Node, into: int) -> bool:
    """Binds `x = require(...)`, `x = require(...).y` or `{ x, y: z } = require(...)` as an import, if it is one."""
    if not is_loaded(walk, value.child_by_field_name("object") or value):
        return False
    if name := walk.name_of(pattern):
        for found in walk.visit(value, Site("import", alias=name)):
            walk.facts.bind(name, (found,), pattern.start_byte, into=into, role="alias")
        return True
    pairs = [(it.child_by_field_name("key") or it, it.child_by_field_name("value") or it) for it in parts(pattern)]
    if pattern.type != "object_pattern" or not all(walk.name_of(it) for pair in pairs for it in pair):
        return False
    for module in walk.visit(value):
        for key, local in pairs:
            _import_name(walk, key, module, _export_key(walk.name_of(key)), walk.name_of(local), into)
    return True


VISITORS: dict[str, Visitor] = {
    "export_statement": _export,
    "import_alias": _import_alias,
    "import_statement": _import,
    "program": _program,
}
