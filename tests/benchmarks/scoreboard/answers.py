"""Whether one reply is enough: how many of the lines that answer a question it shows, within a size."""

import json
import sys
import tempfile
import time
from collections import defaultdict
from itertools import groupby
from statistics import mean, median
from types import SimpleNamespace

from benchmarks import labels


def score_answers(kind, file, clones, budget, every):
    cases = [json.loads(line) for line in file.read_text().splitlines()][::every]
    figures, milliseconds = defaultdict(list), []
    for repo, own in groupby(cases, key=lambda case: case["repo"]):
        with tempfile.TemporaryDirectory(prefix="tree") as scratch, kind() as contender:
            for _, group in groupby(own, key=lambda case: case["revision"]):
                at_revision = list(group)
                tree = labels.check_out(SimpleNamespace(**at_revision[0]), clones, scratch)
                session = contender.session_after_checkout(tree)
                for case in at_revision:
                    started = time.perf_counter()
                    reply = contender.explore(session, case["question"], budget)
                    milliseconds.append((time.perf_counter() - started) * 1000)
                    for name, value in _judged(case, reply, budget, tree).items():
                        figures[name].append(value)
        print(f"{kind.name} {repo}: done", file=sys.stderr)
    means = {name: mean(values) for name, values in sorted(figures.items())}
    return {"questions": len(cases), **means, "reply_median_ms": median(milliseconds)}


def _judged(case, reply, budget, tree):
    def lines_of(path):
        return (tree / path).read_text(errors="replace").split("\n")

    shown, located = labels.steps_in(reply[:budget], case["steps"], lines_of)
    return {
        "steps_shown": shown,
        f"steps_shown_{case['kind']}": shown,
        "steps_shown_uncut": labels.steps_in(reply, case["steps"], lines_of)[0],
        "steps_located": located,
        "all_shown": shown == 1,
        "all_located": located == 1,
        "reply_chars": len(reply),
    }
