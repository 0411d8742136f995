"""Finds Ruby's constants by their full names, such as `Shop::Cart`. The top level's name is empty."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from warmdex.languages.module_system import Project
from warmdex.languages.ruby.vocabulary import ANYWHERE, DECLARED, FOUNDS, PREPENDED, Lookup
from warmdex.model.expressions import Expression, Imported, head_of, last_name
from warmdex.model.facts import NONE, sensed
from warmdex.model.values import Body

_SOURCE_FOLDER = re.compile(r"(?<![^/])(app|lib)/")


class Declaration(NamedTuple):
    written: Lookup
    holder: Body  # the scope that binds it
    opening: Body | None  # the body of a class or a module


class Constants:
    def __init__(self, project: Project) -> None:
        self._project = project

    def find(self, lookup: Lookup) -> str:
        """The full name of what a path means, or "" if the workspace does not declare it."""
        head, *rest = lookup.path.removeprefix("::").split("::")
        for namespace in self._searched(lookup):
            # A loader such as Zeitwerk makes up the modules that only stand in a path, so the head may be undeclared.
            if self.declared(whole := _joined(namespace, head, *rest)):
                return whole
            if self.declared(start := _joined(namespace, head)):
                return self._inside(start, rest) if lookup.form == ANYWHERE else ""
        return ""

    def declared(self, full_name: str) -> Sequence[Declaration]:
        return self._by_full_name(full_name.rpartition("::")[2]).get(full_name, ())

    def named(self, name: str) -> list[Declaration]:
        """The declarations of a plain name, in any namespace."""

        def find() -> list[Declaration]:
            return [it for path in self._project.defining(name) for it in self.in_file(path, name)]

        return self._project.remember(("ruby constants", name), find)

    def in_file(self, path: str, name: str) -> list[Declaration]:
        return [
            Declaration(
                Lookup.read(last_name(binding.values[0])),
                Body(path, binding.scope),
                None if binding.body == NONE else Body(path, binding.body),
            )
            for binding in self._project.scope(path, 0).names.get(sensed(name, DECLARED), ())
        ]

    def parts(self, body: Body, name: str) -> Sequence[Body]:
        """Each opening of the class that this one opens, and those of the modules that it prepends."""

        def by_opening() -> dict[Body, list[Body]]:
            found: dict[Body, list[Body]] = {}
            for full_name in self._by_full_name(name):
                for declarations in self.by_home(full_name).values():
                    openings = [it.opening for it in declarations if it.opening]
                    prepended = [it for opening in openings for it in self._prepended(opening) if it != full_name]
                    parts = openings + [part for it in prepended for part in self._openings(it)]
                    found |= dict.fromkeys(openings, parts)
            return found

        return self._project.remember(("ruby openings", name), by_opening).get(body, (body,))

    def by_home(self, full_name: str) -> Mapping[str, Sequence[Declaration]]:
        """Tells apart the constants of one name that several applications, gems or scripts each have."""

        def group() -> Mapping[str, Sequence[Declaration]]:
            declarations = self.declared(full_name)
            homes = {_home(it.holder.path) for it in declarations if it.written.form == FOUNDS}
            if len(homes) < 2:
                return {"": declarations}
            found: dict[str, list[Declaration]] = {home: [] for home in homes}
            for declaration in declarations:
                if (home := nearest(homes, declaration.holder.path)) is not None:
                    found[home].append(declaration)
            return found

        return self._project.remember(("ruby homes", full_name), group)

    def _searched(self, lookup: Lookup) -> Iterator[str]:
        """The namespaces in which the head of a path is looked up, in order."""
        if lookup.nesting and not lookup.path.startswith("::"):
            around = self._full_names(lookup.nesting)
            yield from reversed(around)
            if lookup.form == ANYWHERE:
                yield from self._ancestors(around[-1])
        yield ""

    def _inside(self, namespace: str, names: Iterable[str]) -> str:
        for name in names:
            candidates = (_joined(it, name) for it in (namespace, *self._ancestors(namespace)))
            if not (namespace := next(filter(self.declared, candidates), "")):
                break
        return namespace

    def _ancestors(self, full_name: str) -> list[str]:
        def find() -> list[str]:
            found, pending = [], [full_name]
            while pending:
                if (child := pending.pop()) not in found:
                    found.append(child)
                    for opening in self._openings(child):
                        bases = self._found(opening.path, self._project.scope(*opening).bases)
                        pending += reversed(self._prepended(opening) + bases)
            return found[1:]

        return self._project.remember(("ruby ancestors", full_name), find)

    def _prepended(self, opening: Body) -> list[str]:
        bindings = self._project.scope(*opening).names.get(PREPENDED, ())
        return self._found(opening.path, (value for binding in bindings for value in binding.values))

    def _found(self, path: str, constants: Iterable[Expression]) -> list[str]:
        imports = self._project.facts(path).imports
        lookups = (Lookup.read(imports[it.index]) for it in map(head_of, constants) if isinstance(it, Imported))
        return [full_name for full_name in map(self.find, lookups) if full_name]

    def _openings(self, full_name: str) -> list[Body]:
        return [it.opening for it in self.declared(full_name) if it.opening]

    def _by_full_name(self, name: str) -> Mapping[str, list[Declaration]]:
        def group() -> dict[str, list[Declaration]]:
            found = defaultdict(list)
            for declaration in self.named(name):
                found[self._full_names((*declaration.written.nesting, declaration.written.path))[-1]].append(
                    declaration
                )
            return found

        return self._project.remember(("ruby full names", name), group)

    def _full_names(self, nesting: Sequence[str]) -> list[str]:
        """The full name of each class of a nesting. In `class Shop::Cart`, `Shop` may lie further out."""
        found: list[str] = []
        for path in nesting:
            head, separator, _ = path.partition("::")
            outer = found[-1] if found and head else ""
            if outer and separator:
                written = {_joined(*it.written.nesting, it.written.path) for it in self.named(head)}
                outer = next((it for it in (*reversed(found), "") if _joined(it, head) in written), outer)
            found.append(_joined(outer, path))
        return found


def nearest(homes: Collection[str], path: str) -> str | None:
    """The innermost home around a file, or else the only one that is a folder. None if that leaves a doubt."""
    if around := [it for it in homes if path.startswith(it)]:
        return max(around, key=len)
    folders = [it for it in homes if it.endswith("/")]
    return folders[0] if len(folders) == 1 else None


def _home(path: str) -> str:
    """The folder of a file's gem or application, with its final slash. A test or a script is a home of its own."""
    found = _SOURCE_FOLDER.search(path)
    return path[: found.start()] if found else path


def _joined(*paths: str) -> str:
    return "::".join(path.removeprefix("::") for path in paths if path)
