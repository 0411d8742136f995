"""What the tools that map a repository share: which files a map covers, and its warning about guesses."""

import os

from warmdex.errors import WarmdexError
from warmdex.graph.graph import Graph
from warmdex.languages.registry import language_of
from warmdex.mapping.dependencies import Dependencies
from warmdex.tools.call import Call
from warmdex.tools.nearest_paths import did_you_mean
from warmdex.tools.reply import quoted
from warmdex.workspace import policy
from warmdex.workspace.location import is_within


def folder_prefix(call: Call, directory: str) -> str:
    """Check that `directory` is a folder of the workspace, and return it as a path prefix."""
    location = call.grant.location
    real = policy.resolve(location, call.settings.access, directory, folder=True)
    if not is_within(real, location.root):
        raise WarmdexError(f"{quoted(directory)} is outside the workspace {location.root}. Name a folder inside it.")
    if not os.path.isdir(real):
        near = did_you_mean(call, directory, files=False, folders=True)
        raise WarmdexError(f"Directory not found: {quoted(directory)}. {near}Name a folder of the workspace.")
    return f"{os.path.relpath(real, location.root)}/".removeprefix("./")


def visible_sources(call: Call, graph: Graph) -> list[str]:
    """Return the source files that the call may see, except generated ones, which would crowd a map."""
    written = (path for path in graph.sources if not graph.documents[path].is_generated)
    return [path for path in written if call.may_see(path)]


def guess_warning(dependencies: Dependencies) -> list[str]:
    """Return a warning line if any dependency between files is a guess."""
    guessed = (path for path in dependencies.guessed if any(node.path != path for node in dependencies.uses[path]))
    languages = ", ".join(sorted({language_of(path) or "script" for path in guessed}))
    if not languages:
        return []
    return [f"Dependencies of {languages} files are guesses, from distinctive names."]
