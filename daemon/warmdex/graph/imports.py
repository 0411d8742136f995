"""Dependencies between whole files: what each imports, and which definitions it uses."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from warmdex.graph.context import Context
from warmdex.graph.links import Linker
from warmdex.languages.registry import is_resolved, language_of
from warmdex.model.values import Node

_IMPORTS, _USED = ("imports",), ("used",)  # keys in the cache
_NOTHING_USED: Mapping[Node, int] | None = {}


class Imports:
    def __init__(self, context: Context, linker: Linker) -> None:
        self._context = context
        self._linker = linker

    def of(self, path: str) -> list[str]:
        """The files that this one's imports name, and those that define what it imports through them."""
        context = self._context
        return context.about_file(context.cache.by_file, path, _IMPORTS, partial(self._imported_files, path), [])

    def importers(self, path: str) -> list[str]:
        context = self._context

        def invert() -> dict[str, list[str]]:
            # A script's language is not known from its name.
            files = [it for it in context.cache.sources if is_resolved(language_of(it)) or not language_of(it)]
            found = defaultdict(list)
            for importer in context.visit(files, context.cache.by_file, _IMPORTS):
                for imported in self.of(importer):
                    found[imported].append(importer)
            return found

        importers: dict[str, list[str]] = context.answer("importers", invert, {})
        return importers.get(path, [])

    def used_by_each(self, paths: Sequence[str]) -> Iterator[tuple[str, Mapping[Node, int] | None]]:
        """What each file uses, and about how often; None where its language's names are not resolved.

        The first call resolves every file. After an edit, only those that depend on it are resolved again.
        """
        context, table = self._context, self._context.cache.by_file
        for path in context.visit(paths, table, _USED):
            yield path, context.about_file(table, path, _USED, partial(self._used, path), _NOTHING_USED)

    def _imported_files(self, path: str) -> list[str]:
        found = self._imported_modules(path)
        for name in self._context.project.facts(path).imported_names:
            found += [node for link in self._linker.links(path, name, ("import",)) for node in link.targets]
        return sorted({node.path for node in found} - {path})

    def _used(self, path: str) -> Mapping[Node, int] | None:
        facts = self._context.project.facts(path)
        if not is_resolved(facts.language):
            return None
        used = Counter(node for name in facts.uses for node in self._linker.targets(path, name))
        used.update(self._imported_modules(path))
        return used

    def _imported_modules(self, path: str) -> list[Node]:
        specifiers = self._context.project.facts(path).imports
        return [node for specifier in specifiers for node in self._context.resolver.imported(path, specifier).nodes]
