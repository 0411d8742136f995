"""Makes a session's API keys available for embedding, while the session is open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from warmdex.embedding.services import SERVICES
from warmdex.errors import WarmdexError
from warmdex.sync.consent import Keys, Vendor
from warmdex.sync.indexes import Indexes
from warmdex.tools import access
from warmdex.tools.hello import Hello
from warmdex.workspace.location import Location, locate


@contextmanager
def session_api_keys(indexes: Indexes, hello: Hello) -> Iterator[None]:
    """Register the keys in a session's flags and environment, and remove them on exit."""
    flags: dict[Vendor, str] = {"jina": hello.flags.jina_api_key, "openai": hello.flags.openai_api_key}
    keys = indexes.models.keys[hello.session] = Keys(
        {vendor: key.strip() for vendor, key in flags.items() if key.strip()},
        {name: key for name, it in SERVICES.items() if (key := hello.environment.get(it.key_variable, "").strip())},
    )
    try:
        repository = _default_repository(hello, ())
        keys.visited.add(repository)
        # Without --workspace the repository is only a guess until the first call brings the client's roots.
        if hello.flags.workspace:
            keys.flagged_repository = repository
        yield
    finally:
        if indexes.models.keys.get(hello.session) is keys:
            del indexes.models.keys[hello.session]


def note_visit(indexes: Indexes, hello: Hello, roots: Sequence[str], location: Location) -> None:
    """Record that the session uses this repository, and update the one that its key flags cover."""
    if keys := indexes.models.keys.get(hello.session):
        keys.visited.add(location.repository)
        if keys.flags:
            keys.flagged_repository = _default_repository(hello, roots)


def _default_repository(hello: Hello, roots: Sequence[str]) -> str:
    with suppress(WarmdexError):
        return locate(access.default_folder(hello, roots)).repository
    return ""
