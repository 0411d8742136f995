"""pytest."""

from collections.abc import Sequence

from warmdex.testing import interpreter
from warmdex.testing.project import Project
from warmdex.testing.runner import Selected
from warmdex.testing.runners.python import PythonRunner, a_test_file

_OWN_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py", "tests/conftest.py")
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "requirements.txt", "requirements-dev.txt")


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
