"""Finds the uses of a definition, and sorts them into sure and uncertain."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

from warmdex.graph.context import Context
from warmdex.graph.hierarchy import Hierarchy
from warmdex.graph.imports import Imports
from warmdex.graph.link_index import LinkIndex
from warmdex.graph.links import Link
from warmdex.languages.registry import family_of, language_of
from warmdex.model.facts import DEFAULT, UseKind
from warmdex.model.values import Node


class Reference(NamedTuple):
    path: str
    line: int
    kind: UseKind | Literal["mention"]
    user: Node  # the innermost definition around it, or else the file
    is_sure: bool


class _Uses(NamedTuple):
    """A definition's uses. They are cached as links, since all definitions of a name share those."""

    sure: list[Link]
    uncertain: list[Link]

    @classmethod
    def of(cls, sure: Iterable[Link], uncertain: Iterable[Link]) -> Self:
        """Sorts them, and keeps one for each line and user."""
        uses, places = cls([], []), set()
        for links, kept in zip((sure, uncertain), uses, strict=True):
            for link in sorted(links, key=lambda it: (it.user.path, it.line, it.kind == "other", it.kind, it.user)):
                if (link.user, link.line) not in places:
                    places.add((link.user, link.line))
                    kept.append(link)
        return uses

    def references(self) -> list[Reference]:
        return [
            Reference(it.user.path, it.line, it.kind, it.user, links is self.sure) for links in self for it in links
        ]


class References:
    def __init__(self, context: Context, links: LinkIndex, hierarchy: Hierarchy, imports: Imports) -> None:
        self._context = context
        self._project = context.project
        self._links = links
        self._hierarchy = hierarchy
        self._imports = imports

    def to(self, node: Node) -> list[Reference]:
        """The sure uses first, then by path and line; one for each line and user.

        Overrides count. So does, as uncertain, a call through an ancestor that may reach this member.
        """
        if node.path not in self._context.cache.documents:
            return []
        return self._context.answer(("uses", node), lambda: self._uses(node), _Uses([], []), node.path).references()

    def to_undefined(self, name: str, path: str) -> list[Reference]:
        """What may have used a definition of this plain name that `path` had. None is sure, as no target is left."""

        def find() -> list[Link]:
            family = family_of(language_of(path))
            links = (link for link in self._links.of_name(name).unresolved if link.kind != "override")
            return [link for link in links if not family or self._family(link.user.path) == family]

        return _Uses.of([], self._context.guarded(path, find, [])).references()

    def is_local(self, node: Node) -> bool:
        """Whether a function defines it, so that nothing outside can name it."""
        around = [self._project.scope(*body).kind for body in self._project.bodies(node.owner)]
        if not around or "type" in around or self._context.resolver.modules(node.path).locals_escape:
            return False
        return not self._hierarchy.bases(node)

    def _uses(self, node: Node) -> _Uses:
        sure = self._links.sure(node) + self._constructions(node)
        if self.is_local(node):
            return _Uses.of(sure, [])
        uncertain = self._uncertain(node)
        # Every module may have a default export, so an unresolved default import is no sign of this one.
        aliased = [link for link in sure if link.alias != DEFAULT]
        return _Uses.of(sure, uncertain + self._uncertain_under_aliases([*aliased, *uncertain]))

    def _constructions(self, node: Node) -> list[Link]:
        """If the node is a constructor, the calls of its type and of derived types that run it."""
        owner, constructor = node.owner, self._context.resolver.modules(node.path).constructor
        if not owner.name or not constructor or node.plain_name not in (constructor, owner.plain_name):
            return []
        types = (owner, *self._hierarchy.descendants(owner))
        return [link for type_ in types for link in self._links.sure(type_) if node in link.targets]

    def _uncertain(self, node: Node) -> list[Link]:
        """The uses of its name that could not be resolved, or that may reach it through a base type."""
        is_member, family = bool(self._project.bodies(node.owner)), self._family(node.path)
        others = [
            link
            for link in self._links.of_name(node.plain_name).ambiguous
            if node not in link.targets and not (is_member and link.is_bare) and self._family(link.user.path) == family
        ]
        has_resolved = any(not link.doubt for link in others)
        reaching = self._hierarchy.types_reaching(node) if node.owner.name and has_resolved else set()
        return [link for link in others if link.doubt or not reaching.isdisjoint(link.through)]

    def _uncertain_under_aliases(self, links: list[Link]) -> list[Link]:
        """The uncertain uses of the names that these links introduce, in the files that may know those names."""
        found: list[Link] = []
        pending = list(dict.fromkeys((link.user.path, link.alias) for link in links if link.alias))
        for path, alias in pending:
            uncertain = [link for link in self._links.of_name(alias).ambiguous if link.doubt]
            importers = {link.user.path for link in uncertain if link.kind == "import"}
            knowing = {path, *(it for it in importers if path in self._imports.of(it))}
            kept = [link for link in uncertain if link.user.path in knowing]
            found += kept
            pending += sorted({(link.user.path, link.alias) for link in kept if link.alias}.difference(pending))
        return found

    def _family(self, path: str) -> str:
        return family_of(language_of(path) or self._project.facts(path).language)
