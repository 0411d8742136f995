"""The questions that the graph answers."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from warmdex.deadlines import DeadlineError
from warmdex.graph.cache import FileResults, GraphCache
from warmdex.graph.links import Kinds, Link, Linker
from warmdex.graph.project import FileChangedError, Project, TooDeepError
from warmdex.graph.resolver import Resolver
from warmdex.languages.registry import family_of, is_resolved, language_of, traits_of
from warmdex.model.answer import Answer, Cause, Gap, paths_of
from warmdex.model.facts import DEFAULT, NONE, Scope, UseKind
from warmdex.model.values import MISSING, Body, Node, Typed
from warmdex.text import words
from warmdex.workspace.roles import is_prose

Result = TypeVar("Result")

_FILES_A_STEP = 64
_MAX_ANSWERS = 10_000
_NOTHING_USED: Mapping[Node, int] | None = {}


class Reference(NamedTuple):
    path: str
    line: int
    kind: UseKind | Literal["mention"]
    user: Node  # the innermost definition around it, or else the file
    is_sure: bool


class _Uses(NamedTuple):
    """Kept as links, which all definitions of a name share."""

    sure: list[Link]
    uncertain: list[Link]

    @classmethod
    def of(cls, sure: Iterable[Link], uncertain: Iterable[Link]) -> "_Uses":
        uses, places = cls([], []), set()
        for links, kept in zip((sure, uncertain), uses, strict=True):
            for link in sorted(links, key=lambda it: (it.user.path, it.line, it.kind == "other", it.kind, it.user)):
                if (link.user, link.line) not in places:
                    places.add((link.user, link.line))
                    kept.append(link)
        return uses

    def references(self) -> list[Reference]:
        return [
            Reference(it.user.path, it.line, it.kind, it.user, links is self.sure) for links in self for it in links
        ]


class _Named(NamedTuple):
    """All the links of one name."""

    by_target: Mapping[Node, list[Link]]
    open: list[Link]  # those that may mean more than their targets
    unbound: list[Link]  # those with no target


class Graph:
    """One call's view of the graph; paths are relative to its workspace. It needs no lock.

    `gaps` collects what its answers may lack. Past the deadline, for one, questions skip the files not yet looked at.
    """

    def __init__(self, cache: GraphCache, deadline: float, check_cancelled: Callable[[], None]) -> None:
        self.documents = cache.documents
        self.deadline = deadline
        self.gaps: set[Gap] = set()
        self._cache = cache
        self._check_cancelled = check_cancelled
        self._project = Project(cache)
        self._resolver = Resolver(self._project)
        self._linker = Linker(self._project, self._resolver)

    @property
    def sources(self) -> Iterable[str]:
        """The files that have a grammar, in order."""
        return self._cache.sources.keys()

    @property
    def skipped(self) -> list[str]:
        """The files that there was no time for."""
        return paths_of(self.gaps, Cause.OUT_OF_TIME)

    @property
    def changed(self) -> list[str]:
        """The files that changed while the call read them."""
        return paths_of(self.gaps, Cause.CHANGED)

    def uses(self, node: Node) -> list[Reference]:
        """The sure ones first, then by path and line; one for each line and user.

        Overrides count. So does, as uncertain, a call through an ancestor that may reach this member.
        """
        if node.path not in self.documents:
            return []
        return self.answer(("uses", node), lambda: self._uses(node), _Uses([], []), node.path).references()

    def mentions(self, node: Node) -> list[Reference]:
        """The lines with this definition's name in code, templates and settings that the graph cannot read."""
        if not node.name or self._guarded(node.path, lambda: self._is_local(node), False):
            return []
        name = node.plain_name

        def find() -> list[Reference]:
            self._named(name)  # it finds out which source files cannot be parsed
            spellings = [name, *(letter + name for letter in words.ESCAPE_LETTERS)]
            others = {path for it in spellings for path in self._cache.others_mentioning(it)}
            unread = [path for path in others if not is_prose(path)]
            unread += [path for path in self.mentioning(name) if self._cache.facts.is_unparsed(self.documents[path])]
            return [
                Reference(path, line, "mention", Node(path, ""), is_sure=False)
                for path in sorted(unread)
                for line in self.lines_with(path, name)
            ]

        return self.answer(("mentions", name), find, [])

    def prose_mentioning(self, name: str) -> list[str]:
        """The documents and data files that hold this name."""
        return [path for path in self._cache.others_mentioning(name) if is_prose(path) and self.lines_with(path, name)]

    def other_languages_mentioning(self, node: Node) -> list[str]:
        """The source files that hold this definition's name, in languages that are not linked with its own."""
        name, family = node.plain_name, family_of(language_of(node.path))
        others = (path for path in self.mentioning(name) if family_of(language_of(path)) != family)
        return [path for path in others if self.lines_with(path, name)]

    def lines_with(self, path: str, name: str) -> list[int]:
        """The lines of any file that hold this name as a whole word."""

        def find() -> list[int]:
            found = words.lines_with(self._project.text(path), name)
            self._cache.link_count += 1 + len(found)
            return found

        key = ("lines", name)
        if not _has(self._cache.links, key)(path) and not self._has_time(path):
            return []
        return self._guarded(path, lambda: self._project.keep(self._cache.links, path, key, find), [])

    def uses_of_undefined(self, name: str, path: str) -> list[Reference]:
        """What may have used a definition of this plain name that `path` had. None is sure, as no target is left."""

        def find() -> list[Link]:
            family = family_of(language_of(path))
            links = (link for link in self._named(name).unbound if link.kind != "override")
            return [link for link in links if not family or self._family(link.user.path) == family]

        return _Uses.of([], self._guarded(path, find, [])).references()

    def bases(self, node: Node) -> list[Node]:
        """The members of ancestors that this one replaces, nearest first."""
        links = self.links(node.path, node.plain_name)
        return list(dict.fromkeys(to for it in links if it.kind == "override" and it.user == node for to in it.targets))

    def ancestors(self, node: Node) -> list[Node]:
        """Of a type, in the order in which its members are sought."""

        def find() -> list[Node]:
            bases = (base for body in self._bodies(node) for base in self._resolver.lineage(body)[1:])
            return [named for base in bases if (named := self._node_of(base))]

        return self._guarded(node.path, find, [])

    def inherited(self, node: Node, name: str) -> list[Node]:
        """What a type has of this plain name from its ancestors."""
        return self._guarded(
            node.path, lambda: [it for body in self._bodies(node) for it in self._resolver.inherited(body, name)], []
        )

    def descendants(self, node: Node) -> list[Node]:
        """The types derived from this one, however far down."""
        found = [node]
        seen = {node}
        for parent in found:
            for link in self._sure_links(parent, ("subclass", "import")):
                if link.kind == "subclass" and link.user.name and link.user not in seen:
                    seen.add(link.user)
                    found.append(link.user)
        return found[1:]

    def scopes(self, node: Node) -> list[Scope]:
        """A function's or a type's own facts, such as its parameters and decorators; one for each overload."""
        return self._guarded(node.path, lambda: [self._project.scope(*body) for body in self._bodies(node)], [])

    def links(self, path: str, name: str, only: Kinds = ()) -> list[Link]:
        """One file's uses of one name."""

        def resolve() -> list[Link]:
            found = self._linker.links(path, name, only) if self._project.facts(path).uses.get(name) else []
            self._cache.link_count += 1 + len(found)
            return found

        if path not in self.documents:
            return []
        return self._guarded(path, lambda: self._project.keep(self._cache.links, path, (name, only), resolve), [])

    def names_used(self, path: str) -> list[str]:
        return self._guarded(path, lambda: list(self._project.facts(path).uses), [])

    def mentioning(self, name: str) -> list[str]:
        """The source files that may hold this word, be it in code, a string or a comment."""
        return self._cache.mentioning(name)

    def imports(self, path: str) -> list[str]:
        """The files that this one's imports name, and those that define what it imports through them."""
        return self._kept(path, ("imports",), self._imports, [])

    def importers(self, path: str) -> list[str]:
        def invert() -> dict[str, list[str]]:
            found = defaultdict(list)
            for importer in self._visit(self._resolvable(), _has(self._cache.by_file, ("imports",))):
                for imported in self.imports(importer):
                    found[imported].append(importer)
            return found

        importers: dict[str, list[str]] = self.answer("importers", invert, {})
        return importers.get(path, [])

    def used_by_each(self, paths: Sequence[str]) -> Iterator[tuple[str, Mapping[Node, int] | None]]:
        """What each file uses, and about how often; None where its language's names are not resolved.

        The first call resolves every file. After an edit, only those that rest on it are resolved again.
        """
        for path in self._visit(paths, _has(self._cache.by_file, ("used",))):
            yield path, self._kept(path, ("used",), self._used, _NOTHING_USED)

    def has_time_for(self, path: str) -> bool:
        """For work on a file outside the graph. One that there is no time for counts as skipped."""
        return bool(list(self._visit([path])))

    def defining(self, name: str) -> list[str]:
        """The source files that define this plain name, in any case."""
        return self._cache.defining(name)

    def text(self, path: str) -> str:
        return self._guarded(path, lambda: self._project.text(path), "")

    def _used(self, path: str) -> Mapping[Node, int] | None:
        facts = self._project.facts(path)
        if not is_resolved(facts.language):
            return None
        used = Counter(node for name in facts.uses for node in self._linker.targets(path, name))
        used.update(node for specifier in facts.imports for node in self._resolver.imported(path, specifier).nodes)
        return used

    def _uses(self, node: Node) -> _Uses:
        owner = node.owner
        sure = self._sure_links(node)
        constructor = self._resolver.modules(node.path).constructor
        if owner.name and constructor and node.plain_name in (constructor, owner.plain_name):
            made = (link for type_ in (owner, *self.descendants(owner)) for link in self._sure_links(type_))
            sure += [link for link in made if node in link.targets]
        if self._is_local(node):
            return _Uses.of(sure, [])
        is_member, family = bool(self._bodies(owner)), self._family(node.path)
        others = [
            link
            for link in self._named(node.plain_name).open
            if node not in link.targets and not (is_member and link.is_bare) and self._family(link.user.path) == family
        ]
        heirs = self._heirs(owner, node) if owner.name and any(not link.doubt for link in others) else set()
        uncertain = [link for link in others if link.doubt or not heirs.isdisjoint(link.through)]
        # Every module may have a default export, so an unresolved default import is no sign of this one.
        aliased = [link for link in sure if link.alias != DEFAULT]
        return _Uses.of(sure, uncertain + self._uncertain_under_aliases([*aliased, *uncertain]))

    def _is_local(self, node: Node) -> bool:
        """Whether a function defines it, so that nothing outside can name it."""
        around = [self._project.scope(*body).kind for body in self._bodies(node.owner)]
        if not around or "type" in around or self._resolver.modules(node.path).locals_escape:
            return False
        return not self.bases(node)

    def _sure_links(self, node: Node, only: Kinds = ()) -> list[Link]:
        """Under its own name and all its aliases."""
        found: list[Link] = []
        names = [node.plain_name]
        if node in self._guarded(node.path, lambda: self._resolver.default_export(node.path), MISSING).nodes:
            names.append(DEFAULT)
        for name in names:
            found += (links := self._named(name, only).by_target.get(node, []))
            names += sorted({link.alias for link in links if link.alias}.difference(names))
        return found

    def _uncertain_under_aliases(self, links: list[Link]) -> list[Link]:
        """The uncertain uses of the names that these links introduce, in the files that may know those names."""
        found: list[Link] = []
        pending = list(dict.fromkeys((link.user.path, link.alias) for link in links if link.alias))
        for path, alias in pending:
            uncertain = [link for link in self._named(alias).open if link.doubt]
            importers = {link.user.path for link in uncertain if link.kind == "import"}
            knowing = {path, *(it for it in importers if path in self.imports(it))}
            found += (kept := [link for link in uncertain if link.user.path in knowing])
            pending += sorted({(link.user.path, link.alias) for link in kept if link.alias}.difference(pending))
        return found

    def _heirs(self, owner: Node, member: Node) -> set[Body]:
        """The types as which an object may pass while it has this member: a mixin's reach beyond its ancestors."""

        def lineage_if_inherited(body: Body) -> tuple[Body, ...]:
            resolution = self._resolver.member((Typed(body, "instance"),), member.plain_name)
            return self._resolver.lineage(body) if member in resolution.nodes else ()

        # A member that is added from outside its type's body tells its ancestors only by what it overrides.
        found = {body for it in self.bases(member) for body in self._bodies(it.owner)}
        for body in (body for type_ in (owner, *self.descendants(owner)) for body in self._bodies(type_)):
            found.update(self._guarded(body.path, partial(lineage_if_inherited, body), ()))
        return found

    def _named(self, name: str, only: Kinds = ()) -> _Named:
        def gather() -> _Named:
            by_target, open_links, unbound = defaultdict(list), [], []
            for path in self._visit(self._may_use(name), _has(self._cache.links, (name, only))):
                for link in self.links(path, name, only):
                    for target in link.targets:
                        by_target[target].append(link)
                    if link.doubt or link.through:
                        open_links.append(link)
                    if not link.targets:
                        unbound.append(link)
            return _Named(by_target, open_links, unbound)

        return self.answer(("named", name, only), gather, _Named({}, [], []))

    def _may_use(self, name: str) -> list[str]:
        if name != DEFAULT:
            return self._cache.mentioning(name)
        return [path for path in self.sources if traits_of(path).has_default_exports or not language_of(path)]

    def _imports(self, path: str) -> list[str]:
        facts = self._project.facts(path)
        found = [node for specifier in facts.imports for node in self._resolver.imported(path, specifier).nodes]
        for name in facts.imported_names:
            found += [node for link in self._linker.links(path, name, ("import",)) for node in link.targets]
        return sorted({node.path for node in found} - {path})

    def _bodies(self, node: Node) -> list[Body]:
        if not node.name or node.path not in self.documents:
            return []
        symbols = self._project.facts(node.path).definitions
        return [Body(node.path, it.body) for it in symbols if it.name == node.name and it.body != NONE]

    def _node_of(self, body: Body) -> Node | None:
        definition = self._project.scope(*body).definition
        if definition == NONE:
            return None
        return Node(body.path, self._project.facts(body.path).definitions[definition].name)

    def _family(self, path: str) -> str:
        return family_of(language_of(path) or self._project.facts(path).language)

    def _resolvable(self) -> list[str]:
        return [path for path in self.sources if is_resolved(language_of(path)) or not language_of(path)]

    def _visit(self, paths: Sequence[str], is_known: Callable[[str], bool] = lambda _: False) -> Iterator[str]:
        """The paths, with their facts loaded a step ahead, for as long as there is time.

        One whose result is known needs neither facts nor time, so each call keeps what the last found and gets further.
        """
        facts = self._cache.facts
        for index, path in enumerate(paths):
            self._check_cancelled()
            if index % _FILES_A_STEP == 0 and time.monotonic() <= self.deadline:
                step = paths[index : index + _FILES_A_STEP]
                with suppress(DeadlineError):  # `_has_time` then records the gaps
                    facts.load({it: self.documents[it] for it in step if not is_known(it)})
            if not is_known(path) and not self._has_time(path):
                continue
            if facts.is_unparsed(self.documents[path]):
                self.gaps.add(Gap(Cause.NOT_PARSED, path))
            yield path

    def _has_time(self, path: str) -> bool:
        self._check_cancelled()
        if time.monotonic() <= self.deadline:
            return True
        self.gaps.add(Gap(Cause.OUT_OF_TIME, path))
        return False

    def answer(self, key: Hashable, compute: Callable[[], Result], nothing: Result, path: str = "") -> Result:
        """Returns what `compute` does, cached for the snapshot with its gaps unless asking again may close one."""
        answers = self._cache.answers
        known: Answer[Result] | None = answers.get(key)
        if known is None:
            earlier, self.gaps = self.gaps, set()
            known = Answer(self._guarded(path, compute, nothing), frozenset(self.gaps))
            self.gaps = earlier
            if not any(gap.cause.is_temporary for gap in known.gaps):
                if len(answers) > _MAX_ANSWERS:
                    answers.clear()
                answers[key] = known
        self.gaps.update(known.gaps)
        return known.value

    def _kept(self, path: str, key: Hashable, compute: Callable[[str], Result], nothing: Result) -> Result:
        if path not in self.documents:
            return nothing
        by_file = self._cache.by_file
        return self._guarded(path, lambda: self._project.keep(by_file, path, key, partial(compute, path)), nothing)

    def _guarded(self, path: str, compute: Callable[[], Result], nothing: Result) -> Result:
        """Returns what `compute` says about a file, or else records a gap and returns `nothing`."""
        try:
            return compute()
        except FileChangedError as error:
            self.gaps.add(Gap(Cause.CHANGED, error.args[0]))
        except TooDeepError:
            self.gaps.add(Gap(Cause.TOO_DEEP, path))
        except DeadlineError:
            self.gaps.add(Gap(Cause.OUT_OF_TIME, path))
        return nothing


def _has(by_file: Mapping[str, FileResults], key: Hashable) -> Callable[[str], bool]:
    return lambda path: path in by_file and key in by_file[path].results
