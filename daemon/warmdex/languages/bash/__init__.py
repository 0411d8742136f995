"""Bash and similar shells."""

import re

from warmdex.languages.language import Language, words

_START_FILES = sorted(words("bash_aliases bash_logout bash_profile bashrc kshrc zlogin zlogout zprofile zshenv zshrc"))

LANGUAGES = [
    Language(
        name="bash",
        suffixes=(".sh", ".bash", ".ksh", ".zsh", ".bats", ".command", ".sbatch", ".slurm", ".zsh-theme"),
        file_names=(*_START_FILES, *(f".{name}" for name in _START_FILES), ".profile", "APKBUILD", "PKGBUILD"),
        interpreters=("ash", "bash", "dash", "ksh", "sh", "mksh", "zsh"),
        wrappers=("redirected_statement",),
        directive=re.compile(rb"#!"),
        capitals_are_constant=True,
    )
]
