"""Fits the models of `explore` to labelled questions, and scores them with each repository left out of the fit.

    python tests/benchmarks/fit_explore.py --clones DIR --work DIR LABELS.jsonl [--vectors] [--ablate] [--write]

Fit questions and bug reports in separate runs. The work folder keeps the checkouts, the store and what was measured.
The candidates are gathered with the weights in place, so after `--write`, run it again with `--afresh`.
"""

import argparse
import json
import os
import pickle
import sys
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from importlib import resources
from pathlib import Path
from types import SimpleNamespace

import labels
import numpy as np

from warmdex.config.layers import Config
from warmdex.explore import answer, candidates, question, relevance
from warmdex.explore.offers import offers_of
from warmdex.explore.units import Units
from warmdex.explore.weights import MODELS, log_odds, probability
from warmdex.graph.cache import GraphCache
from warmdex.graph.graph import Graph
from warmdex.index.vectors import quantise
from warmdex.search.meaning import VectorQuery
from warmdex.sync.coverage import Coverage, Wanted
from warmdex.sync.indexes import Indexes
from warmdex.tools import explore_reply
from warmdex.workspace.location import locate
from warmdex.workspace.roles import Role

# The labels hardly ever mean a test or a page of the docs, so they cannot tell what those should weigh. Nor do they
# have questions that one unit answers alone, which the graph's signals would hide.
FIXED = {"test": -3.5, "docs": -3.5, "aside": -2.0, "only_match": 2.0}
SHRINKAGE = 1.0
ROUNDS = 3
FOLDS = 7


class Frozen:
    """What the steps after gathering need of a pool, without the index."""

    def __init__(self, pool):
        self.units = pool.units
        self._links = {unit: pool.links_of(unit) for unit in pool.units}
        self._reads = {unit: pool.reads_of(unit) for unit in pool.units}
        self._fields = {unit: pool.fields_of(unit) for unit in pool.units}

    def reads_of(self, unit):
        return self._reads[unit]

    def links_of(self, unit):
        return self._links[unit]

    def fields_of(self, unit):
        return self._fields[unit]


def gathered(given):
    """Each case with its candidates."""
    os.environ["WARMDEX_HOME"] = str(given.work.resolve() / "home")
    (given.work / "home/store").mkdir(parents=True, exist_ok=True)
    with closing(Indexes(Config())) as indexes:
        indexes.embedder.is_paused = True
        for case in map(json.loads, given.file.read_text().splitlines()):
            tree = labels.check_out(SimpleNamespace(**case), given.clones, given.work / "trees")
            print(case["id"], file=sys.stderr)
            workspace = indexes.open(locate(str(tree)))
            workspace.barrier.wait(workspace.barrier.request(), 600)
            workspace.save()  # which merges, so that the snapshot stays the current one
            snapshot, commits = workspace.snapshot, workspace.history.current(600, 600)
            asked = question.read(case["question"], case["repo"].partition("/")[2])
            meaning = vector_query(indexes, workspace, snapshot, asked) if given.vectors else None
            graph = Graph(GraphCache.of(workspace, snapshot), time.monotonic() + 600, lambda: None)
            units = Units(snapshot, graph.text)
            if found := candidates.gather(asked, units, graph, snapshot.mask, commits, lambda it=meaning: it):
                yield case, pickle.loads(pickle.dumps(detached(found)))  # so that a failure comes at once


def vector_query(indexes, workspace, snapshot, asked):
    """Only source files are embedded: the others are hardly ever candidates."""
    job = indexes.embedding_job(workspace)
    while job.model.state != "ready":
        assert job.model.state != "failed", job.model.problem
        time.sleep(0.1)
    indexes.embedder.embed(job, lacking_sources)
    vectors = workspace.vectors(snapshot, job.model.identity)
    return VectorQuery(vectors, quantise(job.model.embed_query(asked.query.gists)), Wanted.of(job, snapshot).is_skipped)


def lacking_sources(job, vectors):
    snapshot = vectors.snapshot
    return np.flatnonzero(Coverage(job, vectors).is_lacking & snapshot.by_row(snapshot.roles == Role.SOURCE))


def detached(found):
    pool, files = Frozen(found.pool), {unit.file for unit in [*found.pool.units, *found.required, *found.to_list]}
    files |= {it.home for unit in pool.units for it in pool.reads_of(unit) if it.home}
    for file in files:
        file.lines()
        vars(file).pop("_encoded", None)
        file.document, file._read = SimpleNamespace(is_generated=file.document.is_generated), None
    return replace(found, pool=pool)


def is_decisive(case, unit, lines):
    return any(step["path"] == unit.path and any(n in lines for n in step["lines"]) for step in case["steps"])


