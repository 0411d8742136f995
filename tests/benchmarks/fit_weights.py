"""Fits the ranker's weights to labelled queries, and scores them by cross-validation over repositories.

    python tests/benchmarks/fit_weights.py --clones DIR --work DIR LABELS... [OPTIONS]

Fit short queries and issue texts in separate runs.
Checkouts and the store stay in the work folder, so only the first run has to embed.
So do the measured signals: `--reuse` fits those of the last run on the same labels, which takes seconds.
"""

import argparse
import json
import os
import pickle
import time
from collections import defaultdict
from contextlib import closing
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import labels
import numpy as np

from warmdex.config.layers import Config
from warmdex.index.vectors import quantise
from warmdex.search import query, ranker
from warmdex.search.candidates import Candidates
from warmdex.search.meaning import VectorQuery
from warmdex.sync import status
from warmdex.sync.coverage import Coverage, Wanted
from warmdex.sync.indexes import Indexes
from warmdex.workspace.location import locate

# The labels hardly ever mean a test or a page of the docs, so they cannot tell what those should weigh.
# Nor do they reward a second hit in a file, so a fit would make `repeat` ever harsher.
FIXED = {"test": -2.5, "docs": -2.0, "aside": -1.5, "repeat": -4.0}
FIXED_FOR_LONG = {"test": -4.0, "docs": -4.0}  # a long text's signals add up to more
# No short query among the labels is a message. And they name files, whereas `meaning` tells a file's chunks apart.
FIXED_FOR_SHORT = {"message": 2.0, "meaning": 0.3}
# These are measured, as `explore` or another set of weights needs them, but add nothing here.
UNUSED_FOR_LONG = {"file_words", "file_support", "coverage"}
SHRINKAGE = 0.008
SHARPNESS = 3  # a file scores about as its best chunk does
MAX_STEPS = 30
FLOOR = 0.02  # keeps a label that no weights could reach from pulling at them


class Example(NamedTuple):
    repo: str
    kind: str
    signals: dict[str, np.ndarray]
    documents: np.ndarray
    covered: np.ndarray  # by candidate and label
    by_words: "Example | None" = None  # of one with vectors: the same without, as some queries are ranked
    needs_vector: bool = False


def cases_of(files):
    """Two files may have the same issue. It counts once."""
    seen = set()
    for file in files:
        cases = [it for it in labels.load(file) if (it.repo, it.revision) not in seen]
        seen |= {(it.repo, it.revision) for it in cases}
        yield from cases


def prepared(given):
    """Each case, with all that it is ranked from."""
    os.environ["WARMDEX_HOME"] = str(given.work.resolve() / "home")
    (given.work / "home/store").mkdir(parents=True, exist_ok=True)
    with closing(Indexes(Config())) as indexes, indexes.embedder.awaited():
        for case in cases_of(given.files):
            asked = query.parse(case.query)
            indexes.embedder.is_paused = given.no_vectors or bool(asked.title)
            workspace = indexes.open(
                locate(str(labels.check_out(case, given.clones, given.work / "trees") / case.root))
            )
            workspace.barrier.wait(workspace.barrier.request(), 600)
            workspace.save()  # which merges, so that the snapshot stays the current one
            snapshot, commits = workspace.snapshot, workspace.history.current(600, 600)
            meaning = None if given.no_vectors else vector_query(indexes, workspace, snapshot, asked)
            yield case, snapshot, asked, commits, meaning


def vector_query(indexes, workspace, snapshot, asked):
    """A long text is compared with its candidates alone, so only they need vectors: that saves hours."""
    job = indexes.embedding_job(workspace)
    while job.model.state != "ready" or not (
        asked.title or status.of_vectors(indexes, workspace)["state"] == "complete"
    ):
        assert job.model.state != "failed", job.model.problem
        time.sleep(0.1)
    if asked.title:
        indexes.embedder.embed(job, lambda _, vectors: lacking_candidates(job, vectors, asked))
    vectors = workspace.vectors(snapshot, job.model.identity)
    return VectorQuery(vectors, quantise(job.model.embed_query(asked.gists)), Wanted.of(job, snapshot).is_skipped)


def lacking_candidates(job, vectors, asked):
    rows = Candidates(vectors.snapshot, asked, vectors.snapshot.mask).rows
    return rows[Coverage(job, vectors).is_lacking[rows]]


def example_of(case, snapshot, asked, commits, meaning):
    def example(signals, by_words=None):
        documents, starts, ends = snapshot.document_of[found.rows], found.chunks["start"], found.chunks["end"]
        places = zip(snapshot.repository_paths(documents), starts, ends, strict=True)
        covered = np.array([[label.covers(*place) for label in case.labels] for place in places], bool)
        unused = UNUSED_FOR_LONG if asked.title else ()
        used = {name: it for name, it in signals.items() if name not in unused}
        return Example(case.repo, asked.kind, used, documents, covered, by_words, found.needs_vector)

    found = Candidates(snapshot, asked, snapshot.mask)
    by_words = example(measured := ranker.measure(found, commits))
    return example(ranker.with_meaning(found, commits, measured, meaning), by_words) if meaning else by_words


def by_profile(prepared_cases):
    examples = defaultdict(list)
    for case, snapshot, asked, commits, meaning in prepared_cases:
        example = example_of(case, snapshot, asked, commits, meaning)
        for it in filter(None, [example.by_words, example]):
            examples[ranker.profile_of(asked, it.signals)].append(it)
    return dict(examples)


