"""Scores short queries while only a share of the chunks have their vectors, which must be no worse than with none.

    python tests/benchmarks/filling.py --clones DIR --work DIR LABELS...

The work folder may be that of `fit_weights.py`, whose vectors are then used.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

import fit_weights
import numpy as np

from warmdex.index.vectors import VectorIndex
from warmdex.search import ranker

SHARES = (0, 0.02, 0.1, 0.25, 0.5, 0.75, 1)


def with_share(view, share):
    """The files that the embedder takes first have their vectors."""
    corpus = view.corpus
    documents = corpus.column("document")
    turns = [corpus.column("path_hash")[documents], corpus.column("depth")[documents], view.row_roles()]
    rows = np.lexsort(turns)[: int(share * corpus.row_count)]
    whole, corpus.vectors = corpus.vectors, VectorIndex(corpus.vectors.model)
    corpus.restore_vectors(rows)
    partial, corpus.vectors = corpus.vectors, whole
    return partial


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    scores, partial = defaultdict(lambda: defaultdict(list)), {}
    for case, view, asked, commits, meaning in fit_weights.prepared(parser.parse_args()):
        for share in SHARES:
            if (key := (case.repo, share)) not in partial:
                partial[key] = with_share(view, share)
            example = fit_weights.example_of(case, view, asked, commits, meaning._replace(vectors=partial[key]))
            weights = ranker.WEIGHTS[ranker.profile_of(asked, example.signals)]
            scores[share][case.repo] += fit_weights.figures(example, weights)
    for share, by_repo in scores.items():
        print(f"{share:4.0%} of the vectors: NDCG {mean(map(mean, by_repo.values())):.3f}")


if __name__ == "__main__":
    main()
