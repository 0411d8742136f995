"""Hands a session's keys to the index, for as long as the session is open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from warmdex.embedding.services import SERVICES
from warmdex.errors import WarmdexError
from warmdex.index.consent import Keys, Vendor
from warmdex.index.indexes import Indexes
from warmdex.tools import access
from warmdex.tools.hello import Hello
from warmdex.workspace.location import Location, locate


@contextmanager
def lent(indexes: Indexes, hello: Hello) -> Iterator[None]:
    flags: dict[Vendor, str] = {"jina": hello.flags.jina_api_key, "openai": hello.flags.openai_api_key}
    keys = indexes.models.keys[hello.session] = Keys(
        {vendor: key.strip() for vendor, key in flags.items() if key.strip()},
        {name: key for name, it in SERVICES.items() if (key := hello.environment.get(it.key_variable, "").strip())},
    )
    try:
        likely = _default_repository(hello, ())
        keys.visited.add(likely)
        # Otherwise only a call can tell which repository is the session's: the client's roots come with it.
        if hello.flags.workspace:
            keys.home = likely
        yield
    finally:
        if indexes.models.keys.get(hello.session) is keys:
            del indexes.models.keys[hello.session]


def note_visit(indexes: Indexes, hello: Hello, roots: Sequence[str], location: Location) -> None:
    if keys := indexes.models.keys.get(hello.session):
        keys.visited.add(location.repository)
        if keys.flags:
            keys.home = _default_repository(hello, roots)


def _default_repository(hello: Hello, roots: Sequence[str]) -> str:
    with suppress(WarmdexError):
        return locate(access.default_folder(hello, roots)).repository
    return ""
