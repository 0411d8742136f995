"""`build_vector_index`, `vector_index_status` and `clear_vector_index`: they control the embedder and report on it."""

import time
from typing import Annotated

from msgspec import Meta

from warmdex.deadlines import Deadline
from warmdex.embedding import model_files, runtime, services
from warmdex.errors import WarmdexError
from warmdex.sync import plans, status
from warmdex.tools import meaning
from warmdex.tools.base import FilePattern, Tool
from warmdex.tools.call import Call
from warmdex.tools.reply import Reply, quoted
from warmdex_shim.wire import Json

_POLL_S = 0.1
_ADVICE = {
    "off": "Vectors are turned off, by WARMDEX_EMBEDDINGS or `embedding.provider`. Only the user can turn them on.",
    "cleared": "Call build_vector_index to make vectors again.",
    "failed": "Once the problem is solved, call build_vector_index.",
    "paused": "Embedding is paused. Ask the user to run `warmdex resume`.",
    "budget reached": "The budget is reached. Narrow `file_patterns`, or ask the user to raise `embedding.max_chunks`.",
    "complete": "None: edits are embedded as they happen.",
}
_SKIPPED = (
    "To save CPU time, large numbers of tests, docs, vendored code or short definitions are found only by their words. "
    'build_vector_index with file_patterns=["*"] includes them.'
)
_UNDER_WAY = "Embedding goes on in the background, and search works meanwhile. vector_index_status shows how far it is."


class BuildVectorIndex(Tool, kw_only=True, frozen=True):
    """Wait for search vectors, for up to 80 s. They are made in the background anyway, so prefer this only to change
    the model or the files covered, or after clear_vector_index. Each call replaces the last one's choices.
    """

    tool_name = "build_vector_index"
    is_read_only = False
    is_open_world = True

    api_key: Annotated[str, Meta(description="For a service that the user has chosen")] = ""
    force_rebuild: Annotated[bool, Meta(description="Embed everything again")] = False
    file_patterns: Annotated[tuple[FilePattern, ...], Meta(max_length=100)] = ()
    model: Annotated[str, Meta(max_length=200, description="Default: the provider's")] = ""

    def run(self, call: Call) -> Reply:
        deadline = Deadline(time.monotonic() + call.settings.embedding.build_wait_seconds)
        call.deadline.extend(call.settings.embedding.build_wait_seconds)
        indexes, workspace = call.indexes, call.workspace
        has_key = meaning.take_key(call, self.api_key)
        provider, model = indexes.models.settings_for(workspace).provider, self.model.strip()
        if indexes.models.lacks_runtime(workspace):
            raise WarmdexError(f"Failed to build vector index: {runtime.MISSING}. {runtime.REMEDY}")
        if provider == "off":
            raise WarmdexError(f"Failed to build vector index: {_ADVICE['off']} Text search works without them.")
        if model_files.is_folder(model) and model != call.settings.embedding.model:
            raise WarmdexError("Only the user's config can name a model's folder. Give a model's name, or none.")
        needs_service = provider == "local" and services.is_vendors_model(model)
        call.notes += meaning.consent_notes(call, is_asked=has_key or needs_service)
        if _catch_up(call, deadline):
            self._check_patterns(call)
        elif self.force_rebuild:
            raise WarmdexError("The files are still being indexed, so nothing was rebuilt. Call again shortly.")
        indexes.plans.choose_model(workspace.location.repository, provider, "" if needs_service else model)
        indexes.plans.build(workspace, self.file_patterns, afresh=self.force_rebuild)
        if job := indexes.embedding_job(workspace):
            job.model.retry(now=True)
        with indexes.embedder.awaited():
            vectors = _wait_for_vectors(call, deadline)
        if vectors["state"] == "failed":
            undo = " Call again without `model` to go back to the configured one." if model else ""
            raise WarmdexError(f"Failed to build vector index: {vectors['problem']}. Text search still works.{undo}")
        if vectors["state"] == "complete":
            return Reply(["Vector index built successfully!", *_status_lines(call, vectors)])
        return Reply(["Vector index is not complete.", *_status_lines(call, vectors), _advice(vectors)])

    def _check_patterns(self, call: Call) -> None:
        if self.file_patterns and not plans.select(self.file_patterns, call.workspace.snapshot):
            raise WarmdexError(
                f"Failed to build vector index: No code chunks found in {quoted(', '.join(self.file_patterns))}. "
                "Check `file_patterns`; nothing was changed."
            )


