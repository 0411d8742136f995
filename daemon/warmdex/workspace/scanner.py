"""Keeps a picture of the workspace's folders, and finds what differs from it.

Paths are relative to the root. A folder's path ends in a slash, and the root's is empty. Names and paths are
interned, so that a repository's worktrees hold each once.
"""

import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from sys import intern

from warmdex import stamps
from warmdex.config.schema import Settings
from warmdex.git.command import GitError
from warmdex.git.ignores import GitIgnores
from warmdex.workspace import admission
from warmdex.workspace.location import Location, folded
from warmdex.workspace.rules import RULE_FILES, VERSION_CONTROL, Candidate, Rules, Scope
from warmdex.workspace.watchers.interface import Events, Watcher

_RETRIES = 2
_UNREADABLE = -1  # the type of an entry that cannot be looked at
_kind_of = cache(stat.S_IFMT)  # so that entries share a few integers


@dataclass(slots=True)
class _Entry:
    kind: int  # the file type bits of its mode
    stamp: int
    left_out: str | None  # why; empty if it is admitted, None if it must be judged again


@dataclass(slots=True)
class _Folder:
    scope: Scope
    stamp: int = stamps.UNSURE
    entries: dict[str, _Entry] = field(default_factory=dict)


class Scanner:
    """Used by one thread, apart from `is_current`, `left_out` and `problems`."""

    def __init__(self, location: Location, watcher: Watcher) -> None:
        # Files that may have changed, with their stamps, or None if they are gone. The reader removes what it applied.
        self.changes: dict[str, int | None] = {}
        self._location = location
        self._base = f"{location.root}/"
        self._watcher = watcher
        self._rules: Rules | None = None
        self._root_identity = (0, 0)
        self._folders: dict[str, _Folder] = {}
        self._unwatched: set[str] = set()
        self._nested: dict[str, GitIgnores] = {}

    def catch_up(self, settings: Settings, *, sweep: bool, suspects: set[str]) -> set[str]:
        """Bring `changes` up to now. With `sweep`, that includes the folders whose events prove nothing.

        Returns the files to read again whatever their stamps say: the suspects, and those known to have been written.
        """
        events = self._watcher.drain(is_awaited=sweep)
        events.paths.update(suspects)
        for _ in range(_RETRIES):
            # Git fails on a repository or a folder that is moved under it. A full scan sees where things are now.
            with suppress(GitError):
                self._take_in(events, settings, sweep)
                break
        else:
            self._take_in(events, settings, sweep)
        return suspects | events.written

    def is_current(self, settings: Settings) -> bool:
        """Whether `catch_up` is sure to find nothing. This changes nothing, and takes only a few stats."""
        rules = self._rules
        if not rules or self.changes or self._unwatched or not self._watcher.is_quiet():
            return False
        if self._identify_root() != self._root_identity or rules.may_have_changed(settings):
            return False
        return not any(git.may_have_changed() for git in list(self._nested.values()))

    def left_out(self) -> Iterator[tuple[str, str]]:
        """Each path that is not indexed, with the reason."""
        for path, folder in list(self._folders.items()):
            if folder.scope.closed:
                yield path or "./", folder.scope.closed
                continue
            for name, entry in list(folder.entries.items()):
                if entry.left_out and entry.left_out != VERSION_CONTROL:
                    yield path + name + ("/" if entry.kind == stat.S_IFDIR else ""), entry.left_out

    def problems(self) -> list[str]:
        tops = [folder.scope.git] if (folder := self._folders.get("")) else []
        return [git.problem for git in (*tops, *list(self._nested.values())) if git.problem]

    def _take_in(self, events: Events, settings: Settings, sweep: bool) -> None:
        # Until this succeeds the picture is in doubt, so that a failure leads to a full scan.
        rules, self._rules = self._rules, None
        identity = self._identify_root()
        if events.lost or identity != self._root_identity or (rules and rules.changed(settings)):
            rules = None
        paths = {*events.paths, *self._tracking_changes("", rules.top.git)} if rules else set()
        if not rules or rules.root_became_untracked():
            self._root_identity = identity
            rules = Rules(self._location, settings)
            self._visit(rules, rescans={""}, paths=set())
        else:
            rescans = {folder for folder, git in self._nested.items() if git.rules_changed()}
            for folder in self._nested.keys() - rescans:
                paths.update(self._tracking_changes(folder, self._nested[folder]))
            # A write through one hard link raises no event for the others.
            if events.needs_sweep or any(map(self._has_other_links, paths)):
                paths.update(self._sweep(self._folders))
            elif sweep:
                paths.update(self._sweep(self._unwatched))
            self._visit(rules, rescans, paths)
        self._rules = rules

    def _visit(self, rules: Rules, rescans: set[str], paths: set[str]) -> None:
        """Look at these paths, and at everything in these folders and in any folder among the paths."""
        rescans |= {folder for folder, name in map(_split, paths) if name in RULE_FILES and folder in self._folders}
        rescans.update(self._respelt(paths))
        rescans = {folder for folder in rescans if not _is_below(folder, rescans)}
        # A folder among the paths is listed or dropped whole. It may have become a link, so look at nothing through it.
        covered = rescans | {folder for path in paths if (folder := f"{path}/") in self._folders}
        level = [_split(path) for path in sorted(paths) if not _is_below(path, covered)]
        rescans.update(self._examine(rules, level))
        folders = [folder for folder in rescans if not _is_below(folder, rescans)]
        # A level at a time, so that git is asked once a level.
        while folders:
            folders = self._examine(rules, [(folder, name) for folder in folders for name in self._list(rules, folder)])

    def _respelt(self, paths: set[str]) -> Iterator[str]:
        """The folders where a new name differs from another only in case or composition.

        On macOS both may lead to one file, and only a listing tells which is its name.
        """
        new: dict[str, set[str]] = {}
        for parent, name in map(_split, paths):
            if (folder := self._folders.get(parent)) and name not in folder.entries:
                new.setdefault(parent, set()).add(name)
        for parent, names in new.items():
            spellings = Counter(map(folded, names.union(self._folders[parent].entries)))
            if any(spellings[folded(name)] > 1 for name in names):
                yield parent

    def _list(self, rules: Rules, path: str) -> set[str]:
        """Open a folder afresh. Returns the names that it has."""
        scope = rules.top
        if path:
            parent, name = _split(path[:-1])
            outer = self._folders.get(parent)
            if not (outer and (entry := outer.entries.get(name)) and entry.kind == stat.S_IFDIR and not entry.left_out):
                return set()  # dropped since it was noted
            scope = outer.scope
        folder = self._folders.setdefault(path, _Folder(scope))
        # Watch first and list second, so that no file slips in between.
        if self._watcher.watch(path):
            self._unwatched.discard(path)
        else:
            self._unwatched.add(path)
        folder.stamp = stamps.of_folder(self._base + path)
        try:
            names = set(os.listdir(self._base + path))
            folder.scope = rules.enter(scope, self._base + path, names)
        except (FileNotFoundError, NotADirectoryError):
            names, folder.scope = set(), scope
        except OSError as error:
            names, folder.scope = set(), scope._replace(closed=admission.reason_for(error))
        self._nested.pop(path, None)
        if folder.scope.git is not scope.git:
            self._nested[path] = folder.scope.git
        for name in folder.entries.keys() - names:
            self._drop(path + name, folder.entries.pop(name))
        for known in folder.entries.values():
            known.left_out = None
        return names

    def _examine(self, rules: Rules, names: Iterable[tuple[str, str]]) -> list[str]:
        """Record what is at each folder and name now. Returns the admitted folders among them."""
        found: list[tuple[str, _Entry, int]] = []
        unjudged: list[tuple[Candidate, _Entry]] = []
        for parent, name in names:
            if (folder := self._folders.get(parent)) is None:
                continue
            path, entry = parent + name, folder.entries.get(name)
            kind, stamp = self._look_at(path) if name in RULE_FILES or not folder.scope.closed else (0, 0)
            if entry and entry.kind != kind:
                self._drop(path, folder.entries.pop(name))
                entry = None
            if not kind:
                continue
            if entry is None:
                entry = folder.entries[intern(name)] = _Entry(kind, stamp, None)
            if entry.left_out is None:
                if folder.scope.closed or kind == _UNREADABLE:
                    entry.left_out = folder.scope.closed or admission.UNREADABLE
                else:
                    unjudged.append((Candidate(folder.scope, self._base + path, kind), entry))
            found.append((path, entry, stamp))
        for (_, entry), verdict in zip(unjudged, rules.judge([candidate for candidate, _ in unjudged]), strict=True):
            entry.left_out = verdict
        folders = []
        for path, entry, stamp in found:
            entry.stamp = stamp
            if entry.left_out:
                self._drop(path, entry)
            elif entry.kind == stat.S_IFDIR:
                folders.append(intern(f"{path}/"))
            else:
                self.changes[intern(path)] = stamp
        return folders

    def _drop(self, path: str, entry: _Entry) -> None:
        dropped = [(path, entry)]
        while dropped:
            path, entry = dropped.pop()
            if entry.kind != stat.S_IFDIR:
                self.changes[path] = None
            elif folder := self._folders.pop(path := f"{path}/", None):
                self._watcher.unwatch(path)
                self._unwatched.discard(path)
                self._nested.pop(path, None)
                dropped += [(path + name, inner) for name, inner in folder.entries.items()]

    def _sweep(self, folders: Iterable[str]) -> Iterator[str]:
        """The paths that events would have named, found by comparing stamps."""
        for path in folders:
            folder = self._folders[path]
            stamp = stamps.of_folder(self._base + path)
            relisted = stamps.differ(folder.stamp, stamp)
            if relisted:
                folder.stamp = stamp
                try:
                    names = set(os.listdir(self._base + path))
                except OSError:
                    names = None
                if (names is None) != (folder.scope.closed == admission.UNREADABLE):
                    yield f"{path}.gitignore"  # whether it can be read has changed, so have it opened afresh
                yield from (path + name for name in (names or set()).difference(folder.entries))
            for name, entry in folder.entries.items():
                matters = name in RULE_FILES or (entry.kind == stat.S_IFREG and not entry.left_out)
                if matters or relisted:
                    kind, stamp = self._look_at(path + name)
                    if kind != entry.kind or (matters and stamps.differ(entry.stamp, stamp)):
                        yield path + name

    def _tracking_changes(self, folder: str, git: GitIgnores) -> Iterator[str]:
        """The paths whose verdict `git add` or `git rm --cached` may have changed."""
        prefix = "" if folder else self._location.prefix
        for inner in git.tracking_changes():
            parent, name = _split(folder + inner.removeprefix(prefix))
            known = self._folders.get(parent) if inner.startswith(prefix) else None
            entry = known.entries.get(name) if known else None
            if not entry:
                continue
            opened = self._folders.get(f"{parent}{name}/")
            is_in = not entry.left_out and not (opened and opened.scope.closed)
            if not (is_in and git.tracks(inner, is_folder=entry.kind == stat.S_IFDIR)):
                entry.left_out = None
                yield parent + name

    def _look_at(self, path: str) -> tuple[int, int]:
        """The type and stamp of what is at a path; type 0 if nothing is."""
        try:
            status = os.lstat(self._base + path)
        except (FileNotFoundError, NotADirectoryError):
            return 0, stamps.MISSING
        except OSError as error:
            admission.reason_for(error)
            return _UNREADABLE, stamps.MISSING
        kind = _kind_of(status.st_mode)
        # A folder's times move with its contents, and `.git` would never look unchanged.
        return kind, status.st_ino if kind == stat.S_IFDIR else stamps.of(status)

    def _has_other_links(self, path: str) -> bool:
        with suppress(OSError):
            status = os.lstat(self._base + path)
            return stat.S_ISREG(status.st_mode) and status.st_nlink > 1
        return False

    def _identify_root(self) -> tuple[int, int]:
        status = os.stat(self._base)
        return status.st_dev, status.st_ino


def _split(path: str) -> tuple[str, str]:
    cut = path.rfind("/") + 1
    return path[:cut], path[cut:]


def _is_below(path: str, folders: set[str]) -> bool:
    while path and folders:
        path = _split(path.removesuffix("/"))[0]
        if path in folders:
            return True
    return False
