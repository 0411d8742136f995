"""The CLI's commands other than tools. The hello line is the whole request. Progress lines may precede the answer."""

import asyncio
import time

from warmdex.editing import journal
from warmdex.errors import WarmdexError
from warmdex.server.connection import Connection
from warmdex.spelling import real_path
from warmdex.sync import status
from warmdex.sync.coverage import Job
from warmdex.sync.indexes import Indexes
from warmdex.sync.workspace import Workspace
from warmdex.tools import access
from warmdex.tools.hello import Hello
from warmdex.workspace.location import Location, locate
from warmdex_shim.wire import Json

_PROGRESS_EVERY_S = 0.1
_NO_MORE_VECTORS = ("off", "cleared", "complete", "budget reached")


async def index(indexes: Indexes, hello: Hello, connection: Connection) -> Json:
    location = await asyncio.to_thread(lambda: locate(access.default_folder(hello)))
    settings = await asyncio.to_thread(indexes.config.of_project, location.root, location.top)
    if problems := [problem.describe() for problem in settings.problems if problem.refuses_calls]:
        # Not an error: a setup script that only warms the index should go on, to the session that can report this.
        return {"root": location.root, "files": 0, "vectors": {"state": "off", "model": None}, "problems": problems}
    workspace = await _searchable(indexes, location, connection)
    if hello.until == "graph":
        await _wait_for_graph(indexes, workspace, connection)
    if hello.until == "vectors" and (job := await asyncio.to_thread(indexes.embedding_job, workspace)):
        job.model.retry(now=True)
        with indexes.embedder.awaited():
            await _wait_for_vectors(indexes, job, connection)
    await asyncio.to_thread(indexes.save, is_awaited=True)
    vectors = await asyncio.to_thread(status.of_vectors, indexes, workspace)
    files, graph = len(workspace.snapshot.files), status.of_graph(workspace)
    return {"root": workspace.location.root, "files": files, "graph": graph, "vectors": vectors}


async def _searchable(indexes: Indexes, location: Location, connection: Connection, vectors: bool = True) -> Workspace:
    workspace = await asyncio.to_thread(indexes.open, location, vectors=vectors)
    ticket = workspace.barrier.request()
    while not await asyncio.to_thread(workspace.barrier.wait, ticket, _PROGRESS_EVERY_S):
        done, total = workspace.progress
        await connection.send({"progress": {"phase": "text", "done": done, "total": total}})
    return workspace


async def _wait_for_vectors(indexes: Indexes, job: Job, connection: Connection) -> None:
    workspace = job.workspace
    while True:
        vectors = await asyncio.to_thread(status.of_vectors, indexes, workspace)
        if vectors["state"] in _NO_MORE_VECTORS:
            break
        if vectors["state"] == "failed":
            raise WarmdexError(f"Text search works, but {vectors['problem']}.")
        if vectors["state"] == "paused":
            why = f", since {vectors['problem']}" if vectors["problem"] else ""
            raise WarmdexError(f"Text search works, but embedding is paused{why}. Run `warmdex resume`.")
        if workspace.graph.is_first_build_due:
            await _build_graph(workspace, connection)
        workspace.last_used = time.monotonic()
        phase = "vectors" if vectors["state"] == "embedding" else f"{vectors['state']} the model"
        await connection.send({"progress": {"phase": phase, "done": vectors["done"], "total": vectors["total"]}})
        if job.model.state == "loading":  # after a restart, that is all there is to wait for
            await asyncio.to_thread(job.model.wait_while_loading, _PROGRESS_EVERY_S)
        else:
            await asyncio.sleep(_PROGRESS_EVERY_S)


async def _wait_for_graph(indexes: Indexes, workspace: Workspace, connection: Connection) -> None:
    """For a folder of a work tree, that is the whole tree's graph, unless the tree's index leaves the folder out."""
    if (location := workspace.location).top != location.root:
        whole = await _searchable(indexes, location._replace(root=location.top), connection, vectors=False)
        if whole.snapshot.files.has_folder(location.prefix):
            workspace = whole
    workspace.graph.want()
    workspace.graph.hurry(retry=True)
    await _build_graph(workspace, connection)
    if workspace.graph.state == "failed":
        raise WarmdexError(f"Text search works, but the graph could not be built: {workspace.graph.problem}.")


async def _build_graph(workspace: Workspace, connection: Connection) -> None:
    graph = workspace.graph
    while graph.state in ("building", "retrying"):
        workspace.barrier.check_open()
        workspace.last_used = time.monotonic()
        graph.hurry()
        done, total = graph.progress
        await connection.send({"progress": {"phase": "graph", "done": done, "total": total}})
        if graph.state == "retrying":
            await asyncio.sleep(_PROGRESS_EVERY_S)
        await asyncio.to_thread(graph.wait, _PROGRESS_EVERY_S)


async def forget(indexes: Indexes, hello: Hello, _: Connection) -> Json:
    root = await asyncio.to_thread(real_path, access.default_folder(hello))
    had_edits = await asyncio.to_thread(journal.forget, root)
    return {"root": root, "known": await asyncio.to_thread(indexes.forget, root) or had_edits}


async def probe(_indexes: Indexes, hello: Hello, _: Connection) -> Json:
    """Fails unless the daemon can open the caller's folder. It indexes nothing."""
    location = await asyncio.to_thread(lambda: locate(access.default_folder(hello)))
    return {"root": location.root}


async def pause_or_resume(indexes: Indexes, hello: Hello, _: Connection) -> Json:
    if hello.command == "resume":
        await asyncio.to_thread(indexes.models.battery.override)
    await asyncio.to_thread(indexes.embedder.set_paused, hello.command == "pause")
    for workspace in indexes.workspaces():
        workspace.graph.resume_if_allowed()
    return {}


COMMANDS = {"index": index, "forget": forget, "probe": probe, "pause": pause_or_resume, "resume": pause_or_resume}
