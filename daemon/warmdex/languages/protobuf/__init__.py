"""Protocol Buffers."""

import re

from warmdex.languages.language import Language

# The grammar knows neither editions nor extension ranges.
_UNKNOWN_STATEMENT = re.compile(rb"\n[ \t]*((?:edition[ \t]*=|extensions[ \t]+\d)[^;{]*;)")

LANGUAGES = [Language(name="proto", aliases=("protobuf",), suffixes=(".proto",), misleading=_UNKNOWN_STATEMENT)]
