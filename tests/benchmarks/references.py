"""Measures `find_references` against an oracle, on seeded random definitions of the trees that you name.

    python tests/benchmarks/references.py --cache answers.json FLASK AIOHTTP DJANGO
    python tests/benchmarks/references.py --cache answers.jsonl --oracle gopls --count 100 --seed 1,2 COBRA

A reference is a line. Overrides are left out on both sides, as definitions. Needs the `benchmarks` extra. For a
language server, which must be on `PATH`, `server_oracle` says what else is left out.

`--cases` lists the sure lines that the oracle does not, as `confirmed` by its go-to-definition, `unjudged` by it, or
`extra`; and the oracle's lines that are not sure, as `unsure` or `missed`, or `denied` by its go-to-definition.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from language_servers import SERVERS
from reference_oracles import ORACLES
from server_oracle import ServerOracle

from harness import Machine

_USE = re.compile(r"^(\S[^:\n]*):(\d+) (\w+)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=lambda it: Path(it).resolve())
    parser.add_argument("--oracle", choices=[*ORACLES, *SERVERS], default="jedi")
    parser.add_argument("--cache", type=Path, required=True, help="a scratch file for the oracle's answers")
    parser.add_argument("--count", type=int, default=200, help="definitions, shared evenly among the trees")
    parser.add_argument("--seed", type=_numbers, default=[1], help="or several, as in 1,2,3")
    parser.add_argument(
        "--exclude", action="append", default=[], help="a pattern of paths that a server does not compile"
    )
    parser.add_argument("--no-server", action="store_true", help="count against warmdex what the cache cannot settle")
    parser.add_argument("--timed", type=int, default=20, help="for how many of a tree's definitions to time both")
    parser.add_argument("--oracle-only", action="store_true", help="just fill the cache")
    parser.add_argument("--cases", action="store_true", help="list each disagreement")
    given = parser.parse_args()
    totals = Counter()
    for number, tree in enumerate(given.trees):
        share = len(range(number, given.count, len(given.trees)))
        with closing(_oracle(tree, given)) as oracle:
            definitions = oracle.definitions()
            for seed in given.seed:
                subjects = random.Random(seed).sample(definitions, min(share, len(definitions)))
                expected = _expected(tree, oracle, subjects, given)
                if not given.oracle_only:
                    totals += _measure(f"{tree.name}, seed {seed}", tree, oracle, expected, given)
    if totals and len(given.trees) * len(given.seed) > 1:
        _report("all", totals)


def _numbers(text):
    return [int(it) for it in text.split(",")]


def _oracle(tree, given):
    if given.oracle not in SERVERS:
        return ORACLES[given.oracle](tree)
    return ServerOracle(SERVERS[given.oracle], tree, given.cache, excluded=given.exclude, may_start=not given.no_server)


def _expected(tree, oracle, subjects, given):
    """The oracle's places for each subject. A language server's oracle keeps its own cache, and asks file by file."""
    if given.oracle in SERVERS:
        found = {subject: oracle.references(subject) for subject in sorted(subjects)}
    else:
        found = {subject: _cached(given.cache, tree, oracle, subject) for subject in subjects}
    return {subject: None if places is None else set(map(tuple, places)) for subject, places in found.items()}


def _cached(cache, tree, oracle, subject):
    answers = json.loads(cache.read_text()) if cache.exists() else {}
    key = f"{tree.name} {subject.path}:{subject.line}"
    if key not in answers:
        answers[key] = oracle.references(subject)
        cache.write_text(json.dumps(answers))
    return answers[key]


def _measure(label, tree, oracle, expected, given):
    counts, ours, theirs = Counter(), [], []
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(scratch)
        try:
            machine.index(tree)
            session = machine.session(tree)
            for subject, places in expected.items():
                symbol = f"{subject.name}:{subject.line}" if oracle.tells_overloads_apart else subject.name
                sure, uncertain, seconds = _ask(session, symbol, subject.path)
                if oracle.is_timed and len(ours) < given.timed:
                    started = time.perf_counter()
                    oracle.ask_as_shipped(subject)
                    theirs.append(time.perf_counter() - started)
                    ours.append(seconds)
                if places is None:
                    counts["given up"] += 1
                    continue
                sure = {place for place in sure if oracle.compares(subject, place)}
                cases = _disagreements(oracle, subject, places, sure, uncertain)
                counts.update({kind: len(some) for kind, some in cases.items()})
                counts.update(subjects=1, sure=len(sure), expected=len(places))
                counts.update(agreed=len(sure & places), found=len((sure | uncertain) & places))
                if given.cases:
                    _list(tree, subject, cases)
        finally:
            machine.shut_down()
    _report(label, counts)
    if ours:
        ratio = median(theirs) / median(ours)
        print(f"  median {median(ours) * 1000:.1f} ms, the oracle's {median(theirs) * 1000:.0f} ms: {ratio:.0f} times")
    return counts


def _disagreements(oracle, subject, places, sure, uncertain):
    cases = defaultdict(list)
    for place in sorted(sure ^ places):
        if place in sure and oracle.confirms(subject, place):
            kind = "confirmed"
        elif place in sure:
            kind = "extra" if oracle.understands(subject, place) else "unjudged"
        # An oracle may list the uses of a sibling's override, which its own go-to-definition then denies.
        elif oracle.denies(subject, place):
            kind = "unsure-denied" if place in uncertain else "denied"
        else:
            kind = "unsure" if place in uncertain else "missed"
        cases[kind].append(place)
    return cases


def _list(tree, subject, cases):
    for kind, places in cases.items():
        for path, line in places:
            code = (tree / path).read_text(errors="replace").split("\n")[line - 1].strip()
            print(f"  {kind} {subject.name} ({subject.path}:{subject.line}) {path}:{line} {code[:100]}")


def _ask(session, symbol, path):
    """The sure lines, the uncertain ones, and the time until the first page of a whole answer."""
    arguments = {"symbol": symbol, "file_path": path}
    started = time.perf_counter()
    while "Partial answer" in (answer := session.finish(session.start("find_references", **arguments))):
        pass
    seconds = time.perf_counter() - started
    sure, uncertain = set(), set()
    if answer.is_error or not re.search("References to|No references|Inconclusive", answer):
        print(f"  no answer for {symbol} in {path}: {answer[:100]!r}")
        return sure, uncertain, seconds
    for page in session.pages("find_references", **arguments, max_results=500):
        into = sure
        for line in page.split("\n"):
            if line.startswith("Uncertain"):
                into = uncertain
            elif (use := _USE.match(line)) and use[3] != "override":
                into.add((use[1], int(use[2])))
    return sure, uncertain, seconds


def _report(label, counts):
    def share(part, whole):
        return f"{part / max(whole, 1):.1%} ({part}/{whole})"

    sure, expected, agreed, found = (counts[it] for it in ("sure", "expected", "agreed", "found"))
    right, upheld = agreed + counts["confirmed"], expected - counts["denied"]
    print(
        f"{label}: {counts['subjects']} definitions; the oracle gave up on {counts['given up']} more\n"
        f"  sure and in the oracle's list {share(agreed, sure)}, "
        f"or confirmed by its go-to-definition {share(right, sure)}\n"
        f"  leaving out those from which it leads nowhere {share(right, sure - counts['unjudged'])}\n"
        f"  of the oracle's: sure {share(agreed, expected)}, at all {share(found, expected)}\n"
        f"  leaving out the misses that its go-to-definition denies: "
        f"sure {share(agreed, upheld - counts['unsure-denied'])}, at all {share(found, upheld)}",
        flush=True,
    )


if __name__ == "__main__":
    main()
