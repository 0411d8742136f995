"""Runs `unittest` or a script such as `manage.py`, and reports each test's outcome as an event.

It patches the runner, because neither has a machine-readable report and passing a runner class would replace the
project's own.
"""

import re
import runpy
import sys
import unittest
from typing import Any

from warmdex_events import Events

_KINDS = {"startTest": "started", "addSuccess": "passed", "addSkip": "skipped", "addExpectedFailure": "skipped"}
_LAST_FRAME = re.compile(r'.*^  File "[^\n]*\n', re.DOTALL | re.MULTILINE)


def _listen(result: Any, method: str, events: Events) -> None:
    original = getattr(result, method)

    def listener(test: Any, *arguments: Any) -> None:
        failures, errors = len(result.failures), len(result.errors)
        original(test, *arguments)
        if method in _KINDS:
            events.send(_KINDS[method], test.id())
        elif method == "stopTest" and sys.exc_info()[0] is not KeyboardInterrupt:
            events.send("ended", test.id())
        elif method == "addUnexpectedSuccess":
            events.send("failed", test.id(), "It passed, but is marked as an expected failure.")
        for failed, trace, *_ in result.failures[failures:] + result.errors[errors:]:
            is_test = isinstance(failed, unittest.TestCase) and type(failed).__module__ != "unittest.loader"
            name = failed.id().replace("unittest.loader._FailedTest.", "")
            frames = _LAST_FRAME.match(trace)
            events.send("failed" if is_test else "error", name, trace[frames.end() if frames else 0 :], trace)

    setattr(result, method, listener)


def main() -> None:
    events = Events()
    runner: Any = unittest.TextTestRunner
    make_result, depth = runner._makeResult, [0]
    run = runner.run

    def make_reporting_result(self: Any) -> Any:
        result = make_result(self)
        if depth[0] == 1:  # ignore runners that a test itself starts
            for method in (*_KINDS, "stopTest", "addFailure", "addError", "addSubTest", "addUnexpectedSuccess"):
                _listen(result, method, events)
        return result

    def run_and_count_depth(self: Any, suite: Any) -> Any:
        depth[0] += 1
        try:
            return run(self, suite)
        finally:
            depth[0] -= 1

    runner._makeResult, runner.run = make_reporting_result, run_and_count_depth
    del sys.argv[0]
    if sys.argv[0] == "unittest":
        unittest.main(module=None)
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
