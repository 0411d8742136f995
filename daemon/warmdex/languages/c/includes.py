"""Which files an `#include` means, and which files another sees through all of its includes.

The build's search path is not known, so a header is found by the end of its path, nearest first.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from posixpath import basename, commonpath, dirname, join, normpath, splitext

from warmdex.languages.language import words
from warmdex.languages.module_system import Project
from warmdex.languages.registry import family_of, language_of

_SOURCE_SUFFIXES = words(".c .cc .cpp .cxx .c++ .cppm .cu")
# In angle brackets these mean the system's, unless the workspace has its own on a usual search path.
_SYSTEM_HEADERS = words(
    "assert.h ctype.h dirent.h endian.h errno.h error.h fcntl.h features.h float.h io.h limits.h link.h locale.h "
    "malloc.h math.h memory.h poll.h process.h pthread.h regex.h sched.h search.h semaphore.h signal.h stdarg.h "
    "stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h syslog.h threads.h time.h unistd.h windows.h"
)


def is_header(path: str) -> bool:
    return splitext(path)[1].lower() not in _SOURCE_SUFFIXES


class _Layout:
    """What follows from the paths alone."""

    def __init__(self, paths: Collection[str]) -> None:
        self.paths = [path for path in paths if family_of(language_of(path)) == "c"]
        self.numbers = {path: number for number, path in enumerate(self.paths)}
        self._by_name = defaultdict(list)
        for path in self.paths:
            self._by_name[basename(path)].append(path)
        self._found: dict[tuple[str, str], tuple[str, ...]] = {}

    def find(self, folder: str, specifier: str) -> tuple[str, ...]:
        if (found := self._found.get((folder, specifier))) is None:
            found = self._found[folder, specifier] = self._search(folder, specifier[1:], specifier[0] == '"')
        return found

    def _search(self, folder: str, written: str, is_quoted: bool) -> tuple[str, ...]:
        if is_quoted and (beside := normpath(join(folder, written))) in self.numbers:
            return (beside,)
        ending = "/" + "/".join(part for part in normpath(written).split("/") if part != "..")
        if not is_quoted and written in _SYSTEM_HEADERS:
            ending = f"/include{ending}"
        found = [path for path in self._by_name.get(basename(written), ()) if f"/{path}".endswith(ending)]
        # Among equally near ones, `include/a.h` comes before `tools/include/a.h`.
        ranks = [(-len(commonpath([folder, path])), path.count("/")) for path in found]
        best = min(ranks, default=None)
        return tuple(path for path, rank in zip(found, ranks, strict=True) if rank == best)


class Includes:
    def __init__(self, project: Project) -> None:
        self._project = project

    def find(self, path: str, specifier: str) -> tuple[str, ...]:
        """Several files are each for another platform, or only the build could choose among them."""
        return self._project.of_layout(_Layout).find(dirname(path), specifier)

    def sees(self, path: str, other: str) -> bool:
        """Whether a file is the other, or includes it however indirectly."""
        if path == other or other in self.direct(path):
            return True
        number = self._project.of_layout(_Layout).numbers.get(other)
        return number is not None and bool(self._seen_bits(path) >> number & 1)

    def direct(self, path: str) -> Collection[str]:
        return self._project.remember(("includes", path), lambda: dict.fromkeys(self._named_by(path)))

    def seen(self, path: str) -> list[str]:
        """The file, and all that it includes."""
        found, known = [path], {path}
        for includer in found:
            for included in self._named_by(includer):
                if included not in known:
                    known.add(included)
                    found.append(included)
        return found

    def _seen_bits(self, path: str) -> int:
        """Each of a kernel's files sees a thousand others, so they are kept as bits."""

        def find() -> int:
            numbers = self._project.of_layout(_Layout).numbers
            return sum(1 << numbers[it] for it in self.seen(path) if it in numbers)

        return self._project.remember(("seen", path), find)

    def _named_by(self, path: str) -> Iterator[str]:
        layout, folder = self._project.of_layout(_Layout), dirname(path)
        for specifier in self._project.facts(path).imports:
            if specifier.startswith(('"', "<")):
                yield from layout.find(folder, specifier)
