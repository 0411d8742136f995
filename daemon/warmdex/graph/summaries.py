"""What is asked about so many files at once that it is kept with their links."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from warmdex.graph.links import Link
from warmdex.graph.project import Project, TooDeepError
from warmdex.graph.resolver import Resolver
from warmdex.languages.registry import is_resolved
from warmdex.model.expressions import last_name, names_in
from warmdex.model.facts import NONE, Scope
from warmdex.model.values import Body, Node


class Heading(NamedTuple):
    """What stands at the head of a definition, over all its overloads."""

    decorators: tuple[str, ...] = ()  # the names in them
    in_bases: tuple[str, ...] = ()  # likewise
    bases: tuple[str, ...] = ()  # the last name of each; empty for one that is computed
    ancestors: tuple[Node, ...] = ()  # in the order in which members are looked up
    lineage: tuple[Body, ...] = ()  # its own scopes, and those of all its ancestors, even nameless ones


_PLAIN = Heading()


def imported_files(resolver: Resolver, path: str, links: Iterable[Link]) -> list[str]:
    """The files that this one's imports name, and those that define what it imports through them."""
    found = _imported_modules(resolver, path) + [it for link in links if link.kind == "import" for it in link.targets]
    return sorted({node.path for node in found} - {path})


def used(resolver: Resolver, path: str, links: Iterable[Link]) -> Mapping[Node, int] | None:
    """How often it uses each definition and module; None if its language's names are not resolved."""
    if not is_resolved(resolver.project.facts(path).language):
        return None
    targets = [node for link in links if link.kind != "declaration" for node in link.targets]
    return Counter(targets + _imported_modules(resolver, path))


def heading(resolver: Resolver, node: Node) -> Heading:
    project = resolver.project
    bodies = project.bodies(node)
    scopes = [project.scope(*body) for body in bodies]
    if not any(map(_has_heading, scopes)):
        return _PLAIN
    types = [body for body, scope in zip(bodies, scopes, strict=True) if scope.kind in ("type", "extension")]
    return Heading(
        tuple(name for scope in scopes for decorator in scope.decorators for name in names_in(decorator)),
        tuple(name for scope in scopes for base in scope.bases for name in names_in(base)),
        tuple(last_name(base) for scope in scopes for base in scope.bases),
        tuple(it for body in types for base in resolver.lineage(body)[1:] if (it := node_of(project, base))),
        tuple(base for body in types for base in resolver.lineage(body)),
    )


def headings(resolver: Resolver, path: str) -> dict[str, Heading | None]:
    """Those of a file that are not empty, by name. None stands for one that a question must find to be a gap."""
    found: dict[str, Heading | None] = {}
    project = resolver.project
    with_bodies = [it for it in project.facts(path).definitions if it.body != NONE]
    for name in {it.name: None for it in with_bodies if _has_heading(project.scope(path, it.body))}:
        try:
            found[name] = heading(resolver, Node(path, name))
        except TooDeepError:
            found[name] = None
    return {name: it for name, it in found.items() if it != _PLAIN}


def node_of(project: Project, body: Body) -> Node | None:
    definition = project.scope(*body).definition
    return None if definition == NONE else Node(body.path, project.facts(body.path).definitions[definition].name)


def _has_heading(scope: Scope) -> bool:
    return scope.kind in ("type", "extension") or bool(scope.decorators or scope.bases)


def _imported_modules(resolver: Resolver, path: str) -> list[Node]:
    specifiers = resolver.project.facts(path).imports
    return [node for specifier in specifiers for node in resolver.imported(path, specifier).nodes]
