"""Protocol Buffers."""

import re
from functools import partial

from warmdex.languages.language import Language, groups_matched

# The grammar knows neither editions nor extension ranges.
_UNKNOWN_STATEMENT = re.compile(rb"\n[ \t]*((?:edition[ \t]*=|extensions[ \t]+\d)[^;{]*;)")

LANGUAGES = [
    Language(
        name="proto",
        aliases=("protobuf",),
        suffixes=(".proto",),
        misleading=partial(groups_matched, _UNKNOWN_STATEMENT),
    )
]
