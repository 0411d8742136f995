"""Fits the ranker's weights to labelled queries, and reports NDCG@10 by cross-validation over repositories.

    python tests/benchmarks/fit_weights.py --clones DIR --work DIR LABELS... [--write]

Checkouts and the store stay in the work folder, so only the first run has to embed.
"""

import argparse
import json
import os
import time
from collections import defaultdict
from importlib import resources
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import labels
import numpy as np
from scipy.optimize import minimize

from warmdex.config.layers import Config
from warmdex.index import status
from warmdex.index.indexes import Indexes
from warmdex.search import query, ranker, signals
from warmdex.workspace.location import locate

# The labels search source folders, where tests and docs hardly occur, so they cannot tell what those should weigh.
FIXED = {"test": -3.5, "docs": -3.0, "not_source": -2.5}
SHRINKAGE = 0.002
REPEATS = (-1.0, -2.0, -3.0, -4.0)


class Example(NamedTuple):
    repo: str
    found: signals.Candidates
    documents: np.ndarray
    is_symbol: bool
    covered: np.ndarray  # by candidate and label


def collect(cases, clones, work):
    indexes, examples = Indexes(Config()), defaultdict(list)
    for case in cases:
        workspace = indexes.open(locate(str(labels.check_out(case, clones, work / "trees") / case.root)))
        workspace.barrier.wait(workspace.barrier.request(), 600)
        while (state := status.of_vectors(indexes, workspace)["state"]) not in ("complete", "off"):
            assert state != "failed"
            time.sleep(0.1)
        view, asked, meanings = workspace.view, query.parse(case.query), {"words": None}
        if job := indexes.embedding_job(workspace):
            vectors = view.corpus.vectors_of(job.model.identity)
            meanings["hybrid"] = signals.Meaning(vectors, job.model.embed_query(asked.text))
        for profile, meaning in meanings.items():
            found = signals.gather(view, asked, view.mask(), meaning)
            documents, starts, ends = (view.corpus.column(name)[found.rows] for name in ("document", "start", "end"))
            places = zip([view.corpus.documents[number].path for number in documents], starts, ends, strict=True)
            covered = np.array([[label.covers(*place) for label in case.labels] for place in places], bool)
            covered = covered.reshape(len(documents), len(case.labels))
            examples[profile].append(Example(case.repo, found, documents, asked.is_symbol, covered))
    indexes.close()
    return examples


def fit(examples):
    """Softmax regression: the candidates that cover a label should get the probability."""
    usable = [example for example in examples if example.covered.any()]
    names = [name for name in usable[0].found.signals if name not in FIXED]
    data = [
        (
            np.column_stack([example.found.signals[name] for name in names]).astype(float),
            sum(weight * example.found.signals[name] for name, weight in FIXED.items()),
            example.covered[:, example.covered.any(axis=0)],
        )
        for example in usable
    ]

    def loss(weights):
        total, gradient = 0.0, np.zeros(len(names))
        for matrix, fixed, covered in data:
            scores = matrix @ weights + fixed
            shares = np.exp(scores - scores.max()) + 1e-300
            shares /= shares.sum()
            by_label = shares @ covered
            total -= np.log(by_label).mean()
            gradient += matrix.T @ (shares - shares * (covered / by_label).mean(axis=1))
        return total / len(data) + SHRINKAGE * weights @ weights, gradient / len(data) + 2 * SHRINKAGE * weights

    fitted = minimize(loss, np.ones(len(names)), jac=True, method="L-BFGS-B", tol=1e-6).x
    weights = dict(zip(names, fitted.round(2).tolist(), strict=True)) | FIXED
    return max((weights | {"repeat": repeat} for repeat in REPEATS), key=lambda weights: score(examples, weights))


def score(examples, weights):
    by_repo = defaultdict(list)
    for example in examples:
        order = np.arange(0)
        if len(example.documents):
            order = ranker.in_order(
                ranker.weigh(example.found, weights, example.documents, exact_first=example.is_symbol)
            )
        by_repo[example.repo].append(labels.ndcg(example.covered[order]))
    return mean(map(mean, by_repo.values()))


def cross_validate(examples):
    return {
        repo: score([it for it in examples if it.repo == repo], fit([it for it in examples if it.repo != repo]))
        for repo in dict.fromkeys(example.repo for example in examples)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True, help="has a clone named OWNER+NAME for each repository")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace the ranker's weights")
    given = parser.parse_args()
    os.environ["WARMDEX_HOME"] = str(given.work.resolve() / "home")
    (given.work / "home/store").mkdir(parents=True, exist_ok=True)

    weights = dict(ranker.WEIGHTS)
    cases = [case for file in given.files for case in labels.load(file)]
    for profile, examples in collect(cases, given.clones, given.work).items():
        weights[profile] = fit(examples)
        held_out = cross_validate(examples)
        print(
            f"{profile}: fitted {score(examples, weights[profile]):.3f}, cross-validated {mean(held_out.values()):.3f}"
        )
        print("  " + ", ".join(f"{repo} {figure:.3f}" for repo, figure in held_out.items()), f"\n  {weights[profile]}")
    if given.write:
        resources.files("warmdex.search").joinpath("weights.json").write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
