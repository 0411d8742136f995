"""The same queries, asked of each server in turn, so that a slow moment of the machine slows all alike.

`speed` times each server's queries within a third of a second, and minutes apart from the other's.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from benchmarks import workload
from benchmarks.scoreboard.contenders import Contender

SUBJECTS = (
    *workload.SUBJECTS,
    *("form field", "foreign key", "url pattern", "static file", "password hash", "database cursor", "admin action"),
    *("signal receiver", "email message", "uploaded file", "time zone", "model manager", "csrf token", "index name"),
    *("translation catalog", "view decorator", "content type", "management command", "page number", "feed item"),
    *("redirect response", "aggregate expression", "user permission", "transaction savepoint"),
)


def measure(kinds: Sequence[type[Contender]], source: Path) -> dict[str, dict[str, float]]:
    with workload.scratch_copy(source) as tree, ExitStack() as stack:
        sessions = {}
        for kind in kinds:
            contender = stack.enter_context(kind())
            sessions[contender] = session = contender.open(tree.root)
            contender.wait_until_indexed(session)
            contender.search(session, "parse the configuration", 10)
        times: dict[str, list[float]] = {contender.name: [] for contender in sessions}
        for subject in SUBJECTS:
            for contender, session in sessions.items():
                for action in workload.ACTIONS:
                    query = f"{action} {subject}"
                    times[contender.name].append(workload.milliseconds(contender.search, session, query, 10))
    return {
        name: {"query_median_ms": median(it), "query_p90_ms": quantiles(it, n=10)[-1]} for name, it in times.items()
    }
