"""A pytest plugin. pytest's own JUnit report lacks the test ids, and is not written if the run is cut short."""

from __future__ import annotations

import os
from typing import Any

from warmdex_events import Events


def pytest_configure(config: Any) -> None:
    config.pluginmanager.register(_Reporter(str(config.rootdir)))


class _Reporter:
    def __init__(self, root: str) -> None:
        self._root = root
        self._folder = os.getcwd()
        self._events = Events()
        self._reports: dict[str, list[Any]] = {}

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._fail("error", report)
        elif report.skipped:
            self._events.send("skipped")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._events.send("started", self._id(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        """Report each test once, with the worst outcome of its set-up, call, subtests and teardown."""
        self._reports.setdefault(report.nodeid, []).append(report)
        if report.when in ("setup", "call"):
            return
        reports = self._reports.pop(report.nodeid)
        failed = [it for it in reports if it.failed]
        if failed:
            self._fail("failed", failed[0])
        elif all(it.outcome != "rerun" for it in reports):
            has_passed = any(it.when == "call" and it.passed for it in reports)
            self._events.send("passed" if has_passed else "skipped", self._id(report.nodeid))

    def _fail(self, kind: str, report: Any) -> None:
        text, crash = report.longreprtext, getattr(report.longrepr, "reprcrash", None)
        marked = [line for line in text.splitlines() if line.startswith(("E ", "> "))]
        message = "\n".join(marked) or (crash.message if crash else text)
        path, line, _ = getattr(report, "location", None) or (report.fspath, None, "")
        trace = f"{os.path.join(self._root, path)}:{0 if line is None else line + 1}:\n{text}"
        self._events.send(kind, self._id(report.nodeid), message, trace)

    def _id(self, nodeid: str) -> str:
        """Make a node id relative to the workspace. pytest's are relative to its config file, which may be above."""
        path, separator, name = nodeid.partition("::")
        if self._root == self._folder:
            return nodeid
        return os.path.relpath(os.path.join(self._root, path), self._folder) + separator + name
