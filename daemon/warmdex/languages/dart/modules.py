"""Dart's libraries: a file and its parts, named by a relative path or through the `pubspec.yaml` of a package."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname, join, normpath

from warmdex.languages.file_scopes import EXPORTS, FILE, IMPORTS
from warmdex.languages.language import words
from warmdex.languages.module_system import ModuleSystem
from warmdex.model.facts import CONSTRUCTOR
from warmdex.model.folders import folders_around
from warmdex.model.values import Body, Module, Opaque

_PACKAGE_NAME = re.compile(r"""^name:\s*["']?(\w+)""", re.MULTILINE)
# The `places` of a module say from where the library is seen.
_FROM_A_PART, _FROM_OUTSIDE = ("part",), ("outside",)


def _pubspecs(paths: Collection[str]) -> list[str]:
    return sorted(path for path in paths if basename(path) == "pubspec.yaml")


class Modules(ModuleSystem):
    builtins = words(
        """bool DateTime double Duration dynamic Enum Error Exception Function Future identical int Iterable List Map
        Never Null num Object override print Set StackTrace Stream String Type Uri"""
    )
    constructor = CONSTRUCTOR
    members_in_scope = True
    extends_any_type = True

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        """`facts.scm` writes `part URI` for a part, and `library URI` or `library NAME` for `part of`."""
        form, _, uri = specifier.rpartition(" ")
        if form == "library" and not uri.endswith(".dart"):
            path = self._library_named(uri, importer)
        else:
            path = self._path(importer, uri)
        if isinstance(path, Opaque):
            return path
        return Module("dart", (path,), _FROM_A_PART if form == "library" else _FROM_OUTSIDE)

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        """A library's own names hide those that it imports or exports. A part sees the imports of its library."""
        library = module.files[0]
        own = [Body(it, FILE) for it in (library, *self._parts(library)) if name in self.project.scope(it, FILE).names]
        return own or [Body(library, IMPORTS if module.places == _FROM_A_PART else EXPORTS)]

    def extending(self, path: str, name: str) -> Sequence[str]:
        return [it for it in self.project.extending(name) if it.endswith(".dart")]

    def _parts(self, library: str) -> list[str]:
        def find() -> list[str]:
            uris = (it.removeprefix("part ") for it in self.project.facts(library).imports if it.startswith("part "))
            return [path for uri in uris if isinstance(path := self._path(library, uri), str)]

        return self.project.remember(("dart parts", library), find)

    def _library_named(self, name: str, part: str) -> str | Opaque:
        candidates = (it for it in self.project.mentioning(name.rpartition(".")[2]) if it.endswith(".dart"))
        named = (it for it in candidates if self.project.facts(it).package == name)
        return next((it for it in named if part in self._parts(it)), Opaque.UNKNOWN)

    def _path(self, importer: str, uri: str) -> str | Opaque:
        if uri.startswith("dart:"):
            return Opaque.FOREIGN
        folder = dirname(importer)
        if uri.startswith("package:"):
            package, _, uri = uri.removeprefix("package:").partition("/")
            root = self._package_root(importer, package)
            if isinstance(root, Opaque):
                return root
            folder = join(root, "lib")
        path = normpath(join(folder, uri))
        return path if path in self.project.paths else Opaque.UNKNOWN

    def _package_root(self, importer: str, package: str) -> str | Opaque:
        """Of several packages with this name, the one that is nearest to the importer."""
        roots = self.project.remember("dart packages", self._packages).get(package, [])
        for folder in folders_around(importer):
            if near := [root for root in roots if folder in folders_around(join(root, "pubspec.yaml"))]:
                return near[0] if len(near) == 1 or near[0] == folder else Opaque.UNKNOWN
        # Without a pubspec of its own, the importer may be naming its own package.
        has_pubspec = any(join(it, "pubspec.yaml") in self.project.paths for it in folders_around(importer))
        return Opaque.FOREIGN if has_pubspec else Opaque.UNKNOWN

    def _packages(self) -> dict[str, list[str]]:
        """The folders of the workspace's packages, by name, the outermost first."""
        found = defaultdict(list)
        for pubspec in sorted(self.project.of_layout(_pubspecs), key=len):
            if name := _PACKAGE_NAME.search(self.project.text(pubspec)):
                found[name[1]].append(dirname(pubspec))
        return found
