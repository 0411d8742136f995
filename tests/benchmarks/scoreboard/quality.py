"""How good the answers are: short queries by NDCG@10, whole issue texts by the file that the fix changed."""

import json
import math
import sys
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import labels

ISSUE_HITS = 20


def score_queries(kind, files, clones):
    by_repo, sizes = [], []
    by_category = defaultdict(list)
    for file in files:
        cases, scores = labels.load(file), []
        with tempfile.TemporaryDirectory(prefix="tree") as scratch, kind() as contender:
            session = contender.open(labels.check_out(cases[0], clones, scratch) / cases[0].root)
            contender.wait_until_indexed(session)
            for case, written in zip(cases, json.loads(file.read_text())["queries"], strict=True):
                answer = contender.search(session, case.query, labels.TOP)
                scores.append(_ndcg(case, answer.hits))
                by_category[written["category"]].append(scores[-1])
                sizes.append(len(answer.text))
        by_repo.append(mean(scores))
        print(f"{kind.name} {file.stem}: {by_repo[-1]:.3f}", file=sys.stderr)
    categories = {f"ndcg_{category}": mean(scores) for category, scores in sorted(by_category.items())}
    return {"queries": len(sizes), "ndcg": mean(by_repo), **categories, "answer_chars": mean(sizes)}


def score_issues(kind, file, clones, every):
    """The tree moves from commit to commit under a live session, as it does when a user switches branches."""
    ranks = []
    for repo, cases in groupby(labels.load(file)[::every], key=lambda case: case.repo):
        with tempfile.TemporaryDirectory(prefix="tree") as scratch, kind() as contender:
            for case in cases:
                tree = labels.check_out(case, clones, scratch)
                session = contender.session_after_checkout(tree)
                paths = dict.fromkeys(hit.path for hit in contender.search(session, case.query, ISSUE_HITS).hits)
                fixed = {label.path for label in case.labels}
                ranks.append(next((rank for rank, path in enumerate(paths, 1) if path in fixed), math.inf))
        print(f"{kind.name} {repo}: done", file=sys.stderr)
    return {"issues": len(ranks), **{f"file_in_top_{k}": mean(rank <= k for rank in ranks) for k in (1, 5, 10)}}


def _ndcg(case, hits):
    covered = [[it.covers(str(Path(case.root, path)), start, end) for it in case.labels] for path, start, end in hits]
    return labels.ndcg(np.array(covered, bool).reshape(len(hits), len(case.labels)))