class VectorIndexStatus(Tool, kw_only=True, frozen=True):
    """Show which model makes the search vectors, how far it is, and any outage. Prefer this when a search says that
    it went by text only.
    """

    tool_name = "vector_index_status"

    def run(self, call: Call) -> Reply:
        call.query(lambda _: None)  # wait for the index to catch up
        vectors = status.of_vectors(call.indexes, call.workspace)
        held = ["Index files exist on disk", "Index loaded in memory"] if vectors["done"] else ["Index is empty"]
        lines = ["Vector Index Status", *held, *_status_lines(call, vectors), f"Recommendations: {_advice(vectors)}"]
        call.notes += meaning.consent_notes(call, is_asked=False)
        return Reply(lines)


class ClearVectorIndex(Tool, kw_only=True, frozen=True):
    """Delete this workspace's search vectors, and make none until build_vector_index. This discards slow or paid
    work, and the index never goes stale: prefer it only when the user asks.
    """

    tool_name = "clear_vector_index"
    is_read_only = False
    is_destructive = True
    needs_confirmation = True

    confirm: bool = False

    def run(self, call: Call) -> Reply:
        if not self.confirm:
            raise WarmdexError("Index clearing requires confirmation. Call again with confirm=true.")
        call.query(lambda _: None)  # wait for the index to catch up
        call.indexes.save()
        deleted = call.indexes.plans.clear(call.workspace)
        if problem := call.indexes.store.database.problem:
            raise WarmdexError(f"The vectors are out of use, but may still be on disk. {problem} Call again.")
        extent = f"Deleted {deleted} vectors; any that another workspace uses are kept for it."
        return Reply(["Vector index cleared successfully!", extent, f"Text search still works. {_ADVICE['cleared']}"])


def _catch_up(call: Call, deadline: Deadline) -> bool:
    """Wait for indexing, longer than a query would, and return whether it has finished."""
    ticket = call.workspace.barrier.request()
    while not call.workspace.barrier.wait(ticket, _POLL_S):
        call.check_cancelled()
        if deadline.has_passed:
            return False
    return True


def _wait_for_vectors(call: Call, deadline: Deadline) -> Json:
    """Report progress until embedding stops or the deadline passes, and return its status."""
    reported = -1
    while True:
        vectors = status.of_vectors(call.indexes, call.workspace)
        if vectors["state"] in _ADVICE or deadline.has_passed:
            return vectors
        if vectors["done"] > reported:
            reported = vectors["done"]
            call.progress(reported, vectors["total"] or None, "Embedding")
        call.cancelled.wait(_POLL_S)
        call.check_cancelled()


def _status_lines(call: Call, vectors: Json) -> list[str]:
    snapshot, file_patterns = call.workspace.snapshot, call.indexes.plans.of(call.workspace.location.root).file_patterns
    lines = [f"State: {vectors['state']}"]
    if vectors["model"]:
        lines.append(f"Model: {vectors['model']}")
    if vectors["total"]:
        files = len(plans.select(file_patterns, snapshot))
        lines += [f"Total chunks: {vectors['total']}", f"With vectors: {vectors['done']}", f"Total files: {files}"]
    if vectors["skipped"]:
        lines.append(f"Skipped chunks: {vectors['skipped']}. {_SKIPPED}")
    if file_patterns:
        lines.append(f"Only files matching: {', '.join(map(quoted, file_patterns))}")
    if vectors["problem"]:
        lines.append(f"Problem: {vectors['problem']}.")
    return lines


def _advice(vectors: Json) -> str:
    if vectors["problem"] == runtime.MISSING:
        return f"Tell the user: {runtime.REMEDY}"
    return _ADVICE.get(vectors["state"], _UNDER_WAY)
