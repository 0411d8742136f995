"""Finds a definition's direct users: the code that may behave differently when it changes."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from warmdex.graph.graph import Graph
from warmdex.graph.references import Reference
from warmdex.impact.changes import Change
from warmdex.impact.fixtures import Fixtures
from warmdex.impact.outlines import Outlines
from warmdex.impact.suite import Suite, has_test_functions
from warmdex.languages.registry import traits_of
from warmdex.model.values import Node
from warmdex.parsing.content import TYPE_KINDS
from warmdex.text import terms
from warmdex.workspace.roles import Role, role_of

_SPECIAL = re.compile(r"__\w+__|constructor")
# Matches the prefix in `getattr(self, f"visit_{kind}")` and the like.
_COMPUTED_NAME = re.compile(r"""\bgetattr\(\s*(?:self|cls),\s*f?["'](\w+)(?:[{%]|["']\s*\+)""")
_ABSTRACT = re.compile(r"abstract|\)[\w\s]*=\s*0\s*;")
_NOT_FOLLOWED = ("import", "type", "override")
GUESS_PENALTY = 1
_WEAK_GUESS_PENALTY = 4
_MENTION_PENALTY = 10  # a mere word comes after every use


class Step(NamedTuple):
    """One edge of the walk, from a definition to a user of it."""

    user: Node
    kind: str  # the kind of use, or another relation such as "fixture" or "member"
    penalty: float = 0  # roughly -log2 of the chance that the step is real; 0 if it is certain
    line: int = 0  # of the use, if there is one


class Guesses(NamedTuple):
    """Steps that are found only if a walk gets that far: every method named `get` has the same thousands."""

    penalty: float  # no step's is less
    find: "Callable[[], Steps]"


class Steps(NamedTuple):
    known: list[Step]
    guesses: Sequence[Guesses] = ()


_NO_STEPS = Steps([])


class Users:
    def __init__(self, graph: Graph, outlines: Outlines, suite: Suite, changes: list[Change]) -> None:
        self._changes = changes
        self._graph = graph
        self._outlines = outlines
        self._suite = suite
        self._fixtures = Fixtures(graph, outlines, suite)
        self._computed_prefixes = cache(lambda path: tuple(_COMPUTED_NAME.findall(graph.text(path))))
        self._penalties: dict[str, float] = {}
        self._steps: dict[tuple[Node, tuple[int, ...]], Steps] = {}

    def of(self, node: Node, overloads: tuple[int, ...] = ()) -> Steps:
        if (steps := self._steps.get((node, overloads))) is None:
            pytest_users = self._fixtures.users(node)
            if node.name:
                steps = self._of_definition(node, overloads, is_run_by_pytest=pytest_users is not None)
            else:
                steps = Steps(list(self._of_file(node)))
            if pytest_users:
                steps = Steps([*(Step(user, "fixture") for user in pytest_users), *steps.known], steps.guesses)
            self._steps[node, overloads] = steps
        return steps

    def unload(self) -> None:
        """Frees the steps at once. Their guesses refer back to this object."""
        self._steps.clear()

    def of_change(self, change: Change) -> Steps:
        """Return the users of a changed definition.

        Beyond `of`, a changed type affects code that only names it, an abstract member affects those who must
        implement it, and a deletion breaks imports.
        """
        node = change.node
        if change.state == "deleted":
            return Steps(list(self._of_deleted(node)))
        known, guesses = self.of(node, change.overloads)
        steps = [*known, *self._implementers(change)]
        if self._outlines.is_type(node):
            steps += self._steps_for(node, [use for use in self._graph.uses(node) if use.kind == "type"])
        elif self._outlines.is_field(node):  # generated code reads it too, such as a data class's `__eq__`
            steps.append(Step(node.owner, "holds", GUESS_PENALTY))
        if not node.name or self._outlines.is_type(node):
            steps += [Step(member, "member") for member in self._outlines.members(node)]
        return Steps(steps, guesses)

    def in_unparsed_files(self, node: Node) -> list[Step]:
        """Return the files without a grammar, such as templates, that contain the name. The walk ends at those."""
        steps = self._steps_for(node, self._graph.mentions(node))
        return [step._replace(penalty=step.penalty + _MENTION_PENALTY) for step in steps]

    def only_naming(self, node: Node) -> list[Step]:
        """Return the code that names a definition or a file, but that the walk does not follow: an import, for one."""
        if not node.name:
            name = terms.file_title(node.path)
            first_lines = {path: self._graph.lines_with(path, name)[:1] for path in self._graph.importers(node.path)}
            return [Step(Node(path, ""), "import", 0, min(lines, default=1)) for path, lines in first_lines.items()]
        in_other_languages = [
            Step(Node(path, ""), "mention", _MENTION_PENALTY, line)
            for path in self._graph.other_languages_mentioning(node)
            for line in self._graph.lines_with(path, node.plain_name)[:1]
        ]
        return self._steps_for(node, self._graph.uses(node)) + in_other_languages

    def _of_definition(self, node: Node, overloads: tuple[int, ...], *, is_run_by_pytest: bool) -> Steps:
        if self._suite.tests_at(node) and has_test_functions(node.path) and not self._outlines.is_type(node):
            return _NO_STEPS  # only the test runner calls a test
        owner, uses = node.owner, self._graph.sure_uses(node, overloads)
        steps = [Step(use.user, use.kind, 0, use.line) for use in uses if use.kind not in _NOT_FOLLOWED]
        is_used = is_run_by_pytest or any(step.user != node for step in steps)
        is_production = role_of(node.path) not in (Role.TEST, Role.EXAMPLE)
        uncertain = _once(partial(self._uncertain, node, overloads, is_production))
        # Most walks end before the nearest guess, so even the name's penalty is looked up late.
        guesses = [Guesses(GUESS_PENALTY, lambda: Steps([], [Guesses(self._penalty_of(node.plain_name), uncertain)]))]
        if self._outlines.is_type(owner):
            guesses.append(self._to_owner(node, uncertain, has_sure_uses=bool(steps), is_used=is_used))
        elif owner.name:
            steps.append(Step(owner, "holds"))
        elif not is_used and is_production:
            steps.append(Step(owner, "holds", _WEAK_GUESS_PENALTY))
        return Steps(steps, guesses)

    def _uncertain(self, node: Node, overloads: tuple[int, ...], is_production: bool) -> Steps:
        uses = [it for it in self._graph.uses(node, overloads) if not it.is_sure and it.kind not in _NOT_FOLLOWED]
        if not is_production:
            paths = {path for path in {use.path for use in uses} if self._may_refer_to(path, node)}
            uses = [use for use in uses if use.path in paths]
        return Steps(self._steps_for(node, uses))

    def _to_owner(self, member: Node, uncertain: Callable[[], Steps], *, has_sure_uses: bool, is_used: bool) -> Guesses:
        """A member that may be called unseen passes a change on to its type's users."""
        is_special = bool(_SPECIAL.fullmatch(member.plain_name))

        def find() -> Steps:
            if is_used and not self._is_called_implicitly(member):
                return _NO_STEPS
            is_likely = is_special or not (has_sure_uses or uncertain().known)
            return Steps([Step(member.owner, "holds", GUESS_PENALTY if is_likely else _WEAK_GUESS_PENALTY)])

        return Guesses(_WEAK_GUESS_PENALTY if has_sure_uses and not is_special else GUESS_PENALTY, _once(find))

    def _implementers(self, change: Change) -> Iterator[Step]:
        """Yield the overrides of an abstract member or, if it is new, the types that must now have it."""
        node, owner = change.node, change.node.owner
        if not self._is_abstract(node):
            return
        if change.state == "added":
            added = {it.node.plain_name for it in self._changes if it.state == "added" and it.node.owner == owner}
            yield from (Step(it.extension, "implementation", 0, it.line) for it in self._graph.conformances(owner))
            found = [*self._graph.descendants(owner), *self._graph.implicit_implementations(owner, added)]
        else:
            found = self._graph.implementations(node)
        for implementer in found:
            if definition := self._outlines.definition(implementer):
                yield Step(implementer, "implementation", 0, definition.name_line)

    def _is_abstract(self, member: Node) -> bool:
        definition, owner = self._outlines.definition(member), self._outlines.definition(member.owner)
        if not definition or not owner or owner.kind not in TYPE_KINDS:
            return False
        if owner.kind in ("interface", "trait"):
            return True
        head = self._graph.text(member.path).split("\n")[definition.start_line - 1 : definition.name_line]
        return any(_ABSTRACT.search(line.replace(definition.name, "")) for line in head)

    def _may_refer_to(self, path: str, node: Node) -> bool:
        """Whether the file at `path` could refer to a definition in a test or an example.

        Production code cannot: it only receives one as a callback, which the step to the enclosing definition covers.
        """
        if role_of(path) == Role.SOURCE:
            return False
        is_imported_by_name = traits_of(node.path).needs_imports and not node.owner.name
        return not is_imported_by_name or path == node.path or node.path in self._graph.imports(path)

    def _steps_for(self, node: Node, uses: list[Reference]) -> list[Step]:
        """Turn uses into steps. A use matched by name alone gets a penalty that grows with the name's definitions."""
        penalty = 0 if all(use.is_sure for use in uses) else self._penalty_of(node.plain_name)
        return [Step(use.user, use.kind, 0 if use.is_sure else penalty, use.line) for use in uses]

    def _penalty_of(self, name: str) -> float:
        if name not in self._penalties:
            self._penalties[name] = GUESS_PENALTY + math.log2(len(self._graph.defining(name)) or 1)
        return self._penalties[name]

    def _is_called_implicitly(self, member: Node) -> bool:
        """Whether a method may be called by the language, by a computed name, or by a library's base class."""
        if _SPECIAL.fullmatch(member.plain_name):
            return member.plain_name != "__init__"
        owner = member.owner
        lineage = [owner, *self._graph.ancestors(owner)]
        known = {it.plain_name for it in lineage}
        if any(base not in known for it in lineage for base in self._graph.heading(it).bases):
            return True
        return any(member.plain_name.startswith(self._computed_prefixes(it.path)) for it in lineage)

    def _of_file(self, file: Node) -> Iterator[Step]:
        """Yield the files that import this one, which runs its top-level code.

        For a package's initializer, such as `__init__.py`, its whole package too.
        """
        importers = self._graph.importers(file.path)
        yield from (Step(Node(path, ""), "import") for path in importers)
        if (name := os.path.basename(file.path)) == traits_of(file.path).package_initializer:
            folder = file.path.removesuffix(name)
            yield from (Step(Node(path, ""), "package") for path in self._graph.sources if path.startswith(folder))
        elif not importers:  # its language may need no import, or have none that the graph follows
            yield from (Step(member, "member", GUESS_PENALTY) for member in self._outlines.members(file))

    def _of_deleted(self, node: Node) -> Iterator[Step]:
        owner = node.owner
        if node.name:
            yield from self._steps_for(node, self._graph.uses_of_undefined(node.plain_name, node.path))
            # An inherited member may have taken its place. In test code, it may have been a fixture or a hook.
            if role_of(node.path) == Role.TEST:
                affects_owner = not node.plain_name.lower().startswith("test")
            else:
                affects_owner = self._outlines.is_type(owner)
            if affects_owner:
                yield Step(owner, "held", GUESS_PENALTY)
            return
        folder, name = os.path.split(os.path.splitext(node.path)[0])
        module = os.path.basename(folder) if name in ("__init__", "index", "mod") else name
        imports = re.compile(rf"\b(import|from|require|use|mod|include)\b.*\b{re.escape(module)}\b")
        for path in self._graph.mentioning(module):
            numbers = (
                number
                for number, line in enumerate(self._graph.text(path).split("\n"), 1)
                if imports.search(line[:500])
            )
            if number := next(numbers, 0):
                yield Step(Node(path, ""), "import", GUESS_PENALTY, number)
        yield from (Step(user, "fixture") for user in self._fixtures.users(node) or ())


def _once(find: Callable[[], Steps]) -> Callable[[], Steps]:
    """As `functools.cache`, which takes ten times as long to set up."""
    found: list[Steps] = []

    def cached() -> Steps:
        if not found:
            found.append(find())
        return found[0]

    return cached
