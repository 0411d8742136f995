"""What the parts of the resolver may ask of the whole. It keeps their imports one-way."""

from typing import Protocol

from warmdex.graph.project import Project
from warmdex.languages.module_system import ModuleSystem
from warmdex.model.expressions import Expression
from warmdex.model.facts import Binding
from warmdex.model.values import Resolution, Values


class Evaluator(Protocol):
    project: Project

    def modules(self, path: str) -> ModuleSystem: ...

    def module_system(self, language: str) -> ModuleSystem: ...

    def evaluate(self, path: str, scope: int, at: int, expression: Expression) -> Resolution: ...

    def member(self, receivers: Values, name: str) -> Resolution: ...

    def member_at(self, path: str, scope: int, at: int, receivers: Values, name: str) -> Resolution: ...

    def bound(self, path: str, binding: Binding) -> Resolution: ...

    def within_bounds(self, values: Values) -> Values: ...
