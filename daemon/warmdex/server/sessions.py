"""Serves MCP on a connection, with the SDK. Tools run in threads, never on the event loop."""

import asyncio
import json
import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import anyio
import mcp_types as types
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.message import SessionMessage

from warmdex.editing.readings import Readings
from warmdex.errors import WarmdexError
from warmdex.index.indexes import Indexes
from warmdex.server.connection import Connection
from warmdex.tools import access, registry
from warmdex.tools.call import Call
from warmdex.tools.hello import Hello
from warmdex.workspace.location import locate
from warmdex_shim import __version__, wire

_MAX_CALLS = 128  # most of them only wait, for a first index or a test run

log = logging.getLogger(__name__)
_threads = ThreadPoolExecutor(_MAX_CALLS, "call")


class McpSession:
    def __init__(self, indexes: Indexes, hello: Hello, connection: Connection) -> None:
        self._indexes = indexes
        self._hello = hello
        self._connection = connection
        self.writing_calls = 0
        self._readings = Readings(indexes.store, hello.session)

    async def serve(self) -> None:
        if not self._hello.flags.terminal:
            _threads.submit(self._warm_up)
        server = Server("warmdex", version=__version__, on_call_tool=self._call, on_list_tools=_list_tools)
        to_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, from_server = anyio.create_memory_object_stream[SessionMessage]()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(server.run, incoming, outgoing, server.create_initialization_options())
            tasks.start_soon(self._write, from_server)
            with suppress(ConnectionError):
                await self._read(to_server)
            tasks.cancel_scope.cancel()

    async def _read(self, to_server: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        while line := await self._connection.receive():
            try:
                message = types.jsonrpc_message_adapter.validate_python(json.loads(line))
            except (ValueError, RecursionError):
                text = "The message is malformed or nested too deeply. Send one JSON-RPC message a line."
                await self._connection.send(wire.error(wire.leading_id(line), wire.PARSE_ERROR, text))
            else:
                await to_server.send(SessionMessage(message))

    async def _write(self, from_server: MemoryObjectReceiveStream[SessionMessage]) -> None:
        async for outgoing in from_server:
            with suppress(ConnectionError):
                await self._connection.send(outgoing.message.model_dump(by_alias=True, exclude_unset=True))

    async def _call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        loop, started = asyncio.get_running_loop(), time.monotonic()

        def progress(done: float, total: float | None, message: str) -> None:
            asyncio.run_coroutine_threadsafe(context.session.report_progress(done, total, message), loop)

        roots = _folders((context.meta or {}).get(wire.ROOTS_KEY))
        call = Call(self._indexes, self._hello, self._readings, roots, progress)
        arguments, outcome = params.arguments or {}, "was cancelled"
        writes = params.name in registry.TOOLS and not registry.TOOLS[params.name].is_read_only
        self.writing_calls += writes
        try:
            with self._connection.at_work():
                answer = await loop.run_in_executor(_threads, registry.answer, params.name, arguments, call)
            outcome = "failed" if answer.is_error else "answered"
        finally:
            self.writing_calls -= writes
            call.cancelled.set()
            if self._hello.flags.debug:
                # Arguments hold keys and source code, so they are never logged.
                took = (time.monotonic() - started) * 1000
                log.info("%s: %.80r %s after %.1f ms", self._hello.session, params.name, outcome, took)
        text = answer.text.encode(errors="backslashreplace").decode()
        meta = {wire.FOUND_KEY: answer.found}
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=answer.is_error, _meta=meta)

    def _warm_up(self) -> None:
        """Start on the likely workspace now. What is wrong with it, the first call will say."""
        with suppress(WarmdexError):
            self._indexes.open(locate(access.default_folder(self._hello)))


async def _list_tools(*_: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in registry.manifest()["tools"]])


def _folders(uris: object) -> list[str]:
    folders = []
    for uri in uris if isinstance(uris, list) else ():
        with suppress(ValueError):
            parts = urlsplit(str(uri), allow_fragments=False)
            folder = os.fsdecode(unquote_to_bytes(parts.path))
            if parts.scheme == "file" and os.path.isabs(folder) and "\0" not in folder:
                folders.append(folder)
    return folders
