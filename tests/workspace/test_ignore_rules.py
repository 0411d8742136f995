import os
import subprocess

import pytest

from harness import Tree
from harness.probes import indexed, module

CODE = module("invoice")
ODD_NAMES = ["a b", "é", "-x", "#x", "!x", "[x]", "x*", "x\\y", 'x"y', "UP", "trail /x", "(x)/y"]
FILES = [f"{folder}{name}.py" for folder in ("", "lib/", "lib/deep/", "out/", "doc/out/") for name in "abc"]
FILES += [f"{name}.py" for name in ODD_NAMES]
RULES = [
    {".gitignore": "a.py\n!lib/a.py\n/out\n"},
    {".gitignore": "*.py\n", "lib/.gitignore": "!*.py\n/b.py\n"},
    {".gitignore": "lib/\n!lib/a.py\n", "lib/.gitignore": "!b.py\n"},
    {".gitignore": "*\n!*/\n!b.py\n"},
    {".gitignore": "**/out/a.py\nlib/**/c.py\ndoc/**\n"},
    {".gitignore": "\\#x.py\n\\!x.py\n\\[x].py\nx\\*.py\nup.py\ntrail\\ \n[a-b].py  \n[\n"},
    {".gitignore": b"\xef\xbb\xbfa.py\r\n\xc3\xa9.py\r\nout/\r\n"},
    {".git/info/exclude": "b.py\nc.py\n", ".gitignore": "!c.py\n"},
]


def listed_by_git(machine, folder):
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.py"]
    output = subprocess.run(command, cwd=folder, env=machine.env, check=True, capture_output=True).stdout
    return sorted(os.fsdecode(output).split("\0")[:-1])


@pytest.mark.parametrize("folder", ["", "lib"])
def test_the_index_holds_what_git_lists(shared, tree, folder):
    tree.commit(dict.fromkeys(["out/c.py", "lib/deep/c.py"], CODE)).write(dict.fromkeys(FILES, CODE))
    session = shared.session(tree / folder)
    for rules in RULES:
        tree.write(rules)
        assert indexed(session) == listed_by_git(shared, tree / folder), rules
        tree.write(dict.fromkeys(rules, ""))


def test_a_plain_folder_follows_its_gitignore_files(shared, session, tree, tmp_path):
    twin = Tree(tmp_path / "twin").commit().write(dict.fromkeys(FILES, CODE))
    tree.write(dict.fromkeys(FILES, CODE))
    for rules in RULES[:-1]:
        for either in (tree, twin):
            either.write({"lib/.gitignore": ""} | rules)
        assert indexed(session) == listed_by_git(shared, twin), rules
    assert not (tree / ".git").exists()


def test_a_name_is_never_taken_for_pathspec_magic(session, tree):
    tree.commit({".gitignore": ":!b.py\n"}).write(dict.fromkeys([":(glob)a.py", ":!b.py"], CODE))
    answer = session.symbol("shared")
    assert "Found 1 " in answer
    assert ":(glob)a.py:1-2" in answer


def test_the_global_rules_apply_as_they_change(machine, tree):
    home = Tree(machine.home)
    session = machine.session(tree.commit().write(dict.fromkeys(["a.py", "b.py", "c.py"], CODE)))
    for files, ignored in [
        ({}, None),
        ({".config/git/ignore": "a.py"}, "a.py"),
        ({".gitconfig": "[core]\nexcludesFile = ~/rules\n[include]\npath = later"}, None),
        ({"rules": "b.py"}, "b.py"),
        ({"rules": "c.py", "others": "a.py"}, "c.py"),
        ({}, "c.py"),
        ({"later": "[core]\nexcludesFile = ~/others"}, "a.py"),
    ]:
        home.write(files)
        assert indexed(session) == listed_by_git(machine, tree) == sorted({"a.py", "b.py", "c.py"} - {ignored})
        machine.status()  # by now the files are old enough for their stamps to be trusted
        indexed(session)


def test_a_tracked_file_is_never_ignored(watched, tree):
    files = ["env/a.py", "node_modules/x/b.py", "out/deep/c.py"]
    tree.commit({".gitignore": "out/\n"}).write(dict.fromkeys([*files, "out/d.py", "env/pyvenv.cfg"], CODE))
    session = watched.session(tree)
    assert indexed(session) == []
    tree.git("add", "--force", *files)
    assert indexed(session) == files
    tree.git("rm", "--cached", *files)
    assert indexed(session) == []


