"""Elixir's modules, which every file sees by their full names."""

from collections.abc import Collection
from posixpath import basename, dirname

from warmdex.languages.elixir.vocabulary import MAYBE_ALIASED, key_of
from warmdex.languages.language import words
from warmdex.languages.module_system import ModuleSystem
from warmdex.model.folders import innermost_of
from warmdex.model.values import Module, Opaque

_STANDARD_MODULES = words(
    "Access Agent Application ArgumentError Atom Base Code Date DateTime Enum ExUnit Exception File Float Function "
    "GenServer IO Inspect Integer Kernel Keyword List Logger Macro Map MapSet Mix Module Path Process Regex Registry "
    "RuntimeError Stream String Supervisor System Task Time Tuple URI"
)
_KERNEL = words(
    "abs/1 apply/2 apply/3 byte_size/1 div/2 elem/2 exit/1 get_in/2 hd/1 inspect/1 inspect/2 is_atom/1 is_binary/1 "
    "is_function/1 is_function/2 is_integer/1 is_list/1 is_map/1 is_nil/1 length/1 map_size/1 match?/2 max/2 min/2 "
    "node/0 put_in/2 put_in/3 raise/1 raise/2 rem/2 round/1 self/0 send/2 spawn/1 struct/2 throw/1 tl/1 to_string/1"
)


def _projects(paths: Collection[str]) -> set[str]:
    return {dirname(path) for path in paths if basename(path) == "mix.exs"}


class Modules(ModuleSystem):
    builtins = _KERNEL
    has_macros = True  # a bare name may be a function that a macro imports, as in a template
    locals_escape = True

    def find(self, importer: str, specifier: str) -> Module | Opaque:
        module = specifier.removeprefix(MAYBE_ALIASED)
        namesakes = self.project.defining(module.rpartition(".")[2])
        files = [it for it in namesakes if key_of(module) in self.project.scope(it, 0).names]
        if len(files) > 1:  # a module is defined once in a build, so the nearest is meant
            projects = self.project.of_layout(_projects)
            near = [it for it in files if innermost_of(projects, it) == innermost_of(projects, importer)]
            files = [importer] if importer in files else near
            return Module("elixir", tuple(files)) if len(files) == 1 else Opaque.UNKNOWN
        if files:
            return Module("elixir", tuple(files))
        may_be_alias = specifier != module and module.partition(".")[0] not in _STANDARD_MODULES
        return Opaque.UNKNOWN if may_be_alias else Opaque.FOREIGN
