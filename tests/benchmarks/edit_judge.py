"""Judges whether a deletion took one whole definition and nothing else, by Pygments' lexers and Universal Ctags.

With the definition may go its comments, one separator, and blank lines.
"""

import json
import re
import subprocess
from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Error, Keyword, Literal, Name

LEXERS = {"C++": "cpp", "C#": "csharp"}
PAIRS = {")": "(", "]": "[", "}": "{", "#endif": "#if"}
DECLARING = {
    "Kotlin": {"class", "constructor", "fun", "interface", "typealias", "val", "var"},
    "Swift": {"case", "deinit", "enum", "extension", "func", "init", "let", "protocol", "struct", "typealias", "var"},
}
RUBY_OUTDENTED = ("else", "end", "ensure", "private", "protected", "public", "rescue")
DIRECTIVE = re.compile(
    r"^[ \t]*#[ \t]*(if|el|endif|define|include|undef|pragma|error|region|endregion)(?:\\\n|.)*", re.M
)
# Code that means nothing without the declaration that follows it.
PREFIX = re.compile(r"\s*(?:@\w+(?:\(.*\))?|\[\w.*\]|template\s*<.*>|(?:(?:static|inline|export|public|override)\s*)+)")


class Token(NamedTuple):
    start: int
    end: int
    text: str
    is_code: bool  # not so a piece of a string


