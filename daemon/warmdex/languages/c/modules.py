"""Which declarations of a name a file sees: its own, its headers', and the definitions that those announce.

A namespace is a `Module` without files. Its places are its name, and the file from which it is seen. The search starts
from the few files that define the name, so that it does not take longer with more headers.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple, get_args

from warmdex.languages.c.includes import Includes, is_header
from warmdex.languages.c.vocabulary import NAMESPACE, OPENS, TYPE, USING, Linkage, holder_of
from warmdex.languages.module_system import ModuleSystem, Project
from warmdex.languages.registry import family_of, language_of
from warmdex.model.facts import CONSTRUCTOR, plain, sensed
from warmdex.model.values import Body, Module, Opaque

_SIGNED = ("int", "long", "long long", "short", "signed char", "char")
_UNSIGNED = ("unsigned int", "unsigned long", "unsigned long long", "unsigned short", "unsigned char")
_CONVERSIONS = {
    **dict.fromkeys((*_SIGNED, "bool"), (*_SIGNED, *_UNSIGNED, "double", "float", "bool")),
    **dict.fromkeys(_UNSIGNED, (*_UNSIGNED, *_SIGNED, "double", "float", "bool")),
    **dict.fromkeys(("unsigned char", "unsigned short"), (*_SIGNED, *_UNSIGNED, "double", "float", "bool")),
    **dict.fromkeys(("float", "double"), ("double", "float", *_SIGNED, *_UNSIGNED, "bool")),
}


class _Holder(NamedTuple):
    body: Body
    linkage: Linkage


class _Definitions(NamedTuple):
    """Where the workspace defines one name."""

    by_file: dict[str, list[_Holder]]
    in_headers: list[_Holder]
    linked: list[_Holder]


class _Namespaces(NamedTuple):
    """What a file and its headers say about namespaces."""

    opened: set[str]
    used: dict[str, list[str]]  # for a namespace, those whose names it has too
    importers: dict[str, list[str]]  # for a name, the files that have a `using` of it


class Modules(ModuleSystem):
    builtins = frozenset({sensed("std", TYPE)})
    constructor = CONSTRUCTOR
    members_in_scope = True
    has_macros = True

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._includes = Includes(project)

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        if specifier.startswith(('"', "<")):
            files = self._includes.find(importer, specifier)
            return Module("c", files) if files else Opaque.UNKNOWN
        return Module("c", (), (specifier.rpartition(" ")[2], importer))

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        if name == sensed(plain(name), NAMESPACE):
            return ()
        namespace, viewer = module.places
        return [it.body for part in self._with_used(viewer, namespace) for it in self._visible(viewer, part, name)]

    def submodule(self, module: Module, name: str) -> Module | None:
        namespace, viewer = module.places
        if name != sensed(plain(name), TYPE):
            return None
        inner = (f"{outer}::{plain(name)}" for outer in self._with_used(viewer, namespace))
        found = next((it for it in inner if it in self._namespaces(viewer).opened), None)
        return Module("c", (), (found, viewer)) if found else None

    def extending(self, path: str, name: str) -> Sequence[str]:
        if not is_header(path):
            return [path]
        files = _in_family(self.project.extending(name))
        # A header that shows no sign of C++ may still declare methods.
        return [it for it in files if language_of(it) != "c"] if self._is_c(path) else files

    def _visible(self, viewer: str, namespace: str, name: str) -> list[_Holder]:
        found = self._holders([viewer], namespace, name)
        if self._is_c(viewer) and [it.linkage for it in found] == ["local"] and not self._may_be_macro(found[0], name):
            return found  # thousands of other files may have a `static` namesake
        defined, sees = self._definitions(namespace, name), self._includes.sees
        found += [it for it in defined.in_headers if sees(viewer, it.body.path)]
        # A source file counts only where it is included directly.
        found += [it for path in self._includes.direct(viewer) for it in defined.by_file.get(path, ())]
        found += self._holders(self._namespaces(viewer).importers.get(plain(name), ()), namespace, name)
        is_known_type = name != plain(name) and any(it.linkage == "linked" for it in found)
        if defined.linked and not is_known_type:
            found += [it for it in self._announcements(namespace, name) if sees(viewer, it.body.path)]
            found += self._announced({it.body.path for it in found if it.linkage == "announced"}, defined.linked)
        if all(it.linkage == "announced" for it in found):
            return self._from_includer(viewer, namespace, name) if is_header(viewer) else []
        return list(dict.fromkeys(found))

    def _may_be_macro(self, holder: _Holder, name: str) -> bool:
        """A macro often stands in for a header's function on one platform."""
        return sensed(plain(name), TYPE) in self.project.scope(*holder.body).names

    def _announced(self, announcers: set[str], linked: list[_Holder]) -> list[_Holder]:
        """The definitions that these files' declarations stand for. Several are overloads, or each for a platform."""
        if not announcers or len(linked) == 1:
            return linked if announcers else []
        sharing = [it for it in linked if any(self._includes.sees(it.body.path, path) for path in announcers)]
        in_headers = [it for it in linked if is_header(it.body.path)]  # a class need not see its forward declaration
        return sharing or (in_headers if len(in_headers) == 1 else [])

    def _from_includer(self, header: str, namespace: str, name: str) -> list[_Holder]:
        """A header may count on what comes before it. That is plain only if one file defines the name."""
        defined = self._definitions(namespace, name)
        if len(defined.by_file) != 1:
            return []
        [(path, holders)] = defined.by_file.items()
        announced = self._announcements(namespace, name) if defined.linked else []
        return holders + announced if announced or is_header(path) or self._includes.sees(path, header) else []

    def _definitions(self, namespace: str, name: str) -> _Definitions:
        def find() -> _Definitions:
            found = self._holders(_in_family(self.project.defining(plain(name))), namespace, name)
            by_file = {path: list(holders) for path, holders in groupby(found, lambda it: it.body.path)}
            in_headers = [it for it in found if is_header(it.body.path)]
            return _Definitions(by_file, in_headers, [it for it in found if it.linkage == "linked"])

        return self.project.remember(("definitions", namespace, name), find)

    def _announcements(self, namespace: str, name: str) -> list[_Holder]:
        def find() -> list[_Holder]:
            headers = filter(is_header, _in_family(self.project.mentioning(plain(name))))
            return [it for it in self._holders(headers, namespace, name) if it.linkage == "announced"]

        return self.project.remember(("announcements", namespace, name), find)

    def _holders(self, paths: Iterable[str], namespace: str, name: str) -> list[_Holder]:
        scope = self.project.scope
        return [
            _Holder(Body(path, binding.body), linkage)
            for path in paths
            for linkage in get_args(Linkage)
            for binding in scope(path, 0).names.get(holder_of(linkage, namespace), ())
            if name in scope(path, binding.body).names
        ]

    def _with_used(self, viewer: str, namespace: str) -> list[str]:
        found, used = [namespace], self._namespaces(viewer).used
        for user in found:
            found += [it for it in used.get(user, ()) if it not in found]
        return found

    def _namespaces(self, viewer: str) -> _Namespaces:
        def read() -> _Namespaces:
            found = _Namespaces(set(), {}, {})
            for path in [] if self._is_c(viewer) else self._includes.seen(viewer):
                facts = self.project.facts(path)
                for specifier in facts.imports:
                    if specifier.startswith(OPENS):
                        found.opened.add(specifier.removeprefix(OPENS))
                    elif specifier.startswith(USING):
                        user, _, used = specifier.removeprefix(USING).partition(" ")
                        found.used.setdefault(user, []).append(used)
                for name in facts.imported_names:
                    found.importers.setdefault(name, []).append(path)
            return found

        return self.project.remember(("namespaces", viewer), read)

    def _is_c(self, path: str) -> bool:
        return self.project.facts(path).language == "c"


class CppModules(Modules):
    has_overloads = True
    conversions = _CONVERSIONS
    converts_objects = True


def _in_family(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if family_of(language_of(path)) == "c"]