def regress(rows, without=(), fixed=None):
    """Logistic regression. Each row of `rows` has some signals, and whether each of their things is right."""
    fixed = (fixed or {}) | dict.fromkeys(without, 0.0)
    names = [name for name in dict.fromkeys(it for signals, _ in rows for it in signals) if name not in fixed]
    matrix = np.concatenate(
        [np.column_stack([*(it.get(name, 0 * right) for name in names), np.ones(len(right))]) for it, right in rows]
    ).astype(float)
    offset = np.concatenate([log_odds({"bias": 0, **fixed}, it) + 0.0 * right for it, right in rows])
    right = np.concatenate([right for _, right in rows])
    shrinkage, fitted = np.diag([*[SHRINKAGE] * len(names), 0]), np.zeros(len(names) + 1)
    fitted[-1] = np.log(right.mean())
    for _ in range(12):  # Newton's method, with its steps kept short
        chance = probability(matrix @ fitted + offset)
        curvature = (matrix.T * (chance * (1 - chance))) @ matrix + shrinkage
        step = np.linalg.solve(curvature, matrix.T @ (chance - right) + shrinkage @ fitted)
        fitted -= step / max(np.abs(step).max() / 2, 1)
        if np.abs(step).max() < 0.01:
            break
    return dict(zip([*names, "bias"], fitted.round(2).tolist(), strict=True)) | {k: v for k, v in fixed.items() if v}


def fit_units(cases, without=()):
    right = [
        np.array([is_decisive(case, it, {n for own in it.ranges for n in own}) for it in found.pool.units], float)
        for case, found in cases
    ]
    measured = [found.measured for _, found in cases]
    signals, models = [relevance.own_signals(it) for it in measured], []
    for _ in range(ROUNDS):
        if models:
            signals = [
                relevance.with_neighbours(it, log_odds(models[-1], own))
                for it, own in zip(measured, signals, strict=True)
            ]
        models.append(regress(list(zip(signals, right, strict=True)), without, FIXED))
    return models


def fit_statements(offered, without=()):
    rows = []
    for case, offers in offered:
        for offer in offers:
            right = [is_decisive(case, offer.unit, dict(it.lines)) for it in offer.code.statements]
            rows.append((offer.signals, np.array(right, float)))
    return regress(rows, without)


def held_out(cases, without=()):
    """Each case, judged by models that were fitted without its repository."""
    repos = list(dict.fromkeys(case["repo"] for case, _ in cases))
    fold = {repo: index % FOLDS for index, repo in enumerate(repos)}
    models = [fit_units([it for it in cases if fold[it[0]["repo"]] != own], without) for own in range(FOLDS)]
    judged = [(case, replace(it, odds=relevance.judge(it.measured, models[fold[case["repo"]]]))) for case, it in cases]
    offered = [(case, offers_of(found)) for case, found in judged]
    models = [fit_statements([it for it in offered if fold[it[0]["repo"]] != own], without) for own in range(FOLDS)]
    for (case, found), (_, offers) in zip(judged, offered, strict=True):
        model = models[fold[case["repo"]]]
        yield case, found, [replace(it, values=probability(log_odds(model, it.signals))) for it in offers]


def figures(case, found, offers, budget):
    """As the scoreboard counts them, and the share of steps that are among the candidates at all."""
    reply = "\n".join(explore_reply.lines(answer.compose([(found, offers)], budget - 250), [found.question.query.text]))
    texts = {unit.path: unit.file.lines() for unit in found.pool.units}
    pooled = [
        any(it.path == step["path"] and n in own for it in found.pool.units for own in it.ranges for n in step["lines"])
        for step in case["steps"]
    ]
    return *labels.steps_in(reply, case["steps"], lambda path: texts.get(path, [])), np.mean(pooled), len(reply)


def report(cases, budget, without=()):
    by_kind = defaultdict(list)
    for case, *rest in held_out(cases, without):
        by_kind[case["kind"]].append(figures(case, *rest, budget))
    overall = np.mean([it for own in by_kind.values() for it in own], axis=0)
    label = f"without {without[0]}" if without else "shown, located, among the candidates, characters"
    print(f"{label}: {overall.round(3)}")
    for kind, own in () if without else by_kind.items():
        print(f"  {kind}: {np.mean(own, axis=0).round(2)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--clones", type=Path, required=True, help="has a clone named OWNER+NAME for each repository")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--vectors", action="store_true")
    parser.add_argument("--budget", type=int, default=8000, help="in characters")
    parser.add_argument("--afresh", action="store_true", help="gather the candidates again")
    parser.add_argument("--ablate", action="store_true", help="fit again without each signal, to see what it adds")
    parser.add_argument("--write", action="store_true", help="replace the weights")
    given = parser.parse_args()
    np.set_printoptions(suppress=True)
    if not given.vectors:
        os.environ["WARMDEX_EMBEDDINGS"] = "off"

    kept = given.work / f"{given.file.stem}{'-vectors' if given.vectors else ''}.pickle"
    if given.afresh or not kept.exists():
        kept.write_bytes(pickle.dumps(list(gathered(given))))
    cases = pickle.loads(kept.read_bytes())
    profiles = [found.profile for _, found in cases]
    profile = max(profiles, key=profiles.count)
    report(cases, given.budget)
    rounds = fit_units(cases)
    judged = [(case, replace(it, odds=relevance.judge(it.measured, rounds))) for case, it in cases]
    statements = fit_statements([(case, offers_of(found)) for case, found in judged])
    for name in {**rounds[-1], **statements} if given.ablate else ():
        if name != "bias":
            report(cases, given.budget, [name])
    if given.write:
        models = {profile: rounds}
        models[f"{profile.partition(',')[0]}: statements"] = [statements]
        weights = resources.files("warmdex.explore").joinpath("weights.json")
        weights.write_text(json.dumps(MODELS | models, indent=2) + "\n")


if __name__ == "__main__":
    main()
