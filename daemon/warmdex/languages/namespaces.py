"""Java's packages and C#'s namespaces, which files declare and any file may add to.

Such a `Module` lists no files. Its places are its dotted name, and the home from which it is seen.
"""

from typing import ClassVar

from warmdex.languages.module_system import ModuleSystem
from warmdex.model.facts import CONSTRUCTOR, plain
from warmdex.model.values import Body, Module, Opaque


class Namespaces(ModuleSystem):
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
