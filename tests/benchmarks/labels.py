"""Labelled queries, and the checkouts that they are about. The labels are not part of this project."""

import json
import math
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

TOP = 10


class Label(NamedTuple):
    path: str  # from the repository's root
    start: int | None = None
    end: int | None = None

    def covers(self, path, start, end):
        return path == self.path and (self.start is None or (start <= self.end and end >= self.start))


class Case(NamedTuple):
    repo: str
    revision: str
    root: str  # the folder that is searched
    query: str
    labels: list[Label]


def load(file):
    """A `.json` file holds one repository's short queries, a `.jsonl` file an issue text a line."""
    if file.suffix == ".jsonl":
        issues = map(json.loads, file.read_text().splitlines())
        return list(map(_issue, issues))
    suite = json.loads(file.read_text())
    place = suite["repo"], suite["revision"], suite["root"]
    return [Case(*place, it["query"], [Label(**label) for label in it["relevant"]]) for it in suite["queries"]]


def _issue(task):
    """A task has a query and its files, or a question and its steps."""
    paths = task.get("files") or dict.fromkeys(step["path"] for step in task["steps"])
    return Case(task["repo"], task["revision"], "", task.get("query") or task["question"], list(map(Label, paths)))


def check_out(case, clones, work):
    """The case's work tree. It borrows the clone's objects but not its refs, so no later fix is in its history."""
    name = case.repo.replace("/", "+")
    tree = Path(work, name).resolve()
    if not tree.exists():
        clone = clones / name / "repo" if (clones / name / "repo").is_dir() else clones / name
        objects = _git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects").stdout
        tree.mkdir(parents=True)
        _git(tree, "init", "--quiet")
        (tree / ".git/objects/info/alternates").write_text(objects)
    if (tree / ".git/HEAD").read_text().strip() != case.revision:
        _git(tree, "checkout", "--quiet", "--force", "--detach", case.revision, check=False)  # it may lack large files
        _git(tree, "update-ref", "--no-deref", "HEAD", case.revision)
    return tree


def ndcg(covered):
    """Binary NDCG@10, from a matrix of which hit, in order, covers which label. Each label counts once."""
    ranks = {int(column.argmax()) for column in covered[:TOP].T if column.any()}
    return _gain(ranks) / _gain(range(min(covered.shape[1], TOP)))


def steps_in(reply, steps, lines_of):
    """The share of the steps whose line a reply shows, white space aside, and the share that it shows or lists."""
    flat, ranges = "".join(reply.split()), _ranges_in(reply)
    shown = located = 0
    for step in steps:
        path, numbers = step["path"], step["lines"]
        is_shown = path in reply and any(
            "".join(line.split())[:80] in flat for n in numbers for line in lines_of(path)[n - 1 : n]
        )
        shown += is_shown
        located += is_shown or any(it == path and start <= n <= end for it, start, end in ranges for n in numbers)
    return shown / len(steps), located / len(steps)


def _ranges_in(reply):
    """The ranges that count as listed: those among a reply's first 40 that have under 200 lines."""
    lines = re.findall(r"^([^\s:]+):(.*)", reply, re.MULTILINE)
    ranges = [
        (path, int(start), int(end)) for path, rest in lines for start, end in re.findall(r"\b(\d+)-(\d+)\b", rest)
    ]
    return [(path, start, end) for path, start, end in ranges[:40] if end - start < 200]


def _gain(ranks):
    return sum(1 / math.log2(rank + 2) for rank in ranks)


def _git(folder, *arguments, check=True):
    return subprocess.run(["git", *arguments], cwd=folder, check=check, capture_output=True, text=True)
