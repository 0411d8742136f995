"""The packages that Java, Kotlin and Scala share, and how their overloads are chosen."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from posixpath import basename, dirname, splitext

from warmdex.languages.jvm_names import (
    BOXES,
    FACADE,
    TYPE,
    accessor,
    foreign_type,
    holder_of,
    properties_set_by,
    property_of,
)
from warmdex.languages.language import words
from warmdex.languages.namespaces import Namespaces
from warmdex.languages.registry import language_of
from warmdex.model.expressions import Plain
from warmdex.model.facts import NONE, Access, Binding, plain, sensed
from warmdex.model.values import Body, Module, Opaque, Value

_NUMBERS = ("byte", "short", "int", "long", "float", "double")  # each widens to those after it
_STANDARD_PACKAGES = ("java.", "javax.", "kotlin.", "scala.")
_BASES = {
    "String": "CharSequence Comparable Serializable",
    "StringBuilder": "Appendable CharSequence Comparable Serializable",
    "Class": "Type AnnotatedElement GenericDeclaration Serializable",
    "Array": "Cloneable Serializable",
    "Collection": "Iterable",
    "List": "Collection Seq Iterable",
    "Set": "Collection Iterable",
    "ArrayList": "List Collection Iterable",
    "LinkedList": "List Deque Collection Iterable",
    "HashSet": "Set Collection Iterable",
    "HashMap": "Map",
    "LinkedHashMap": "HashMap Map",
    "BigDecimal": "Number",
    "BigInteger": "Number",
    "StringReader": "Reader",
    "StringWriter": "Writer Appendable",
    "Writer": "Appendable",
}


def _conversions() -> dict[str, Sequence[str]]:
    found: dict[str, Sequence[str]] = {name: bases.split() for name, bases in _BASES.items()}
    for primitive, box in BOXES.items():
        is_number = primitive in _NUMBERS
        wider = _NUMBERS[_NUMBERS.index(primitive) + 1 :] if is_number else _NUMBERS[2:] if primitive == "char" else ()
        bases = ("Number", "Comparable", "Serializable") if is_number else ("Comparable", "Serializable")
        found[primitive] = (*wider, box, *bases)
        found[box] = (*bases, "Object", primitive, *wider)  # it is unboxed only if nothing else fits
    return found


class _Layout:
    def __init__(self, paths: Collection[str]) -> None:
        self.languages: set[str] = set()
        self.by_class: defaultdict[str, list[str]] = defaultdict(list)  # the class that is named after each file
        for path in sorted(paths):
            language, stem = language_of(path), splitext(basename(path))[0]
            self.languages.add(language)
            if language == "java":
                self.by_class[stem].append(path)
            elif language == "kotlin":
                self.by_class[accessor("", f"{stem}Kt")].append(path)


class JvmModules(Namespaces):
    builtins = words("Boolean Character Double Integer Long Math Object String System")
    extends_any_type = False
    hides_members = True
    has_overloads = True
    inherits_overloads = True
    conversions = _conversions()
    top_types = words("Object")
    collections = words("""Array ArrayBuffer ArrayDeque ArrayList Buffer Class Collection CompletableFuture
        ConcurrentHashMap ConcurrentMap Deferred Deque Either EnumMap Flow Future HashMap HashSet IndexedSeq Iterable
        Iterator LazyList LinkedHashMap LinkedHashSet LinkedList List ListBuffer ListIterator Map Option Optional Queue
        Seq Sequence Set Stack Stream ThreadLocal TreeMap TreeSet Try Vector""")

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        if module.files:
            facades = [it for path in module.files for it in self._bound(path, FACADE)]
            return [*super().holders(module, name), *facades]
        package, home = module.places
        found = self._java_types(package, plain(name), home)
        if self.languages_among("kotlin", "scala"):
            found += self._additions(package, name)
        return self._nearest(found, home)

    def access_of_call(self, name: str) -> Access:
        if name.startswith(("get", "is")):
            return "read"
        return "write" if name.startswith(("set", "with")) else "call"

    def submodule(self, module: Module, name: str) -> Module | None:
        """The class in which Java finds the top level of a Kotlin file: `CartKt`, or as `@file:JvmName` says."""
        if module.files or not name[:1].isupper() or not self.languages_among("kotlin"):
            return None
        files = [it for it in self._layout.by_class.get(plain(name), ()) if language_of(it) == "kotlin"]
        files += self.project.remember("JvmName", self._renamed_facades).get(plain(name), ())
        files = [it for it in files if self.project.facts(it).package == module.places[0]]
        return Module(self.language, tuple(files)) if files else None

    def presumed(self, within: Module | str, name: str) -> Value:
        if isinstance(within, Module) and within.files:
            return Opaque.UNKNOWN
        if name[:1].isupper():
            if name == sensed(plain(name), TYPE):
                return self.library_type(plain(name))
            if isinstance(within, Module) and f"{within.places[0]}.".startswith(_STANDARD_PACKAGES):
                return Opaque.FOREIGN
        return super().presumed(within, name)

    def sees(self, viewer: str, path: str, binding: Binding) -> bool:
        is_kotlin = language_of(viewer) == language_of(path) == "kotlin"
        if is_kotlin and self._is_accessor(path, binding):
            return False  # Kotlin can use its own properties only as such
        return viewer == path or not binding.is_private

    def library_type(self, name: str) -> Plain:
        return foreign_type(name)

    def languages_among(self, *languages: str) -> list[str]:
        """Those of these languages in which the workspace has files."""
        return [it for it in languages if it in self._layout.languages]

    @property
    def _layout(self) -> _Layout:
        return self.project.of_layout(_Layout)

    def _is_accessor(self, path: str, binding: Binding) -> bool:
        """Whether it binds a function for a definition that is none."""
        if NONE in (binding.definition, binding.body):
            return False
        return self.project.facts(path).definitions[binding.definition].body == NONE

    def _java_types(self, package: str, name: str, home: str) -> list[Body]:
        """A public type is in the file of its name. Any other is visible only in its own folder."""
        paths = [it for it in self._layout.by_class.get(name, ()) if language_of(it) == "java"]
        if name[:1].isupper():
            paths += [it for it in self._defining(name) if language_of(it) == "java" and dirname(it) == home]
        named = {it: self.project.facts(it) for it in paths}
        found = [Body(path, facts.exports) for path, facts in named.items() if facts.package == package]
        return [it for it in found if name in self.project.scope(*it).names]

    def _defining(self, name: str) -> list[str]:
        return self.project.remember(("defining", name), lambda: self.project.defining(name))

    def _additions(self, package: str, name: str) -> Iterator[Body]:
        """The scopes in which Kotlin and Scala files add this name to a package."""
        word = plain(name)
        files = {
            path for it in (word, property_of(word), *properties_set_by(word)) if it for path in self._defining(it)
        }
        for path in sorted(it for it in files if it.endswith((".kt", ".scala"))):  # a script adds nothing
            yield from (it for it in self._bound(path, holder_of(package)) if name in self.project.scope(*it).names)

    def _renamed_facades(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.project.mentioning("JvmName"):
            for facade in self.project.scope(path, 0).names if language_of(path) == "kotlin" else ():
                if facade == sensed(plain(facade), FACADE):
                    found[plain(facade)].append(path)
        return found

    def _bound(self, path: str, name: str) -> list[Body]:
        return [Body(path, it.body) for it in self.project.scope(path, 0).names.get(name, ())]

    def _home(self, path: str) -> str:
        return dirname(path)
