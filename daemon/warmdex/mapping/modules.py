"""Groups files into modules by their dependencies and folders, and names each from its paths and symbols."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from posixpath import basename, splitext
from typing import NamedTuple

from warmdex import deadlines, workers
from warmdex.errors import WarmdexError
from warmdex.graph.graph import Graph
from warmdex.mapping import ranking
from warmdex.mapping.dependencies import Dependencies
from warmdex.mapping.ranking import Ranking
from warmdex.model.folders import folders_around

MAX_MODULES = 16  # more would make a diagram unreadable

_FOLDER_WEIGHT = 0.7  # the weight of a file's edge to its folder; its edges to other files add up to about 1
_DEADLINE_S = 120
_MIN_SHARE = 0.025
_MAJORITY = 0.65
_NAMED_PARTS = 3
_MAX_DEPTH = 4
_SYMBOLS = 3
_UNLABELLED_KINDS = ("module", "macro", "constant", "field")
_PACKAGE_FILES = ("__init__", "index", "mod")

_louvain = workers.shared_pool("warmdex.mapping.louvain", size=1)


class Module(NamedTuple):
    name: str
    files: list[str]  # the most central first
    symbols: list[str]


class Dependency(NamedTuple):
    user: int
    used: int
    links: int  # pairs of files
    is_guess: bool  # whether most of the links are guesses


class Architecture(NamedTuple):
    modules: list[Module]  # the most central first
    dependencies: list[Dependency]  # the strongest first, including each module's on itself


def find(graph: Graph, dependencies: Dependencies, limit: int = MAX_MODULES) -> Architecture:
    files, edges, ranked = dependencies.files, dependencies.between_files(), ranking.rank(dependencies)
    cluster_of = {files[file]: number for number, it in enumerate(_clusters(files, edges, limit)) for file in it}
    members = defaultdict(list)
    for path in ranked.files:
        members[cluster_of[path]].append(path)
    modules = [Module(_name(paths, files), paths, _symbols(graph, paths, ranked)) for paths in members.values()]
    names = Counter(module.name for module in modules)
    modules = [it._replace(name=f"{it.name} ({it.files[0]})") if names[it.name] > 1 else it for it in modules]
    module_of = {path: number for number, module in enumerate(modules) for path in module.files}
    links, guesses = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
    for user, used in edges:
        links[pair := (module_of[files[user]], module_of[files[used]])] += 1
        if files[user] in dependencies.guessed:
            guesses[pair] += 1
    return Architecture(modules, [Dependency(*it, count, 2 * guesses[it] > count) for it, count in links.most_common()])


def _clusters(files: Sequence[str], edges: Mapping[tuple[int, int], float], limit: int) -> list[set[int]]:
    """Cluster files by the Louvain method, with folders as extra nodes, then merge the smallest clusters."""
    weighted_edges = [(*pair, weight) for pair, weight in _undirected_edges(files, edges).items()]
    deadlines.current().extend(_DEADLINE_S)
    try:
        found = _louvain.ask(weighted_edges, list[list[int]], _DEADLINE_S)
    except workers.WorkerLostError as error:
        raise WarmdexError(f"The process that finds the modules {error}. Name a smaller folder.") from error
    place = {node: number for number, nodes in enumerate(found) for node in nodes}
    between = [defaultdict[int, float](float) for _ in found]
    for one, other, weight in weighted_edges:
        if place[one] != place[other]:
            between[place[one]][place[other]] += weight
            between[place[other]][place[one]] += weight
    clusters = {number: {node for node in nodes if node < len(files)} for number, nodes in enumerate(found)}
    while len(clusters) > 1:
        smallest = min(clusters, key=lambda it: len(clusters[it]))
        if len(clusters) <= limit and len(clusters[smallest]) > max(1, len(files) * _MIN_SHARE):
            break
        # Divide by size, or the largest cluster would absorb all the others.
        absorber = max(between[smallest], key=lambda it: between[smallest][it] / math.sqrt(1 + len(clusters[it])))
        clusters[absorber] |= clusters.pop(smallest)
        for other, weight in between[smallest].items():
            del between[other][smallest]
            if other != absorber:
                between[other][absorber] += weight
                between[absorber][other] += weight
    return list(clusters.values())


def _undirected_edges(files: Sequence[str], edges: Mapping[tuple[int, int], float]) -> dict[tuple[int, int], float]:
    outgoing, incoming = defaultdict[int, float](float), defaultdict[int, float](float)
    weighted_edges = defaultdict[tuple[int, int], float](float)
    for (user, used), weight in edges.items():
        outgoing[user] += weight
        incoming[used] += weight
    for (user, used), weight in edges.items():  # normalised: using a file that everything uses says little
        weighted_edges[min(user, used), max(user, used)] += weight / math.sqrt(outgoing[user] * incoming[used])
    folders: dict[str, int] = {}
    for file, path in enumerate(files):
        chain = [folders.setdefault(folder, len(files) + len(folders)) for folder in folders_around(path)]
        for height, pair in enumerate(pairwise([file, *chain])):
            weighted_edges[pair] += _FOLDER_WEIGHT / 2**height
    return weighted_edges


def _name(paths: list[str], files: Sequence[str]) -> str:
    """Name a module after the deepest folder with most of its files, plus its main parts if that folder is shared."""
    prefix = _folder_with(_MAJORITY, paths)
    shown = _abbreviated(prefix.removeprefix(_folder_with(_MAJORITY, files)))
    inside = [path for path in paths if path.startswith(prefix)]
    if len(inside) >= _MAJORITY * sum(path.startswith(prefix) for path in files):
        return shown or basename(prefix.rstrip("/")) or "(root)"
    below, parts = defaultdict(list), defaultdict[str, float](float)
    for path in inside:
        below[path.removeprefix(prefix).partition("/")[0]].append(path.removeprefix(prefix))
    names = {head: _abbreviated(_folder_with(0.5, some)) or splitext(head)[0] for head, some in below.items()}
    for place, path in enumerate(inside):
        parts[names[path.removeprefix(prefix).partition("/")[0]]] += 1 / (3 + place)
    main = sorted(parts, key=lambda it: (it in _PACKAGE_FILES, -parts[it]))[:_NAMED_PARTS]
    main[1:] = [part for part in main[1:] if part not in _PACKAGE_FILES and parts[part] > parts[main[0]] / 4]
    if not shown:
        return ", ".join(main)
    return f"{shown}/{main[0]}" if len(main) == 1 else f"{shown}: {', '.join(main)}"


def _folder_with(share: float, paths: Sequence[str]) -> str:
    """Return the deepest folder that contains this share of the files, as a path prefix."""
    counts = Counter(folder for path in paths for folder in folders_around(path))
    return f"{max((it for it, count in counts.items() if count >= share * len(paths)), key=len)}/".lstrip("/")


def _abbreviated(folder: str) -> str:
    """Abbreviate a deep path, such as a Java package's, to its first and last folders."""
    names = folder.rstrip("/").split("/")
    return "/".join(names if len(names) <= _MAX_DEPTH else [names[0], "…", names[-1]])


def _symbols(graph: Graph, paths: list[str], ranked: Ranking) -> list[str]:
    """Return a public name from each of a module's most central files."""
    found: dict[str, None] = {}
    for path in paths:
        main = ranking.top_definitions(graph.documents[path].outline(), ranked.scores.get(path, {}))
        names = [it.name for it in main if it.kind not in _UNLABELLED_KINDS and not it.name.startswith("_")]
        found.update(dict.fromkeys(names[:1]))
        if len(found) == _SYMBOLS:
            break
    return list(found)
