"""The standard library's unittest."""

import os
from collections.abc import Hashable, Sequence

from warmdex.testing.project import Project, search_path
from warmdex.testing.runner import Selected
from warmdex.testing.runners.python import PythonRunner, a_test_file, label


class Unittest(PythonRunner):
    name = "unittest"

    @classmethod
    def detect(cls, project: Project) -> str:
        return a_test_file(project)

    @classmethod
    def group_of(cls, project: Project, selected: Selected) -> Hashable:
        """Discovery takes one folder at a time."""
        return selected.path if selected.path and (project.root / selected.path).is_dir() else None

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        if selection and not self.group_of(self.project, selection[0]):
            # The ids that discovery gives are relative to the folder in which it started.
            self.environment["PYTHONPATH"] = search_path(
                self.environment, "PYTHONPATH", self.project.root / self._start_folder()
            )
            return self.python("warmdex_unittest", "unittest", *map(label, selection), *args)
        folder = selection[0].path if selection else self._start_folder()
        top = ["-t", "."] if self.project.first_of(f"{folder}/__init__.py") and folder != "." else []
        return self.python("warmdex_unittest", "unittest", "discover", "-s", folder, *top, *args)

    def _start_folder(self) -> str:
        """Discovery does not enter a folder that is no package."""
        folder = os.path.dirname(a_test_file(self.project))
        return folder if folder and not self.project.first_of(f"{folder.partition('/')[0]}/__init__.py") else "."
