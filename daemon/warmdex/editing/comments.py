"""Tells a definition's own comment from the licences and directives that may stand directly above it too."""

import re

from warmdex.languages.language import Language

# One block comment or one line, with its line break.
_COMMENT = re.compile(
    r"[ \t]*(?:(?P<block>(?:/\*.*?\*/[ \t]*)+|=begin.*?\n=end|--\[(?P<level>=*)\[.*?\](?P=level)\]))?[^\n]*\n",
    re.DOTALL,
)
_LICENCE = re.compile(
    r"^\W*copyright\b|(?:copyright|\(c\)|©).{0,20}\b\d{4}\b|[@\\](?:licen[sc]e|copyright|preserve)\b|\bSPDX-"
    r"|\blicen[sc]ed (?:under|to)\b|\b(?:MIT|BSD|ISC|Apache|[AL]?GPL|public)(?:-\w+)? licen[sc]e|^\W*licen[sc]e:"
    r"|all rights reserved|permission is hereby granted",
    re.IGNORECASE | re.MULTILINE,
)
# A documentation comment with one of these tags is about the file, a group of definitions or a type of its own.
_FOREIGN_TAG = re.compile(
    r"^[\s/*!#-]*[@\\](?:[{}]|(?:file|fileoverview|module|packageDocumentation|typedef|callback|defgroup|addtogroup"
    r"|generated|flow|noflow|jsx\w*|ts-nocheck|ts-check|\w+-environment)\b)",
    re.MULTILINE,
)
_SWITCH = r"(?:on|off|enable|disable|restore|begin|start|end|stop|push|pop)"
_DIRECTIVE = re.compile(
    rf"""\s*\#!                                        # a shebang
    | \s*///\s*<(?:reference|amd-)
    | [\s/*!\#-]*(?:
        .*(?:-\*-.*-\*-|coding[:=]\s*[\w.-]+\s*$) | vim?:
      | @?[\w.-]+(?::\s*|-){_SWITCH}\b                 # fmt: on, rubocop:disable, eslint-enable
      | (?:[\w.]+-[\w-]+|\w+\ ignore|ReSharper)\ {_SWITCH}\b  # clang-format off, c8 ignore start
      | [A-Z_]+(?:BEGIN|END|START|STOP)\b(?:\(|\W*$)   # NOLINTBEGIN, LCOV_EXCL_STOP
      | (?:frozen_string_literal|shareable_constant_value|warn_indent|typed|mypy|pyright|ruff|flake8|isort|cython):
      | go:(?:generate|build|debug)\b | \+build\b | [\w-]+[ -]ignore[ -](?:file|all)\b
      | (?:eslint|eslint-env|jshint|globals?)\ .*\*/
      | (?:end)?region\b | </?editor-fold | MARK: | %%
    )
    | .*([-=*\#~])\1{{2}}\ +\w.*\ \1{{3}}              # ---- a section's title ----
    """,
    re.VERBOSE,
)
# These govern only the next line or definition. Left behind, they would govern another one.
_FOR_NEXT_LINE = re.compile(
    r"(?:disable|ignore)[-:](?:next|line)\b|\bdisable once\b|NOLINTNEXTLINE|@ts-(?:ignore|expect-error)|prettier-ignore"
    r"|\bgo:(?!generate|build|debug)|\bno(?:lint|qa|doc):"
)
# In most languages these mark a module's documentation or a legal notice.
_BANG = re.compile(r"\s*/[/*]!")
_MAX_DIRECTIVE_LENGTH = 200


def own_comments(comments: str, language: Language, *, opens_file: bool) -> list[range]:
    """Returns where the definition's own comments stand among `comments`, the whole lines directly above it."""
    own: list[range] = []
    is_in_licence = False
    for comment in _COMMENT.finditer(comments):
        text = comment[0]
        is_licence = _LICENCE.search(text) is not None
        if comment["block"]:
            is_in_licence = False
        elif is_licence:
            # Nothing shows where a licence in line comments starts or ends, so it takes in all of them.
            is_in_licence, own = True, []
        if is_licence or is_in_licence or _is_directive(text, language):
            continue
        # What opens a file is about the file, unless it is marked as documentation or as meant for the next line.
        if own or not opens_file or text.startswith(("///", "/**")) or _FOR_NEXT_LINE.search(text):
            own.append(range(*comment.span()))
    return own


def _is_directive(comment: str, language: Language) -> bool:
    if _FOREIGN_TAG.search(comment) or (_BANG.match(comment) and not language.has_bang_docs):
        return True
    line = " ".join(comment.split())[:_MAX_DIRECTIVE_LENGTH]
    return _DIRECTIVE.match(line) is not None and not _FOR_NEXT_LINE.search(line)
