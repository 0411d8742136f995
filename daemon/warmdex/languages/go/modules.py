"""Go's packages: a folder each, named from the `go.mod` above it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname, join

from warmdex.languages.go import constraints
from warmdex.languages.language import words
from warmdex.languages.module_system import ModuleSystem
from warmdex.model.values import Module, Opaque

_MODULE_PATH = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)


class _Layout:
    def __init__(self, paths: Collection[str]) -> None:
        self.manifests = sorted(path for path in paths if basename(path) == "go.mod")
        self.files: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(path for path in paths if path.endswith(".go")):
            self.files[dirname(path)].append(path)
        self.folder_names = set(map(basename, self.files))


class Modules(ModuleSystem):
    nearest_base_wins = True
    has_structural_types = True
    builtins = words(
        """any append bool byte cap clear close comparable complex complex64 complex128 copy delete error float32
        float64 imag int int8 int16 int32 int64 len make max min new panic print println real recover rune string uint
        uint8 uint16 uint32 uint64 uintptr"""
    )

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        layout, modules = self.project.of_layout(_Layout), self.project.remember("go modules", self._modules)
        within = {
            root: folder
            for root, name in modules.items()
            if f"{specifier}/".startswith(f"{name}/")
            and (folder := join(root, specifier[len(name) + 1 :]).rstrip("/")) in layout.files
        }
        own = max((root for root in modules if not root or importer.startswith(f"{root}/")), key=len, default=None)
        folders = [within[own]] if own in within else sorted(set(within.values()))
        if len(folders) == 1:
            files = (
                it for it in layout.files[folders[0]] if not it.endswith("_test.go") or dirname(importer) == folders[0]
            )
            return Module(
                "go", tuple(self._built_with(importer, [it for it in files if not self._is_unimportable(it)]))
            )
        may_be_here = folders or (own is None and basename(specifier) in layout.folder_names)
        return Opaque.UNKNOWN if may_be_here else Opaque.FOREIGN

    def ambient(self, path: str, name: str) -> Sequence[str]:
        folder, package = dirname(path), self.project.facts(path).package
        key = ("go package", folder, package, self._constraint(path))

        def find() -> list[str]:
            files = self.project.of_layout(_Layout).files.get(folder, ())
            return self._built_with(path, [it for it in files if self.project.facts(it).package == package])

        return self.project.remember(key, find)

    extending = ambient

    def _built_with(self, path: str, others: list[str]) -> list[str]:
        """Leaves out the files that no build has together with this one, such as another platform's."""
        own = self._constraint(path)
        return [it for it in others if constraints.can_hold(own + self._constraint(it))] if own else others

    def _constraint(self, path: str) -> tuple[str, ...]:
        return self.project.remember(("go build", path), lambda: constraints.of(path, self.project.scope(path, 0)))

    def _is_unimportable(self, path: str) -> bool:
        """Whether the file belongs to a program or an external test, which may share a package's folder."""
        package = self.project.facts(path).package
        return package == "main" or package.endswith("_test")

    def _modules(self) -> dict[str, str]:
        """The path of each module, by its folder."""
        manifests = self.project.of_layout(_Layout).manifests
        return {dirname(it): found[1] for it in manifests if (found := _MODULE_PATH.search(self.project.text(it)))}
