"""What a function's variables may hold at each point of a walk through it.

PHP's variables have no declared types, so each assignment replaces the alternatives, and branches join theirs.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from warmdex.languages.visitor import Visitor
from warmdex.model.expressions import UNKNOWN, Alternatives, Name, few

Held = dict[str, Alternatives]


@dataclass
class _Branch:
    assigned: Held = field(default_factory=dict)
    narrowed: Held = field(default_factory=dict)  # by a test such as `instanceof`; it ends with the branch
    carried: dict[str, str] | None = None  # of a loop, the name for what each variable holds when a round begins


class Variables:
    def __init__(self, visitor: Visitor, around: "Variables | None" = None) -> None:
        """An arrow function sees the variables `around` it."""
        self._visitor = visitor
        self._branches: list[_Branch] = [*(around._branches if around else ()), _Branch()]
        self.defined: set[str] = set(around.defined) if around else set()  # those that stand for a definition
        self.promoted: set[str] = set()  # the parameters that are also properties

    def get(self, name: str) -> Alternatives | None:
        """None if nothing was assigned to it. `name` may also be the text of a property's access."""
        loop: dict[str, str] | None = None
        for branch in reversed(self._branches):
            found = branch.narrowed.get(name, branch.assigned.get(name))
            if found is not None:
                if loop is None:
                    return found
                return (Name(loop.get(name) or loop.setdefault(name, self._visitor.new_name())),)
            if loop is None:
                loop = branch.carried
        return None

    def assign(self, name: str, values: Alternatives) -> None:
        self._branches[-1].assigned[name] = values
        self._branches[-1].narrowed.pop(name, None)

    def narrow(self, tested: Mapping[str, Alternatives]) -> None:
        self._branches[-1].narrowed.update(tested)

    @contextmanager
    def branch(self, tested: Mapping[str, Alternatives]) -> Iterator[Held]:
        """Yields what the branch assigns, which counts afterwards only if it is passed to `join`."""
        self._branches.append(branch := _Branch(narrowed=dict(tested)))
        yield branch.assigned
        self._branches.pop()

    @contextmanager
    def loop(self) -> Iterator[None]:
        carried: dict[str, str] = {}
        self._branches.append(branch := _Branch(carried=carried))
        yield
        self._branches.pop()
        for name, unique in carried.items():
            # What an earlier round assigned is left unknown, since it often depends on the variable itself.
            later = [UNKNOWN] if name in branch.assigned else []
            self._visitor.facts.bind(unique, [*(self.get(name) or ()), *later], 0)
        self.join([branch.assigned, {}])

    def join(self, branches: Sequence[Held]) -> None:
        """Continues after exactly one of the branches."""
        outcomes = defaultdict(list)
        for assigned in branches:
            for name, values in assigned.items():
                outcomes[name].append(values)
        for name, found in outcomes.items():
            if len(found) < len(branches):
                found.append(self.get(name) or ())
            self.assign(name, few(value for values in found for value in values))
