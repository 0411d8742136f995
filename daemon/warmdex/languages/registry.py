"""Finds a language by its name, or by a file's name and content."""

import re
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath

from warmdex.languages import FOLDERS, prose
from warmdex.languages.language import Language

LANGUAGES: Mapping[str, Language] = {
    language.name: replace(language, folder=folder, family=language.family or folder)
    for folder in FOLDERS
    for language in import_module(f"{__package__}.{folder}").LANGUAGES
}
PROSE = prose.SUFFIXES

_NO_LANGUAGE = Language(name="", suffixes=())
_BY_SUFFIX = {suffix: name for name, suffixes in PROSE.items() for suffix in suffixes} | {
    suffix: language.name for language in LANGUAGES.values() for suffix in language.suffixes
}
_BY_FILE_NAME = {name: language.name for language in LANGUAGES.values() for name in language.file_names}
_TEMPLATE_SUFFIXES = (".blade.php",)  # they end like source files, but `templates` reads them
_BY_INTERPRETER = {name: language.name for language in LANGUAGES.values() for name in language.interpreters}

_SHEBANG = re.compile(rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*(?:\S*/)?)?([a-z-]+)[\d.]*(?!\S)")


def language_of(path: str) -> str:
    """The language that the file's name implies, or "" if it implies none."""
    name = path[path.rfind("/") + 1 :]
    if name.endswith(_TEMPLATE_SUFFIXES):
        return ""
    return _BY_FILE_NAME.get(name) or _BY_SUFFIX.get(name[name.rfind(".") :].lower(), "")


def traits_of(path: str) -> Language:
    """The language that the file's name implies. A file without a grammar gets the default of each trait."""
    return LANGUAGES.get(language_of(path), _NO_LANGUAGE)


def component_name(path: str) -> str:
    """`UserCard` for `user-card.vue` or `UserCard/index.vue`, and "" for a file that is no component."""
    if not traits_of(path).is_component:
        return ""
    file = PurePosixPath(path)
    stem = file.parent.name if file.stem == "index" else file.stem
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_.]", stem))


def language_called(name: str) -> str:
    """The language of this name or alias, or "" if there is none."""
    return next((it.name for it in LANGUAGES.values() if name in (it.name, *it.aliases)), "")


def family_of(language: str) -> str:
    """Languages of one family can use each other's definitions."""
    return LANGUAGES[language].family if language in LANGUAGES else language


def refine(language: str, source: bytes) -> str:
    """Corrects `language_of` by the content: a shebang or other opening, or a dialect, such as C++ in `.h`."""
    if not language and (shebang := _SHEBANG.match(source, 0, 256)):
        return _BY_INTERPRETER.get(shebang[1].decode(), "")
    if not language:
        return next((it.name for it in LANGUAGES.values() if it.opening and it.opening.match(source)), "")
    if language in LANGUAGES:
        for dialect, sign in LANGUAGES[language].dialects.items():
            if sign.search(b"\n" + source):
                return dialect
    return language


def refinements_of(language: str) -> list[Language]:
    """Every language in which a file of this one may turn out to be parsed."""
    if not language:
        return [it for it in LANGUAGES.values() if it.interpreters or it.opening]
    if language not in LANGUAGES:
        return []
    known = LANGUAGES[language]
    return [LANGUAGES[name] for name in (language, *known.dialects, *known.embeds)]


def is_resolved(language: str) -> bool:
    """Whether uses in such a file are linked to definitions by a language's rules, rather than by name alone."""
    known = LANGUAGES.get(language)
    return known is not None and (known.has("modules") or any(map(is_resolved, known.embeds)))
