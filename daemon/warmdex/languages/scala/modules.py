"""What Scala adds to the packages of the JVM."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from posixpath import basename, dirname

from warmdex.languages.jvm_modules import JvmModules
from warmdex.languages.jvm_names import METHOD, PROPERTY, foreign_type, holder_of
from warmdex.model.expressions import Plain
from warmdex.model.facts import plain
from warmdex.model.values import Module, Node


def _one_of_each_folder(paths: Collection[str]) -> dict[str, list[str]]:
    """A source file of each folder, by the folder's own name."""
    by_folder = {dirname(path): path for path in sorted(paths) if path.endswith((".scala", ".java"))}
    found = defaultdict(list)
    for folder, path in by_folder.items():
        found[basename(folder)].append(path)
    return found


class Modules(JvmModules):
    language = "scala"
    extension_senses = frozenset({METHOD, PROPERTY})
    extends_any_type = True  # by an implicit conversion

    def submodule(self, module: Module, name: str) -> Module | None:
        """A package's subpackages are among its members."""
        if not module.files:
            outer, home = module.places
            package = f"{outer}.{plain(name)}".lstrip(".")
            for path in self.project.of_layout(_one_of_each_folder).get(plain(name), ()):
                if (
                    self.project.facts(path).package == package
                    or holder_of(package) in self.project.scope(path, 0).names
                ):
                    return Module(self.language, (), (package, home))
        return super().submodule(module, name)

    def library_type(self, name: str) -> Plain:
        # The members of an array are those of any collection, and may give its items.
        return Plain(name, is_open=True) if name == "Array" else foreign_type(name)

    def other_names(self, node: Node) -> Mapping[str, Collection[str]]:
        """`Cart(1)` and `new Cart(1)` call these by the name of their owner."""
        return {node.owner.plain_name: ()} if node.plain_name in ("apply", "this") and node.owner.name else {}
