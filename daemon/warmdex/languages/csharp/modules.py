"""C#'s namespaces."""

from collections.abc import Collection, Sequence
from posixpath import dirname

from warmdex.languages.csharp.vocabulary import GLOBAL_USINGS, PART, holder_of
from warmdex.languages.namespaces import Namespaces
from warmdex.model.facts import plain
from warmdex.model.folders import innermost_of
from warmdex.model.values import Body, Module

_CSHARP = (".cs", ".csx", ".cake")


def _projects(paths: Collection[str]) -> set[str]:
    return {dirname(path) for path in paths if path.endswith(".csproj")}


class Modules(Namespaces):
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
