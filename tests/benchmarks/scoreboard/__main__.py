"""Compare warmdex with a peer on the same work, in one run. README.md has the method."""

import argparse
import json
from pathlib import Path

from benchmarks.scoreboard import answers, quality, speed, turns
from benchmarks.scoreboard.contenders import CONTENDERS, Contender
from benchmarks.workload import print_table


def parse_arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--who", default="warmdex", help="comma-separated: " + ",".join(CONTENDERS))
    common.add_argument("--json", action="store_true", help="print the figures as JSON")
    labelled = argparse.ArgumentParser(add_help=False, parents=[common])
    labelled.add_argument("--clones", type=Path, required=True, help="folder with a clone named OWNER+NAME per repo")

    parser = argparse.ArgumentParser(prog="scoreboard", description=__doc__)
    suites = parser.add_subparsers(dest="suite", required=True)
    suites.add_parser("queries", parents=[labelled]).add_argument("files", type=Path, nargs="+")
    listed = argparse.ArgumentParser(add_help=False, parents=[labelled])
    listed.add_argument("file", type=Path)
    listed.add_argument("--every", type=int, default=1, help="take every Nth case")
    suites.add_parser("issues", parents=[listed])
    suites.add_parser("answers", parents=[listed]).add_argument("--budget", type=int, default=8000, help="characters")
    for timed in ("speed", "turns"):
        suites.add_parser(timed, parents=[common]).add_argument("tree", type=Path, help="a Python source tree")
    return parser.parse_args()


def run(kind: type[Contender], arguments: argparse.Namespace) -> dict[str, float]:
    if arguments.suite == "speed":
        return speed.measure(kind, arguments.tree)
    clones = arguments.clones.resolve()
    if arguments.suite == "queries":
        return quality.score_queries(kind, arguments.files, clones)
    if arguments.suite == "answers":
        return answers.score_answers(kind, arguments.file, clones, arguments.budget, arguments.every)
    return quality.score_issues(kind, arguments.file, clones, arguments.every)


def main() -> None:
    arguments = parse_arguments()
    kinds = {name: CONTENDERS[name] for name in arguments.who.split(",")}
    if arguments.suite == "turns":
        results = turns.measure(list(kinds.values()), arguments.tree)
    else:
        results = {name: run(kind, arguments) for name, kind in kinds.items()}
    if arguments.json:
        print(json.dumps(results))
    else:
        print_table(results)


main()
