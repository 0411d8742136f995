"""Functions that are called like a member of their receiver, but only where they are in scope, as in Kotlin.

Such a function has a "receiver" parameter, and is bound under `as_extension(name)`.
"""

from collections.abc import Iterator

from warmdex.graph.calls import Calls
from warmdex.graph.evaluator import Evaluator
from warmdex.model.expressions import Name
from warmdex.model.facts import NONE, Scope, as_extension
from warmdex.model.values import UNKNOWN, Body, Function, Resolution, Target, Typed, Value, Values, either


class ScopedExtensions:
    def __init__(self, evaluator: Evaluator, calls: Calls) -> None:
        self._evaluator = evaluator
        self._project = evaluator.project
        self._calls = calls

    def find(self, path: str, number: int, at: int, name: str, receivers: Values | None) -> Resolution | None:
        """The nearest extension that takes the receiver, or for a bare name any `this`. None if none is in scope."""
        key, tried = Name(as_extension(name)), set()
        for level, _ in self._scopes(path, number):
            visible = self._evaluator.evaluate(path, level, at, key)
            if not visible.targets:
                break
            if visible not in tried:
                tried.add(visible)
                for alternatives in self._implicit(path, number) if receivers is None else [receivers]:
                    if found := [it for receiver in alternatives for it in self._taking(visible, receiver)]:
                        return either(found)
        return UNKNOWN if tried else None

    def _taking(self, visible: Resolution, receiver: Value) -> Iterator[Resolution]:
        """The extensions whose declared receiver is nearest to this one."""
        targets = {body: it for it in visible.targets if (body := self._body_of(it))}
        functions = {it.body: it for it in visible.values if isinstance(it, Function) and it.body in targets}
        candidates = [functions.get(body) or Function(body) for body in targets]
        for function in self._calls.on_receiver(candidates, receiver):
            is_property = function.body not in functions
            yield Resolution((targets[function.body],), self._calls.results(function) if is_property else (function,))

    def _implicit(self, path: str, number: int) -> Iterator[Values]:
        """The objects whose members are in scope, the innermost first."""
        for level, scope in self._scopes(path, number):
            if scope.kind == "type":
                yield (Typed(Body(path, level), "instance"),)
            for star in scope.stars if scope.kind == "block" else ():
                yield self._evaluator.evaluate(path, level, scope.start, star).values

    def _scopes(self, path: str, number: int) -> Iterator[tuple[int, Scope]]:
        while number != NONE:
            scope = self._project.scope(path, number)
            yield number, scope
            number = scope.parent

    def _body_of(self, target: Target) -> Body | None:
        path = target.node.path
        body = self._project.facts(path).definitions[target.definition].body if target.definition != NONE else NONE
        return None if body == NONE else Body(path, body)
