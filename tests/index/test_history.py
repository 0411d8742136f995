"""An answer depends on the workspace's files alone: not on how they came to be, nor on its siblings."""

import os
import random
import shutil
import subprocess
from contextlib import suppress

import pytest

from harness import Machine, wait_until
from harness.machine import is_running
from harness.probes import WORDS, assert_like_new, module, replies

SEEDS = os.environ.get("WARMDEX_TEST_SEEDS", "1").split()

_FOLDERS = ("lib", "core", "tests", "pkg.py")
_FILES = ("a.py", "b.py", "c.py", "notes.md", "pkg.py")
_RULES = ("lib/", "a.py", "!a.py", "/core", "*.md", "tests/*", "!tests/lib/", "**/core/b.py", "pkg.py/")


class Churn:
    """Random changes to a repository. One that the file system or git turns down is simply not made."""

    def __init__(self, tree, seed):
        self.tree, self.random, self.story = tree, random.Random(seed), []
        for _ in range(2):
            for _ in range(12):
                self.attempt(self.write)
            tree.commit()
        tree.git("branch", "other", "HEAD~")

    def step(self):
        changes = [self.write] * 4 + [self.rewrite, self.delete, self.rename, self.rename, self.swap, self.swap]
        changes += [self.link, self.change_kind, self.ignore, self.ignore, self.track, self.checkout, self.nest]
        for change in self.random.choices(changes, k=self.random.randint(1, 5)):
            self.attempt(change)

    def attempt(self, change):
        with suppress(OSError, IndexError, subprocess.CalledProcessError):
            self.story.append(f"{change.__name__} {change()}")

    def write(self):
        path = self._new_path(_FILES)
        path.write_bytes(self.random.choice([module(word).encode() for word in WORDS] + [b"", b"\0\1\2"]))
        return path

    def rewrite(self):
        """To the same size and the same modification time."""
        path = self.random.choice([path for path in self._paths() if path.is_file() and not path.is_symlink()])
        before = path.stat()
        path.write_bytes(module(self.random.choice(WORDS)).encode()[: before.st_size].ljust(before.st_size))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return path

    def delete(self):
        path = self.random.choice(self._paths())
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        return path

    def rename(self):
        path = self.random.choice(self._paths())
        return path, path.rename(self._new_path(_FOLDERS if path.is_dir() else _FILES))

    def swap(self):
        one, other = self.random.choice(self._paths()), self.random.choice(self._paths())
        if one.is_relative_to(other) or other.is_relative_to(one):
            return None
        aside = one.rename(self.tree / "aside")
        return other.rename(one), aside.rename(other)

    def link(self):
        path = self._new_path(_FILES + _FOLDERS)
        path.symlink_to(os.path.relpath(self.random.choice(self._paths()), path.parent))
        return path

    def change_kind(self):
        path = self.delete()
        if self.random.random() < 0.5:
            path.mkdir()
            path /= "a.py"
        path.write_text(module(self.random.choice(WORDS)))
        return path

    def ignore(self):
        path = self.random.choice([self._new_path([".gitignore", ".warmdexignore"]), self.tree / ".git/info/exclude"])
        path.write_text(rules := "\n".join(self.random.sample(_RULES, self.random.randint(0, 2))))
        return path, rules.split()

    def track(self):
        command = self.random.choice([("add", "--force"), ("rm", "-r", "--force", "--cached")])
        self.tree.git(*command, "--", path := self.random.choice(self._paths()))
        return command, path

    def checkout(self):
        self.tree.git("checkout", "--force", branch := self.random.choice(["main", "other"]))
        return branch

    def nest(self):
        self.tree.git("init", path := self._new_path(_FOLDERS[:2]))
        return path

    def _paths(self):
        paths = []
        for folder, folders, files in os.walk(self.tree):
            folders[:] = set(folders) - {".git"}
            paths += [self.tree / folder / name for name in folders + files]
        return sorted(paths)

    def _new_path(self, names):
        path = self.tree.root.joinpath(*self.random.choices(_FOLDERS, k=self.random.randint(0, 2)))
        path /= self.random.choice(names)
        if path.is_symlink() or os.path.realpath(path) != str(path):
            raise OSError("a moved link may lead out of the tree")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


@pytest.mark.parametrize("seed", SEEDS)
def test_random_changes_leave_the_index_like_a_new_one(watched, shared, tree, seed):
    churn = Churn(tree, f"{seed} {watched.watcher}")
    session = watched.session(tree)
    for turn in range(12):
        if turn % 4 == 1:  # enough dead rows to have a segment written again
            tree.write({"bulk.py": module(WORDS[turn % 6], steps=2100)})
            assert session.symbol("step_2099").hits
            (tree / "bulk.py").unlink()
        for _ in range(4):
            session.symbol("absent")
            churn.step()
        assert_like_new(session, tree, shared, "\n".join(churn.story))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_changes_across_merges_and_restarts_leave_the_index_like_a_new_one(machine, shared, tree, seed):
    churn = Churn(tree, f"{seed} restarts")
    session = machine.session(tree)
    for turn in range(6):
        for _ in range(10):  # enough segments for a merge to run beside the changes
            session.symbol("absent")
            churn.step()
        if turn % 3:
            machine.cli("index", "--until", "graph", "--workspace", tree)  # which merges and saves
            churn.step()
            session.symbol("absent")
        if turn % 2:
            (daemon := machine.daemon()).kill()
            wait_until(lambda: not is_running(daemon.pid))
        else:
            machine.cli("stop")
        churn.step()
        assert_like_new(session, tree, shared, "\n".join(churn.story))


def test_vectors_owe_nothing_to_history_or_siblings(vector_machine, tree, tmp_path):
    churn = Churn(tree, "vectors")
    sibling = tree.add_worktree(tmp_path / "sibling", "sibling").write({"lib/z.py": module("parcels", steps=9)})
    session = vector_machine.session(tree)
    vector_machine.index(sibling)
    for _ in range(3):
        vector_machine.index(tree)
        churn.step()
    vector_machine.index(tree)
    beside_sibling = replies(session)
    assert "meaning" in "".join(beside_sibling)
    vector_machine.cli("forget", sibling)  # which rewrites the segments that they shared
    assert replies(session) == beside_sibling
    vector_machine.cli("stop")
    assert replies(session) == beside_sibling

    newcomer = Machine(tmp_path / "newcomer", vectors=True)
    try:
        newcomer.index(tree)
        assert replies(newcomer.session(tree)) == beside_sibling
    finally:
        newcomer.shut_down()
