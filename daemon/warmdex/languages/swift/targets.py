"""Which module a Swift file is in: a target of `Package.swift`, or else the Xcode project around it."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple

from warmdex.languages.module_system import Project
from warmdex.model.folders import folders_around

_MANIFEST = "Package.swift"
_TARGET = re.compile(r'\.(target|testTarget|executableTarget|macro|plugin)\s*\(\s*name:\s*"([^"]+)"')
_TOKEN = re.compile(r'//.*|path:\s*"([^"]*)"|"[^"\n]*"|[()]')
_SOURCE_FOLDERS = ("Sources", "Source", "src", "srcs", "Tests", "Plugins")


class Target(NamedTuple):
    name: str
    folder: str
    is_test: bool = False


def _manifests(paths: Collection[str]) -> set[str]:
    return {dirname(path) for path in paths if basename(path) == _MANIFEST}


def _xcode_projects(paths: Collection[str]) -> dict[str, str]:
    """The name of the project in each folder that has one."""
    bundles = sorted(dirname(path) for path in paths if path.endswith(".xcodeproj/project.pbxproj"))
    return {dirname(bundle): splitext(basename(bundle))[0] for bundle in bundles}


def target_of(project: Project, path: str) -> Target:
    """Files that no build names make one module with those of the project, package or workspace around them."""
    manifests, projects = project.of_layout(_manifests), project.of_layout(_xcode_projects)
    for folder in folders_around(path):
        if folder in manifests:
            declared = project.remember(("swift targets", folder), partial(_declared, project, folder))
            if target := next((declared[it] for it in folders_around(path) if it in declared), None):
                return target
            source, _, rest = path.removeprefix(f"{folder}/").partition("/")
            if source in _SOURCE_FOLDERS and "/" in rest and folder not in projects:  # its name may be computed
                name = rest.partition("/")[0]
                return Target(name, join(folder, source, name), source == "Tests")
        if folder in manifests or folder in projects:
            return Target(projects.get(folder, ""), folder)
    return Target("", "")


def _declared(project: Project, folder: str) -> Mapping[str, Target]:
    """A package's targets, by each folder that may hold their files."""
    text, found = project.text(join(folder, _MANIFEST)), {}
    for target in _TARGET.finditer(text):
        kind, name = target.groups()
        path = _path_argument(text, target.end())
        for place in [join(it, name) for it in _SOURCE_FOLDERS] if path is None else [path]:
            inside = normpath(join("/", folder, place)).lstrip("/")
            found[inside] = Target(re.sub(r"\W", "_", name), inside, kind == "testTarget")
    return found


def _path_argument(text: str, start: int) -> str | None:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth < 0:
            break
        if token[1] is not None and not depth:
            return token[1]
    return None
