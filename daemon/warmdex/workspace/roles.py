"""What a file is for, judged by its path."""

import re
from enum import IntEnum
from functools import lru_cache

from warmdex.languages.registry import LANGUAGES, PROSE, language_of


class Role(IntEnum):
    """What a file is for. Vectors are made in this order. Zero stands for a file that is not in the workspace."""

    SOURCE = 1
    SUPPORT = 2  # templates, styles, build files, settings, and languages without a grammar
    EXAMPLE = 3
    VENDORED = 4
    TEST = 5
    DOCS = 6
    DATA = 7  # gets no vectors


CATEGORIES = {
    "implementation": (Role.SOURCE, Role.SUPPORT, Role.EXAMPLE, Role.VENDORED),
    "test": (Role.TEST,),
    "docs": (Role.DOCS,),
}

_MAX_CACHED_PATHS = 2048
_INERT_DATA = re.compile(r"\.(pot?|jsonl|geojson|[ct]sv|svg|xlf|xliff|log|snap|dat|patch|diff|pem|crt)$")
_DATA = re.compile(rf"{_INERT_DATA.pattern}|\.json5?$")
_TEST = re.compile(
    r"(^|/)(?i:(\w+[._-])?tests|test|__tests__|__mocks__|specs?|e2e|testdata|test[_-]\w+)/"
    r"|^(?i:testing)/"  # inside a package it is what the package offers for testing, as `numpy.testing` is
    r"|(^|/)(test[_-][^/]*|tests?\.\w+|conftest\.py)$"
    r"|([._-](tests?|spec)|[a-z0-9](Tests?|Spec))\.\w+$"
)
_PROSE_NAME = re.compile(r"(^|/)(readme|changelog|changes|licen[cs]e|authors|notice|copying)$")
_DOCS = re.compile(rf"(^|/)(docs?|documentation)/|{_PROSE_NAME.pattern}")
_TEMPLATE = re.compile(r"(^|/)templates?/")  # text there may call code
_OTHER_PROSE = re.compile(r"(^|/)(docs?|documentation)/.*\.(html?|json|xml)$|\.(mdc|rdoc|tex|org)$")
_SETTINGS = re.compile(r"\.(ya?ml|toml|ini|cfg|conf|properties|json5?|xml|plist|txt|s?css)$|(^|/)\.[^/.]+$")
_EXAMPLE = re.compile(r"(^|/)_?(examples?|samples?|demos?|bench|benches|benchmarks?)/")
_PACKAGE = re.compile(r"\b(com|org|net)/.*")  # `com/example/` is no example
_VENDORED = re.compile(r"(^|/)_?(vendor|vendored|third[_-]?party|extern|externals|node_modules)/")
_BUILD_TEXT = re.compile(r"(^|/)(cmakelists|requirements[^/]*|constraints)\.txt$")


@lru_cache(_MAX_CACHED_PATHS)  # a walk over the graph asks about the same files again and again
def role_of(path: str) -> Role:
    lower, language = path.lower(), language_of(path)
    is_code = language in LANGUAGES
    if not is_code and _DATA.search(lower):
        return Role.DATA
    if language in PROSE and not _BUILD_TEXT.search(lower):
        return Role.DOCS
    if _TEST.search(path):
        return Role.TEST
    if _DOCS.search(lower):
        return Role.EXAMPLE if is_code else Role.DOCS
    if _VENDORED.search(lower):
        return Role.VENDORED
    if _EXAMPLE.search(_PACKAGE.sub("", lower)):
        return Role.EXAMPLE
    return Role.SOURCE if is_code else Role.SUPPORT


def has_grammar(path: str, has_outline: bool = False) -> bool:
    """Whether a file is in a language that is parsed. A script without a suffix shows that by having an outline."""
    language = language_of(path)
    return language in LANGUAGES or (not language and has_outline)


def is_prose(path: str) -> bool:
    """Whether a file is documentation or plain data, where a name does not count as a use."""
    lower = path.lower()
    if _INERT_DATA.search(lower) or _PROSE_NAME.search(lower):
        return True
    if _BUILD_TEXT.search(lower) or _TEMPLATE.search(lower):
        return False
    return language_of(path) in PROSE or _OTHER_PROSE.search(lower) is not None


def may_be_code(path: str) -> bool:
    """Whether a file may hold definitions. Prose, data and settings do not."""
    return has_grammar(path) or not (is_prose(path) or _SETTINGS.search(path.lower()))


def is_among_docs(path: str) -> bool:
    """Whether a file is in a folder of documentation. That includes the code there, whose role is `EXAMPLE`."""
    return role_of(path) != Role.TEST and _DOCS.search(path.lower()) is not None
