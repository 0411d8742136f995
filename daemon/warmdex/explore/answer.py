"""Chooses what to show and what only to list, and puts it in the order of the flow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from warmdex.explore.candidates import Gathered
from warmdex.explore.folding import Clues, Code
from warmdex.explore.pool import Constant
from warmdex.explore.routes import Hop
from warmdex.explore.units import Unit
from warmdex.explore.weights import MODELS, Signals, log_odds, probability
from warmdex.index.arrays import Array
from warmdex.search.meaning import COSINE_SCALE, GOOD_COSINE
from warmdex.text import terms, words
from warmdex.workspace.roles import Role

# The expected number of decisive statements that a character must bring. It ends a reply before its budget does.
PRICE = 1 / 7300
CONSIDERED = 22  # units whose statements are judged

_GOOD_TERMS = 4  # of the question, in one unit
_MAX_UNKNOWN_SHARE = 0.4
_LISTED_FOR_POOR_FIT = 5
_LIKELY_CALL = 0.4
_SIMPLE_WORDS = 4
_MAX_CONSTANTS = 4
_GUESS_NOTE = 90  # characters, with the route's first name
_MAX_PLACES = 40  # shown and listed together
_WORTH_LISTING = 0.015  # a probability
_LISTED_SHARE = 0.12  # of the budget
_HEADING = 20  # characters besides the path and the name
_LISTING = 12  # likewise


@dataclass
class Offer:
    """A unit that may be shown."""

    unit: Unit
    code: Code
    heading_cost: int
    signals: Signals  # of its statements
    required: set[int] = field(default_factory=set)  # statements that must be shown, and the unit with them


class Shown(NamedTuple):
    unit: Unit
    lines: list[str]


class Answer(NamedTuple):
    routes: list[list[Hop]]
    shown: list[Shown]
    listed: list[tuple[Unit, range]]  # each with the lines to look at, the most probable first
    fits_well: bool
    constants: Sequence[Constant] = ()  # that the shown statements use
    absent: Sequence[str] = ()


def compose(found: Gathered, offers: list[Offer], values: list[Array], budget: int) -> Answer:
    """`budget` is in characters."""
    worth = _worth_of_a_hit(found)
    units, likelihoods = list(found.pool.units), probability(found.odds) * worth
    ranked = [units[it] for it in np.argsort(-likelihoods, kind="stable").tolist() if likelihoods[it] >= _WORTH_LISTING]
    if not _fits_well(found):
        return Answer([], [], _listed(found, ranked[:_LISTED_FOR_POOR_FIT], budget), fits_well=False)
    routes_cost = sum(len(hop.callee.name) + _LISTING for hops in found.routes for hop in hops) + _GUESS_NOTE * len(
        found.routes
    )
    routes = found.routes if routes_cost < budget // 3 else []
    budget -= sum(map(len, found.absent)) + (routes_cost if routes else 0)
    packed = pack(offers, values, int(budget * (1 - _LISTED_SHARE)), PRICE / worth)
    taken = {offer.unit: (offer, chosen) for offer, chosen in packed}
    shown = [Shown(unit, taken[unit][0].code.render(taken[unit][1])) for unit in in_flow_order(found, list(taken))]
    budget -= sum(offer.heading_cost + offer.code.cost(chosen) for offer, chosen in taken.values())
    constants = _constants(found, list(taken.values()), budget // 3)
    budget -= sum(map(_cost_of, constants))
    others = [unit for unit in dict.fromkeys([*found.required, *found.to_list, *ranked]) if unit not in taken]
    return Answer(
        routes,
        shown,
        _listed(found, others[: max(_MAX_PLACES - len(shown), 0)], budget),
        fits_well=True,
        constants=constants,
        absent=found.absent,
    )


def _constants(found: Gathered, taken: list[tuple[Offer, set[int]]], room: int) -> list[Constant]:
    """A limit or a default is often the answer, and takes one line."""
    shown = {
        (offer.unit.path, number)
        for offer, chosen in taken
        for place in chosen
        for number, _ in offer.code.statements[place].lines
    }
    used = (
        it for offer, _ in taken for line, it in found.pool.constants_of(offer.unit) if (offer.unit.path, line) in shown
    )
    lacking = [it for it in dict.fromkeys(used) if (it.path, it.definition.name_line) not in shown]
    lacking.sort(key=lambda it: -len(terms.of_text(it.definition.name) & found.term_shares.keys()))
    del lacking[_MAX_CONSTANTS:]
    return [it for it, total in zip(lacking, accumulate(map(_cost_of, lacking)), strict=True) if total <= room]


def _cost_of(constant: Constant) -> int:
    return len(constant.path) + len(constant.text) + _LISTING


def _worth_of_a_hit(found: Gathered) -> float:
    """Against a step of a flow. A report has fewer places to find, and a few words ask for less than a whole flow."""
    if found.question.is_report:
        return 2
    is_simple = len(words.tokens(found.question.query.text)) <= _SIMPLE_WORDS and not found.routes
    return 0.2 if is_simple else 1


def _fits_well(found: Gathered) -> bool:
    """Whether the question may be about this code at all."""
    signals = found.measured.signals
    if found.has_foreign_frames:
        return bool(signals["message"].any())
    if not found.question.query.text.isascii() and found.measured.terms.any():
        return True  # the words of another language are unknown as a matter of course
    is_near = "meaning" in signals and signals["meaning"].max() >= GOOD_COSINE * COSINE_SCALE
    has_words = found.unknown_share < _MAX_UNKNOWN_SHARE or (found.measured.terms > 0).sum(axis=1).max() >= _GOOD_TERMS
    return bool(found.required or signals["holds_name"].any() or signals["message"].any() or is_near or has_words)


def _listed(found: Gathered, units: list[Unit], room: int) -> list[tuple[Unit, range]]:
    listed, paths = [], set()
    for unit in units:
        room -= _LISTING + len(unit.title) + (0 if unit.path in paths else len(unit.path))
        if room < 0:
            break
        paths.add(unit.path)
        listed.append((unit, found.focus.get(unit) or range(unit.start, unit.end + 1)))
    return listed


def offers_of(found: Gathered) -> list[Offer]:
    """The most probable units, and those that the question requires."""
    units, relative = list(found.pool.units), probability(found.odds) / probability(found.odds).max()
    odds, likelihood = (
        dict(zip(units, found.odds.tolist(), strict=True)),
        dict(zip(units, relative.tolist(), strict=True)),
    )
    callees: dict[Unit, dict[int, float]] = defaultdict(dict)
    for caller, callee, line, weight in found.edges:
        callees[caller][line] = max(callees[caller].get(line, 0), weight * likelihood[callee])
    only_listed = {it for it in found.to_list if it.file.role == Role.TEST}  # a report's nearest test
    ranked = sorted((it for it in units if it not in only_listed), key=lambda it: -odds[it])
    clues = Clues(found.term_shares, found.question.identifiers, _field_weights(found, likelihood))
    # The graph favours what is well connected, and must not hide a unit that stands alone and has all the words.
    by_words = found.measured.terms.sum(axis=1)
    best, is_source = int(by_words.argmax()), np.array([it.file.role == Role.SOURCE for it in units])
    is_match = (found.measured.terms[best] > 0).sum() == (found.measured.terms > 0).any(axis=0).sum()
    required = dict(found.required)
    if is_match and not required and (units[best].file.role == Role.SOURCE or not by_words[is_source].any()):
        required[units[best]] = [units[best].start]
        if not by_words[is_source].any():  # then no code has a claim to be shown
            ranked = []
        odds[units[best]] = found.odds.max()
    offers = []
    for unit in dict.fromkeys([*ranked[:CONSIDERED], *(it for it in required if it in odds)]):
        if (code := Code(unit)).statements:
            signals = code.measure(clues, found.pool.links_of(unit), callees[unit])
            signals["unit"] = np.full(len(code.statements), np.log(probability(np.array(odds[unit]))))
            places = {code.place_of(line) or 0 for line in required.get(unit, ())}
            offers.append(Offer(unit, code, _HEADING + len(unit.path) + len(unit.title), signals, places))
    return offers


def values_of(offers: list[Offer], profile: str) -> list[Array]:
    """For each offer, the probability that each statement is decisive."""
    [model] = MODELS[f"{profile.partition(',')[0]}: statements"]
    return [probability(log_odds(model, offer.signals)) for offer in offers]


def pack(offers: list[Offer], values: list[Array], budget: int, price: float) -> list[tuple[Offer, set[int]]]:
    """Takes all that is worth its characters, and raises their price until it fits the budget."""
    while True:
        taken = []
        for index, (offer, own) in enumerate(zip(offers, values, strict=True)):
            chosen = offer.code.choose(own, price, offer.required)
            cost = offer.heading_cost + offer.code.cost(chosen)
            if offer.required or not index or own[list(chosen)].sum() > price * cost:
                taken.append((offer, chosen, cost))
        if sum(cost for _, _, cost in taken) <= budget or price > 1:
            break
        price *= 1.12
    fitting = []
    for offer, chosen, cost in sorted(taken, key=lambda it: not it[0].required):
        if cost <= budget:
            fitting.append((offer, chosen))
            budget -= cost
    return fitting


def in_flow_order(found: Gathered, units: list[Unit]) -> list[Unit]:
    """Each unit before those that it calls. A route comes first, and then the most probable's topmost caller."""
    callees, callers = defaultdict(list), defaultdict(list)
    for edge in sorted(found.edges, key=lambda it: it.line):
        if edge.caller.file.role == Role.TEST and edge.callee.file.role != Role.TEST:
            continue  # a test does not lead the flow that it tries
        if edge.weight > _LIKELY_CALL and edge.caller in units and edge.callee in units:
            callees[edge.caller].append(edge.callee)
            callers[edge.callee].append(edge.caller)
    ordered: dict[Unit, None] = {}

    def visit(unit: Unit) -> None:
        ordered[unit] = None
        for callee in callees[unit]:
            if callee not in ordered:
                visit(callee)

    ordered.update((unit, None) for unit in found.required if found.routes and unit in units)
    for unit in [*ordered, *units]:
        top, seen = unit, {unit}
        while unit not in ordered and (
            caller := next((it for it in callers[top] if it not in seen and it not in ordered), None)
        ):
            seen.add(top := caller)
        visit(top)
    return list(ordered)


def _field_weights(found: Gathered, likelihood: dict[Unit, float]) -> dict[str, float]:
    """For each name that is read or written, how probable its second most probable user is, less if it has many."""
    users = defaultdict(list)
    for unit, value in likelihood.items():
        for name in found.pool.fields_of(unit):
            users[name].append(value)
    return {name: sorted(own)[-2] / len(own) ** 0.5 for name, own in users.items() if len(own) > 1}
