"""Records the replies to seeded, varied calls on real repositories, and compares another version's with them.

    PYTHONPATH=tests .venv/bin/python tests/benchmarks/golden.py record FILE TREE... [--calls 300]
    PYTHONPATH=tests .venv/bin/python tests/benchmarks/golden.py compare FILE [--only NAME...] [--restart]

The calls only read, and vectors are off. With `--restart`, the daemon is stopped between indexing and the calls.
`compare` prints a diff of each reply that differs, and exits with 1 if there is any.
"""

import argparse
import difflib
import json
import random
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from harness import Machine

_CODE = re.compile(r"\.(py|js|ts|go|rs|java|cs|c|cc|h|rb|php|kt|swift)$")
_DEFINED = re.compile(r"\b(?:def|class|func|fn|function|fun|struct|interface|trait|enum|void|int|string) +(\w{4,})")
_COMMENT = re.compile(r"^\s*(?:#|//+|\*) +([A-Z][a-z]+(?: [a-z]+){4,})", re.MULTILINE)
_MAX_DIFF_LINES = 30


def make_calls(tree, count):
    """Each is a tool and its arguments. They follow from the tree's text alone, not from any reply."""
    chance = random.Random(tree.name)
    tracked = subprocess.run(["git", "ls-files"], cwd=tree, capture_output=True, text=True, check=True).stdout
    files = [path for path in tracked.splitlines() if _CODE.search(path) and (tree / path).is_file()]
    texts = {path: (tree / path).read_text(errors="replace") for path in chance.sample(files, min(len(files), 300))}
    defined = [(path, name) for path, text in texts.items() for name in sorted(set(_DEFINED.findall(text)))]
    defined = [it for it in defined if "test" not in it[0].lower()] or defined
    sentences = sorted({sentence for text in texts.values() for sentence in _COMMENT.findall(text)})

    def kinds(path, name):
        folder, sentence = str(Path(path).parent), chance.choice(sentences)
        return [
            ("find_references", {"symbol": name, "file_path": path, "max_results": 200}),
            ("semantic_search", {"query": sentence, "explain": True}),
            ("find_symbol", {"name": name, "include_body": True}),
            ("find_references", {"symbol": f"{path}:{name}"}),
            ("impact", {"symbols": [f"{path}:{name}"]}),
            ("grep", {"pattern": rf"\b{name}\(", "context": 1, "max_results": 20}),
            ("semantic_search", {"query": name, "category": "implementation"}),
            ("view_code", {"file_path": path}),
            ("find_references", {"symbol": name}),
            ("repo_map", {"focus": name, "max_tokens": 1000}),
            ("find_symbol", {"name": name[:-1] + "zz"}),
            ("semantic_search", {"query": "\n".join(chance.choices(sentences, k=8)), "offset": 5}),
            ("find_references", {"symbol": name, "file_path": path, "max_results": 200}),
            ("list_files", {"directory": folder}),
            ("find_function", {"function_name": name, "file_pattern": f"{folder}/**"}),
            ("impact", {"files": [path]}),
            ("semantic_search", {"query": sentence, "file_pattern": f"{folder}/**", "filter_type": "function"}),
            ("find_references", {"symbol": name, "file_path": path, "max_results": 200}),
            ("read_file", {"file_path": path, "start_line": 5, "end_line": 25}),
            ("repo_map", {"format": "mermaid"}),
        ]

    return [next(islice(cycle(kinds(*chance.choice(defined))), number, None)) for number in range(count)]


@contextmanager
def running():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(folder)
        machine.configure("[index]\nwait_seconds = 300\n")
        try:
            yield machine
        finally:
            machine.shut_down()


def ask(machine, tree, calls, *, restart=False):
    machine.index(tree)
    if restart:
        machine.cli("stop")
    session = machine.session(tree)
    replies = [session.finish(session.start(tool, **arguments)) for tool, arguments in calls]
    machine.close_sessions()
    return [f"{'Error: ' if reply.is_error else ''}{reply}" for reply in replies]


def record(options):
    recorded, trees = {}, [tree.resolve() for tree in options.trees]
    with running() as machine:
        for tree in trees:
            calls = make_calls(tree, -(-options.calls // len(trees)))
            recorded[str(tree)] = list(zip(calls, ask(machine, tree, calls), strict=True))
    options.file.write_text(json.dumps(recorded, indent=1))
    print(f"Recorded {sum(map(len, recorded.values()))} replies.")


def compare(options):
    total = differing = 0
    with running() as machine:
        for tree, pairs in json.loads(options.file.read_text()).items():
            if options.only and Path(tree).name not in options.only:
                continue
            replies = ask(machine, tree, [call for call, _ in pairs], restart=options.restart)
            for (call, before), after in zip(pairs, replies, strict=True):
                total += 1
                if before != after:
                    differing += 1
                    diff = difflib.unified_diff(before.split("\n"), after.split("\n"), n=0, lineterm="")
                    print(f"{Path(tree).name}: {json.dumps(call)[:200]}", *islice(diff, 2, _MAX_DIFF_LINES), sep="\n")
    print(f"{differing} of {total} replies differ.")
    sys.exit(differing > 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    recording, comparing = commands.add_parser("record"), commands.add_parser("compare")
    for command, run in ((recording, record), (comparing, compare)):
        command.add_argument("file", type=Path)
        command.set_defaults(run=run)
    recording.add_argument("trees", type=Path, nargs="+")
    recording.add_argument("--calls", type=int, default=300)
    comparing.add_argument("--only", nargs="+", metavar="NAME")
    comparing.add_argument("--restart", action="store_true")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
