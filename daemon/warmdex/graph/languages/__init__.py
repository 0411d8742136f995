"""The languages whose names are resolved."""

from collections.abc import Mapping

from warmdex.graph.languages.ecmascript import EcmascriptModules
from warmdex.graph.languages.python import PythonModules
from warmdex.graph.modules import Modules

MODULES: Mapping[str, type[Modules]] = {
    "javascript": EcmascriptModules,
    "python": PythonModules,
    "tsx": EcmascriptModules,
    "typescript": EcmascriptModules,
}

_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c", "kotlin": "java", "scala": "java"}


def family_of(language: str) -> str:
    """Languages of one family can use each other's definitions."""
    return _FAMILIES.get(language, language)
