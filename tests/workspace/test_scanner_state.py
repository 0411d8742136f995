"""A scanner that starts from an earlier one's state finds all that happened in between."""

import os
import random
import shutil
import subprocess
from contextlib import closing, suppress

import pytest

from harness import Tree, wait_until
from warmdex import stamps
from warmdex.config.schema import AccessSettings, IndexSettings, Settings
from warmdex.git.tracked import TrackedPaths
from warmdex.workspace.location import locate
from warmdex.workspace.scanner import Scanner
from warmdex.workspace.watchers.choice import open_watcher

FOLDERS = ["", "lib/", "lib/deep/", "lib/out/", "out/", "out/deep/", "venv/", "é/"]
NAMES = ["a.py", "b.py", "c.log", "d.png", ".hidden.py"]
PATTERNS = ["", "a.py", "*.log", "out/", "/lib/deep", "*.py\n!b.py"]
SETTINGS = [
    Settings(),
    Settings(index=IndexSettings(exclude=("b.py",))),
    Settings(access=AccessSettings(hidden_files=False, forbidden_folders=("deep",))),
]


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = Tree(tmp_path / "home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("WARMDEX_HOME", str(tmp_path / "warmdex"))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    return home


class Run:
    """One scanner's life, with the files that its reader holds."""

    def __init__(self, root, earlier=None):
        self.watcher = open_watcher(str(root), "auto")
        self.scanner = Scanner(locate(str(root)), self.watcher, state=earlier.state if earlier else None)
        self.files = dict(earlier.files) if earlier and self.scanner.is_restored else {}

    def catch_up(self, settings=SETTINGS[0]):
        self.scanner.catch_up(settings, sweep=True, suspects=set())
        self.changes = dict(self.scanner.changes)
        self.scanner.changes.clear()
        self.files = {path: stamp for path, stamp in (self.files | self.changes).items() if stamp is not None}
        self.seen = (self.files, sorted(self.scanner.left_out()), self.scanner.problems())
        return self

    def close(self):
        self.state = self.scanner.state()
        self.watcher.close()


def scan(root, earlier=None, settings=SETTINGS[0]):
    with closing(Run(root, earlier)) as run:
        return run.catch_up(settings)


def wait_for_sure_stamps(tree):
    clock = tree.root.parent / "clock"
    clock.write_text("")
    wait_until(lambda: stamps.of_path(str(clock)) != stamps.UNSURE)


def change_at_random(tree, home, rng):
    folder, other = rng.choice(FOLDERS), rng.choice(FOLDERS[1:])
    file, pattern = folder + rng.choice(NAMES), rng.choice(PATTERNS)
    branch = f"branch{rng.randrange(1000)}"
    changes = [
        lambda: tree.write({file: f"x = {rng.random()}"}),
        lambda: tree.write({other + name: "x = 1" for name in NAMES}),
        lambda: os.unlink(tree / file),
        lambda: (tree / file).rename(tree / other / rng.choice(NAMES)),
        lambda: (tree / other).rename(tree / folder / rng.choice(["out", "deep", "lib"])),
        lambda: shutil.rmtree(tree / other),
        lambda: (shutil.rmtree(tree / "out"), (tree / "out").symlink_to("lib")),
        lambda: os.unlink(tree / "out"),
        lambda: tree.write({f"{folder}.gitignore": pattern}),
        lambda: tree.write({f"{folder}.warmdexignore": pattern}),
        lambda: os.unlink(tree / folder / rng.choice([".gitignore", ".warmdexignore", "pyvenv.cfg"])),
        lambda: tree.write({f"{other}pyvenv.cfg": ""}),
        lambda: tree.write({".git/info/exclude": pattern}),
        lambda: home.write({rng.choice([".config/git/ignore", "rules"]): pattern}),
        lambda: home.write({".gitconfig": rng.choice(["", "[core]\nexcludesFile = ~/rules"])}),
        lambda: tree.git("add", "--force", rng.choice([file, other])),
        lambda: tree.git("rm", "-r", "--force", "--cached", rng.choice([file, other])),
        lambda: (tree.git("switch", "--create", branch), tree.commit()),
        lambda: tree.git("switch", "--force", "-"),
        lambda: (tree / "lib/deep").is_dir() and Tree(tree / "lib/deep").commit(),
        lambda: tree.git("-C", "lib/deep", "add", "--force", "."),
        lambda: shutil.rmtree(tree / "lib/deep/.git"),
    ]
    with suppress(OSError, subprocess.CalledProcessError):  # not every change is possible every time
        rng.choice(changes)()


@pytest.mark.parametrize("seed", list(map(int, os.environ.get("WARMDEX_TEST_SEEDS", "1 2").split())))
def test_a_restored_scanner_equals_a_fresh_one(tree, home, seed):
    rng, settings = random.Random(seed), SETTINGS[0]
    tree.commit({".gitignore": "*.log\nvenv/"} | {folder + name: "x = 1" for folder in FOLDERS for name in NAMES})
    root = tree / ("lib" if seed % 2 else "")
    wait_for_sure_stamps(tree)
    earlier = scan(root)

    def change():
        for _ in range(rng.randint(1, 3)):
            change_at_random(tree, home, rng)
        if not root.is_dir() or root.is_symlink():
            root.unlink(missing_ok=True)
            root.mkdir()
        wait_for_sure_stamps(tree)

    for step in range(15):
        change()
        earlier_settings, settings = settings, rng.choice(SETTINGS) if rng.random() < 0.15 else settings
        with closing(Run(root, earlier)) as run:
            assert run.catch_up(settings).seen == scan(root, settings=settings).seen, step
            if settings == earlier_settings:
                assert run.changes.keys() == dict(earlier.files.items() ^ run.files.items()).keys(), step
            change()  # and it is watching every folder
            assert run.catch_up(settings).seen == scan(root, settings=settings).seen, step
        earlier = run


def test_a_change_in_what_git_tracks_is_found(tree, home):
    tree.commit({".gitignore": "out/\n*.log", "a.log": "", "out/deep/b.py": "", "out/c.py": "", "d.py": ""})
    wait_for_sure_stamps(tree)
    run = scan(tree)
    tree.git("add", "--force", "a.log", "out/deep/b.py")
    run = scan(tree, run)
    assert sorted(run.changes) == ["a.log", "out/deep/b.py"]
    tree.git("rm", "--cached", "a.log", "out/deep/b.py")
    assert scan(tree, run).changes == {"a.log": None, "out/deep/b.py": None}


def test_a_file_with_an_unsure_stamp_is_reported_again(tree, home, monkeypatch):
    tree.write({"a.py": ""})
    with monkeypatch.context() as patch:
        patch.setattr(stamps.time, "time_ns", lambda: (tree / "a.py").stat().st_ctime_ns)
        run = scan(tree)
    assert run.files == {"a.py": stamps.UNSURE}
    assert list(scan(tree, run).changes) == ["a.py"]


def test_a_damaged_state_is_not_used(tree, home):
    tree.write({"a.py": "", "lib/b.py": ""})
    run = scan(tree)
    good = run.state
    for run.state in (
        b"",
        good[:10],
        good[:-1],
        good.replace(b"b.py", b"c.py"),
        good.replace(b"scanner 1", b"scanner 0"),
    ):
        later = scan(tree, run)
        assert not later.scanner.is_restored
        assert sorted(later.changes) == ["a.py", "lib/b.py"]


def test_tracked_paths_are_found_in_a_long_listing():
    rng = random.Random(0)
    names = ["a", "a-b", "a.b", "ab", "é", "x" * 200]
    paths = {"/".join(rng.choices(names, k=rng.randint(1, 4))) for _ in range(2000)}
    listed = set(rng.sample(sorted(paths), 300))
    tracked = TrackedPaths(b"".join(path + b"\0" for path in sorted(map(os.fsencode, listed))))
    for path in paths:
        assert tracked.has_file(path) == (path in listed)
        assert tracked.has_folder(path) == any(it.startswith(f"{path}/") for it in listed)