def test_a_tracked_folder_does_not_vouch_for_a_file_in_its_place(session, tree):
    tree.commit({"out.py/a.py": CODE}).write({".gitignore": "out.py\n"})
    (tree / "out.py").rename(tree / "lib")
    assert indexed(session) == ["lib/a.py"]
    tree.write({"out.py": CODE})
    assert indexed(session) == ["lib/a.py"]


def test_an_ignored_folder_can_be_a_workspace(shared, tree):
    tree.commit().write({".git/info/exclude": "out/\nb.py\n"})
    session = shared.session(tree.write(dict.fromkeys(["out/a.py", "out/b.py"], CODE)) / "out")
    assert indexed(session) == ["a.py", "b.py"]
    shared.status()
    assert indexed(session) == ["a.py", "b.py"]
    tree.write({".git/info/exclude": "b.py\n"})
    assert indexed(session) == ["a.py"]


def test_a_workspace_in_an_ignored_folder_outlasts_its_last_tracked_file(watched, tree):
    tree.commit({".gitignore": "out/\n"}).write(dict.fromkeys(["out/a.py", "out/b.py"], CODE))
    tree.git("add", "--force", "out/a.py")
    session = watched.session(tree / "out")
    assert indexed(session) == ["a.py"]
    tree.git("rm", "--cached", "out/a.py")
    assert indexed(session) == ["a.py", "b.py"]


def test_rules_that_hold_on_one_branch_follow_a_checkout(shared, session, tree, tmp_path):
    (tmp_path / "ignore").write_text("a.py\n")
    (tmp_path / "included").write_text(f"[core]\nexcludesFile = {tmp_path}/ignore\n")
    tree.commit({"b.py": CODE}).write({"a.py": CODE})
    tree.git("config", "includeIf.onbranch:other.path", tmp_path / "included")
    assert indexed(session) == ["a.py", "b.py"]
    shared.status()  # by now the files are old enough for their stamps to be trusted
    indexed(session)
    tree.git("checkout", "-b", "other")
    assert indexed(session) == ["b.py"]


def test_warmdexignore_leaves_out_even_tracked_files(shared, session, tree):
    tree.commit(dict.fromkeys(["a.py", "b.py", "lib/a.py", "lib/b.py", "out/b.py"], CODE))
    tree.write({".warmdexignore": "a.py\r\n[\r\n/out/\r\n".encode("utf-16"), "lib/.warmdexignore": "!a.py\n"})
    assert indexed(session) == ["b.py", "lib/a.py", "lib/b.py"]
    assert shared.skipped(tree) == dict.fromkeys(["a.py", "out/"], "excluded by .warmdexignore or the settings")
    below = shared.session(tree / "lib")
    assert indexed(below) == ["a.py", "b.py"]
    tree.write({".warmdexignore": "lib/b.py\n"})
    assert indexed(below) == ["a.py"]
    assert indexed(session) == ["a.py", "b.py", "lib/a.py", "out/b.py"]


@pytest.mark.parametrize("files", [{".git/index": "garbled"}, {"lib/.git": "gitdir: ../gone"}, {"lib/.git/x": ""}])
def test_a_broken_repository_is_indexed_and_reported(shared, session, tree, files):
    tree.commit({"lib/a.py": CODE, "lib/.gitignore": "b.py"}).write({"lib/b.py": CODE})
    assert indexed(session) == ["lib/a.py"]
    tree.write(files)
    assert indexed(session) == ["lib/a.py"]
    assert "Only its .gitignore files apply" in shared.status(tree)["problems"][0]


def test_a_garbled_git_file_stops_nothing(session, tree):
    tree.write({"lib/.git": b"gitdir: \0\0\0", "lib/a.py": CODE})
    assert indexed(session) == ["lib/a.py"]


def test_git_runs_no_program_of_the_repository_and_writes_nothing(session, tree, tmp_path):
    tree.commit({"a.py": CODE, ".gitattributes": "* filter=x diff=x"})
    program = tmp_path / "hooks/post-index-change"
    Tree(program.parent).write({program.name: f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    program.chmod(0o755)
    tree.git("config", "core.hooksPath", program.parent)
    for key in ("core.fsmonitor", "core.pager", "filter.x.clean", "diff.x.textconv", "pager.ls-files"):
        tree.git("config", key, program)

    def times():
        return {path: path.stat().st_mtime_ns for path in [tree / ".git", *(tree / ".git").rglob("*")]}

    before = times()
    assert indexed(session) == ["a.py"]
    tree.write({"a.py": module("ledgers"), "b.py": CODE})
    assert indexed(session) == ["a.py", "b.py"]
    assert times() == before  # even a lock that came and went would have moved its folder's
    assert not (tmp_path / "ran").exists()
    tree.git("status")
    assert (tmp_path / "ran").exists()
