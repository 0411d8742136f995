"""Ruby's `require`, and its constants, which every file sees."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename, dirname, join, normpath

from warmdex.languages.language import words
from warmdex.languages.module_system import ModuleSystem, Project
from warmdex.languages.ruby.constants import Constants, nearest
from warmdex.languages.ruby.vocabulary import LITERAL, REQUIRE, REQUIRE_RELATIVE, Lookup
from warmdex.model.facts import NONE
from warmdex.model.values import Body, Module, Opaque

_LOAD_PATH = words("lib spec test")
_ROOTS = ("BasicObject", "Object", "Kernel", "Comparable", "Enumerable", "Numeric", "Module", "Class")
_CORE = words(
    "ArgumentError Array Class Comparable Data Date Dir ENV Encoding Enumerable Exception File Float Hash IO Integer "
    "JSON Kernel KeyError Logger Marshal Math Module Mutex NameError NotImplementedError Numeric Object Proc Process "
    "Queue Range Regexp RuntimeError Set StandardError String StringIO Struct Symbol Tempfile Thread Time TypeError URI"
)


def _by_required_name(paths: Collection[str]) -> dict[str, list[str]]:
    """The files that `require` may find under each name: from the root, or from a folder that is usually searched."""
    found = defaultdict(list)
    for path in sorted(it for it in paths if it.endswith(".rb")):
        parts = path.split("/")
        for start in range(len(parts)):
            if not start or parts[start - 1] in _LOAD_PATH:
                found["/".join(parts[start:])].append(path)
    return found


class Modules(ModuleSystem):
    """A constant's `Module` lists no files. Its places are the constant's full name and its home."""

    constructor = "initialize"
    has_macros = True  # a bare name outside a class may be anyone's method, as in a template
    has_static_namespace = True
    locals_escape = True

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._constants = Constants(project)

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        form, _, rest = specifier.partition(" ")
        if form in (REQUIRE, REQUIRE_RELATIVE):
            return self._required(importer, form, rest.removesuffix(".rb") + ".rb")
        if form == LITERAL:
            return Opaque.UNKNOWN if self._constants.declared(rest) else self._of_library()
        lookup = Lookup.read(specifier)
        if full_name := self._constants.find(lookup):
            home = nearest(self._constants.by_home(full_name), importer)
            return Opaque.UNKNOWN if home is None else Module("ruby", (), (full_name, home))
        # A namesake may be reached in ways that are not followed, such as the ancestors of a library's class.
        has_namesake = lookup.path.removeprefix("::") not in _CORE and self._constants.named(lookup.name)
        is_local = self._constants.in_file(importer, lookup.name)
        return Opaque.UNKNOWN if has_namesake or is_local or self.extending("", lookup.name) else self._of_library()

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        if not module.places:
            return super().holders(module, name)
        full_name, home = module.places
        return [it.holder for it in self._constants.by_home(full_name)[home]]

    def openings(self, body: Body) -> Sequence[Body]:
        definition = self.project.scope(*body).definition
        if definition == NONE:
            return (body,)
        return self._constants.parts(
            body, self.project.facts(body.path).definitions[definition].name.rpartition(".")[2]
        )

    def extending(self, path: str, name: str) -> Sequence[str]:
        def find() -> list[str]:
            return [it for it in self.project.extending(name) if self.project.facts(it).language == "ruby"]

        return self.project.remember(("ruby extensions", name), find) if name.isidentifier() else ()

    def ambient(self, path: str, name: str) -> Sequence[str]:
        """A method of the top level is visible once its file is loaded, which is sure only for what is required."""

        def find() -> list[str]:
            found = [path]
            for file in found:
                required = (it for it in self.project.facts(file).imports if it.startswith(REQUIRE))
                modules = [it for specifier in required if isinstance(it := self.find(file, specifier), Module)]
                found += dict.fromkeys(it for module in modules for it in module.files if it not in found)
            return found[1:]

        defining = [it for it in self.project.defining(name) if name in self.project.scope(it, 0).names]
        return [it for it in self.project.remember(("ruby loaded", path), find) if it in defining] if defining else ()

    def _required(self, importer: str, form: str, name: str) -> Module | Opaque:
        if form == REQUIRE_RELATIVE:
            path = normpath(join(dirname(importer), name))
            return Module("ruby", (path,)) if path in self.project.paths else Opaque.UNKNOWN
        found = self.project.of_layout(_by_required_name).get(normpath(name), [])
        if len(found) > 1:  # each gem of a repository has its own `spec_helper`
            found = [it for it in found if importer.startswith(_gem_of(it, name))]
        return Module("ruby", (found[0],)) if len(found) == 1 else Opaque.UNKNOWN

    def _of_library(self) -> Opaque:
        """A library's object has none of the workspace's methods, unless the workspace adds some to all objects."""
        return Opaque.UNKNOWN if any(map(self._constants.declared, _ROOTS)) else Opaque.FOREIGN


def _gem_of(path: str, required_name: str) -> str:
    """The folder, with its final slash, whose load path holds a file."""
    folder = path.removesuffix(required_name).rstrip("/")
    return folder.removesuffix(basename(folder))
