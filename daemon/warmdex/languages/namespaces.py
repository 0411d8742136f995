"""The JVM's packages and C#'s namespaces, which files declare and any file may add to.

Such a `Module` lists no files. Its places are its dotted name and the importer's home: the folder or project that tells
apart two types of the same full name.
"""

from typing import ClassVar

from warmdex.languages.module_system import ModuleSystem
from warmdex.model.facts import CONSTRUCTOR, plain
from warmdex.model.values import Body, Module, Value


class Namespaces(ModuleSystem):
    language: ClassVar[str]
    constructor = CONSTRUCTOR
    members_in_scope = True
    extends_any_type = True

    def find(self, importer: str, specifier: str) -> Module:
        return Module(self.language, (), (specifier, self._home(importer)))

    def presumed(self, within: Module | str, name: str) -> Value:
        outer, home = within.places if isinstance(within, Module) else ("", self._home(within))
        return Module(self.language, (), (f"{outer}.{plain(name)}".lstrip("."), home))

    def _home(self, path: str) -> str:
        """The folder or project of a file, within which a full name is unique."""
        raise NotImplementedError

    def _nearest(self, found: list[Body], home: str) -> list[Body]:
        """Keeps those of this home if several homes have the type. Only the build could choose among the others."""
        homes = {self._home(it.path) for it in found}
        return found if len(homes) == 1 else [it for it in found if self._home(it.path) == home]
