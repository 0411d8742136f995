"""The candidates for an answer, and how they are linked.

Only a candidate's own uses are resolved. Its users are found by its name in the text index, and count as users once
their own links say so. So the work does not grow with how widely a definition is used.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from warmdex.explore.units import Unit, Units
from warmdex.graph.graph import Graph
from warmdex.graph.links import Link
from warmdex.index.arrays import Array
from warmdex.parsing.content import CALLABLE_KINDS
from warmdex.search.candidates import Candidates
from warmdex.search.scores import Scores
from warmdex.text import terms
from warmdex.workspace.roles import Role

_USERS = 6  # taken for a name
_NAMESAKES = 5  # taken for a call whose target is not sure
_FIELDS = 3  # followed from one unit, the rarest first
_MAX_FIELD_ROWS = 25  # a field that more chunks hold ties none of them together
_IN_THE_FILE = 10
_MAX_CALLEES = 30


class Edge(NamedTuple):
    caller: Unit
    callee: Unit
    line: int
    weight: float  # 1 if it is sure


class Pool:
    def __init__(self, graph: Graph, units: Units, search: Candidates, allowed: Array) -> None:
        self.units: dict[Unit, None] = {}
        self._graph = graph
        self._all = units
        self._snapshot = search.snapshot
        self._rough = search.rough
        self._allowed = allowed
        self._takes_tests = "test" in search.query.asks_for
        self._links: dict[Unit, list[tuple[str, Link]]] = {}
        self._expanded: set[Unit] = set()

    def add(self, units: Iterable[Unit]) -> None:
        self.units.update(
            (unit, None)
            for unit in units
            if self._allowed[unit.rows[0]] and (self._takes_tests or not unit.is_inline_test)
        )

    def add_rows(self, rows: Array) -> None:
        self.add(map(self._all.of_row, rows.tolist()))

    def add_holding(self, name: str, count: int) -> None:
        """Adds the source chunks that have a name in them and fit the question best."""
        self.add_rows(self._best(self._rows_with(terms.of_name(name)), count))

    def expand(self, ranked: Iterable[Unit], count: int) -> None:
        """Adds the neighbours of the first units that have not had their turn."""
        for unit in [it for it in ranked if it not in self._expanded][:count]:
            self._expanded.add(unit)
            self._add_callees(unit)
            self.add(_nested_in(unit))
            self.add_rows(self._best(unit.file.rows, _IN_THE_FILE))
            if not unit.is_stretch:
                self.add_holding(unit.name, _USERS)
            fields = {name: self._rows_with(terms.of_name(name)) for name in self.fields_of(unit)}
            rare = sorted((len(rows), name) for name, rows in fields.items() if 1 < len(rows) <= _MAX_FIELD_ROWS)
            for _, name in rare[:_FIELDS]:
                self.add_rows(self._best(fields[name], _USERS))

    def links_of(self, unit: Unit) -> list[tuple[str, Link]]:
        if unit not in self._links:
            has_links = unit.file.document.has_outline and self._graph.has_time_for(unit.path)
            found = self._graph.links_from(unit.path, unit.file.definitions_in(unit)) if has_links else []
            self._links[unit] = [
                (name, link)
                for name, link in found
                if link.kind in ("call", "other", "override") and any(link.line in own for own in unit.ranges)
            ]
        return self._links[unit]

    def fields_of(self, unit: Unit) -> dict[str, bool]:
        """The names that it reads or writes without calling them, each with whether it writes it."""
        found: dict[str, bool] = {}
        for name, link in self.links_of(unit):
            if link.kind == "other" and (link.targets or link.doubt):
                found[name] = found.get(name, False) or link.access == "write"
        return found

    def edges(self) -> list[Edge]:
        """The calls among the candidates. Naming a function counts as calling it."""
        by_name, by_definition = defaultdict(list), {}
        for unit in self.units:
            if not unit.is_stretch:
                by_name[unit.name].append(unit)
                by_definition[unit.path, unit.index] = unit
        found = []
        for unit in self.units:
            found += [Edge(unit, inner, inner.start, 1) for inner in _nested_in(unit) if inner in self.units]
            for name, link in self.links_of(unit):
                if link.kind == "override":
                    continue
                sure = [
                    by_definition[key]
                    for it in link.overloads
                    if (key := (it.node.path, it.definition)) in by_definition
                ]
                found += [Edge(unit, callee, link.line, 1) for callee in sure]
                others = [it for it in by_name.get(name, ()) if it not in sure and self._may_reach(link, it)]
                found += [Edge(unit, callee, link.line, 0.8 / len(others) ** 0.5) for callee in others]
        return [edge for edge in found if edge.caller is not edge.callee]

    def _may_reach(self, link: Link, namesake: Unit) -> bool:
        if link.doubt:
            return link.kind == "call"
        overridden = (it for _, own in self.links_of(namesake) if own.kind == "override" for it in own.targets)
        return bool(link.through) and not set(link.targets).isdisjoint(overridden)

    def _add_callees(self, unit: Unit) -> None:
        called: dict[Unit, None] = {}
        for name, link in self.links_of(unit):
            for node, index in link.overloads:
                outline = self._all.file(node.path).outline
                if 0 <= index < len(outline) and outline[index].kind in CALLABLE_KINDS:
                    called.update(dict.fromkeys(filter(None, [self._all.of_definition(node.path, index)])))
            if link.kind == "override" or (link.kind == "call" and (link.doubt or link.through)):
                self.add_rows(self._best(self._rows_with(terms.symbol(name)), _NAMESAKES, at_most=4 * _NAMESAKES))
        fit = {unit: float(self._rough.at(np.array(unit.rows)).max()) for unit in called}
        self.add(sorted(called, key=lambda it: -fit[it])[:_MAX_CALLEES])

    def _rows_with(self, term: int | None) -> Array:
        snapshot = self._snapshot
        rows = snapshot.find([] if term is None else [term]).row
        return np.asarray(rows[self._allowed[rows] & (snapshot.roles[snapshot.document_of[rows]] == Role.SOURCE)])

    def _best(self, rows: Array, count: int, at_most: int = 0) -> Array:
        """Among more than `at_most` rows, only those with a word of the question count."""
        scores = Scores(rows, self._rough.at(rows))
        if at_most and len(rows) > at_most:
            scores = scores.where(scores.values > 0)
        return scores.best(self._snapshot, count)


def _nested_in(unit: Unit) -> list[Unit]:
    """The units of the definitions directly inside a long function."""
    inside = () if unit.is_stretch else (it for it in unit.file.outline if it.parent == unit.index)
    return [inner for it in inside if (inner := unit.file.unit_at(it.name_line)) and inner is not unit]
