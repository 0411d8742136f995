"""What a call needs of the embedding model: a place for its `api_key`, and its query's vector."""

from concurrent.futures import ThreadPoolExecutor, wait

from warmdex.embedding.local import LocalProvider
from warmdex.embedding.provider import EmbeddingError
from warmdex.index.embedder import coverage
from warmdex.index.vectors import quantise
from warmdex.index.view import View
from warmdex.search.meaning import Meaning
from warmdex.tools.call import Call
from warmdex_shim import paths

_NEARLY_ALL = 0.95

_threads = ThreadPoolExecutor(128, "query")  # most only wait, for a service


def take_key(call: Call, api_key: str) -> bool:
    """Returns whether one was given."""
    api_key = api_key.strip()
    if keys := call.indexes.models.keys.get(call.hello.session):
        keys.argument, keys.earlier_argument = api_key, api_key or keys.earlier_argument
    return bool(api_key)


def consent_notes(call: Call, *, is_asked: bool) -> list[str]:
    """How to opt in, for a caller who asked for a service, or has Jina's variable set, and gets the local model."""
    has_key = is_asked or call.hello.environment.get("JINA_API_KEY", "").strip()
    if not has_key or call.indexes.models.settings_for(call.workspace).provider != "local":
        return []
    return [
        "Note: the local model is used and no code was sent away, since only the user can choose a service. To opt in, "
        f'set `provider = "jina"` (or "openai") under [embedding] in {paths.config_file()}, or start warmdex-mcp in '
        "this repository with --jina-api-key (or --openai-api-key)."
    ]


class QueryVector:
    """It is made aside, while the call passes the barrier and searches by words."""

    def __init__(self, call: Call, texts: list[str], api_key: str) -> None:
        has_key = take_key(call, api_key)
        keys = call.indexes.models.keys.get(call.hello.session)
        is_note_due = has_key or not (keys and keys.has_seen_consent_note)
        self._notes = consent_notes(call, is_asked=has_key) if is_note_due else []
        if keys and self._notes:
            keys.has_seen_consent_note = True
        self._job = job = call.indexes.embedding_job(call.workspace)
        if job is None and (problem := call.indexes.plans.problem()):
            self._notes.append(f"Note: searched by text only. {problem}")
        elif job is None and call.indexes.plans.of(call.workspace.location.root).is_cleared:
            self._notes.append(
                "Note: searched by text only, since the vectors were cleared. build_vector_index remakes them."
            )
        self._made = _threads.submit(lambda: quantise(job.model.embed_query(texts))) if job and texts else None

    def wait_if_slow(self) -> None:
        """For a service, or a model that is still loading. Later the index is locked."""
        model = self._job.model if self._job else None
        if model and self._made and (model.state != "ready" or not isinstance(model.provider, LocalProvider)):
            wait([self._made])

    def meaning(self, view: View) -> Meaning | None:
        """Hold the corpus's lock."""
        if not self._job or not self._made or self._made.exception():
            return None
        return Meaning(view.corpus.vectors_of(self._job.model.identity), self._made.result())

    def notes(self) -> list[str]:
        """Hold the corpus's lock."""
        if not self._job or not self._made:
            return self._notes
        try:
            self._made.result()
        except EmbeddingError as error:
            return [*self._notes, f"Note: searched by text only, since {error}."]
        done, total, _ = coverage(self._job)
        filling = [f"Note: {done} of {total} chunks have vectors; the rest are found by their words."]
        return self._notes + filling * (done < _NEARLY_ALL * total)
