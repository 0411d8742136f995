"""The extractor for any grammar: each identifier is a use of something unknown. Comments and strings hold none."""

import re

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.nodes import ASSIGNMENTS, assigned_by
from warmdex.languages.registry import LANGUAGES
from warmdex.model.expressions import UNKNOWN
from warmdex.model.facts import UseKind

_NAME_TYPES = frozenset({"alias", "atom", "constant", "name", "simple_symbol", "variable_name", "word"})
_IMPORT_TYPE = re.compile(r"import|^use_declaration|^using_d|^namespace_use")
_BASES_TYPE = re.compile(r"heritage|superclass|super_interfaces|base_(list|cl)|extends_|inheritance_|delegation_spec")
_OPENS_ARGUMENTS = re.compile(rb"!?\(")
_NAME = re.compile(r"[\w$#][\w$-]*[?!]?")


def extract(root: Node, facts: Builder) -> None:
    unparsed_nodes = LANGUAGES[facts.language].unparsed_nodes
    pending: list[tuple[Node, UseKind]] = [(root, "other")]
    while pending:
        node, context = pending.pop()
        node_type = node.type
        if "comment" in node_type:
            continue
        if node_type in unparsed_nodes:
            facts.use_words(node)
        if node_type in ASSIGNMENTS:
            facts.write(*assigned_by(node))
        if children := node.named_children:
            inner = (
                "import" if _IMPORT_TYPE.search(node_type) else "subclass" if _BASES_TYPE.search(node_type) else context
            )
            pending += [(child, inner) for child in reversed(children)]
        elif ("identifier" in node_type or node_type in _NAME_TYPES) and not facts.is_definition(node):
            text, kind = facts.text(node), _kind(node, context, facts.source)
            for name in _NAME.finditer(text):  # Elixir's `Shop.Cart` is one token
                facts.use(node, kind, UNKNOWN, name=name[0], offset=len(text[: name.start()].encode()))


def extract_skipped(root: Node, facts: Builder) -> None:
    """Records the words that the parser skipped to recover from syntax errors, which no extractor sees."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error:
            facts.use_words(node)
        if node.has_error:
            pending += node.named_children


def _kind(node: Node, context: UseKind, source: bytes) -> UseKind:
    if context != "other":
        return context
    if _OPENS_ARGUMENTS.match(source, node.end_byte):
        return "call"
    return "type" if node.type == "type_identifier" else "other"
