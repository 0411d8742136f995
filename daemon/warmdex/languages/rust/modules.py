"""Rust's modules and crates. `imports` says how imports are written.

A `Module`'s places are the number of its scope, and whether it is seen from within.
"""

import tomllib
from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname, join, normpath
from typing import Any, NamedTuple

from warmdex.languages.language import words
from warmdex.languages.module_system import ModuleSystem
from warmdex.languages.rust.vocabulary import MACRO, MOD, OF_TRAIT, PUBLIC_GLOBS
from warmdex.model.facts import plain, sensed
from warmdex.model.folders import innermost_of
from warmdex.model.values import Body, Module, Opaque

_FOLDER_FILES = ("mod.rs", "lib.rs", "main.rs")  # each stands for its folder
_ROOT_FOLDERS = ("benches", "bin", "examples", "tests")  # each file in them is a crate
_WITHIN = "within"
_STANDARD = ("alloc", "core", "proc_macro", "std")


class _Package(NamedTuple):
    name: str  # of its library, as code writes it
    package: str  # as a dependency names it
    library: str
    dependencies: dict[str, dict[str, Any]]
    shared: dict[str, dict[str, Any]]  # the dependencies that a workspace's members may inherit


def _manifests(paths: Collection[str]) -> set[str]:
    return {dirname(path) for path in paths if basename(path) == "Cargo.toml"}


