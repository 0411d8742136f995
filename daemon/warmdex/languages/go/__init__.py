"""Go."""

import re

from warmdex.languages.language import Language, TestConventions

# The toolchain ignores `testdata`, and whatever starts with an underscore.
_TEST_FILE = re.compile(r"^(?!(.*/)?(testdata/|_)).*_test\.go$")
_TEST_FUNCTION = re.compile(r"^func (\(.*\) )?(Test|Example|Fuzz|Benchmark)|\bDescribe\(", re.MULTILINE)

LANGUAGES = [
    Language(
        name="go",
        aliases=("golang",),
        suffixes=(".go",),
        wrappers=("const_declaration", "type_declaration", "var_declaration"),
        directive=re.compile(rb"//(go:|export |line )|// \+build |//\s*(Unordered o|O)utput:|/\*\s*#"),
        tests=TestConventions(file_pattern=_TEST_FILE, marker=_TEST_FUNCTION, run_by_folder=True),
    )
]
