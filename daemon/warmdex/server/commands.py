"""The CLI's commands other than tools. The hello line is the whole request. Progress lines may precede the answer."""

import asyncio
import os
import time

from warmdex.errors import WarmdexError
from warmdex.server.connection import Connection
from warmdex.sync import status
from warmdex.sync.indexes import Indexes
from warmdex.tools import access
from warmdex.tools.hello import Hello
from warmdex.workspace.location import locate
from warmdex_shim.wire import Json

_PROGRESS_EVERY_S = 0.1
_NO_MORE_VECTORS = ("off", "cleared", "complete", "budget reached")


async def index(indexes: Indexes, hello: Hello, connection: Connection) -> Json:
    location = await asyncio.to_thread(lambda: locate(access.default_folder(hello)))
    settings = await asyncio.to_thread(indexes.config.of_project, location.root, location.top)
    if problems := [problem.describe() for problem in settings.problems if problem.refuses_calls]:
        # Not an error: a setup script that only warms the index should go on, to the session that can report this.
        return {"root": location.root, "files": 0, "vectors": {"state": "off", "model": None}, "problems": problems}
    workspace = await asyncio.to_thread(indexes.open, location)
    ticket = workspace.barrier.request()
    while not await asyncio.to_thread(workspace.barrier.wait, ticket, _PROGRESS_EVERY_S):
        done, total = workspace.progress
        await connection.send({"progress": {"phase": "text", "done": done, "total": total}})
    if hello.until == "vectors" and (job := await asyncio.to_thread(indexes.embedding_job, workspace)):
        job.model.retry(now=True)
        indexes.embedder.retry_now()
        while True:
            vectors = await asyncio.to_thread(status.of_vectors, indexes, workspace)
            if vectors["state"] in _NO_MORE_VECTORS:
                break
            if vectors["state"] == "failed":
                raise WarmdexError(f"Text search works, but {vectors['problem']}.")
            if vectors["state"] == "paused":
                why = f", since {vectors['problem']}" if vectors["problem"] else ""
                raise WarmdexError(f"Text search works, but embedding is paused{why}. Run `warmdex resume`.")
            workspace.last_used = time.monotonic()
            phase = "vectors" if vectors["state"] == "embedding" else f"{vectors['state']} the model"
            await connection.send({"progress": {"phase": phase, "done": vectors["done"], "total": vectors["total"]}})
            if job.model.state == "loading":  # after a restart, that is all there is to wait for
                await asyncio.to_thread(job.model.wait_while_loading, _PROGRESS_EVERY_S)
            else:
                await asyncio.sleep(_PROGRESS_EVERY_S)
    await asyncio.to_thread(indexes.save)
    vectors = await asyncio.to_thread(status.of_vectors, indexes, workspace)
    return {"root": workspace.location.root, "files": len(workspace.snapshot.files), "vectors": vectors}


async def forget(indexes: Indexes, hello: Hello, _: Connection) -> Json:
    root = os.path.realpath(access.default_folder(hello))
    return {"root": root, "known": await asyncio.to_thread(indexes.forget, root)}


async def pause_or_resume(indexes: Indexes, hello: Hello, _: Connection) -> Json:
    if hello.command == "resume":
        await asyncio.to_thread(indexes.models.battery.override)
    await asyncio.to_thread(indexes.embedder.set_paused, hello.command == "pause")
    return {}


COMMANDS = {"index": index, "forget": forget, "pause": pause_or_resume, "resume": pause_or_resume}
