"""What `package.json` and `tsconfig.json` say about imports. A malformed file or setting is ignored."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from posixpath import basename, dirname, join, normpath
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import json5
from cachetools import LRUCache, cached
from xxhash import xxh3_128_digest

from warmdex.languages.ecmascript.aliases import Aliases, aliases_in, settings_files
from warmdex.languages.module_system import Project
from warmdex.model.folders import folders_around

Kind = TypeVar("Kind")

_MAX_TSCONFIG_LENGTH = 200_000  # json5 would take seconds for a longer one
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_MAINS = ("source", "types", "typings", "module", "main")


class Package(NamedTuple):
    folder: str
    name: str
    mains: Sequence[str]
    exports: Mapping[str, Any]  # targets, by subpath
    imports: Mapping[str, Any]
    dependencies: frozenset[str]

    def entries(self, subpath: str) -> list[str]:
        """What an import of `.` or `./x` may mean, from the package's folder."""
        return substituted(self.exports, subpath) or ([*self.mains, "index"] if subpath == "." else [subpath])


class Options(NamedTuple):
    """A tsconfig's compiler options, with its paths made relative to the workspace."""

    places: Mapping[str, str]  # baseUrl, outDir and rootDir, where they are set
    paths: Mapping[str, Any]
    paths_folder: str

    def places_of(self, specifier: str) -> list[str]:
        base = self.places.get("baseUrl")
        mapped = [beside(self.paths_folder if base is None else base, it) for it in substituted(self.paths, specifier)]
        return mapped if base is None else [*mapped, beside(base, specifier)]

    def sources_of(self, outputs: Iterable[str]) -> list[str]:
        built, root = self.places.get("outDir"), self.places.get("rootDir")
        if built is None or root is None:
            return []
        return [beside(root, it.removeprefix(f"{built}/")) for it in outputs if it.startswith(f"{built}/")]


