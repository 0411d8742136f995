"""Finds a name as plain text, in the files where the graph cannot tell what it means."""

import re

from warmdex.graph.context import Context, is_cached
from warmdex.graph.link_index import LinkIndex
from warmdex.graph.references import Reference, References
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
        name, cache = node.plain_name, self._cache

        def find() -> list[Reference]:
            self._links.of_name(name)  # this finds out which source files cannot be parsed
            spellings = [name, *(letter + name for letter in words.ESCAPE_LETTERS)]
            others = {path for it in spellings for path in cache.others_mentioning(it)}
            unread = [path for path in others if not is_prose(path)]
            unread += [path for path in cache.mentioning(name) if cache.facts.is_unparsed(cache.documents[path])]
            return [
                Reference(path, line, "mention", Node(path, ""), is_sure=False)
                for path in sorted(unread)
                for line in self.lines_with(path, name)
            ]

        return self._context.answer(("mentions", name), find, [])

    def in_prose(self, name: str) -> list[str]:
        """The documents and data files that hold this name."""
        return [path for path in self._cache.others_mentioning(name) if is_prose(path) and self.lines_with(path, name)]

    def in_other_languages(self, node: Node) -> list[str]:
        """The source files that hold this definition's name, in languages that are not linked with its own."""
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

        def find() -> list[int]:
            found = words.lines_with(self._context.project.text(path), name)
            self._cache.link_count += 1 + len(found)
            return found

        key = ("lines", name)
        if not is_cached(self._cache.links, path, key) and not self._context.has_time_for(path):
            return []
        return self._context.about_file(self._cache.links, path, key, find, [])
