"""Reads JUnit XML."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from warmdex.testing.results import Frame, Results
from warmdex.testing.runner import UnreadableReportError, read_report

_JVM_FRAME = re.compile(r"^[ \t]+(at |\.\.\. \d+ more).*\n?", re.MULTILINE)


def read(path: Path, results: Results, frames: Callable[[str], Iterable[Frame]], *, suffix: str = "") -> None:
    """Add a report's test cases to `results`.

    `frames` extracts the stack frames from a failure's text. `suffix` is what the runner added to each class name.
    """
    from junitparser import JUnitXml, JUnitXmlError, Skipped

    try:
        suites = JUnitXml.fromstring(read_report(path))
    except (SyntaxError, ValueError, LookupError, JUnitXmlError) as error:
        raise UnreadableReportError(f"The report {path.name} is not JUnit XML ({error}).") from error
    for case in (case for suite in suites for case in suite):
        if problems := [result for result in case.result if not isinstance(result, Skipped)]:
            text, message = problems[0].text or "", problems[0].message or ""
            test = "::".join(filter(None, [(case.classname or "").removesuffix(suffix), case.name]))
            is_stack_trace = _JVM_FRAME.search(text)
            results.fail(test, _JVM_FRAME.sub("", text) if is_stack_trace else message or text, frames(text))
        elif case.is_skipped:
            results.skipped += 1
        else:
            results.passed += 1
