"""The Moatless MCP Server's environment variables. They come from a session, and apply to that session alone."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import fields, replace

from warmdex.config.problems import Loaded, Problem
from warmdex.config.schema import Settings

_VARIABLES = {
    "MOATLESS_MAX_FILE_SIZE": ("access", "max_file_bytes"),
    "MOATLESS_ALLOW_HIDDEN_FILES": ("access", "hidden_files"),
    "MOATLESS_ALLOW_VERSION_CONTROL": ("access", "read_version_control"),
    "MOATLESS_MAX_SEARCH_RESULTS": ("search", "max_results"),
    "MOATLESS_SEARCH_TIMEOUT": ("search", "timeout_seconds"),
}
_DEFAULTS = Settings()
_BOOLEAN_ALIASES = {"yes": "true", "on": "true", "no": "false", "off": "false"}


def apply(loaded: Loaded[Settings], environment: Mapping[str, str]) -> Loaded[Settings]:
    """Return the settings with a session's variables applied. If a file sets the same thing, the stricter wins."""
    settings, problems = loaded
    for variable, (table_name, key) in _VARIABLES.items():
        if not (written := environment.get(variable, "").strip().lower()):
            continue
        table = getattr(settings, table_name)
        kind = next(field.type for field in fields(table) if field.name == key)
        try:
            value = msgspec.convert(_BOOLEAN_ALIASES.get(written, written), kind, strict=False)
        except msgspec.ValidationError as error:
            message = f"{variable} is not used: {error}. Correct it in the client's configuration."
            problems = [*problems, Problem(message)]
            continue
        if (configured := getattr(table, key)) != getattr(getattr(_DEFAULTS, table_name), key):
            value = min(value, configured)
        settings = replace(settings, **{table_name: replace(table, **{key: value})})
    return Loaded(settings, problems)