class Judge:
    def __init__(self, language, path, data):
        self.language, self.data = language, data
        self.text = data.decode("latin-1").replace("\r", " ").replace("\xef\xbb\xbf", "   ")  # positions are bytes
        self.lines = [0] + [found.end() for found in re.finditer("\n", self.text)]
        self.comments = []
        self.tokens = sorted(self._lex())
        self.starts = [token.start for token in self.tokens]
        self.tags = _tags(language, path)

    def harm(self, result, name, line):
        """What is wrong with `result` as the file without the definition whose name is on this line, or ""."""
        size = len(self.data) - len(result)
        last = _common_length(self.data, result)
        first = len(result) - _common_length(self.data[::-1], result[::-1])
        if size <= 0 or first > last:
            return "the change is not one removal"
        # Where text repeats, several removals give the same result.
        harms = [self._harm(start, start + size, name, line) for start in range(first, last + 1)]
        return "" if "" in harms else "; ".join(dict.fromkeys(harms))

    def _harm(self, start, end, name, line):
        low, high = bisect_left(self.starts, start), bisect_left(self.starts, end)
        removed, before, after = self.tokens[low:high], self.tokens[max(low - 1, 0) : low], self.tokens[high : high + 1]
        if not removed or not self._line(removed[0].start) <= line <= self._line(removed[-1].end):
            return "the name's line stays"
        spans = [token[:2] for token in (*before, removed[-1])] + self.comments
        if any(left < cut < right for left, right in spans for cut in (start, end)):
            return "a token is cut"
        outer = _outside_brackets(removed)
        if outer is None:
            return "the brackets do not pair up"
        return (
            self._several(outer, line) or self._leftover(before, removed, after) or self._sibling(removed, name, line)
        )

    def _several(self, outer, line):
        texts = [token.text for token in outer if token.is_code]
        if self.language != "Ruby" and ";" in texts[:-1]:
            return "several statements"
        if sum(text in DECLARING.get(self.language, ()) for text in texts) > 1:
            return "several declarations"
        is_above = self.language in ("C", "C++") and self._line(outer[0].start) < line
        if is_above and re.compile(r"[A-Z]+_[A-Z_]+ *\n").match(self.text, outer[0].start):
            return "a macro above it goes too"
        for previous, token in pairwise(outer):
            starts_line = self._line(previous.end - 1) < self._line(token.start) > line
            is_word = token.is_code and token.text[0].isalpha() and token.text not in RUBY_OUTDENTED
            if starts_line and is_word and self._indent(token) <= self._indent(outer[0]) and previous.is_code:
                return "a second definition at the same indentation"
        return ""

    def _leftover(self, before, removed, after):
        first, last = removed[0], removed[-1]
        if first.text.startswith("#") or "," in (first.text, last.text):
            return ""
        if before and PREFIX.fullmatch(self.text[self.lines[self._line(before[0].start) - 1] : before[0].end]):
            return "its beginning stays"
        if before and self.language in ("C", "C++") and self._line(before[0].start) == self._line(first.start):
            return "" if before[0].text in ";{}:" else "its beginning stays"
        if after and after[0].text[0] not in "#)]}" and self._indent(after[0]) > self._indent(first):
            return "its end stays"
        return ""

    def _sibling(self, removed, name, line):
        """Another definition that Ctags places in the same scope, between the removed lines."""
        lines = range(self._line(removed[0].start), self._line(removed[-1].start) + 1)
        scopes = {tag.get("scope") for tag in self.tags if tag["line"] == line and tag["name"] == name}
        for tag in self.tags:
            is_other = tag["line"] in lines and tag["line"] != line and not tag["name"].startswith("__anon")
            if tag["name"] == name and tag["kind"] in ("enum", "struct", "typedef", "union"):
                continue  # `typedef struct a { ... } a;` is one definition
            if tag["kind"] == "macro":
                continue  # it has no scope, wherever it stands
            if is_other and tag.get("scope") in scopes and self._is_outermost(tag["line"], removed):
                return f"Ctags finds {tag['name']} in it"
        return ""

    def _is_outermost(self, line, removed):
        """Ctags leaves the scope off some local names, which their indentation gives away."""
        return _indentation(self.text, self.lines[line - 1]) <= self._indent(removed[0])

    def _line(self, position):
        return bisect_right(self.lines, position)

    def _indent(self, token):
        return _indentation(self.text, self.lines[self._line(token.start) - 1])

    def _lex(self):
        text = self.text
        if self.language in ("C", "C++", "C#", "Swift"):
            # The lexers take a whole `#if 0` block for a comment, and split other directives unevenly.
            for found in DIRECTIVE.finditer(text):
                yield Token(text.index("#", found.start()), found.start(1) + 1, f"#{found[1]}", True)
            text = DIRECTIVE.sub(lambda found: re.sub(r".", " ", found[0]), text)
        lexer = get_lexer_by_name(LEXERS.get(self.language, self.language.lower()))
        position = 0
        for _, kind, value in lexer.get_tokens_unprocessed(text):
            if not text.startswith(value, position):  # a heredoc's body comes out of turn
                position = text.index(value, max(position - 200, 0))
            if kind in Comment and kind not in Comment.Preproc:
                self.comments.append((position, position + len(value.rstrip())))
            elif kind in Literal or kind in Error:
                if value.strip():
                    start = position + len(value) - len(value.lstrip())
                    yield Token(start, start + len(value.strip()), value.strip(), False)
            else:
                is_declared = kind in Keyword or kind not in Name
                for piece in re.finditer(r"\w+|\S", value):
                    is_code = is_declared or piece[0] not in DECLARING.get(self.language, ())
                    yield Token(position + piece.start(), position + piece.end(), piece[0], is_code)
            position += len(value)


def _common_length(one, other):
    """The length of the longest prefix that they share."""
    return bisect_left(range(1, min(len(one), len(other)) + 1), True, key=lambda size: one[:size] != other[:size])


def _indentation(text, line_start):
    return len(re.compile(r"[ \t]*").match(text, line_start)[0].expandtabs(4))


def _outside_brackets(tokens):
    outer, opened = [], []
    for token in tokens:
        if token.is_code and token.text in PAIRS and (not opened or opened.pop() != PAIRS[token.text]):
            return None
        if token.text == "#el" and opened[-1:] != ["#if"]:
            return None
        if not opened:
            outer.append(token)
        if token.is_code and token.text in PAIRS.values():
            opened.append(token.text)
    return None if opened else outer


def _tags(language, path):
    if language == "Swift":  # Ctags has no parser for it
        return []
    command = ["ctags", "--options=NONE", f"--language-force={language}", "--fields=+n", "--output-format=json", path]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]
