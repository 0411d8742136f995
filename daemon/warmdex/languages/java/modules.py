"""Java's packages."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname

from warmdex.languages.namespaces import Namespaces
from warmdex.model.values import Body, Module, Opaque


def _java_files(paths: Collection[str]) -> dict[str, list[str]]:
    """The Java files, by the name of the public type that each may hold."""
    found = defaultdict(list)
    for path in sorted(path for path in paths if path.endswith(".java")):
        found[basename(path).removesuffix(".java")].append(path)
    return found


class Modules(Namespaces):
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
