"""Java's packages and C#'s namespaces, which files declare and any file may add to.

Such a `Module` lists no files. Its places are its dotted name, and the home from which it is seen.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname
from typing import ClassVar

from warmdex.graph.folders import innermost_of
from warmdex.graph.modules import Modules
from warmdex.graph.values import Body, Module, Opaque
from warmdex.parsing.facts.model import CONSTRUCTOR, plain
from warmdex.parsing.facts.typed.vocabulary import GLOBAL_USINGS, PART, holder_of

_CSHARP = (".cs", ".csx")


class _Namespaces(Modules):
    language: ClassVar[str]
    constructor = CONSTRUCTOR
    members_in_scope = True
    extends_any_type = True

    def find(self, importer: str, specifier: str) -> Module:
        return Module(self.language, (), (specifier, self._home(importer)))

    def presumed(self, within: Module | str, name: str) -> Module | Opaque:
        outer, home = within.places if isinstance(within, Module) else ("", self._home(within))
        return Module(self.language, (), (f"{outer}.{plain(name)}".lstrip("."), home))

    def _home(self, path: str) -> str:
        """Two types of one full name have different homes."""
        raise NotImplementedError

    def _nearest(self, found: list[Body], home: str) -> list[Body]:
        """Where several other homes have the type, only the build could tell which is meant."""
        homes = {self._home(it.path) for it in found}
        return found if len(homes) == 1 else [it for it in found if self._home(it.path) == home]


def _java_files(paths: Collection[str]) -> dict[str, list[str]]:
    """By the public type that each may hold."""
    found = defaultdict(list)
    for path in sorted(path for path in paths if path.endswith(".java")):
        found[basename(path).removesuffix(".java")].append(path)
    return found


class JavaModules(_Namespaces):
    language = "java"
    builtins = frozenset({"Boolean", "Character", "Double", "Integer", "Long", "Math", "Object", "String", "System"})

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        if module.files:
            return super().holders(module, name)
        package, home = module.places
        named = ((path, self.project.facts(path)) for path in self.project.of_layout(_java_files).get(name, ()))
        return self._nearest([Body(path, facts.exports) for path, facts in named if facts.package == package], home)

    def presumed(self, within: Module | str, name: str) -> Module | Opaque:
        if isinstance(within, Module) and within.files:
            return Opaque.UNKNOWN
        is_standard = isinstance(within, Module) and within.places[0].startswith("java.") and name[:1].isupper()
        return Opaque.FOREIGN if is_standard else super().presumed(within, name)

    def _home(self, path: str) -> str:
        return dirname(path)


def _projects(paths: Collection[str]) -> set[str]:
    return {dirname(path) for path in paths if path.endswith(".csproj")}


class CSharpModules(_Namespaces):
    language = "csharp"

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        namespace, home = module.places
        if namespace == GLOBAL_USINGS:
            return self.project.remember((GLOBAL_USINGS, home), lambda: self._global_usings(home))
        files = self.project.remember(("defining", plain(name)), lambda: self.project.defining(plain(name)))
        found = [body for body in self._scopes(files, namespace) if name in self.project.scope(*body).names]
        # One part of a partial type stands for all.
        return self._nearest(found, home)[: 1 if PART in name.partition("/")[2] else None]

    def extending(self, path: str, name: str) -> Sequence[str]:
        home = self._home(path)
        return [it for it in self.project.mentioning(name) if it.endswith(_CSHARP) and self._home(it) == home]

    def _global_usings(self, home: str) -> list[Body]:
        return self._scopes([it for it in self.project.mentioning("global") if self._home(it) == home], GLOBAL_USINGS)

    def _scopes(self, files: Sequence[str], namespace: str) -> list[Body]:
        return [
            Body(path, binding.body)
            for path in files
            if path.endswith(_CSHARP)
            for binding in self.project.scope(path, 0).names.get(holder_of(namespace), ())
        ]

    def _home(self, path: str) -> str:
        return innermost_of(self.project.of_layout(_projects), path)
