"""What the indexes hold and how far they are, as plain data."""

from collections import defaultdict

from warmdex import background
from warmdex.embedding import runtime
from warmdex.errors import WarmdexError
from warmdex.index.arrays import DamagedError
from warmdex.sync.coverage import Coverage, Job
from warmdex.sync.embedder import Embedder
from warmdex.sync.indexes import Indexes
from warmdex.sync.workspace import Workspace
from warmdex_shim.wire import Json

_MAX_PATHS = 200
_BARRIER_S = 0.25
_VECTORS_S = 5
_NO_VECTORS = {"done": 0, "total": 0, "skipped": 0}
_STARVED = "slowed down, since other programs keep the machine busy; `warmdex index` makes them at full speed"


def of_indexes(indexes: Indexes) -> Json:
    store_problems = filter(None, [*indexes.store.problems(), indexes.folder.problem, indexes.plans.problem()])
    database, failures = indexes.store.database, background.failures()
    bad_settings = [it.describe() for it in indexes.config.user().problems + indexes.config.project_refusals()]
    return {
        "store": {"path": database.path, "bytes": database.size() + indexes.folder.size()},
        "parsed": indexes.contents.parsed,
        "embedded": indexes.embedder.embedded,
        "paused": indexes.embedder.is_paused,
        "problems": [*bad_settings, *store_problems, *map(_worded, failures)],
        "failing_tasks": [failure._asdict() for failure in failures],
        "workspaces": [of_workspace(indexes, workspace) for workspace in indexes.workspaces()],
    }


def of_workspace(indexes: Indexes, workspace: Workspace) -> Json:
    watcher = workspace.watcher
    try:
        # Only a barrier can tell that the index is current.
        state = "current" if workspace.barrier.wait(workspace.barrier.request(), _BARRIER_S) else "indexing"
    except WarmdexError:
        state = "failed"
    files = workspace.snapshot.files
    unparsed = [(path, f"as plain text: {files[path].unparsed}") for path in files.unparsed_paths()]
    done, total = workspace.progress
    of_user = indexes.config.user().problems
    of_project = indexes.config.of_project(workspace.location.root, workspace.location.top).problems
    # A problem that refuses calls is already the reason why the last round failed.
    bad_settings = [it.message for it in of_project if it not in of_user and not it.refuses_calls]
    return {
        "root": workspace.location.root,
        "state": state,
        "progress": {"done": done, "total": total},
        "files": len(files),
        "chunks": int(files.by_file("file_rows").sum()),
        "watcher": {"name": watcher.name, "folders": watcher.watches, "condition": watcher.condition},
        "graph": of_graph(workspace),
        "vectors": of_vectors(indexes, workspace),
        "skipped": _by_reason(workspace.left_out() + unparsed),
        "problems": [*filter(None, [workspace.barrier.failure]), *workspace.scanner.problems(), *bad_settings],
    }


def of_graph(workspace: Workspace) -> Json:
    graph = workspace.graph
    done, total = graph.progress
    percent = 100 * done // total if total else None
    return {"state": graph.state, "percent": percent, "problem": graph.problem or graph.pause_reason}


def of_vectors(indexes: Indexes, workspace: Workspace) -> Json:
    """Reports on the vectors. Their state is "off", "cleared", the model's if not ready, or the embedder's."""
    job = indexes.embedding_job(workspace)
    if job is None:
        is_off = indexes.models.settings_for(workspace).provider == "off" or not workspace.wants_vectors
        problem = "" if is_off else indexes.plans.problem().removesuffix(".")
        if indexes.models.lacks_runtime(workspace):
            problem = runtime.MISSING
        state = "off" if is_off else "failed" if problem else "cleared"
        return {"state": state, "model": None, **_NO_VECTORS, "problem": problem}
    state, problem, counts = str(job.model.state), job.model.problem, _NO_VECTORS
    if job.model.identity:
        try:
            covered = Coverage(job, workspace.vectors(workspace.snapshot, job.model.identity, _VECTORS_S))
        except (TimeoutError, DamagedError):
            return {"state": "loading", "model": job.model.provider.label, **counts, "problem": problem}
        done, total = covered.done, covered.total
        counts = {"done": done, "total": total, "skipped": covered.skipped}
        if state == "ready" and (len(covered.due()) or not workspace.is_indexed):
            state, problem = _state_of_embedder(indexes.embedder, job)
        elif state == "ready" and done < min(total, job.max_chunks):
            state, problem = "paused", "the machine is on battery"
        elif state == "ready":
            state = "complete" if done == total else "budget reached"
    return {"state": state, "model": job.model.provider.label, **counts, "problem": problem}


def _state_of_embedder(embedder: Embedder, job: Job) -> tuple[str, str]:
    """Returns the state and the problem for a workspace that lacks vectors."""
    if embedder.is_paused:
        return "paused", ""
    if problem := embedder.problem_in(job.workspace):
        return "failed" if embedder.keeps_failing else "retrying", problem
    return "embedding", _STARVED if job.model.provider.is_starved else ""


def _worded(failure: background.Failure) -> str:
    return f"{failure.task} failed: {failure.problem}. It is tried again in {failure.retry_seconds} s."


def _by_reason(left_out: list[tuple[str, str]]) -> Json:
    paths: dict[str, list[str]] = defaultdict(list)
    for path, reason in sorted(left_out):
        paths[reason].append(path)
    return {reason: {"count": len(paths[reason]), "paths": paths[reason][:_MAX_PATHS]} for reason in sorted(paths)}
