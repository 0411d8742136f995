"""Compares what two indexes of the same files answer."""

import shutil

# Each is a tool and its arguments. They suit files made by `module`.
PROBES = [
    ("find_symbol", {"name": "shared", "include_body": True}),
    ("find_symbol", {"name": "Basket.total"}),
    ("find_symbol", {"name": "load_"}),
    ("semantic_search", {"query": "invoice parcel total", "explain": True, "max_results": 25}),
    ("semantic_search", {"query": "shared", "explain": True, "file_pattern": "!lib"}),
    ("semantic_search", {"query": "lib core ledger refund", "explain": True, "offset": 3}),
    ("find_references", {"symbol": "load_invoice"}),
]
WORDS = ("invoice", "parcels", "ledgers", "refunds", "coupons", "tariffs")  # of one length, for same-size writes
_FILES_REFERRED_TO = 4


def module(word, steps=0):
    text = f"def shared():\n    return load_{word}()\n\n\ndef load_{word}():\n    return '{word} parcel'\n\n\n"
    text += f"class Basket:\n    def total(self):\n        return shared()  # of the {word}\n"
    text += "\n\nfrom . import a\nfrom lib.b import Basket as Crate\n\na.Basket().total()\nCrate().total()\n"
    return text + "".join(f"\n\ndef step_{step}():\n    return '{word}'\n" for step in range(steps))


def replies(session):
    """Without the line that names the worktree."""
    answers = [session.call(tool, **arguments) for tool, arguments in PROBES]
    for path in indexed(session)[:_FILES_REFERRED_TO]:  # the name alone is ambiguous
        answers.append(session.call("find_references", symbol="Basket.total", file_path=path))
    return [answer.partition("\n")[2] if answer.startswith("Worktree ") else answer for answer in answers]


def indexed(session, **arguments):
    """The files that define `shared`, once for each definition."""
    return sorted(path for page in session.pages("find_symbol", name="shared", **arguments) for path in page.paths)


def assert_like_new(session, tree, reference, story=""):
    """`reference` is another machine. It indexes a copy, which it has never seen."""
    live = replies(session)
    copy = reference.home / f"copy{len(list(reference.home.iterdir()))}" / tree.root.name
    shutil.copytree(tree, copy, symlinks=True)
    newcomer = reference.session(copy)
    new = [reply.replace(str(copy), str(tree)) for reply in replies(newcomer)]
    newcomer.close()
    shutil.rmtree(copy)
    assert live == new, story
