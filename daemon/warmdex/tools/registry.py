"""Every tool. Add one here, then run `scripts/generate`."""

import hashlib
import json
import logging
from functools import cache
from typing import NamedTuple

from warmdex.errors import WarmdexError, shortage
from warmdex.tools import resources_and_prompts
from warmdex.tools.base import Tool
from warmdex.tools.call import Call
from warmdex.tools.catalog.editing import EditSymbol, StringReplace, WriteFile
from warmdex.tools.catalog.find_definitions import FindClass, FindFunction
from warmdex.tools.catalog.find_references import FindReferences
from warmdex.tools.catalog.find_symbol import FindSymbol
from warmdex.tools.catalog.grep import Grep
from warmdex.tools.catalog.impact import Impact, ImpactTests
from warmdex.tools.catalog.listing import FindFiles, ListFiles, WorkspaceInfo
from warmdex.tools.catalog.read_file import ReadFile
from warmdex.tools.catalog.repo_map import RepoMap
from warmdex.tools.catalog.repo_understand import GetRepoUnderstand
from warmdex.tools.catalog.run_tests import RunTests
from warmdex.tools.catalog.semantic_search import SemanticSearch
from warmdex.tools.catalog.vector_index import BuildVectorIndex, ClearVectorIndex, VectorIndexStatus
from warmdex.tools.catalog.view_code import ViewCode
from warmdex.tools.reply import abridged
from warmdex_shim.wire import Json

_CATALOG: tuple[type[Tool], ...] = (
    SemanticSearch,
    FindSymbol,
    ViewCode,
    FindReferences,
    Impact,
    RepoMap,
    Grep,
    ReadFile,
    ListFiles,
    FindFiles,
    FindClass,
    FindFunction,
    WorkspaceInfo,
    WriteFile,
    StringReplace,
    EditSymbol,
    RunTests,
    BuildVectorIndex,
    VectorIndexStatus,
    ClearVectorIndex,
    GetRepoUnderstand,
)
TOOLS = {tool.tool_name: tool for tool in _CATALOG}
_UNLISTED = {ImpactTests.tool_name: ImpactTests}  # for the CLI

INSTRUCTIONS = """\
warmdex is an index of this workspace's code. It is always current: a file saved a moment ago, by anyone, is already \
in it. There is nothing to set up or name first.

- To learn where a feature, behaviour or error message lives, call semantic_search before grep or reading files.
- For a name that you know, call find_symbol: it gives definitions, not mentions.
- For the callers and other uses of a definition, call find_references.
- To get your bearings in a repository or a folder, call repo_map.
- After a change, call impact for what it reaches and which tests to run.
- To read, call view_code with span_ids or outline, rather than taking in a whole file.
- For every occurrence of an exact text, call grep: each hit names the definition around it.
- edit_symbol and string_replace change only the bytes asked for, and warn of syntax errors.

A hit reads `path:start-end kind name`, with its code indented below. A reply says when it is partial, cut or a guess, \
and how to go on. If you work in another worktree than the session began in, pass its path as `workspace`."""

_MAX_ERROR_TOKENS = 2000
_ERROR_FRAME_TOKENS = 60  # for the preface and the tool's name

log = logging.getLogger(__name__)


class ToolResult(NamedTuple):
    text: str
    is_error: bool
    found: bool


@cache
def manifest() -> Json:
    """Return what the shim tells a client before any daemon runs."""
    tools = [tool.listing() for tool in TOOLS.values()]
    lists = {
        "instructions": INSTRUCTIONS,
        "tools": tools,
        "resources": resources_and_prompts.RESOURCES,
        "prompts": resources_and_prompts.PROMPTS,
    }
    return {"digest": hashlib.sha256(json.dumps(lists).encode()).hexdigest()[:16], **lists}


def answer(name: str, arguments: Json, call: Call) -> ToolResult:
    """Run a tool call. This is the only place where an exception becomes a tool's failure."""
    if not (tool_class := TOOLS.get(name) or _UNLISTED.get(name)):
        return ToolResult(f"Unknown tool {name[:80]!r}. Available tools: {', '.join(TOOLS)}", True, False)
    try:
        tool = tool_class.from_arguments(arguments)
        call.enter(tool.workspace)
        tool = tool.relative_to(call.grant.location.root)
        if not tool.is_read_only:
            call.require_write_access()
        with call.deadline.in_force():
            reply = tool.run(call)
        return ToolResult(reply.render(call.preface(), call.tokens), reply.is_error, reply.found)
    except WarmdexError as error:
        reason = abridged(str(error), min(call.tokens - _ERROR_FRAME_TOKENS, _MAX_ERROR_TOKENS))
    except Exception as error:
        if not (reason := shortage(error)):
            log.exception("%s failed", name)
            reason = f"An internal error occurred ({type(error).__name__}). Call again; the daemon's log has details."
    return ToolResult("\n".join([*call.preface(), f"Error in {name}: {reason}"]), True, False)
