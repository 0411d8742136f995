"""Go."""

import re

from warmdex.languages.language import Language, TestConventions

# The toolchain ignores `testdata`, and whatever starts with an underscore.
_TEST_FILE = re.compile(r"^(?!(.*/)?(testdata/|_)).*_test\.go$")

LANGUAGES = [
    Language(
        name="go",
        aliases=("golang",),
        suffixes=(".go",),
        wrappers=("const_declaration", "type_declaration", "var_declaration"),
        tests=TestConventions(file_pattern=_TEST_FILE, run_by_folder=True),
    )
]
