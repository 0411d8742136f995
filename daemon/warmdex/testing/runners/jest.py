"""Jest."""

from collections.abc import Sequence

import msgspec

from warmdex.testing.runner import Selected
from warmdex.testing.runners.node import NodeRunner, escaped, name_filter


class _Test(msgspec.Struct, rename="camel"):
    status: str
    full_name: str
    failure_messages: list[str] | None = None


class _File(msgspec.Struct, rename="camel"):
    name: str
    status: str
    assertion_results: list[_Test]
    message: str | None = None


class _Report(msgspec.Struct, rename="camel"):
    test_results: list[_File]


class Jest(NodeRunner):
    name = "jest"
    config_files = "jest.config.*"

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        paths = dict.fromkeys(self.project.root / selected.path for selected in selection if selected.path)
        patterns = [escaped(str(path)) + ("/" if path.is_dir() else "$") for path in paths]
        options = ["--json", f"--outputFile={self.report}", "--passWithNoTests", "--watchAll=false"]
        return [*self.launcher(), *options, *name_filter("--testNamePattern", selection), *patterns, *args]

    def collect(self) -> None:
        for file in self.load_report(_Report).test_results:
            tests = file.assertion_results
            for test in tests:
                if test.status == "failed":
                    self.fail(file.name, test.full_name.strip(), "\n".join(test.failure_messages or ()))
                elif test.status == "passed":
                    self.results.passed += 1
                else:
                    self.results.skipped += 1
            if file.status == "failed" and all(test.status != "failed" for test in tests):
                self.fail(file.name, "", file.message or "It failed outside its tests.", is_error=True)
