"""pytest."""

import configparser
import os
import tomllib
from collections.abc import Sequence
from contextlib import suppress

from warmdex.testing import interpreter
from warmdex.testing.project import Project
from warmdex.testing.runner import Selected
from warmdex.testing.runners.python import PythonRunner, a_test_file

_OWN_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py", "tests/conftest.py")
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "requirements.txt", "requirements-dev.txt")
_SETTINGS = (
    ("pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest"),
    ("pyproject.toml", "tool.pytest.ini_options"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)


class Pytest(PythonRunner):
    name = "pytest"

    @classmethod
    def detect(cls, project: Project) -> str:
        mentions = (name for name in _SHARED_FILES if "pytest" in project.read(name))
        if sign := project.first_of(*_OWN_FILES) or next(mentions, ""):
            return sign
        # It runs unittest's tests too, but not Django's without a plugin.
        sign = "" if project.first_of("manage.py") else a_test_file(project) or project.first_of("pyproject.toml")
        return sign if sign and interpreter.has_module(project, "pytest") else ""

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        return self.python("pytest", "-p", "warmdex_pytest", "-v", *map(str, selection), *args)


def configured_patterns(project: Project, option: str) -> list[str]:
    """The value of an option such as `testpaths`; empty if it is not set."""
    for name, section in _SETTINGS:
        with suppress(ValueError, LookupError, TypeError, AttributeError, configparser.Error):
            if name.endswith(".toml"):
                table = tomllib.loads(project.read(name))
                for key in section.split("."):
                    table = table[key]
                found = table[option]
            else:
                (parser := configparser.ConfigParser(interpolation=None)).read_string(project.read(name))
                found = parser[section][option]
            return [os.path.normpath(it) for it in (found.split() if isinstance(found, str) else found)]
    return []