class Modules(ModuleSystem):
    builtins = words("""AsMut AsRef Box Clone Copy Default Drop Eq Err Extend Fn FnMut FnOnce From FromIterator Into
        IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some String Sync ToString
        TryFrom TryInto Unpin Vec drop""")
    has_macros = True
    extensions_add_bases = True
    has_overloads = True  # a type may implement one trait several times, as it does `From`

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        kind, _, argument = specifier.partition(" ")
        if kind in ("inline", "self"):
            return Module("rust", (importer,), (argument, _WITHIN if kind == "self" else ""))
        if kind == "extern":
            return self._crate(importer, argument)
        if kind == "mod":
            folders = [dirname(importer)] if self._owns_folder(importer) else [importer.removesuffix(".rs")]
            files = [join(folder, argument + end) for folder in folders for end in (".rs", "/mod.rs")]
        elif kind == "path":
            files = [normpath(join(dirname(importer), argument))]
        elif kind == "super":
            files = self._ancestors(importer)[int(argument) :][:1]
        else:
            files = [self._root(importer)]
        return self._module(files, _WITHIN if kind in ("super", "crate") else "")

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        own = Body(module.files[0], int(module.places[0]) if module.places else 0)
        names = self.project.scope(*own).names
        if name in names or _WITHIN in module.places:
            return [own]
        return [Body(own.path, globs.body) for globs in names.get(PUBLIC_GLOBS, ())]

    def presumed(self, within: Module | str, name: str) -> Module | Opaque:
        is_path = isinstance(within, str) and name == sensed(plain(name), MOD)
        return self._crate(str(within), plain(name)) if is_path else Opaque.UNKNOWN

    def ambient(self, path: str, name: str) -> Sequence[str]:
        """A macro is taken to be visible throughout its crate, if only one file defines it."""
        if name != sensed(plain(name), MACRO):
            return ()
        root = self._root(path)

        def find() -> list[str]:
            files = [it for it in self.project.defining(plain(name)) if it.endswith(".rs") and self._root(it) == root]
            files = [it for it in files if name in self.project.scope(it, 0).names]
            return files if len(files) == 1 else []

        return self.project.remember(("macro", root, name), find)

    def extending(self, path: str, name: str) -> Sequence[str]:
        home = self._home(path)
        return [it for it in self.project.extending(name) if it.endswith(".rs") and self._home(it) == home]

    def may_extend(self, name: str) -> bool:
        """Only a trait can add members to a library's type."""

        def find() -> bool:
            files = (it for it in self.project.defining(plain(name)) if it.endswith(".rs"))
            return any(sensed(name, OF_TRAIT) in self.project.scope(it, 0).names for it in files)

        return self.project.remember(("of a trait", name), find)

    def _module(self, files: list[str], view: str = "") -> Module | Opaque:
        found = (Module("rust", (path,), ("0", view)) for path in files if path in self.project.paths)
        return next(found, Opaque.UNKNOWN)

    def _owns_folder(self, path: str) -> bool:
        return basename(path) in _FOLDER_FILES or self._is_root(path)

    def _is_root(self, path: str) -> bool:
        folder, home = dirname(path), self._home(path)
        if basename(path) in ("lib.rs", "main.rs") or folder == home:
            return True
        return basename(folder) in _ROOT_FOLDERS and dirname(folder) in (home, join(home, "src"))

    def _ancestors(self, path: str) -> list[str]:
        """The file, then those that declare it and each other with `mod`."""
        found = [path]
        while not self._is_root(path) and (path := self._declarer(path)) and path not in found:
            found.append(path)
        return found

    def _declarer(self, path: str) -> str:
        stem = dirname(path) if basename(path) == "mod.rs" else path.removesuffix(".rs")
        for near in (f"{dirname(stem)}.rs", *(join(dirname(stem), name) for name in _FOLDER_FILES)):
            if (
                near != path
                and near in self.project.paths
                and f"mod {basename(stem)}" in self.project.facts(near).imports
            ):
                return near
        for other in sorted(it for it in self.project.mentioning(basename(stem)) if it.endswith(".rs")):
            named = (it for it in self.project.facts(other).imports if it.startswith("path "))
            if self._module([path]) in (self.find(other, it) for it in named):
                return other
        return ""

    def _root(self, path: str) -> str:
        """The root file of its crate, or "" if that is unknown."""
        top = self.project.remember(("rust ancestors", path), lambda: self._ancestors(path))[-1]
        if self._is_root(top):
            return top
        source = join(self._home(path), "src")
        roots = (join(source, name) for name in ("lib.rs", "main.rs") if path.startswith(f"{source}/"))
        return next((root for root in roots if root in self.project.paths), "")

    def _home(self, path: str) -> str:
        """The folder of the file's package."""
        return innermost_of(self.project.of_layout(_manifests), path)

    def _crate(self, importer: str, name: str) -> Module | Opaque:
        if name in _STANDARD:
            return Opaque.FOREIGN
        home = self._home(importer)
        own = self._package(home)
        if name == own.name:
            return self._module([own.library])
        if name in own.dependencies:
            return self._dependency(home, name)
        # A library may have another name than its package.
        named = self.project.remember("rust packages", self._packages)
        libraries = [it.library for key in own.dependencies for it in named.get(key, ()) if it.name == name]
        return self._module(libraries) if len(libraries) == 1 else Opaque.UNKNOWN

    def _dependency(self, home: str, name: str) -> Module | Opaque:
        settings = self._package(home).dependencies[name]
        if settings.get("workspace"):
            while home and name not in self._package(home).shared:
                home = dirname(home)
            settings = self._package(home).shared.get(name, {})
        if isinstance(folder := settings.get("path"), str):
            return self._module([self._package(normpath(join(home, folder)).removesuffix(".")).library])
        found = self.project.remember("rust packages", self._packages).get(_identifier(settings.get("package", name)))
        return Opaque.FOREIGN if not found else Opaque.UNKNOWN if found[1:] else self._module([found[0].library])

    def _packages(self) -> dict[str, list[_Package]]:
        found = defaultdict(list)
        for package in map(self._package, sorted(self.project.of_layout(_manifests))):
            found[package.package].append(package)
        return found

    def _package(self, folder: str) -> _Package:
        def read() -> _Package:
            path = join(folder, "Cargo.toml")
            try:
                manifest = tomllib.loads(self.project.text(path)) if path in self.project.paths else {}
            except (tomllib.TOMLDecodeError, RecursionError):
                manifest = {}
            library, package = _table(manifest.get("lib")), _table(manifest.get("package")).get("name", "")
            return _Package(
                name=_identifier(library.get("name") or package),
                package=_identifier(package),
                library=normpath(join(folder, str(library.get("path", "src/lib.rs")))),
                dependencies=_dependencies(manifest, *_table(manifest.get("target")).values()),
                shared=_dependencies(manifest.get("workspace")),
            )

        return self.project.remember(("cargo package", folder), read)


def _dependencies(*tables: object) -> dict[str, dict[str, Any]]:
    return {
        _identifier(name): _table(settings)
        for table in tables
        for section in ("build-dependencies", "dev-dependencies", "dependencies")
        for name, settings in _table(_table(table).get(section)).items()
    }


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _identifier(name: object) -> str:
    return str(name).replace("-", "_")
