"""Bash and similar shells."""

import re

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="bash",
        suffixes=(".sh", ".bash", ".ksh", ".zsh"),
        file_names=(".bash_profile", ".bashrc", ".profile", ".zshrc", "PKGBUILD"),
        interpreters=("ash", "bash", "dash", "ksh", "sh", "zsh"),
        wrappers=("redirected_statement",),
        directive=re.compile(rb"#!"),
        capitals_are_constant=True,
    )
]
