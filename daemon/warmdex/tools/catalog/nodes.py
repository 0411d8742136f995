"""Resolves a symbol's name to a graph node, for `find_references` and `impact`."""

import re
from collections.abc import Callable

from warmdex.errors import WarmdexError
from warmdex.graph.graph import Graph
from warmdex.index.snapshot import Snapshot
from warmdex.languages.registry import traits_of
from warmdex.model.outline import Definition
from warmdex.model.values import Node
from warmdex.parsing.content import TYPE_KINDS
from warmdex.search import symbols
from warmdex.search.query import name_parts
from warmdex.search.symbols import Symbol
from warmdex.tools import reply
from warmdex.tools.call import Call
from warmdex.tools.catalog.find_symbol import Lookup, clean_name, not_found
from warmdex.tools.graphs import WorkTreePaths, query_graph
from warmdex.tools.nearest_paths import did_you_mean
from warmdex.tools.reply import Reply, quoted

_MAX_PLACES = 10
_PATH_AND_NAME = re.compile(r"([^:]+):([^:].*)")
_NAME_AND_LINE = re.compile(r"(.*[^:]):(\d{1,9})")


def look_up(call: Call, paths: WorkTreePaths, name: str, file_path: str) -> Lookup:
    """Return one symbol for each node that the name may mean. It may be given as `path:name`, and end in `:LINE`."""
    name, line = _split_line(name)
    file_path, name = _split(name, file_path)
    name, file = clean_name(name), paths.named(file_path) if file_path else ""

    def ask(snapshot: Snapshot) -> Lookup:
        allowed = snapshot.by_row(snapshot.documents_of([file])) if file else snapshot.mask

        def visible(accept: Callable[[Definition], bool]) -> list[Symbol]:
            found = symbols.find(call.workspace, snapshot, name, allowed, accept)
            return [it for it in found if paths.is_visible(it.path)]

        # A line may pick a minor definition, which any namesake would otherwise hide.
        found = (line and visible(lambda it: it.start_line <= line <= it.end_line)) or visible(lambda _: True)
        if not found:
            components = symbols.components(call.workspace, snapshot, name)
            found = [it for it in components if file in ("", it.path) and paths.is_visible(it.path)]
        if line and found:
            return _one_for_each_node(_at_line(paths, name, found, line))
        # Within its file, a full name is the only way to tell a function from a method of the same name.
        exact = [it for it in found if it.definition.qualified_name == name and (file or "." in name)]
        near = [] if found else symbols.suggest(snapshot, name, allowed & call.rows(snapshot, ""))
        return _one_for_each_node(exact or found, reply.suggesting(near))

    may_be_declared = traits_of(file).has_prototypes
    found = (_declared_in(call, paths, name, file, line) if may_be_declared and line else None) or call.query(ask)
    if may_be_declared and not line and not found.page:
        found = _declared_in(call, paths, name, file, line) or found
    if len(found.page) > 1 and _are_variants(call, paths, found.page):
        return _one_for_each_node(found.page[:1])
    if len(found.page) == 1 and found.page[0].definition.is_implicit:
        inherited = _first_declared(call, paths, found.page[0])
    else:
        inherited = [] if found.page else _inherited(call, paths, name, file)
    if not inherited:
        return found
    call.notes.append(f"Note: {quoted(name)} is inherited. The answer is for all uses of the base's definition.")
    return _one_for_each_node(inherited)


def undefined(call: Call, paths: WorkTreePaths, name: str, file_path: str, lookup: Lookup) -> Reply:
    """Return the reply for a name that `look_up` did not find."""
    where = f" in {quoted(file_path)}" if file_path else ""
    verdict = f"Symbol {quoted(name)} not found{where}."
    file_path, name = _split(_split_line(name)[0], file_path)
    if file_path and (near := did_you_mean(call, file_path)):
        verdict += f" {near.rstrip()}"
    return not_found(call, name, verdict, "", lookup, paths.shown)


def node_of(symbol: Symbol) -> Node:
    return Node(symbol.path, "" if symbol.is_file else symbol.definition.qualified_name)


def overloads_of(symbol: Symbol, name: str) -> tuple[int, ...]:
    """Return the symbol's index in its outline if the name chose it by a line, and else nothing."""
    if not _split_line(name)[1]:
        return ()
    return tuple(index for index, it in enumerate(symbol.document.outline()) if it == symbol.definition)


def place_of(paths: WorkTreePaths, symbol: Symbol) -> str:
    definition = symbol.definition
    place = reply.location(paths.shown(symbol.path), definition.start_line, definition.end_line, definition)
    return reply.marked(place, symbol.document)


