"""Swift."""

import re
from functools import partial

from warmdex.languages.language import Language, groups_matched

_UNKNOWN_SYNTAX = re.compile(
    rb"\n[ \t]*(#(?:if|elseif|else|endif|error|warning)\b.*)"  # the grammar takes these only between statements
    rb"|@\w+(\(\))"
    rb"|\bnonisolated(\((?:unsafe|nonsending)\))"
    rb"|[:>] (sending) (?=[\w@(\[])"
    rb"|= (#)(?:_sourceLocation|isolation)\b"
)

LANGUAGES = [
    Language(
        name="swift",
        suffixes=(".swift",),
        interpreters=("swift",),
        name_quotes="`",
        misleading=partial(groups_matched, _UNKNOWN_SYNTAX),
    )
]
