"""Measures `find_references` against an oracle, on seeded random definitions of the trees that you name.

    python tests/benchmarks/references.py --cache answers.json FLASK AIOHTTP DJANGO

A reference is a line. Overrides are left out on both sides, as definitions. Needs the `benchmarks` extra.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from reference_oracles import ORACLES

from harness import Machine

_USE = re.compile(r"^(\S[^:\n]*):(\d+) (\w+)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=lambda it: Path(it).resolve())
    parser.add_argument("--oracle", choices=ORACLES, default="jedi")
    parser.add_argument("--cache", type=Path, required=True, help="a scratch file for the oracle's answers")
    parser.add_argument("--count", type=int, default=200, help="definitions, shared evenly among the trees")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timed", type=int, default=20, help="for how many of a tree's definitions to time both")
    parser.add_argument("--oracle-only", action="store_true", help="just fill the cache")
    parser.add_argument("--cases", action="store_true", help="list each disagreement")
    given = parser.parse_args()
    totals = Counter()
    for number, tree in enumerate(given.trees):
        oracle = ORACLES[given.oracle](tree)
        share = len(range(number, given.count, len(given.trees)))
        subjects = random.Random(given.seed).sample(oracle.definitions(), share)
        expected = {subject: _cached(given.cache, tree, oracle, subject) for subject in subjects}
        if not given.oracle_only:
            totals += _measure(tree, oracle, expected, given)
    if totals:
        _report("all", totals)


def _cached(cache, tree, oracle, subject):
    answers = json.loads(cache.read_text()) if cache.exists() else {}
    key = f"{tree.name} {subject.path}:{subject.line}"
    if key not in answers:
        answers[key] = oracle.references(subject)
        cache.write_text(json.dumps(answers))
    return None if answers[key] is None else set(map(tuple, answers[key]))


def _measure(tree, oracle, expected, given):
    counts, ours, theirs = Counter(), [], []
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(scratch)
        try:
            machine.index(tree)
            session = machine.session(tree)
            for subject, places in expected.items():
                sure, uncertain, seconds = _ask(session, subject)
                if len(ours) < given.timed:
                    started = time.perf_counter()
                    oracle.ask_as_shipped(subject)
                    theirs.append(time.perf_counter() - started)
                    ours.append(seconds)
                if places is None:
                    counts["given up"] += 1
                    continue
                confirmed = {place for place in sure - places if oracle.confirms(subject, place)}
                counts.update(subjects=1, sure=len(sure), expected=len(places), confirmed=len(confirmed))
                # An oracle may list the uses of a sibling's override, which its own go-to-definition then denies.
                denied = {place for place in places - sure - uncertain if not oracle.confirms(subject, place)}
                counts.update(upheld=len(places - denied))
                counts.update(agreed=len(sure & places), found=len((sure | uncertain) & places))
                cases = {"extra": sure - places - confirmed, "denied": denied}
                cases["missed"] = places - sure - uncertain - denied
                for label, some in (cases | {"unsure": places & uncertain - sure}).items() if given.cases else ():
                    for path, line in sorted(some):
                        code = (tree / path).read_text().split("\n")[line - 1].strip()
                        print(f"  {label} {subject.name} {path}:{line} {code[:100]}")
        finally:
            machine.shut_down()
    _report(tree.name, counts)
    if ours:
        ratio = median(theirs) / median(ours)
        print(f"  median {median(ours) * 1000:.1f} ms, the oracle's {median(theirs) * 1000:.0f} ms: {ratio:.0f} times")
    return counts


def _ask(session, subject):
    """The sure lines, the uncertain ones, and the time until the first page of a whole answer."""
    arguments = {"symbol": subject.name, "file_path": subject.path}
    started = time.perf_counter()
    while "Partial answer" in session.call("find_references", **arguments):
        pass
    seconds = time.perf_counter() - started
    sure, uncertain = set(), set()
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
        return f"{part / max(counts[whole], 1):.1%} ({part}/{counts[whole]})"

    print(
        f"{label}: {counts['subjects']} definitions; the oracle gave up on {counts['given up']} more\n"
        f"  sure and in the oracle's list {share(counts['agreed'], 'sure')}, "
        f"or confirmed by its go-to-definition {share(counts['agreed'] + counts['confirmed'], 'sure')}\n"
        f"  of the oracle's: sure {share(counts['agreed'], 'expected')}, at all {share(counts['found'], 'expected')}\n"
        f"  leaving out the misses that its go-to-definition denies: at all {share(counts['found'], 'upheld')}",
        flush=True,
    )


if __name__ == "__main__":
    main()