def fit(examples, without=()):
    """Softmax regression: each label's chunks should beat the other files."""
    measured = examples[0].signals
    for_short = {name: weight for name, weight in FIXED_FOR_SHORT.items() if name in measured}
    fixed = FIXED | (FIXED_FOR_LONG if "frame" in measured else for_short) | dict.fromkeys(without, 0.0)
    names = [name for name in measured if name not in fixed]
    features, offsets, sizes, contests = [], [], [], []
    for example in examples:
        matrix = np.column_stack([example.signals[name] for name in names]).astype(float)
        offset = sum(fixed[name] * values for name, values in example.signals.items() if name in fixed)
        wrong = ~example.covered.any(axis=1)
        rivals = [np.flatnonzero(wrong & (example.documents == it)) for it in np.unique(example.documents[wrong])]
        for covering in filter(np.any, example.covered.T):
            rows = np.concatenate(groups := [np.flatnonzero(covering), *rivals])
            features.append(matrix[rows])
            offsets.append(offset[rows])
            sizes += map(len, groups)
            contests.append((len(groups), 1 / example.covered.shape[1]))
    features, offsets = np.concatenate(features), np.concatenate(offsets)
    entrants, importance = map(np.array, zip(*contests, strict=True))
    importance /= importance.sum()
    right = np.cumsum(entrants) - entrants
    sizes, fitted = np.array(sizes), np.full(len(names), 0.3)
    for _ in range(MAX_STEPS):  # Newton's method, with its steps kept short
        of_groups, in_group = _softmax(SHARPNESS * (features @ fitted + offsets), sizes)
        _, shares = _softmax(of_groups / SHARPNESS, entrants)
        pull = importance * shares[right] / (shares[right] + FLOOR)
        groups = np.add.reduceat(features * in_group[:, None], np.cumsum(sizes) - sizes)
        groups -= np.repeat(np.add.reduceat(groups * shares[:, None], right), entrants, axis=0)
        curvature = (groups.T * shares * np.repeat(pull, entrants)) @ groups + 2 * SHRINKAGE * np.eye(len(names))
        step = np.linalg.solve(curvature, pull @ groups[right] - 2 * SHRINKAGE * fitted)
        fitted += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 0.003:
            break
    return dict(zip(names, fitted.round(2).tolist(), strict=True)) | fixed


def _softmax(values, sizes):
    """Over runs of these sizes: each run's log-sum-exp, and each value's share."""
    starts = np.cumsum(sizes) - sizes
    highest = np.maximum.reduceat(values, starts)
    powers = np.exp(values - np.repeat(highest, sizes))
    totals = np.add.reduceat(powers, starts)
    return highest + np.log(totals), powers / np.repeat(totals, sizes)


def figures(example, weights, for_words=None):
    """NDCG@10 for a short query. For an issue, whether its file is the first, and among the first five."""
    if example.by_words and not example.needs_vector:
        return figures(example.by_words, for_words)
    order = ranker.in_order(ranker.weigh(example.signals, weights, example.documents, example.kind))
    if "frame" not in example.signals:
        return [labels.ndcg(example.covered[order])]
    files = list(dict.fromkeys(example.documents[order[:20]]))
    right = example.documents[example.covered.any(axis=1)]
    return [np.isin(files[:top], right).any() for top in (1, 5)]


def cross_validate(examples, without=()):
    """Each repository is scored with weights that were fitted without it."""
    by_repo = {}
    for repo in dict.fromkeys(example.repo for example in examples):
        others = [it for it in examples if it.repo != repo]
        weights = fit(others, without), fit([it.by_words for it in others], without) if others[0].by_words else None
        by_repo[repo] = np.array([figures(it, *weights) for it in examples if it.repo == repo], float)
    # As the scoreboard does: short queries are averaged by repository, issues all together.
    parts = by_repo.values() if "frame" in examples[0].signals else [[it.mean(axis=0)] for it in by_repo.values()]
    return np.concatenate(list(parts)).mean(axis=0), by_repo


def report(profile, examples, *, ablate):
    overall, by_repo = cross_validate(examples)
    print(f"{profile}: cross-validated {overall.round(3)}")
    print("  " + ", ".join(f"{repo} {scores.mean(axis=0).round(2)}" for repo, scores in by_repo.items()))
    for name in examples[0].signals if ablate else ():
        print(f"  {name} adds {(overall - cross_validate(examples, [name])[0]).round(3)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True, help="has a clone named OWNER+NAME for each repository")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--no-vectors", action="store_true", help="fit only the weights for a search without them")
    parser.add_argument("--reuse", action="store_true", help="take the signals that the last run measured")
    parser.add_argument("--ablate", action="store_true", help="fit again without each signal, to see what it adds")
    parser.add_argument("--write", action="store_true", help="replace the ranker's weights")
    given = parser.parse_args()

    cache = given.work / f"signals-{given.files[0].stem}-{len(given.files)}.pickle"
    if not given.reuse:
        cache.write_bytes(pickle.dumps(by_profile(prepared(given))))
    measured = pickle.loads(cache.read_bytes())
    weights, most = dict(ranker.WEIGHTS), max(map(len, measured.values()))
    for profile, examples in measured.items():
        if len(examples) >= most / 2:  # a stray short text among the issues must not replace the others' weights
            weights[profile] = fit(examples)
            report(profile, examples, ablate=given.ablate)
    if given.write:
        resources.files("warmdex.search").joinpath("weights.json").write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