def ambiguous(paths: WorkTreePaths, name: str, found: Lookup, page: slice, other_way: str) -> Reply:
    head = f"{quoted(name)} is ambiguous. Call again with one of these dotted names, with NAME:LINE, or {other_way}:"
    return Reply([head], [place_of(paths, it) for it in found.page[page]], found.total, page.start, "definitions")


def _split_line(name: str) -> tuple[str, int]:
    found = _NAME_AND_LINE.fullmatch(name.strip())
    return (found[1], int(found[2])) if found else (name, 0)


def _at_line(paths: WorkTreePaths, name: str, found: list[Symbol], line: int) -> list[Symbol]:
    """Return the definitions that start on a line, or else those around it, the innermost of each file."""
    starting = [it for it in found if it.definition.start_line <= line <= it.definition.name_line]
    around = {it.path: it for it in sorted(found, key=_start) if _start(it) <= line <= it.definition.end_line}
    if not starting and not around:
        places = "; ".join(place_of(paths, it) for it in found[:_MAX_PLACES])
        raise WarmdexError(f"No definition of {quoted(name)} is at line {line}. Take the line from one of: {places}")
    return starting or list(around.values())


def _start(symbol: Symbol) -> int:
    return symbol.definition.start_line


def _split(name: str, file_path: str) -> tuple[str, str]:
    """Return the file and the name, splitting `path:name` if no `file_path` was given."""
    placed = None if file_path else _PATH_AND_NAME.fullmatch(name.strip())
    return (placed[1], placed[2]) if placed else (file_path, name)


def _one_for_each_node(found: list[Symbol], hint: str = "") -> Lookup:
    nodes: dict[Node, Symbol] = {}
    for symbol in found:
        nodes.setdefault(node_of(symbol), symbol)
    return Lookup(list(nodes.values()), len(nodes), hint)


def _are_variants(call: Call, paths: WorkTreePaths, found: list[Symbol]) -> bool:
    """Return whether one declaration stands for all of these, so that they are one thing to their users."""
    if not all(traits_of(it.path).has_prototypes for it in found):
        return False
    first, *others = map(node_of, found)
    return set(others) <= set(query_graph(call, lambda graph: graph.variants(first), paths=paths)[0])


def _declared_in(call: Call, paths: WorkTreePaths, name: str, file: str, line: int) -> Lookup | None:
    """Return the definitions that a file only declares, as a header does."""
    named = call.query(lambda snapshot: symbols.find(call.workspace, snapshot, name, snapshot.mask, lambda _: True))
    if not named or not paths.is_visible(file):
        return None

    def ask(graph: Graph) -> list[Symbol]:
        links = graph.links(file, named[0].definition.name, ("declaration",))
        meant = [target for link in links if line in (0, link.line) for target in link.overloads]
        declared = {(it.node.path, graph.documents[it.node.path].outline()[it.definition]) for it in meant}
        return [it for it in named if (it.path, it.definition) in declared and paths.is_visible(it.path)]

    found = query_graph(call, ask, paths=paths)[0]
    return _one_for_each_node(found) if found else None


def _inherited(call: Call, paths: WorkTreePaths, name: str, file: str) -> list[Symbol]:
    """Resolve a name such as `Child.save` that only a base class defines. `file` may be either class's."""
    if len(parts := name_parts(name)) < 2:
        return []
    owners = call.query(
        lambda snapshot: symbols.find(
            call.workspace, snapshot, ".".join(parts[:-1]), snapshot.mask, lambda it: it.kind in TYPE_KINDS
        )
    )

    def ask(graph: Graph) -> list[Symbol]:
        return [
            symbol
            for owner in owners
            if paths.is_visible(owner.path)
            for symbol in _of_ancestors(graph, paths, node_of(owner), parts[-1])
            if file in ("", owner.path, symbol.path)
        ]

    return query_graph(call, ask, paths=paths)[0] if owners else []


def _first_declared(call: Call, paths: WorkTreePaths, member: Symbol) -> list[Symbol]:
    """Return the base's definition of a member that a method only assigns to, if a base has it too."""
    node = node_of(member)
    return query_graph(call, lambda it: _of_ancestors(it, paths, node.owner, node.plain_name), paths=paths)[0]


def _of_ancestors(graph: Graph, paths: WorkTreePaths, owner: Node, name: str) -> list[Symbol]:
    """Return the nearest ancestor's definitions of a member. One that only assigns to it yields to its own bases."""
    found: list[Symbol] = []
    seen = set()
    while owner not in seen:
        seen.add(owner)
        further = [
            Symbol(node.path, graph.documents[node.path], definition)
            for node in graph.inherited(owner, name)
            if paths.is_visible(node.path)
            for definition in graph.documents[node.path].outline(with_implicit=True)
            if definition.qualified_name == node.name
        ]
        found = further or found
        if further and further[0].definition.is_implicit:
            owner = node_of(further[0]).owner
    return found
