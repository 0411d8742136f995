"""Vitest, whose JSON report has the same format as Jest's."""

from collections.abc import Sequence

from warmdex.testing.runner import Selected
from warmdex.testing.runners.jest import Jest
from warmdex.testing.runners.node import name_filter


class Vitest(Jest):
    name = "vitest"
    config_files = "vitest.config.*"

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        paths = dict.fromkeys(self.project.root / selected.path for selected in selection if selected.path)
        filters = [f"{path}/" if path.is_dir() else str(path) for path in paths]
        options = ["--reporter=default", "--reporter=json", f"--outputFile.json={self.report}"]
        # Vitest rejects a switch that is given twice.
        given = [*self.script(self.project).split(), *args]
        options += [switch for switch in ("--run", "--passWithNoTests") if switch not in given]
        return [*self.launcher(), *filters, *options, *name_filter("--testNamePattern", selection), *args]
