"""Swift's modules, whose files all see each other, and the types of libraries, which any file may extend.

A `Module` has the files that are in it, and no places. A library's type is its first extension in the workspace, whose
parts are the others; without one it is `Plain`.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from warmdex.languages.language import words
from warmdex.languages.module_system import ModuleSystem
from warmdex.languages.swift.targets import Target, target_of
from warmdex.languages.swift.vocabulary import INIT, PROTOCOL, REEXPORTED, SEQUENCES, STANDARD_MEMBERS, TESTABLE, VALUE
from warmdex.model.expressions import Plain, bare_name, last_name
from warmdex.model.facts import NONE, Binding, Scope, plain, sensed
from warmdex.model.folders import folders_around
from warmdex.model.values import Body, Many, Module, Opaque, Typed, Value

_INTEGERS = ("Int8", "Int16", "Int32", "Int64", "UInt", "UInt8", "UInt16", "UInt32", "UInt64")
_REALS = ("Float", "CGFloat", "TimeInterval")
# Nothing derives from these, so the only members of theirs that a workspace can define are in extensions.
_STRUCTS = words("Bool Character Data Date Decimal Double Int String Substring URL UUID") | {*_INTEGERS, *_REALS}
_OTHER_STANDARD_TYPES = words("Any AnyObject Array Dictionary Error Never Optional Result Set Task Void")
_RESULT_CASES = words("failure success")  # an extension's property of that name is not what `.failure(error)` means


def _swift_files(paths: Collection[str]) -> list[str]:
    return sorted(path for path in paths if path.endswith(".swift"))


class Modules(ModuleSystem):
    builtins = _STRUCTS | _OTHER_STANDARD_TYPES
    constructor = INIT
    members_in_scope = True
    extensions_add_bases = True
    has_overloads = True
    inherits_overloads = True
    hides_members = True
    conversions = {"Int": (*_INTEGERS, "Double", *_REALS), "Double": _REALS}  # noqa: RUF012
    top_types = frozenset({"Any", "AnyObject"})

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        files = self._files_by_module().get(_module_name(specifier))
        return Module("swift", tuple(files)) if files else Opaque.UNKNOWN

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        files = set(module.files)
        return [Body(path, self.project.facts(path).exports) for path in self._exporting(name) if path in files]

    def ambient(self, path: str, name: str) -> Sequence[str]:
        if not (exporting := self._exporting(name)):
            return ()
        target, imports = self._target(path), self._imports(path)
        own = [it for it in exporting if self._target(it) == target]
        imported = [
            it
            for it in exporting
            if it not in own
            and (module := self._target(it).name) in imports
            and (imports[module] or plain(name) in (self.project.facts(it).public or ()))
        ]
        if all(self._is_function(it, name) for it in own + imported):
            return own + imported
        return _nearest(own or imported, path)

    def presumed(self, within: Module | str, name: str) -> Value:
        if isinstance(within, Module) or not name[:1].isupper() or name != plain(name):
            return Opaque.UNKNOWN
        if name in self._imports(within) or name == self._target(within).name:
            return self.find(within, name)
        return self._library_type(name)

    def extending(self, path: str, name: str) -> Sequence[str]:
        return self.project.remember(("swift extending", name), lambda: _swift_files(self.project.extending(name)))

    def second_try(self, name: str) -> str:
        """A property may hold a closure, and a function may be named without being called."""
        bare, _, sense = name.partition("/")
        return {"": sensed(bare, VALUE), VALUE: bare}.get(sense, "")

    def sees(self, viewer: str, path: str, binding: Binding) -> bool:
        if viewer == path or binding.is_private:
            return viewer == path
        own, target = self._target(viewer), self._target(path)
        if target == own:
            return True
        return not target.is_test and not self._is_shadowed(own, path, binding)

    def searched_for(self, viewer: str, receiver: Value, name: str) -> Value:
        if receiver is Opaque.FOREIGN:  # a library's property, which may hold anything
            return Opaque.UNKNOWN
        if isinstance(receiver, Many):
            return self._collection(viewer, receiver, name)
        if isinstance(receiver, Typed):
            scope = self.project.scope(*receiver.body)
            extended = last_name(scope.bases[0]) if scope.kind == "extension" else ""
            if extended == "Result" and name in _RESULT_CASES and not self.ambient(viewer, extended):
                return Opaque.FOREIGN
            is_closed = extended in _STRUCTS
        else:
            is_closed = isinstance(receiver, Plain) and receiver.name in _STRUCTS
        return Opaque.FOREIGN if is_closed and not self._adding(name) else receiver

    def _is_shadowed(self, target: Target, path: str, binding: Binding) -> bool:
        """Whether a module's extension declares a property again. Its functions are taken to be overloads."""
        if binding.definition == NONE or binding.body != NONE:
            return False
        name = self.project.facts(path).definitions[binding.definition].name
        owner, _, member = name.rpartition(".")
        extensions = (
            self.project.scope(other, number)
            for other in self._defining(member)
            if self._target(other) == target
            for number in self.project.facts(other).extensions.get(owner.rpartition(".")[2], ())
        )
        return any(not it.is_private for scope in extensions for it in scope.names.get(sensed(member, VALUE), ()))

    def _collection(self, viewer: str, receiver: Many, member: str) -> Value:
        if receiver.collection is None:
            return Opaque.UNKNOWN
        name, adding = receiver.collection.name, self._adding(member)
        if not self.ambient(viewer, name):  # or the workspace has its own type of that name
            if not adding or (name == "Result" and member in _RESULT_CASES):
                return Opaque.FOREIGN
            if plain(member) in STANDARD_MEMBERS:  # the library's overloads are not known
                return Opaque.UNKNOWN
            if name not in adding and name not in ("Dictionary", "Result"):
                name = next((it for it in SEQUENCES if it in adding), name)
        type_ = self._type_named(viewer, name)
        return Typed(type_.body, "instance", (receiver.item,)) if isinstance(type_, Typed) else Opaque.UNKNOWN

    def _adding(self, member: str) -> set[str]:
        """The protocols and the types of libraries for which the workspace defines a member of this name."""

        def search() -> set[str]:
            symbols = (it for path in self._defining(member) for it in self.project.facts(path).definitions)
            owners = {it.name.partition(".")[0] for it in symbols if it.name.rpartition(".")[2] == plain(member)}
            return {it for it in owners if self._exporting(sensed(it, PROTOCOL)) or not self._is_declared(it)}

        return self.project.remember(("swift adding", plain(member)), search)

    def _is_declared(self, type_: str) -> bool:
        definitions = (it for path in self._defining(type_) for it in self.project.facts(path).definitions)
        return any(it.name == type_ and it.body != NONE for it in definitions) and type_[:1].isupper()

    def _type_named(self, viewer: str, name: str) -> Value:
        for path in self.ambient(viewer, name):
            for binding in self._exports(path).names[name]:
                return Opaque.UNKNOWN if binding.body == NONE else Typed(Body(path, binding.body), "type")
        return self._library_type(name)

    def _library_type(self, name: str) -> Value:
        def search() -> Value:
            for path in self.extending("", name):
                for number in self.project.facts(path).extensions.get(name, ()):
                    is_bare = bare_name(self.project.scope(path, number).bases[0]) == name
                    if is_bare and name not in self.project.scope(path, 0).names and not self.ambient(path, name):
                        return Typed(Body(path, number), "type")
            return Plain(name, is_open=True)

        return self.project.remember(("swift library type", name), search)

    def _defining(self, name: str) -> list[str]:
        return [path for path in self.project.defining(plain(name)) if self.project.facts(path).language == "swift"]

    def _exporting(self, name: str) -> list[str]:
        def search() -> list[str]:
            return [path for path in sorted(self._defining(name)) if name in self._exports(path).names]

        return self.project.remember(("swift exporting", name), search)

    def _exports(self, path: str) -> Scope:
        return self.project.scope(path, self.project.facts(path).exports)

    def _is_function(self, path: str, name: str) -> bool:
        bindings = self._exports(path).names[name]
        return all(it.body != NONE and self.project.scope(path, it.body).kind == "function" for it in bindings)

    def _imports(self, path: str) -> Mapping[str, bool]:
        """The modules that a file sees, each with whether that includes its internal names."""

        def search() -> dict[str, bool]:
            found = {_module_name(it): it.startswith(TESTABLE) for it in self.project.facts(path).imports}
            pending = [self._target(path).name, *found]
            for module in pending:
                for passed_on in self._reexports().get(module, ()):
                    if passed_on not in found:
                        found[passed_on] = False
                        pending.append(passed_on)
            return found

        return self.project.remember(("swift imports", path), search)

    def _reexports(self) -> Mapping[str, list[str]]:
        def search() -> dict[str, list[str]]:
            found: dict[str, list[str]] = defaultdict(list)
            for path in _swift_files(self.project.mentioning("_exported")):
                imports = self.project.facts(path).imports
                found[self._target(path).name] += [_module_name(it) for it in imports if it.startswith(REEXPORTED)]
            return found

        return self.project.remember("swift reexports", search)

    def _files_by_module(self) -> Mapping[str, list[str]]:
        def search() -> dict[str, list[str]]:
            found = defaultdict(list)
            for path in self.project.of_layout(_swift_files):
                found[target_of(self.project, path).name].append(path)
            return found

        return self.project.remember("swift modules", search)

    def _target(self, path: str) -> Target:
        return self.project.remember(("swift target", path), lambda: target_of(self.project, path))


def _module_name(specifier: str) -> str:
    return specifier.rpartition(" ")[2]


def _nearest(files: list[str], viewer: str) -> list[str]:
    """An Xcode project's targets are not read, and each may have its own `ContentView`. So the nearest counts."""
    around = set(folders_around(viewer))
    shared = {path: len(around.intersection(folders_around(path))) for path in files}
    return [path for path in files if shared[path] == max(shared.values())]
