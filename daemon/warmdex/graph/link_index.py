"""Finds links across the workspace: by file and name, by name, or by the definition that they mean."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from warmdex.graph.context import Context
from warmdex.graph.links import Kinds, Link, Linker
from warmdex.index.arrays import Array
from warmdex.languages.registry import traits_of
from warmdex.model.facts import DEFAULT
from warmdex.model.values import MISSING, Node


class NameLinks(NamedTuple):
    """All the links of one name."""

    by_target: Mapping[Node, list[Link]]
    ambiguous: list[Link]  # those that may mean more than their targets
    unresolved: list[Link]  # those with no target


class LinkIndex:
    """Reads the links that are ready, and resolves the others.

    `only` limits a search to some kinds of use, so that the others need not be resolved.
    """

    def __init__(self, context: Context, linker: Linker) -> None:
        self._context = context
        self._linker = linker

    def in_file(self, path: str, name: str, only: Kinds = ()) -> list[Link]:
        """One file's uses of one name."""
        context = self._context

        def resolve() -> list[Link]:
            if context.linked.has(path):
                found = context.linked.in_file(path, name, only)
            else:
                found = self._linker.links(path, name, only) if context.project.facts(path).uses.get(name) else []
            context.cache.link_count += 1 + len(found)
            return found

        return context.about_file(context.cache.links, path, (name, only), resolve, [])

    def of_file(self, path: str) -> list[Link]:
        """All the uses in one file, in order."""
        context = self._context

        def resolve() -> list[Link]:
            if context.linked.has(path):
                found = context.linked.of_file(path)
            else:
                found = [it for name in context.project.facts(path).uses for it in self._linker.links(path, name)]
            context.cache.link_count += 1 + len(found)
            return sorted(found, key=lambda it: (it.span, it.kind, it.targets, it.doubt))

        return context.about_file(context.cache.links, path, "all", resolve, [])

    def of_name(self, name: str, only: Kinds = ()) -> NameLinks:
        context = self._context

        def gather() -> NameLinks:
            by_target, ambiguous, unresolved = defaultdict(list), [], []
            for link in self._named(name, only):
                for target in link.targets:
                    by_target[target].append(link)
                if link.doubt or link.through:
                    ambiguous.append(link)
                if not link.targets:
                    unresolved.append(link)
            return NameLinks(by_target, ambiguous, unresolved)

        return context.answer(("named", name, only), gather, NameLinks({}, [], []))

    def sure(self, node: Node, only: Kinds = ()) -> list[Link]:
        """The links that surely mean a definition, under its own name and all its aliases."""
        found: list[Link] = []
        names = [node.plain_name, *self.other_names(node)]
        if node in self._default_exports(node.path):
            names.append(DEFAULT)
        for name in names:
            links = self.of_name(name, only).by_target.get(node, [])
            found += links
            names += sorted({link.alias for link in links if link.alias}.difference(names))
        return found

    def other_names(self, node: Node) -> Mapping[str, Collection[str]]:
        """See `ModuleSystem.other_names`."""
        context = self._context
        return context.guarded(node.path, lambda: context.modules(node.path).other_names(node), {})

    def _default_exports(self, path: str) -> tuple[Node, ...]:
        context = self._context
        if not _may_have_default_exports(path):
            return ()
        return context.guarded(path, lambda: context.resolver.default_export(path), MISSING).nodes

    def _named(self, name: str, only: Kinds) -> list[Link]:
        """All the links of a name, by path."""
        context, positions = self._context, self._may_use(name)
        found = context.linked.of_name(name, only, positions)
        context.cache.link_count += 1 + len(found)
        for path in context.visit(context.linked.lacking(positions), context.cache.links, (name, only)):
            found += self.in_file(path, name, only)
        return sorted(found, key=attrgetter("user.path"))

    def _may_use(self, name: str) -> Array:
        """The files to look in. No word in the text shows the use of a default export, so any file may hold one."""
        cache = self._context.cache
        if name != DEFAULT:
            return cache.positions_mentioning(name)
        may_use = list(map(_may_have_default_exports, cache.sources))
        return np.asarray(np.flatnonzero(cache.is_source)[np.array(may_use, bool)])


def _may_have_default_exports(path: str) -> bool:
    traits = traits_of(path)
    return traits.has_default_exports or not traits.name
