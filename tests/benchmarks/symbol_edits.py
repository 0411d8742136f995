"""Replaces random definitions of real code with their own text, deletes each, and judges what `edit_symbol` wrote.

PYTHONPATH=tests python tests/benchmarks/symbol_edits.py FOLDER [--count 2000] [--seed 1]

FOLDER holds checkouts of the repositories in `CORPORA`, which are only read. Universal Ctags must be installed.
warmdex's outline only chooses the definitions. The judge is in `edit_judge.py`, and uses no code of warmdex.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from benchmarks.edit_judge import Judge
from harness import Machine, Tree
from warmdex.languages.registry import language_of, refine
from warmdex.languages.syntax import TooComplexError
from warmdex.parsing.definitions import find_definitions

CORPORA = {
    "C": ("libuv", (".c", ".h")),
    "C++": ("fmt", (".cc", ".h")),
    "C#": ("Dapper", (".cs",)),
    "Ruby": ("rack", (".rb",)),
    "Kotlin": ("okio", (".kt",)),
    "Swift": ("Alamofire", (".swift",)),
    "TypeScript": ("zod", (".ts",)),
}


def text_of(data):
    return data.decode("utf-8-sig").replace("\r\n", "\n")


def definitions_in(root, suffixes):
    for path in sorted(it for it in root.rglob("*") if it.suffix in suffixes and it.is_file()):
        try:
            source = text_of(path.read_bytes()).encode()
            outline = find_definitions(source, refine(language_of(path.name), source))
        except (UnicodeDecodeError, TooComplexError):
            continue
        yield from ((path, definition) for definition in outline)


def edited(session, copy, data, definition, **arguments):
    """The file's bytes after one call on a fresh copy, and the reply."""
    copy.write_bytes(data)
    symbol = f"{definition.qualified_name}:{definition.name_line}"
    answer = session.finish(session.start("edit_symbol", file_path=copy.name, symbol=symbol, **arguments))
    result = copy.read_bytes()
    copy.unlink()
    return result, answer


def outcomes(session, tree, language, sample):
    """Yields each edit's mode, its outcome (`made`, `refused` or `harmful`), its place and the reason."""
    for path, trials in groupby(enumerate(sample), key=lambda trial: trial[1][0]):
        data = path.read_bytes()
        source = text_of(data).encode()
        judge = Judge(language, path, data)
        for number, (_, definition) in trials:
            own_text = source[definition.start_byte : definition.end_byte].decode()
            for mode, code in ("replace", own_text), ("delete", ""):
                copy = tree / f"{mode}{number}{path.suffix}"
                result, answer = edited(session, copy, data, definition, mode=mode, new_source=code)
                if mode == "delete" and not answer.is_error:
                    harm = judge.harm(result, definition.name, definition.name_line)
                else:
                    harm = "" if result == data else "the file changed"
                place = f"{path}:{definition.name_line} {definition.name}"
                if harm:
                    yield mode, "harmful", place, harm
                else:
                    yield mode, "refused" if answer.is_error else "made", place, answer.partition("\n")[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=2000, help="definitions, shared evenly among the languages")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--languages", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--refusals", action="store_true", help="list the refused edits too")
    options = parser.parse_args()
    harmful = 0
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(scratch)
        try:
            for index, language in enumerate(options.languages):
                repository, suffixes = CORPORA[language]
                population = list(definitions_in(options.folder / repository, suffixes))
                count = len(range(index, options.count, len(options.languages)))
                sample = sorted(random.Random(options.seed).sample(population, count), key=lambda trial: trial[0])
                tree, counts = Tree(Path(scratch, repository)), Counter()
                for mode, outcome, place, reason in outcomes(machine.session(tree), tree, language, sample):
                    counts.update([outcome, (mode, outcome)])
                    if outcome == "harmful" or (outcome == "refused" and options.refusals):
                        print(f"  {outcome} {mode} of {place}: {reason}")
                print(
                    f"{language}: {count} of {len(population)} definitions, {counts['harmful']} edits harmful, "
                    f"{counts['refused'] / (2 * count):.1%} refused "
                    f"({counts['replace', 'refused']} replaces, {counts['delete', 'refused']} deletes)",
                    flush=True,
                )
                harmful += counts["harmful"]
        finally:
            machine.shut_down()
    return 1 if harmful else 0


if __name__ == "__main__":
    sys.exit(main())
