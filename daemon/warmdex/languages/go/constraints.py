"""Go's build constraints: a file's `//go:build` line, and the platform at the end of its name."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import compress, product
from posixpath import basename

from warmdex.languages.language import words
from warmdex.model.facts import Scope

DIRECTIVE = "//go:build "
_TOKEN = re.compile(r"[\w.]+|&&|\|\||[!()]")
_UNIX = words("aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris")
_SYSTEMS = _UNIX | words("js plan9 wasip1 windows zos")
_ALSO_COUNTS_AS = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_ARCHITECTURES = words("386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm")
# Beyond these, constraints are taken to be compatible.
_MAX_FREE_TAGS = 6
_MAX_TOKENS = 200


def of(path: str, scope: Scope) -> tuple[str, ...]:
    """The conditions under which a file is built, given its outermost scope."""
    found = [name.removeprefix(DIRECTIVE) for name in scope.names if name.startswith(DIRECTIVE)]
    ending = basename(path).removesuffix(".go").removesuffix("_test").split("_")[1:]
    for platforms in (_ARCHITECTURES, _SYSTEMS):
        if ending and ending[-1] in platforms:
            found.append(ending.pop())
    return tuple(found)


@lru_cache(maxsize=4096)
def can_hold(conditions: tuple[str, ...]) -> bool:
    """Whether some build meets all the conditions."""
    tokens = _TOKEN.findall("&&".join(f"({it})" for it in conditions))
    tags = {it for it in tokens if it not in ("&&", "||", "!", "(", ")")}
    free = sorted(tags - _SYSTEMS - _ARCHITECTURES - {"unix"})
    if len(free) > _MAX_FREE_TAGS or len(tokens) > _MAX_TOKENS:
        return True
    for system, architecture in product(_SYSTEMS, ("", *(tags & _ARCHITECTURES))):
        platform = {system, _ALSO_COUNTS_AS.get(system, ""), "unix" if system in _UNIX else "", architecture}
        for chosen in product((False, True), repeat=len(free)):
            if _any_of(tokens[::-1], platform.union(compress(free, chosen))):
                return True
    return False


# A parser that evaluates as it goes. It takes tokens from the end of `rest`.


def _any_of(rest: list[str], tags: Collection[str]) -> bool:
    holds = _all_of(rest, tags)
    while _takes(rest, "||"):
        holds |= _all_of(rest, tags)
    return holds


def _all_of(rest: list[str], tags: Collection[str]) -> bool:
    holds = _term(rest, tags)
    while _takes(rest, "&&"):
        holds &= _term(rest, tags)
    return holds


def _term(rest: list[str], tags: Collection[str]) -> bool:
    if _takes(rest, "!"):
        return not _term(rest, tags)
    if _takes(rest, "("):
        holds = _any_of(rest, tags)
        _takes(rest, ")")
        return holds
    return not rest or rest.pop() in tags


def _takes(rest: list[str], token: str) -> bool:
    if rest[-1:] != [token]:
        return False
    rest.pop()
    return True
