"""Jest."""

from collections.abc import Sequence

from warmdex.testing.runner import Selected
from warmdex.testing.runners.node import NodeRunner, escaped, name_filter


class Jest(NodeRunner):
    name = "jest"
    config_files = "jest.config.*"

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        paths = dict.fromkeys(self.project.root / selected.path for selected in selection if selected.path)
        patterns = [escaped(str(path)) + ("/" if path.is_dir() else "$") for path in paths]
        options = ["--json", f"--outputFile={self.report}", "--passWithNoTests", "--watchAll=false"]
        return [*self.launcher(), *options, *name_filter("--testNamePattern", selection), *patterns, *args]

    def collect(self) -> None:
        for file in self.load_report()["testResults"]:
            tests = file["assertionResults"]
            for test in tests:
                if test["status"] == "failed":
                    self.fail(file["name"], test["fullName"].strip(), "\n".join(test["failureMessages"]))
                elif test["status"] == "passed":
                    self.results.passed += 1
                else:
                    self.results.skipped += 1
            if file["status"] == "failed" and all(test["status"] != "failed" for test in tests):
                self.fail(file["name"], "", file["message"] or "It failed outside its tests.", is_error=True)
