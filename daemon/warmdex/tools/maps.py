"""What the tools that map a repository share: which files a map covers, and what it must admit."""

import os

from warmdex.errors import WarmdexError
from warmdex.graph.graph import Graph
from warmdex.mapping.dependencies import Dependencies
from warmdex.parsing.languages import language_of
from warmdex.tools.call import Call
from warmdex.tools.reply import quoted
from warmdex.workspace import policy
from warmdex.workspace.location import is_within


def folder_prefix(call: Call, directory: str) -> str:
    """What the paths in this folder of the workspace start with."""
    location = call.grant.location
    real = policy.resolve(location, call.settings.access, directory, folder=True)
    if not is_within(real, location.root):
        raise WarmdexError(f"{quoted(directory)} is outside the workspace {location.root}. Name a folder inside it.")
    if not os.path.isdir(real):
        raise WarmdexError(f"Directory not found: {quoted(directory)}. Name a folder of the workspace.")
    return f"{os.path.relpath(real, location.root)}/".removeprefix("./")


def visible_sources(call: Call, graph: Graph) -> list[str]:
    """Without generated files, which would crowd the written ones out of a map."""
    written = (path for path in graph.sources if not graph.documents[path].is_generated)
    return [path for path in written if call.settings.access.hidden_files or not policy.is_hidden(path)]


def guess_warning(dependencies: Dependencies) -> list[str]:
    """Nothing, unless the guesses link any files."""
    guessed = (path for path in dependencies.guessed if any(node.path != path for node in dependencies.uses[path]))
    languages = ", ".join(sorted({language_of(path) or "script" for path in guessed}))
    return [f"Dependencies of {languages} files are guesses, from includes and distinctive names."] * bool(languages)