class Settings:
    def __init__(self, project: Project) -> None:
        self._project = project

    def package_in(self, folder: str) -> list[Package]:
        """The package of this very folder, as a list of one or none."""
        path = join(folder, "package.json")
        if path not in self._project.paths:
            return []
        return [
            self._project.remember(
                ("package", path), lambda: _package(folder, _parsed(json.loads, self._project.text(path)))
            )
        ]

    def packages_around(self, folder: str) -> list[Package]:
        return [package for outer in _outwards(folder) for package in self.package_in(outer)]

    def packages_named(self, name: str) -> Sequence[Package]:
        def gather() -> Mapping[str, list[Package]]:
            found = defaultdict(list)
            for folder in self._project.of_layout(_package_folders):
                for package in self.package_in(folder):
                    found[package.name].append(package)
            return found

        return self._project.remember("packages", gather).get(name, ()) if name else ()

    def options_for(self, folder: str) -> list[Options]:
        """The options of the nearest tsconfig, then those of its `references` in the same folder."""
        paths = (join(outer, name) for outer in _outwards(folder) for name in ("tsconfig.json", "jsconfig.json"))
        nearest = next((path for path in paths if path in self._project.paths), "")

        def gather() -> list[Options]:
            references = _setting(self._tsconfig(nearest), "references", list)
            named = [beside(dirname(nearest), _setting(it, "path", str)) for it in references]
            siblings = [it for it in named if it in self._project.paths and dirname(it) == dirname(nearest)]
            return [self._options(path) for path in (nearest, *siblings)]

        return self._project.remember(("tsconfig", nearest), gather) if nearest else []

    def aliased(self, folder: str, specifier: str) -> Iterator[str]:
        """The places that a specifier means by the aliases of bundlers and the like, from the nearest settings on."""
        project = self._project
        by_folder = project.of_layout(settings_files)
        for outer in _outwards(folder):
            for path in by_folder.get(outer, ()):
                aliases = project.remember(("aliases", path), partial(self._aliases, path))
                yield from (beside(outer, it) for it in substituted(aliases, specifier))

    def _aliases(self, path: str) -> Aliases:
        return aliases_in(path, self._project.text(path))

    def _options(self, path: str) -> Options:
        def rooted(place: str) -> str:
            return place.replace("${configDir}", f"/{dirname(path)}")

        places: dict[str, str] = {}
        paths, paths_folder = {}, ""
        for file, settings in reversed(list(self._with_bases(path, set()))):
            options = _setting(settings, "compilerOptions", dict)
            for key in ("baseUrl", "outDir", "rootDir"):
                if place := _setting(options, key, str):
                    places[key] = beside(dirname(file), rooted(place))
            if "paths" in options:
                paths = {key: [*map(rooted, _strings(it))] for key, it in _setting(options, "paths", dict).items()}
                paths_folder = dirname(file)
        return Options(places, paths, paths_folder)

    def _with_bases(self, path: str, seen: set[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """The file, then those that it extends, each before the ones that it overrides."""
        seen.add(path)
        yield path, (settings := self._tsconfig(path))
        for name in reversed(_strings(settings.get("extends"))):
            places = [beside(dirname(path), name)]
            if not name.startswith("."):
                package, subpath = split_package(name)
                entries = ((it.folder, entry) for it in self.packages_named(package) for entry in it.entries(subpath))
                places = [beside(*it) for it in entries] + [it.folder for it in self.packages_named(package)]
            files = (file for place in places for file in (place, f"{place}.json", join(place, "tsconfig.json")))
            base = next((file for file in files if file.endswith(".json") and file in self._project.paths), "")
            if base and base not in seen:
                yield from self._with_bases(base, seen)

    def _tsconfig(self, path: str) -> dict[str, Any]:
        text = self._project.text(path)
        return _parsed_tsconfig(text) if len(text) <= _MAX_TSCONFIG_LENGTH else {}


def beside(folder: str, relative: str) -> str:
    """Joins and normalises a path. The root is "", and a leading slash means the root."""
    path = normpath(join(folder, relative)).lstrip("/")
    return "" if path == "." else path


def split_package(specifier: str) -> tuple[str, str]:
    """The package and the subpath of a specifier: `@shop/cart` and `./items` for `@shop/cart/items`."""
    segments = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(segments[:length]), "/".join([".", *segments[length:]])


def substituted(patterns: Mapping[str, Any], specifier: str) -> list[str]:
    """The targets of the exact key, or else of the pattern with the longest prefix. All conditions count."""
    if specifier in patterns:
        return _strings(patterns[specifier])
    for key in sorted(patterns, key=lambda it: (-it.find("*"), -len(it))):
        before, star, after = key.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            middle = specifier[len(before) :].removesuffix(after)
            return [target.replace("*", middle) for target in _strings(patterns[key])]
    return []


# json5 is slow, and the graph asks again after every edit.
@cached(LRUCache(maxsize=1024), key=lambda text: xxh3_128_digest(text.encode()), lock=Lock())
def _parsed_tsconfig(text: str) -> dict[str, Any]:
    return _parsed(json5.loads, text)


def _parsed(loads: Callable[[str], object], text: str) -> dict[str, Any]:
    try:
        settings = loads(text)
    except (ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _package(folder: str, settings: dict[str, Any]) -> Package:
    exports = _setting(settings, "exports", dict)
    return Package(
        folder,
        _setting(settings, "name", str),
        [main for key in _MAINS if (main := _setting(settings, key, str))],
        exports if any(key.startswith(".") for key in exports) else {".": settings.get("exports")},
        _setting(settings, "imports", dict),
        frozenset(name for key in _DEPENDENCIES for name in _setting(settings, key, dict)),
    )


def _setting(settings: object, key: str, kind: type[Kind]) -> Kind:
    value = settings.get(key) if isinstance(settings, dict) else None
    return value if isinstance(value, kind) else kind()


def _strings(value: object) -> list[str]:
    """All the strings in a JSON value, in order."""
    found, pending = [], [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
    return found


def _package_folders(paths: Collection[str]) -> list[str]:
    return sorted(dirname(path) for path in paths if basename(path) == "package.json")


def _outwards(folder: str) -> list[str]:
    return [folder, *folders_around(folder)]
