"""The extractor for any grammar: each identifier is a use of something unknown. Comments and strings hold none."""

import re

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.model.facts import NONE, UNKNOWN, UseKind

_NAME_TYPES = frozenset({"alias", "constant", "name", "variable_name", "word"})
_IMPORT_TYPE = re.compile(r"import|^use_declaration|^using_d|^namespace_use")
_BASES_TYPE = re.compile(r"heritage|superclass|super_interfaces|base_(list|cl)|extends_|inheritance_|delegation_spec")
_OPENS_ARGUMENTS = re.compile(rb"!?\(")
_NAME = re.compile(r"[\w$#][\w$-]*[?!]?")


def extract(root: Node, facts: Builder) -> None:
    defined: set[int] = set()
    pending: list[tuple[Node, UseKind]] = [(root, "other")]
    while pending:
        node, context = pending.pop()
        form = node.type
        if "comment" in form:
            continue
        if children := node.named_children:
            inner = "import" if _IMPORT_TYPE.search(form) else "subclass" if _BASES_TYPE.search(form) else context
            pending += [(child, inner) for child in reversed(children)]
        elif "identifier" in form or form in _NAME_TYPES:
            if (definition := facts.definition(node)) != NONE and definition not in defined:
                defined.add(definition)
            else:
                for name in _NAME.findall(facts.text(node)):  # Elixir's `Shop.Cart` is one token
                    facts.use(node, _kind(node, context, facts.source), UNKNOWN, name=name)


def _kind(node: Node, context: UseKind, source: bytes) -> UseKind:
    if context != "other":
        return context
    if _OPENS_ARGUMENTS.match(source, node.end_byte):
        return "call"
    return "type" if node.type == "type_identifier" else "other"
