"""The languages whose names are resolved."""

from collections.abc import Mapping

from warmdex.graph.languages.ecmascript import EcmascriptModules
from warmdex.graph.languages.go import GoModules
from warmdex.graph.languages.namespaces import CSharpModules, JavaModules
from warmdex.graph.languages.python import PythonModules
from warmdex.graph.languages.rust import RustModules
from warmdex.graph.modules import Modules

MODULES: Mapping[str, type[Modules]] = {
    "csharp": CSharpModules,
    "go": GoModules,
    "java": JavaModules,
    "javascript": EcmascriptModules,
    "python": PythonModules,
    "rust": RustModules,
    "tsx": EcmascriptModules,
    "typescript": EcmascriptModules,
}

_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c", "kotlin": "java", "scala": "java"}


def family_of(language: str) -> str:
    """Languages of one family can use each other's definitions."""
    return _FAMILIES.get(language, language)
