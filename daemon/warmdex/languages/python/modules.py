"""Python's imports. With no interpreter to ask for `sys.path`, the roots are guessed from the layout."""

import builtins
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname, join

from warmdex.languages.module_system import ModuleSystem
from warmdex.model.folders import folders_around
from warmdex.model.values import Module, Opaque

FIXTURE = "fixture"  # the sense in which a name means the value of a pytest fixture

_SUFFIXES = (".py", ".pyi")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class _Layout:
    def __init__(self, paths: Collection[str]) -> None:
        stems = {path.rpartition(".")[0] for path in paths if path.endswith(_SUFFIXES)}
        self.packages = {dirname(stem) for stem in stems if basename(stem) == "__init__"}
        self.folders = {folder for stem in stems for folder in folders_around(stem)}
        self.holders: defaultdict[str, list[str]] = defaultdict(list)  # the folders that hold a module of this name
        for place in sorted((stems | self.folders) - {""}):
            self.holders[basename(place)].append(dirname(place))


class Modules(ModuleSystem):
    builtins = frozenset(vars(builtins))
    constructor = "__init__"
    has_structural_types = True
    has_loose_signatures = True

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        names = specifier.lstrip(".").split(".")
        if level := len(specifier) - len(specifier.lstrip(".")):
            folders = list(folders_around(importer))[level - 1 : level]
            module = Module("python", self._files(join(folders[0], "__init__")), (folders[0],)) if folders else None
        else:
            module = self._top_level(importer, names.pop(0))
            if module is None:
                layout = self.project.of_layout(_Layout)
                is_standard = specifier.partition(".")[0] in sys.stdlib_module_names
                may_be_here = not is_standard and specifier.rpartition(".")[2] in layout.holders
                return Opaque.UNKNOWN if may_be_here else Opaque.FOREIGN
        for name in filter(None, names):
            module = module and self.submodule(module, name)
        return module or Opaque.UNKNOWN

    def submodule(self, module: Module, name: str) -> Module | None:
        return self.project.remember(("submodule", module, name), lambda: self._within(module.places, name))

    def ambient(self, path: str, name: str) -> Sequence[str]:
        """A fixture comes from the nearest `conftest.py` that has it."""
        if name.endswith(f"/{FIXTURE}"):
            for conftest in (join(folder, "conftest.py") for folder in folders_around(path)):
                if conftest in self.project.paths and name in self.project.scope(conftest, 0).names:
                    return (conftest,)
        return ()

    def star_takes(self, path: str, name: str) -> bool:
        public = self.project.facts(path).public
        return not name.startswith("_") if public is None else name in public

    def _top_level(self, importer: str, name: str) -> Module | None:
        """Finds a top-level module: in the importer's folders, innermost first, and then in the nearest other root."""
        layout = self.project.of_layout(_Layout)
        around, holders = list(folders_around(importer)), layout.holders.get(name, [])
        own = [folder for folder in around if folder in holders and (not folder or folder not in layout.packages)]
        if name in sys.stdlib_module_names:
            # Only a script's own folder or the workspace's root comes before the standard library.
            found = self._within([folder for folder in own if folder in ("", around[0])], name)
            return found if found and found.files else None
        if (found := self._within(own, name)) and found.files:
            return found
        others = [folder for folder in holders if folder not in around and self._is_root(folder, name)]
        modules = {folder: module for folder in others if (module := self._within([folder], name)) and module.files}
        for ancestor in around:
            if near := [module for folder, module in modules.items() if ancestor in folders_around(f"{folder}/")]:
                return near[0] if len(near) == 1 else None
        return self._within(own + others, name)

    def _is_root(self, folder: str, name: str) -> bool:
        packages = self.project.of_layout(_Layout).packages
        if any(join(folder, file) in self.project.paths for file in _PROJECT_FILES):
            return True
        is_in_package = not packages.isdisjoint(filter(None, folders_around(f"{folder}/")))
        return not is_in_package and (basename(folder) in ("src", "lib") or join(folder, name) in packages)

    def _within(self, folders: Sequence[str], name: str) -> Module | None:
        """The first package or module of this name; else the namespace package that its folders make up."""
        places = [join(folder, name) for folder in folders]
        for place in places:
            if files := self._files(f"{place}/__init__"):
                return Module("python", files, (place,))
            if files := self._files(place):
                return Module("python", files)
        portions = tuple(place for place in places if place in self.project.of_layout(_Layout).folders)
        return Module("python", (), portions) if portions else None

    def _files(self, stem: str) -> tuple[str, ...]:
        return tuple(stem + suffix for suffix in _SUFFIXES if stem + suffix in self.project.paths)
