"""Draws seeded random occurrences of a project's names, to be judged by reading where no language server can be had.

    python tests/benchmarks/sample_uses.py TREE LANGUAGE --seed 1
    python tests/benchmarks/sample_uses.py TREE LANGUAGE --seed 1 --verdicts FILE

An occurrence is a line on which a defined name stands in code, outside comments, strings and the name's own
definitions. It is found among the tokens rather than the facts, so a use that an extractor drops is drawn too.

The file of verdicts gives each occurrence's number once, after one of three words:

    use 1-7 9 12-100   it means a definition of the project; if warmdex is sure, then of the right one
    wrong 8            it means a definition of the project, but warmdex is sure of another
    other 10 11        it means something else: a local variable, a label, a library's name
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from harness import Machine
from warmdex.languages import registry, syntax
from warmdex.parsing.definitions import parse_definitions
from warmdex.text import encoding

_NOT_CODE = re.compile(r"comment|heredoc|regex|^text$|_content$|_fragment$|^(?!.*interpol).*(string|str_text)")
_WORD = re.compile(r"([@$#]*)([^\W\d]\w*)([?!]?)")
_USE = re.compile(r"^(\S[^:\n]*):(\d+) (\w+)")
_VERDICTS = ("use", "wrong", "other")
_MAX_LISTED = 4


class Occurrence(NamedTuple):
    path: str
    line: int
    name: str


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=lambda it: Path(it).resolve(), help="a git work tree")
    parser.add_argument("language", choices=registry.LANGUAGES)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--context", type=int, default=1, help="lines to show above each occurrence")
    parser.add_argument("--verdicts", type=Path, help="score these instead of showing the occurrences")
    given = parser.parse_args()
    definitions, occurrences = _survey(given.tree, given.language)
    drawn = sorted(random.Random(given.seed).sample(occurrences, min(given.count, len(occurrences))))
    answers = _answers(given.tree, definitions, drawn)
    if given.verdicts:
        _score([state for state, _ in answers], _read_verdicts(given.verdicts, len(drawn)))
        return
    for number, (occurrence, (state, meant)) in enumerate(zip(drawn, answers, strict=True), 1):
        listed = meant or definitions[occurrence.name]
        shown = ", ".join(f"{name} ({path})" for path, name in listed[:_MAX_LISTED])
        more = f" and {len(listed) - _MAX_LISTED} more" if len(listed) > _MAX_LISTED else ""
        print(f"{number}. {occurrence.path}:{occurrence.line} `{occurrence.name}` {state.upper()}: {shown}{more}")
        lines = _source(given.tree / occurrence.path).decode().split("\n")
        for line in range(max(occurrence.line - given.context, 1), occurrence.line + 1):
            print(f"  {'>' if line == occurrence.line else ' '} {lines[line - 1].strip()[:160]}")
    print(f"{len(drawn)} of {len(occurrences)} occurrences:", dict(Counter(state for state, _ in answers)))


def _source(path):
    return encoding.readable(path.read_bytes()).encode()


def _survey(tree, language):
    """The path and qualified name of each name's definitions, and all occurrences of those names."""
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=tree, capture_output=True, text=True, check=True).stdout
    family, parsed = registry.family_of(language), {}
    for path in listing.split("\0"):
        if registry.family_of(registry.language_of(path)) == family and (tree / path).is_file():
            source = _source(tree / path)
            own = registry.refine(registry.language_of(path), source)
            with suppress(syntax.TooComplexError):
                parsed[path] = own, parse_definitions(source, own)
    definitions = defaultdict(list)
    for path, (_, file) in parsed.items():
        for name, qualified_name in dict.fromkeys((it.name, it.qualified_name) for it in file.outline + file.implicit):
            definitions[name].append((path, qualified_name))
    occurrences = set()
    for path, (own, file) in parsed.items():
        if own == language:
            defining = {(it.name_line, it.name) for it in file.outline}
            found = set(_names_in(file.root, definitions)) - defining
            occurrences.update(Occurrence(path, line, name) for line, name in found)
    return definitions, sorted(occurrences)


def _names_in(root, defined):
    """The line of each defined name among the tokens. A sigil or a final `?` counts if a definition has it too."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.named_child_count and "comment" not in node.type:
            pending += node.named_children
        elif not _NOT_CODE.search(node.type):
            text = node.text.decode(errors="replace")
            for word in _WORD.finditer(text):
                if name := next((it for it in (word[0], word[2] + word[3]) if it in defined), None):
                    yield node.start_point[0] + 1 + text.count("\n", 0, word.start()), name


def _answers(tree, definitions, drawn):
    """For each occurrence: "sure", "uncertain" or "left out", and the definitions for which it is listed so."""
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(scratch)
        try:
            machine.index(tree)
            session = machine.session(tree)
            uses_of = cache(lambda definition: _uses_of(session, *definition))
            return [_answer(it, definitions[it.name], uses_of) for it in drawn]
        finally:
            machine.shut_down()


def _answer(occurrence, candidates, uses_of):
    for state in ("sure", "uncertain"):
        if meant := [it for it in candidates if (occurrence.path, occurrence.line, state) in uses_of(it)]:
            return state, meant
    return "left out", []


def _uses_of(session, path, name):
    arguments = {"symbol": name, "file_path": path, "max_results": 500}
    while "Partial answer" in (pages := session.pages("find_references", **arguments))[0]:
        pass
    found = set()
    for page in pages:
        state = "sure"
        for line in page.split("\n"):
            if line.startswith("Uncertain"):
                state = "uncertain"
            elif (use := _USE.match(line)) and use[3] != "override":
                found.add((use[1], int(use[2]), state))
    return found


def _read_verdicts(path, count):
    found = []
    for verdict, *ranges in filter(None, map(str.split, path.read_text().splitlines())):
        if verdict not in _VERDICTS:
            sys.exit(f"{verdict!r} is not one of {', '.join(_VERDICTS)}.")
        for first, _, last in (it.partition("-") for it in ranges):
            found += [(number, verdict) for number in range(int(first), int(last or first) + 1)]
    given, wanted = Counter(number for number, _ in found), Counter(range(1, count + 1))
    if given != wanted:
        sys.exit(f"Without a verdict: {sorted(wanted - given)}. With one too many: {sorted(given - wanted)}.")
    return [verdict for _, verdict in sorted(found)]


def _score(states, verdicts):
    def share(part, whole):
        return f"{part / max(whole, 1):.1%} ({part}/{whole})"

    counts = Counter(zip(states, verdicts, strict=True))
    right, true = counts["sure", "use"], len(verdicts) - verdicts.count("other")
    print(f"sure uses that are right: {share(right, states.count('sure'))}")
    print(f"true uses that are sure: {share(right, true)}")
    print(f"true uses that are listed at all: {share(right + counts['uncertain', 'use'], true)}")
    print(f"other occurrences that are left out: {share(counts['left out', 'other'], verdicts.count('other'))}")


if __name__ == "__main__":
    main()
