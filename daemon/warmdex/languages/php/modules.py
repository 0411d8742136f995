"""PHP's namespaces.

The extractor works out each name's full form. So a specifier lists the full names that one name may mean, each with its
sense, in the order in which PHP tries them. Its `Module` has the file that defines it, and the namespace as its place.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname

from warmdex.languages.module_system import ModuleSystem
from warmdex.languages.php.vocabulary import CONSTRUCT, NAMESPACE
from warmdex.model.expressions import Plain
from warmdex.model.facts import plain, sensed
from warmdex.model.folders import innermost_of
from warmdex.model.values import Body, Many, Module, Opaque, Value


def _class_files(paths: Collection[str]) -> dict[str, list[str]]:
    """The PHP files, by the name of the class that an autoloader would look for in each."""
    found = defaultdict(list)
    for path in sorted(path for path in paths if path.endswith(".php")):
        found[basename(path).removesuffix(".php")].append(path)
    return found


def _packages(paths: Collection[str]) -> set[str]:
    return {dirname(path) for path in paths if basename(path) == "composer.json"}


class Modules(ModuleSystem):
    constructor = CONSTRUCT

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        for full_name in specifier.split():
            namespace, _, name = full_name.rpartition("\\")
            files = [importer] if self._defines(importer, namespace, name) else self._definers(namespace, name)
            if len(files) > 1:
                files = [it for it in files if self._package(it) == self._package(importer)] or files
            if files:
                return Module("php", (files[0],), (namespace,)) if len(files) == 1 else Opaque.UNKNOWN
        return Opaque.FOREIGN

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        return [body for path in module.files for place in module.places for body in self._scopes(path, place)]

    def searched_for(self, viewer: str, receiver: Value, name: str) -> Value:
        """Arrays and scalars have no members, so this value is a class's name, or not what it was taken for."""
        return Opaque.UNKNOWN if isinstance(receiver, Many | Plain) else receiver

    def _definers(self, namespace: str, name: str) -> list[str]:
        def search() -> list[str]:
            autoloaded = self.project.of_layout(_class_files).get(name, ())
            if found := [path for path in autoloaded if self._defines(path, namespace, name)]:
                return found
            return [path for path in self.project.defining(plain(name)) if self._defines(path, namespace, name)]

        return self.project.remember(("php definers", namespace, name), search)

    def _defines(self, path: str, namespace: str, name: str) -> bool:
        if self.project.facts(path).language != "php":
            return False
        return any(name in self.project.scope(*body).names for body in self._scopes(path, namespace))

    def _scopes(self, path: str, namespace: str) -> list[Body]:
        return [Body(path, it.body) for it in self.project.scope(path, 0).names.get(sensed(namespace, NAMESPACE), ())]

    def _package(self, path: str) -> str:
        return innermost_of(self.project.of_layout(_packages), path)
