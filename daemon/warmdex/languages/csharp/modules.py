"""C#'s namespaces."""

from collections.abc import Collection, Mapping, Sequence
from posixpath import dirname

from warmdex.languages.csharp.vocabulary import (
    ATTRIBUTE,
    ATTRIBUTE_SUFFIX,
    GLOBAL_USINGS,
    PART,
    TYPE,
    holder_of,
    library_type,
)
from warmdex.languages.namespaces import Namespaces
from warmdex.model.facts import plain
from warmdex.model.folders import innermost_of
from warmdex.model.values import Body, Module, Node, Value

_CSHARP = (".cs", ".csx", ".cake")
_MAX_EXTENSION_ARGUMENTS = 20
_NUMBERS = ("byte", "short", "int", "long", "float", "double", "decimal")  # each widens to those after it
_LIST = "IList ICollection IReadOnlyList IReadOnlyCollection IEnumerable"
# The bases of the library's common types.
_BASES = {
    **dict.fromkeys(("Array", "Collection", "List"), _LIST),
    **dict.fromkeys(("ICollection", "IOrderedEnumerable", "IQueryable", "IReadOnlyCollection"), "IEnumerable"),
    **{f"Db{it}": f"IDb{it}" for it in ("Command", "Connection", "Transaction")},
    **{f"Sql{it}": f"Db{it} IDb{it}" for it in ("Command", "Connection", "Transaction")},
    **dict.fromkeys(("FileStream", "MemoryStream"), "Stream"),
    "DbDataReader": "IDataReader IDataRecord",
    "HashSet": "ISet ICollection IReadOnlyCollection IEnumerable",
    "IDataReader": "IDataRecord",
    "IList": "ICollection IEnumerable",
    "IReadOnlyList": "IReadOnlyCollection IEnumerable",
    "ServiceCollection": "IServiceCollection",
    "StringReader": "TextReader",
    "StringWriter": "TextWriter",
    "WebApplication": "IApplicationBuilder IEndpointRouteBuilder IHost",
    "char": "int long float double decimal",
    "float": "double",
    "double": "",
}


def _projects(paths: Collection[str]) -> set[str]:
    return {dirname(path) for path in paths if path.endswith(".csproj")}


class Modules(Namespaces):
    language = "csharp"
    extends_any_type = False
    extension_senses = frozenset(map(str, range(_MAX_EXTENSION_ARGUMENTS)))
    has_type_namespace = True
    has_overloads = True
    inherits_overloads = True
    conversions = {name: _NUMBERS[index + 1 :] for index, name in enumerate(_NUMBERS)} | {
        name: tuple(bases.split()) for name, bases in _BASES.items()
    }
    top_types = frozenset({"object"})
    converts_objects = True

    def holders(self, module: Module, name: str) -> Sequence[Body]:
        namespace, home = module.places
        if namespace == GLOBAL_USINGS:
            return self.project.remember((GLOBAL_USINGS, home), lambda: self._global_usings(home))
        files = self._defining(plain(name))
        if name.partition("/")[2] == ATTRIBUTE:
            files = sorted({*files, *self._defining(plain(name) + ATTRIBUTE_SUFFIX)})
        found = [body for body in self._scopes(files, namespace) if name in self.project.scope(*body).names]
        # One part of a partial type stands for all.
        return self._nearest(found, home)[: 1 if name.partition("/")[2].startswith(PART) else None]

    def presumed(self, within: Module | str, name: str) -> Value:
        is_type = name.partition("/")[2].startswith(TYPE)
        return library_type(plain(name)) if is_type else super().presumed(within, name)

    def other_names(self, node: Node) -> Mapping[str, Collection[str]]:
        """An attribute's name without its suffix. Where that is unresolved, it is far more often something else."""
        short = node.plain_name.removesuffix(ATTRIBUTE_SUFFIX)
        return {short: ()} if short and short != node.plain_name else {}

    def extending(self, path: str, name: str) -> Sequence[str]:
        home = self._home(path)
        return [it for it in self.project.extending(name) if it.endswith(_CSHARP) and self._home(it) == home]

    def _defining(self, name: str) -> list[str]:
        return self.project.remember(("defining", name), lambda: self.project.defining(name))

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
