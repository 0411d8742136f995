"""Finds a name as plain text, in the files where the graph cannot tell what it means."""

import re
from collections.abc import Callable, Hashable

from warmdex.graph.context import Context, is_cached
from warmdex.graph.link_index import LinkIndex
from warmdex.graph.references import Reference, References
from warmdex.languages import templates
from warmdex.languages.registry import family_of, language_of
from warmdex.model.values import Node
from warmdex.text import words
from warmdex.workspace.roles import is_prose


class Mentions:
    def __init__(self, context: Context, links: LinkIndex, references: References) -> None:
        self._context = context
        self._cache = context.cache
        self._links = links
        self._references = references

    def of(self, node: Node) -> list[Reference]:
        """The lines with this definition's name in code, templates and settings that the graph cannot read."""
        if not node.name or self._context.guarded(node.path, lambda: self._references.is_local(node), False):
            return []
        name, family, cache = node.plain_name, family_of(language_of(node.path)), self._cache

        def find() -> list[Reference]:
            self._links.of_name(name)  # this finds out which source files cannot be parsed
            spellings = [name, *(letter + name for letter in words.ESCAPE_LETTERS)]
            others = {path for it in spellings for path in cache.others_mentioning(it)}
            implied = (path for it in templates.spellings(name, family) for path in cache.others_mentioning(it))
            others.update(implied)
            unread = [path for path in others if not is_prose(path)]
            unread += [
                path
                for path in {path for it in spellings for path in cache.mentioning(it)}
                if self._is_unparsed(path) or templates.holds_template(path, family)
            ]
            return [
                Reference(path, line, "mention", Node(path, ""), is_sure=False)
                for path in sorted(unread)
                for line in self._lines_using(path, name, family)
            ]

        return self._context.answer(("mentions", name, family), find, [])

    def in_prose(self, name: str) -> list[str]:
        """The documents and data files that hold this name."""
        others = self._cache.others_mentioning(name) if name else ()
        return [path for path in others if is_prose(path) and self.lines_with(path, name)]

    def in_other_languages(self, node: Node) -> list[str]:
        """The source files that hold this definition's name, in languages that are not linked with its own."""
        if not node.name:
            return []
        name, family = node.plain_name, family_of(language_of(node.path))
        others = (path for path in self._cache.mentioning(name) if family_of(language_of(path)) != family)
        return [path for path in others if self.lines_with(path, name)]

    def matches(self, path: str, pattern: re.Pattern[str]) -> bool:
        """Whether a file's text has a match. One that cannot be read counts as having one."""

        def search() -> bool:
            return bool(pattern.search(self._context.project.text(path)))

        return self._context.about_file(self._cache.by_file, path, pattern, search, True)

    def lines_with(self, path: str, name: str) -> list[int]:
        """The lines of any file that hold this name as a whole word."""

        return self._lines(path, ("lines", name), lambda text: words.lines_with(text, name))

    def _lines_using(self, path: str, name: str, family: str) -> list[int]:
        """Like `lines_with`, but in a template only its code counts."""

        def find(text: str) -> list[int]:
            lines = None if self._is_unparsed(path) else templates.lines_using(path, text, name, family)
            return words.lines_with(text, name) if lines is None else lines

        return self._lines(path, ("lines using", name, family), find)

    def _is_unparsed(self, path: str) -> bool:
        document = self._cache.documents[path]
        return bool(document.unparsed) or self._cache.facts.is_unparsed(document)

    def _lines(self, path: str, key: Hashable, find: Callable[[str], list[int]]) -> list[int]:
        def read() -> list[int]:
            found = find(self._context.project.text(path))
            self._cache.link_count += 1 + len(found)
            return found

        if not is_cached(self._cache.links, path, key) and not self._context.has_time_for(path):
            return []
        return self._context.about_file(self._cache.links, path, key, read, [])
